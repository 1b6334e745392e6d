"""The words by which a speaker may refer to each issue of a game."""

import re
from collections import defaultdict
from collections.abc import Iterator

from zopa.game import DealSpace, Issue, Listed
from zopa.talk.english.numbers import is_figure
from zopa.talk.english.phrases import Phrases
from zopa.talk.english.vocabulary import SMALL_WORDS, compound_parts, singular
from zopa.talk.english.words import word_set, words_of
from zopa.talk.listener.priority_phrases import SYNONYMS, priority_phrases

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TOO_COMMON = SMALL_WORDS | word_set(
    """term terms time day days week weeks month months year years level type number amount unit
    units deal offer contract agreement issue item option package usd pct percent work new full no
    yes none i it you your my our not all half extra more less high low good best own out"""
)


def issue_names(space: DealSpace) -> Phrases[int]:
    """A word that could stand for two issues stands for neither, and a full name comes first."""
    names: Phrases[int] = Phrases()
    for forms_of in (_synonyms, _options, _words_of_name, _full_name):
        issues: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for index, issue in enumerate(space.issues):
            for form in forms_of(issue):
                issues[form].add(index)
        for form, (index, *others) in issues.items():
            if form and not others:
                names.add(form, index)
    return names


def _name(issue: Issue) -> list[str]:
    return words_of(_CAMEL_CASE.sub(" ", issue.name))


def _full_name(issue: Issue) -> Iterator[tuple[str, ...]]:
    words = tuple(_name(issue))
    yield "issue", *words
    if words not in (("a",), ("i",)):
        yield from (words, tuple(words_of(issue.name)), ("".join(words),) * bool(words))


def _words_of_name(issue: Issue) -> Iterator[tuple[str, ...]]:
    for word in filter(_is_distinctive, _name(issue)):
        yield from ((form,) for form in (word, singular(word), singular(word) + "s"))
        yield from compound_parts(word)


def _options(issue: Issue) -> Iterator[tuple[str, ...]]:
    for option in issue.options if isinstance(issue, Listed) else ():
        words = words_of(option)
        if len(words) > 1 or all(map(_is_distinctive, words)):
            yield tuple(words)


def _synonyms(issue: Issue) -> Iterator[tuple[str, ...]]:
    name = set(_name(issue))
    yield from ((word,) for group in SYNONYMS if name.intersection(group) for word in group)


def _is_distinctive(word: str) -> bool:
    is_a_cue = priority_phrases().longest([word], 0)[0] is not None
    return word.isalpha() and not (word in _TOO_COMMON or is_figure(word) or is_a_cue)
