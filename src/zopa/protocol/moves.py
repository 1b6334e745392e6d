"""What a seat can do, and what the others then see."""

from typing import Literal, NamedTuple, get_args

from zopa.game import Deal

Action = Literal["propose", "accept", "reject", "walk", "none"]
ACTIONS: tuple[Action, ...] = get_args(Action)
from_fields = tuple.__new__  # a quicker way to make a named tuple, for those made on every turn


class Move(NamedTuple):
    """`propose` takes a `deal`; `accept` and `reject` take an `offer_id`."""

    action: Action
    deal: Deal | None = None
    offer_id: str | None = None
    message: str | None = None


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
    action: Action
    deal: Deal | None
    offer_id: str | None
    message: str | None
