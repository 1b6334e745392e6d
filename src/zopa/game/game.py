"""A game: who negotiates, over what, and by which rules."""

from dataclasses import dataclass
from functools import cached_property

from zopa.game.deals import Deal, DealSpace
from zopa.game.memo import Memo
from zopa.game.sheet import Sheet


@dataclass(frozen=True, slots=True)
class Rules:
    """The `protocol` of a game file. A `quorum` of None means everyone still at the table."""

    rounds: int = 6
    order: str = "fixed"
    offers: str = "latest"
    quorum: int | None = None
    final_vote: bool = False
    talk: bool = True
    information: str = "private"
    discount: float = 1.0
    breakdown_risk: float = 0.0
    opening: Deal | None = None
    sealed_openings: bool = False

    @property
    def decay(self) -> float:
        """What is left of a deal's worth a round later, for those who plan ahead."""
        return self.discount * (1 - self.breakdown_risk)


@dataclass(frozen=True, slots=True)
class Party:
    name: str
    sheet: Sheet
    role: str | None = None
    veto: bool = False


@dataclass(frozen=True)
class Game(Memo):
    name: str
    space: DealSpace
    parties: tuple[Party, ...]
    rules: Rules
    description: str | None = None
    prior: str | None = None
    family: str | None = None
    category: str | None = None

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(party.name for party in self.parties)

    @cached_property
    def sheets(self) -> tuple[Sheet, ...]:
        return tuple(party.sheet for party in self.parties)

    @cached_property
    def vetoes(self) -> frozenset[int]:
        return frozenset(seat for seat, party in enumerate(self.parties) if party.veto)

    def __repr__(self) -> str:
        return f"<Game {self.name!r}: {len(self.parties)} parties, {self.space.size:,} deals>"
