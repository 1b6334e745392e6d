"""A game: who negotiates, over what, and by which rules."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, get_args

from zopa.document import Node, fold, quote, show, to_decimal
from zopa.document.shapes import (
    FLAG,
    NAME,
    NULL,
    TEXT,
    Shape,
    choice,
    either,
    mapping_of,
    real,
    whole,
)
from zopa.game.deals import Deal, DealSpace
from zopa.game.memo import Memo
from zopa.game.sheet import Sheet

MAX_PARTIES = 20
MAX_ROUNDS = 10_000

Order = Literal["fixed", "rotating"]
Offers = Literal["latest", "standing"]
Information = Literal["private", "full"]


def _quorum(node: Node) -> int | None:
    if fold(node.text()) == "all":
        return None
    if to_decimal(node.value) is None:
        node.fail(f"expected 'all' or a number of parties, found {quote(node.text())}")
    return node.whole(1)


def _opening(node: Node) -> Node | Literal["middle"] | None:
    """Terms stay a node, since only the game's issues can make a deal of them."""
    if node.is_null:
        return None
    return node if node.is_mapping else _MIDDLE(node)


_MIDDLE: Shape[Literal["middle"]] = choice(["middle"], "opening")


@dataclass(frozen=True, slots=True)
class Rules:
    """The `protocol` of a game file. A `quorum` of None means everyone still at the table.

    `market` is the seat of a market's hub.
    """

    rounds: Annotated[
        int, whole(0, MAX_ROUNDS), "Each party moves once a round. 0 needs a final vote."
    ] = 6
    order: Annotated[
        Order,
        choice(get_args(Order), "order"),
        "With rotating, the starting seat moves on each round.",
    ] = "fixed"
    offers: Annotated[
        Offers,
        choice(get_args(Offers), "kind of offers"),
        "With latest, a proposal retires every earlier offer.",
    ] = "latest"
    quorum: Annotated[
        int | None,
        either(_quorum, choice(["all"], "quorum"), whole(1, MAX_PARTIES)),
        "How many parties must support an offer.",
    ] = None
    final_vote: Annotated[bool, FLAG, "One more round, in which a single ballot is voted on."] = (
        False
    )
    talk: Annotated[bool, FLAG, "Whether moves carry public messages."] = True
    information: Annotated[
        Information,
        choice(get_args(Information), "kind of information"),
        "With full, every seat sees every sheet.",
    ] = "private"
    discount: Annotated[
        float, real(0, 1), "Each round of delay multiplies a party's payoff by this."
    ] = 1.0
    breakdown_risk: Annotated[
        float, real(0, 1), "The chance that play ends with no deal between two rounds."
    ] = 0.0
    opening: Annotated[
        Deal | None,
        either(_opening, _MIDDLE, mapping_of(TEXT), NULL),
        "A deal that a mediator tables before the first turn.",
    ] = None
    sealed_openings: Annotated[
        bool, FLAG, "Nobody sees a move of round 1 until that round ends."
    ] = False
    market: Annotated[
        int | None,
        NAME.deferred(),
        "A party that talks with each of the others in private, and can close with one.",
    ] = None


class Range(NamedTuple):
    """What everyone knows of one of a party's numbers. `what` names it, as in "threshold"."""

    what: str
    low: Fraction
    high: Fraction


@dataclass(frozen=True, slots=True)
class Party:
    """`anchor` is the surplus that a script in this seat aims from. Only report cards set it.

    `ranges` are public: some numbers on the private `sheet` were drawn from them. A `discount` is
    as private as the sheet, and takes the place of the game's. A market's hub may have `bonuses`:
    points for dealing with a rival, by that rival's name.
    """

    name: str
    sheet: Sheet
    role: str | None = None
    veto: bool = False
    anchor: float | None = None
    ranges: tuple[Range, ...] = ()
    discount: float | None = None
    bonuses: tuple[tuple[str, Fraction], ...] = ()


@dataclass(frozen=True)
class Game(Memo):
    """A negotiation problem. For one of a market's `threads`, `rivals` counts the others."""

    name: str
    space: DealSpace
    parties: tuple[Party, ...]
    rules: Rules
    description: str | None = None
    prior: str | None = None
    family: str | None = None
    category: str | None = None
    rivals: int = 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(party.name for party in self.parties)

    @cached_property
    def sheets(self) -> tuple[Sheet, ...]:
        return tuple(party.sheet for party in self.parties)

    @cached_property
    def threads(self) -> "dict[int, Game]":
        """A market's two-party games, by the seat of the hub's rival. Other games have none."""
        if (hub := self.rules.market) is None:
            return {}
        own, bonuses = self.parties[hub], dict(self.parties[hub].bonuses)
        rules, threads = replace(self.rules, market=None, sealed_openings=False), {}
        for seat, rival in enumerate(self.parties):
            if seat != hub:
                bonus = bonuses.get(rival.name)
                sheet = replace(own.sheet, base=own.sheet.base + bonus) if bonus else own.sheet
                pair = (replace(own, sheet=sheet, bonuses=()), rival)[:: 1 if hub < seat else -1]
                threads[seat] = replace(self, parties=pair, rules=rules, rivals=len(self.names) - 2)
        return threads

    def sheets_in(self, thread: int | None) -> tuple[Sheet, ...]:
        """The sheets, with a market's hub scoring the deals of this thread."""
        if thread is None or (hub := self.rules.market) is None:
            return self.sheets
        with_bonus = self.threads[thread].sheets[hub > thread]
        return (*self.sheets[:hub], with_bonus, *self.sheets[hub + 1 :])

    @cached_property
    def vetoes(self) -> frozenset[int]:
        return frozenset(seat for seat, party in enumerate(self.parties) if party.veto)

    @cached_property
    def discounts(self) -> tuple[float, ...]:
        """By seat: the factor by which each round of delay multiplies a payoff."""
        return tuple(
            self.rules.discount if p.discount is None else p.discount for p in self.parties
        )

    @cached_property
    def is_discounted(self) -> bool:
        return min(self.discounts) < 1

    @cached_property
    def common_knowledge(self) -> str | None:
        """What every seat is told of the sheets: the `prior`, and then the ranges in words."""
        lines = [
            f"- {party.name}'s {each.what}: between {show(each.low)} and {show(each.high)}"
            for party in self.parties
            for each in party.ranges
        ]
        if not lines:
            return self.prior
        heading = "Each of these numbers was drawn at random from its range, for this negotiation:"
        return "\n".join(filter(None, [self.prior, heading, *lines]))

    @cached_property
    def is_additive(self) -> bool:
        """Whether every deal is allowed, and every score is a sum over issues."""
        return all(sheet.is_additive for sheet in self.sheets)

    def __repr__(self) -> str:
        return f"<Game {self.name!r}: {len(self.parties)} parties, {self.space.size:,} deals>"
