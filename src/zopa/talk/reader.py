"""What a reader sees, and what it gives for each message."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple, NotRequired, Self, TypedDict

from zopa.game import Deal, DealSpace, Game

Act = Literal["propose", "accept", "reject", "walk", "none", "unsure"]
TextSpan = tuple[int, int]
"""The words `text[start:end]` of a message."""

_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


@dataclass(frozen=True)
class ChatSetting:
    """What is public of a game. A party's role is private, like its sheet."""

    space: DealSpace
    names: tuple[str, ...]
    description: str | None = None

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(game.space, game.names, game.description)


class Message(NamedTuple):
    """`seat` indexes the setting's names. A party may send several messages in a row."""

    seat: int
    text: str


class Reading(NamedTuple):
    """What one message does, and the words that show it.

    `propose` and `accept` carry the whole `deal`. `unsure` is for a message that may have changed
    where things stand, in a way that the reader cannot tell. Its `reason` is one of a few fixed
    phrases, such as "several prices", so that reasons can be counted.
    """

    act: Act
    deal: Deal | None = None
    span: TextSpan | None = None
    reason: str | None = None

    def allowed_in(self, space: DealSpace) -> "Reading":
        """Terms that the rules forbid make no move."""
        if self.deal is None or space.allows(self.deal):
            return self
        return unsure("terms that the game forbids", self.span)


class Doubt(StrEnum):
    """Why a message is read as unsure."""

    SEVERAL = "several offers"
    INCOMPLETE = "incomplete offer"
    IMPOSSIBLE = "terms that the game does not allow"
    LONG_TALK = "goods are divided over a long talk"
    RELATIVE = "a change without its result"
    UNCLEAR = "unclear terms"
    MIXED = "both yes and no"
    FAINT = "no clear acceptance"
    LANGUAGE = "not in English"
    CURRENCY = "another currency than the game's"
    TAKEN_BACK = "something is taken back"
    NO_OFFER = "accepts no clear offer"
    STRAY_FIGURE = "a figure that may change the price"
    UNSPOKEN_FIGURE = "another price outside the text"
    NOT_OWN_WORDS = "the acceptance is only quoted"
    REOPENED = "the deal may be reopened"
    NO_WALK = "no words say that there is no deal"


NOTHING = Reading("none")


def unsure(reason: str, span: TextSpan | None = None) -> Reading:
    return Reading("unsure", span=span, reason=str(reason))


class HowRead(TypedDict):
    """What a reader made of a message, which is not always the move: a deal may be taken back.

    `message` is its number in the log that it came from, and `reason` says why it is unsure.
    """

    act: Act
    span: NotRequired[TextSpan]
    reason: NotRequired[str]
    message: NotRequired[int]
    corrected: NotRequired[bool]


def how_read(reading: Reading, message: int | None = None, corrected: bool = False) -> HowRead:
    how = HowRead(act=reading.act)
    if reading.span:
        how["span"] = reading.span
    if reading.act == "unsure":
        how["reason"] = reading.reason or "no reason given"
    if message is not None:
        how["message"] = message
    if corrected:
        how["corrected"] = True
    return how


class Reader(NamedTuple):
    """A reader's label. Its `version` rises whenever a reading may change."""

    name: str
    version: int


RULES = Reader("rules", 3)


def find_quote(quote: str, text: str) -> TextSpan | None:
    """Where the words last stand. Letter case, spacing and the shape of quote marks may differ."""
    words = quote.translate(_PLAIN).split()
    if not words or len(quote) > 2 * len(text):
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    spans = [match.span() for match in pattern.finditer(text.translate(_PLAIN))]
    return spans[-1] if spans else None
