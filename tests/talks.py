"""Small games, and talks in them written on one line: the parties alternate at each `|`."""

from fractions import Fraction

from zopa.game import DealSpace, Listed, Numeric
from zopa.talk import ChatSetting, ChatState, Message
from zopa.talk.proof import proven
from zopa.talk.rules import RulesReader, read_chat


def numeric(name, low, high, step=1, unit=None):
    return Numeric(name, Fraction(low), Fraction(high), Fraction(step), unit)


def game(*issues, names=("Seller", "Buyer")):
    return ChatSetting(DealSpace(issues), names)


PRICE = game(numeric("Price", 0, 200, "0.01", "USD"))
CAR = game(numeric("Price", 0, 20_000, 1, "USD"))
GOODS = game(
    *(numeric(name, 0, n, unit="to Ash") for name, n in (("Books", 3), ("Hats", 2), ("Balls", 1))),
    names=("Ash", "Birch"),
)
SUPPLY = game(
    numeric("Price", 40, 220, 5, "USD"),
    Listed("Delivery", ("standard", "express")),
    Listed("Support", ("basic", "extended")),
    Listed("Payment", ("upfront", "deferred")),
)


def messages(setting, talk):
    """An empty turn is skipped, so `a || b` is one party speaking twice."""
    turns = enumerate(talk.split("|"))
    return [Message(i % len(setting.names), text.strip()) for i, text in turns if text.strip()]


def _terms(setting, deal):
    terms = tuple(setting.space.terms(deal).values())
    return terms if len(terms) > 1 else terms[0]


def last_move(setting, talk):
    """As in live play: ("propose", terms), ("accept", terms), or the act alone."""
    listener = RulesReader(setting)
    reading = [listener.read(message) for message in messages(setting, talk)][-1]
    return reading.act if reading.deal is None else (reading.act, _terms(setting, reading.deal))


def outcome(setting, talk):
    """As in a whole log: the deal's terms, "walked" or "unknown"."""
    said = messages(setting, talk)
    standing = state_after(said, proven(setting, said, read_chat(setting, said)))
    return standing.status if standing.deal is None else _terms(setting, standing.deal)


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def state_after(messages, readings):
    state = ChatState()
    for message, reading in zip(messages, readings, strict=True):
        state.follow(message.seat, reading)
    return state
