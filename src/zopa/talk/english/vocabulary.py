"""The words of one game: its options, issues and units."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import chain

from zopa.game import Deal, DealSpace, Listed, Numeric
from zopa.talk.english.cues import GameName
from zopa.talk.english.lexicon import PhraseKind, lexicon
from zopa.talk.english.money import MONEY, PRICE_NAMES
from zopa.talk.english.numbers import NUMBER_WORDS, SCALES, is_figure
from zopa.talk.english.phrases import Phrases
from zopa.talk.english.words import word_set, words_of

_SAME_UNITS = tuple(map(word_set, ("percent pct", "hour hours h hr hrs", "year years yr yrs")))
_MEASURES = frozenset({"day", "days", "week", "weeks", "month", "months"}).union(*_SAME_UNITS)
SMALL_WORDS = frozenset({"a", "an", "the", "of", "to", "for", "per", "in", "on", "with", "and"})
STEM = 4
"""Letters before the noun in a compound: "basket" in "basketball", but not "t" in "that"."""


class Vocabulary:
    def __init__(self, space: DealSpace) -> None:
        issues = space.issues
        self.units = {
            i: units_of(issue) for i, issue in enumerate(issues) if isinstance(issue, Numeric)
        }
        self.any_unit = MONEY.union(*self.units.values())
        options = (x.options for x in issues if isinstance(x, Listed))
        counted = any(_MEASURES.intersection(words_of(" ".join(some))) for some in options)
        self.option_units = _MEASURES if counted else frozenset()
        meanings: dict[tuple[str, ...], dict[PhraseKind, list[tuple[int, int]]]] = defaultdict(dict)
        for kind, words, place in self._phrases(space):
            places = meanings[words].setdefault(kind, [])
            if place not in places:
                places.append(place)
        self.names: Phrases[GameName] = Phrases()
        for words, kinds in meanings.items():
            kind, places = next(iter(kinds.items()))
            if words:
                self.names.add(words, GameName(kind, tuple(places)))

    def _phrases(
        self, space: DealSpace
    ) -> Iterator[tuple[PhraseKind, tuple[str, ...], tuple[int, int]]]:
        """Of two kinds for one phrase, the first holds."""
        issues = space.issues
        labels = [words_of(issue.name) for issue in issues]
        options = {
            (i, index): words_of(option)
            for i, issue in enumerate(issues)
            if isinstance(issue, Listed)
            for index, option in enumerate(issue.options)
        }
        uses = Counter(word for words in (*labels, *options.values()) for word in set(words))
        for place, words in options.items():
            yield from (("option", form, place) for form in _forms(words))
        if len(issues) > 1:
            for i, label in enumerate(labels):
                yield "issue", tuple(label), (i, 0)
                telling = (w for w in label if w not in self.any_unit and _is_telling(w, uses))
                yield from (("issue", (word,), (i, 0)) for word in telling)
        for place, words in options.items():  # "solar" for "solar with storage"
            if len(words) > 1 and _is_telling(words[0], uses) and not _MEASURES & set(words):
                yield "part", (words[0],), place


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("xes", "ches", "shes", "sses")):
        return word[:-2]
    return word if word.endswith("ss") or len(word) < 3 else word.removesuffix("s")


def compound_parts(noun: str) -> Iterator[tuple[str, ...]]:
    """For "firewood": "fire wood", "fire" and "wood", among others that nobody says."""
    for cut in range(STEM, len(noun) - STEM + 1):
        yield noun[:cut], noun[cut:]
        if noun == singular(noun):
            yield from ((noun[:cut],), (noun[cut:],))


def _forms(words: list[str]) -> Iterator[tuple[str, ...]]:
    """ "2 weeks" is also "2-week", "1 week" is "a week", and "upfront" is "up front"."""
    yield tuple(words)
    if len(words) == 2 and is_figure(words[0]):
        yield words[0], singular(words[1])
        if words[0] == "1":
            yield "a", words[1]
    elif len(words) == 2:
        yield ("".join(words),)
    elif len(words) == 1 and words[0].isalpha():
        word = words[0]
        yield from ((word[:cut], word[cut:]) for cut in range(2, min(len(word) - 2, 8)))


def _is_telling(word: str, uses: Counter[str]) -> bool:
    common = word in SMALL_WORDS or lexicon().longest([word], 0)[0] not in (None, "fact")
    return uses[word] == 1 and len(word) > 2 and not is_figure(word) and not common


@lru_cache(1024)  # the games of one log mostly share their issues
def units_of(issue: Numeric) -> frozenset[str]:
    """The words that may stand beside its figures. They include "$" if it is a sum of money."""
    label = set(words_of(issue.name))
    unit = (word for word in words_of(issue.unit or "") if word not in SMALL_WORDS | NUMBER_WORDS)
    stated = list(unit)[:1]
    units = set(stated) or label & (_MEASURES | MONEY)
    if units & MONEY or (label & PRICE_NAMES and not units & _MEASURES):
        units |= MONEY
    units |= {form for unit in units for form in (singular(unit), singular(unit) + "s")}
    return frozenset(units.union(*(same for same in _SAME_UNITS if same & units)))


def scale_of(issue: Numeric) -> int:
    """1,000 for a unit such as "thousand USD"."""
    return max((SCALES.get(singular(w), 1) for w in (issue.unit or "").lower().split()), default=1)


def figures_of(space: DealSpace, deal: Deal) -> set[Decimal]:
    """The numbers by which its terms may be named, as 22,000 is by "twenty-two"."""
    pairs = zip(space.issues, space.indices(deal), strict=True)
    numeric = [(x, Decimal(str(x.term(index)))) for x, index in pairs if isinstance(x, Numeric)]
    whole = {value * scale for x, value in numeric for scale in (1, scale_of(x))}
    return whole | {value / 1000 for value in whole if value > 12_000}


def words_of_game(space: DealSpace) -> frozenset[str]:
    """Those of its issues, units and options."""
    labels = (x.options if isinstance(x, Listed) else [x.unit or ""] for x in space.issues)
    words = words_of(" ".join([*(x.name for x in space.issues), *chain(*labels)]))
    return frozenset({*words, *map(singular, words)}) - {"no", "not"}


def price_issues(space: DealSpace) -> dict[int, Numeric]:
    """The issues that are sums of money, by index."""
    numeric = ((i, issue) for i, issue in enumerate(space.issues) if isinstance(issue, Numeric))
    return {i: issue for i, issue in numeric if "$" in units_of(issue)}


def own_currencies(space: DealSpace) -> frozenset[str]:
    """The words of the game's own for money, such as a made-up currency."""
    return frozenset[str]().union(*map(units_of, space.derive(price_issues).values())) - MONEY
