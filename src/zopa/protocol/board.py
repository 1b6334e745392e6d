"""The public state of a negotiation, and the questions that anyone may ask of it."""

from collections.abc import Set

from zopa.document import listing, quote
from zopa.errors import Illegal
from zopa.game import Rules
from zopa.protocol.moves import ACTIONS, Event, Offer


class Board:
    """It holds no sheet and no sealed move. Only the table changes it."""

    __slots__ = (
        "ballot",
        "history",
        "live",
        "opener",
        "present",
        "round",
        "rules",
        "seats",
        "vetoes",
    )

    def __init__(self, rules: Rules, seats: int, vetoes: frozenset[int], opener: int) -> None:
        self.rules, self.seats, self.vetoes, self.opener = rules, seats, vetoes, opener
        self.round = 0
        self.present = frozenset(range(seats))
        self.live: dict[str, Offer] = {}
        self.ballot: str | None = None
        self.history: list[Event] = []

    @property
    def last_round(self) -> int:
        """The final vote counts as a round."""
        return self.rules.rounds - (not self.rules.final_vote)

    @property
    def phase(self) -> str:
        """`sealed`, `open`, then in the final vote `ballot` (it is being named) and `vote`."""
        if self.round >= self.rules.rounds:
            return "ballot" if self.ballot is None else "vote"
        return "sealed" if self.round == 0 and self.rules.sealed_openings else "open"

    @property
    def actions(self) -> tuple[str, ...]:
        return _ALLOWED[self.phase]

    @property
    def votable(self) -> list[Offer]:
        if self.ballot is not None:
            return [self.live[self.ballot]]
        return [] if self.phase == "sealed" else list(self.live.values())

    def speakers(self, round: int) -> list[int]:
        """Who speaks in a round, in order, if nobody else walks."""
        first = self.opener + (round if self.rules.order == "rotating" else 0)
        order = (seat % self.seats for seat in range(first, first + self.seats))
        return [seat for seat in order if seat in self.present]

    def passes(self, supporters: Set[int]) -> bool:
        """Whether these supporters close an offer. This is the only such test."""
        counted = self.present & supporters
        return len(counted) >= (self.rules.quorum or len(self.present)) and self.vetoes <= counted

    def last_offer_round(self, seat: int) -> int:
        """The last round in which an offer by this seat can still be accepted."""
        order = self.speakers(self.last_round)
        if self.rules.final_vote:
            return self.last_round - (order[0] != seat)
        later = order[order.index(seat) :] if seat in order else ()
        return self.last_round - (not self.passes(set(later)))

    def elapsed(self, seat: int, round: int) -> float:
        """A seat's clock: 0 on its first turn, 1 from its last offer on; 0.5 if those are one."""
        last = self.last_offer_round(seat)
        if round > last:
            return 1.0
        return round / last if last else 0.5

    def check(self, action: str, offer_id: str | None) -> None:
        """Raises `Illegal` unless the party to move may do this now."""
        if action not in self.actions:
            code = "not_allowed" if action in ACTIONS else "unknown_action"
            legal = listing(self.actions)
            raise Illegal(code, f"{quote(action)} is not possible now (possible: {legal})")
        if action not in ("accept", "reject"):
            return
        if offer_id not in self.live:
            fault = f"{quote(offer_id)} is not a live offer" if offer_id else "no offer_id is given"
            votable = self.ballot or listing(self.live) or "none"
            raise Illegal("unknown_offer", f"{fault} (live offers: {votable})")
        if self.ballot not in (None, offer_id):
            raise Illegal("not_allowed", f"only the ballot, {self.ballot}, can be voted on now")


_ALLOWED = {
    "sealed": ("propose", "walk", "none"),
    "open": ACTIONS,
    "ballot": ACTIONS,
    "vote": ("accept", "reject", "walk", "none"),
}
