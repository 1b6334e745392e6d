"""Whether a talk shows that its buyer and its seller have been given each other's seats."""

import re
from collections.abc import Sequence

from zopa.interop.chats.logs import Chat
from zopa.talk import Reading
from zopa.talk.english.vocabulary import price_issues
from zopa.talk.english.words import words_of
from zopa.theory.effects import effects

_SELLING = re.compile(
    r"\b(?:i|we) (?:am |are |can |will |would |want to |have to ){1,2}(?:selling|sell|asking)\b"
    r"|\bmy asking price|\bit is yours for|\bi have (?:\w+ ){1,4}for sale"
    r"|\b(?:give|pay|offer) me for (?:my|it|this|them)\b"
)
_BUYING = re.compile(
    r"\b(?:i|we) (?:am |are |can |will |would |only |like to |want to |looking to ){1,3}"
    r"(?:buying|buy|pay|purchase)\b|\b(?:my|our) budget|\bwould you take\b|\bare you asking\b"
)
_OPENING_MESSAGES = 6


def has_sides_reversed(chat: Chat, readings: Sequence[Reading]) -> bool | None:
    """None where the talk does not tell, or the game has no one price that a side wants high.

    A seller opens higher than a buyer. Where only one has named a price, their words decide.
    """
    game, prices = chat.game, list(chat.game.space.derive(price_issues))
    if len(prices) != 1:
        return None
    points = [effects(sheet)[prices[0]].corner_values for sheet in game.sheets]
    sellers = [seat for seat, values in enumerate(points) if values[-1] > values[0]]
    if len(sellers) != 1:
        return None
    openings: dict[bool, int] = {}
    for (seat, _), reading in zip(chat.messages, readings, strict=True):
        if reading.act == "propose" and reading.deal is not None:
            openings.setdefault(seat in sellers, game.space.indices(reading.deal)[prices[0]])
    against = 0
    for seat, text in chat.messages[:_OPENING_MESSAGES]:
        words = " ".join(words_of(text))
        selling = bool(_SELLING.search(words)) - bool(_BUYING.search(words))
        against += -selling if seat in sellers else selling
    if len(set(openings.values())) == 2:
        against += 2 if openings[True] < openings[False] else -2
    return against > 0 if against else None
