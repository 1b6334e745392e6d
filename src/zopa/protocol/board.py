"""The public state of a negotiation, and the questions that anyone may ask of it."""

from collections.abc import Sequence, Set
from functools import lru_cache

from zopa.document import listing, quote
from zopa.errors import Illegal
from zopa.game import Deal, Rules
from zopa.protocol.moves import ACTIONS, Event, Move, Offer


class Board:
    """It holds no sheet and no sealed move. Only the table changes it.

    `phase` is `sealed` or `open`, and in the final vote `ballot` (it is being named), then `vote`.
    The final vote counts as a round.
    """

    def __init__(self, rules: Rules, seats: int, vetoes: frozenset[int], opener: int) -> None:
        self.rules, self.seats, self.vetoes, self.opener = rules, seats, vetoes, opener
        self.round, self.last_round = 0, rules.rounds - (not rules.final_vote)
        self.phase = "open"
        self.present = frozenset(range(seats))
        self.live: dict[str, Offer] = {}
        self.ballot: str | None = None
        self.history: list[Event] = []
        self._stride = int(rules.order == "rotating")
        self._orders = _orders(seats, self.present)
        self._last_offers: dict[int, int] = {}

    def begin(self, round: int) -> Sequence[int]:
        """Starts a round, and gives its speakers."""
        self.round = round
        if round >= self.rules.rounds:
            self.phase = "ballot"
        else:
            self.phase = "open" if round or not self.rules.sealed_openings else "sealed"
        return self.speakers(round)

    def leave(self, seat: int) -> None:
        self.present -= {seat}
        self._orders, self._last_offers = _orders(self.seats, self.present), {}
        for offer in self.live.values():
            self.live[offer.id] = offer._replace(supporters=offer.supporters - {seat})

    @property
    def actions(self) -> tuple[str, ...]:
        return _ALLOWED[self.phase]

    @property
    def votable(self) -> list[Offer]:
        if self.ballot is not None:
            return [self.live[self.ballot]]
        return [] if self.phase == "sealed" else list(self.live.values())

    def first_speaker(self, round: int) -> int:
        """The seat from which a round starts, whether or not it has walked."""
        return (self.opener + round * self._stride) % self.seats

    def speakers(self, round: int) -> Sequence[int]:
        """Who speaks in a round, in order, if nobody else walks."""
        return self._orders[self.first_speaker(round)]

    def still_to_speak(self, round: int, seat: int) -> Sequence[int]:
        """Who follows a seat in a round."""
        order = self.speakers(round)
        return order[order.index(seat) + 1 :]

    def deal_of(self, move: Move) -> Deal | None:
        """The deal that a move about to be made proposes, or votes on."""
        return self.live[move.offer_id].deal if move.offer_id else move.deal

    def passes(self, supporters: Set[int]) -> bool:
        """Whether these supporters close an offer. This is the only such test."""
        needed = self.rules.quorum or len(self.present)
        if len(supporters) < needed:
            return False
        counted = self.present & supporters
        return len(counted) >= needed and self.vetoes <= counted

    def last_offer_round(self, seat: int) -> int:
        """The last round in which an offer by this seat can still be accepted."""
        last = self.last_round
        if self.rules.final_vote:
            in_time = self.speakers(last)[0] == seat
        else:
            in_time = seat in self.present and self.passes({seat, *self.still_to_speak(last, seat)})
        return last if in_time else last - 1

    def elapsed(self, seat: int, round: int) -> float:
        """A seat's clock: 0 on its first turn, 1 from its last offer on; 0.5 if those are one."""
        last = self._last_offers.get(seat)
        if last is None:
            last = self._last_offers[seat] = self.last_offer_round(seat)
        if round > last:
            return 1.0
        return round / last if last else 0.5

    def check(self, action: str, offer_id: str | None) -> None:
        """Raises `Illegal` unless the party to move may do this now."""
        if action not in _ALLOWED[self.phase]:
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


@lru_cache(maxsize=256)
def _orders(seats: int, present: frozenset[int]) -> list[tuple[int, ...]]:
    """The order of speaking, for each seat that a round may start from."""
    circles = ((*range(first, seats), *range(first)) for first in range(seats))
    return [tuple(seat for seat in circle if seat in present) for circle in circles]


_ALLOWED = {
    "sealed": ("propose", "walk", "none"),
    "open": ACTIONS,
    "ballot": ACTIONS,
    "vote": ("accept", "reject", "walk", "none"),
}
