"""What a seat can do, and what the others then see."""

from functools import lru_cache
from typing import NamedTuple

from zopa.game import Deal

ACTIONS = ("propose", "accept", "reject", "walk", "none")

pack = tuple.__new__
"""`pack(Move, fields)` skips the keyword handling of `Move(*fields)`, which dominates a turn."""


class Move(NamedTuple):
    """`propose` takes a `deal`; `accept` and `reject` take an `offer_id`."""

    action: str
    deal: Deal | None = None
    offer_id: str | None = None
    message: str | None = None


@lru_cache(maxsize=4096)
def proposal(deal: Deal) -> Move:
    """A move cannot change, so the scripts, which make the same ones over and over, share them."""
    return Move("propose", deal)


class Offer(NamedTuple):
    """A deal on the table. Parties are seat numbers; a mediator's offer has no proposer."""

    id: str
    deal: Deal
    proposer: int | None
    supporters: frozenset[int]
    refusers: frozenset[int] = frozenset()


class Event(NamedTuple):
    """A move as it was published, with the offer that it made or voted on. Rounds start at 0."""

    seat: int
    round: int
    action: str
    deal: Deal | None
    offer_id: str | None
    message: str | None
