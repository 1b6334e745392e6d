"""Marks the phrases in a sentence that matter, and whether each is denied, asked or supposed."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from zopa.talk.english.lexicon import IDLE_CONDITION, MERE_COURTESY, NO_PROVISO, PhraseKind, lexicon
from zopa.talk.english.phrases import Phrases
from zopa.talk.english.words import sentences, words_of
from zopa.talk.reader import TextSpan

JOINTS: frozenset[PhraseKind] = frozenset({"pause", "but", "or", "if", "else"})
_BARGAINING = frozenset({"figure", "option", "accept", "accept_verb", "deal", "proviso", "can_do"})
_FRESH_STARTS = frozenset({"i", "we", "you", "how", "what", "let", "would", "can", "thank"})
_QUESTION_WORDS = frozenset({"can", "would", "will", "do", "are", "how", "what", "why", "when"})


class GameName(NamedTuple):
    """A phrase of this game. `places` holds (issue, option), or (issue, 0) for its name."""

    kind: PhraseKind
    places: tuple[tuple[int, int], ...]


_NO_NAMES: Phrases[GameName] = Phrases()  # one for all games of a price alone


@dataclass(slots=True)
class Cue:
    """The words `words[start:end]` of a sentence."""

    kind: PhraseKind
    start: int
    end: int
    places: tuple[tuple[int, int], ...] = ()
    denied: bool = False
    asked: bool = False
    supposed: bool = False


@dataclass(slots=True)
class Sentence:
    span: TextSpan
    words: list[str]
    cues: list[Cue]
    kinds: set[PhraseKind]
    asks: bool

    def word(self, at: int) -> str:
        """Empty beyond either end."""
        return self.words[at] if 0 <= at < len(self.words) else ""


def marked(text: str, names: Phrases[GameName] = _NO_NAMES) -> list[Sentence]:
    names = names if names.next else _NO_NAMES
    return [Sentence(span, *_marked(sentence, names)) for span, sentence in sentences(text)]


def wording(sentences: list[Sentence]) -> str:
    return " , ".join(" ".join(sentence.words) for sentence in sentences)


def spanning(sentences: list[Sentence]) -> TextSpan:
    spans = [sentence.span for sentence in sentences] or [(0, 0)]
    return min(spans)[0], max(spans)[1]


@lru_cache(maxsize=4096)
def _marked(
    sentence: str, names: Phrases[GameName]
) -> tuple[list[str], list[Cue], set[PhraseKind], bool]:
    """Bots and people say the same sentences again and again. Nobody may change what they share."""
    words, asks = words_of(sentence), "?" in sentence
    cues = _cues(words, names)
    kinds = {cue.kind for cue in cues}
    if "not" in kinds or "doubt" in kinds:
        _mark_denials(words, cues)
    if "if" in kinds or "else" in kinds or "report" in kinds:
        _mark_suppositions(words, cues)
        last = max((cue.start for cue in cues if cue.kind in _BARGAINING), default=len(words))
        marks = (cue for cue in cues if cue.kind == "if")
        kept = (c for c in marks if c.start < last or words[c.start - 1 : c.end] != ["but", "if"])
        ifs = (" ".join(words[cue.end - 1 :][:30]) for cue in kept)  # not "$90, but if it breaks"
        priced = "figure" in kinds
        if all(IDLE_CONDITION.match(x) or (priced and MERE_COURTESY.match(x)) for x in ifs):
            kinds -= {"if", "proviso"} if "if" in kinds and words[0] == "if" else {"if"}
    if asks or "ask" in kinds or "suggest" in kinds:
        asks = _mark_questions(words, cues, asks)
    return words, cues, kinds, asks


def _cues(words: list[str], names: Phrases[GameName]) -> list[Cue]:
    cues: list[Cue] = []
    known, named, done = lexicon(), names.next, 0
    for start, word in enumerate(words):
        if start < done:
            continue
        kind, end = known.longest(words, start) if word in known.next else (None, start)
        if word in named:
            name, name_end = names.longest(words, start)
            everyday = name_end == end and name is not None and name.kind == "option"
            if name and name_end >= end and (not everyday or _by_an_issue(words, end, cues, names)):
                cues.append(Cue(name.kind, start, name_end, name.places))
                done = name_end
                continue
        if kind:
            is_plain = kind == "proviso" and start < 8 and NO_PROVISO.match(" ".join(words[:start]))
            cues.append(Cue("accept" if is_plain else kind, start, end))
            done = end
        elif word[0] in "0123456789.":
            cues.append(Cue("figure", start, start + 1))
    return cues


def _by_an_issue(words: list[str], end: int, cues: list[Cue], names: Phrases[GameName]) -> bool:
    """An option such as "yes" or "extra" is one only beside the name of an issue."""
    following, _ = names.longest(words, end)
    preceding = any(cue.kind == "issue" and end - cue.end <= 3 for cue in cues[-2:])
    return preceding or (following is not None and following.kind == "issue")


def _mark_denials(words: list[str], cues: list[Cue]) -> None:
    """A "not" reaches to the end of its clause, or to the next subject where people leave out the
    full stop. "I don't think" reaches past that subject."""
    denied = doubted = False
    for cue in cues:
        kind = cue.kind
        if kind == "suggest" or (kind in JOINTS and kind != "or"):
            denied = doubted = False
        elif kind in ("not", "doubt"):
            denied, doubted = True, doubted or kind == "doubt"
        elif words[cue.start] in _FRESH_STARTS:
            denied = doubted
        cue.denied = denied


def _mark_suppositions(words: list[str], cues: list[Cue]) -> None:
    """An "if" reaches to the end of its clause, or to a second subject: "if you collect I can"."""
    supposed = reported = False
    opening = 0
    for cue in cues:
        kind = cue.kind
        if kind in JOINTS:
            supposed, reported, opening = kind in ("if", "else"), kind == "else", cue.end
        elif kind == "report":
            supposed = reported = True
        elif cue.start > opening and not reported:
            supposed = supposed and kind != "suggest" and words[cue.start] not in ("i", "we")
        cue.supposed = supposed


def _mark_questions(words: list[str], cues: list[Cue], question_mark: bool) -> bool:
    """Returns whether the sentence asks anything. A question mark covers its last clause."""
    asked = asks = False
    clause = opening = 0
    for number, cue in enumerate(cues):
        kind = cue.kind
        if kind in JOINTS:
            asked, clause, opening = asked and kind == "or", number, cue.end
        elif kind == "ask" or (kind == "suggest" and words[cue.start] in _QUESTION_WORDS):
            asked, asks = True, asks or cue.start == opening
        cue.asked = asked
    if question_mark:
        for cue in cues[clause:]:
            cue.asked = True
    return asks or question_mark
