"""The public state of a negotiation, and the questions that anyone may ask of it."""

from collections.abc import Sequence, Set
from copy import copy
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from zopa.document import listing, quote
from zopa.errors import Illegal
from zopa.game import Deal, Game, Rules
from zopa.protocol.moves import ACTIONS, Action, Event, Move, Offer


class PassRule:
    """An offer passes with `needed` of the parties `present`, among them every veto party."""

    def __init__(self, quorum: int | None, vetoes: frozenset[int], present: frozenset[int]) -> None:
        self.vetoes, self.present = vetoes, present
        self.needed = quorum or len(present)

    def passes(self, supporters: Set[int]) -> bool:
        return (
            len(supporters) >= self.needed
            and len(counted := self.present & supporters) >= self.needed
            and self.vetoes <= counted
        )

    def passing_rows(self, support: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """`passes` for a table with a row for each offer and a column for each seat."""
        counted = support & [seat in self.present for seat in range(support.shape[1])]
        enough = counted.sum(axis=1) >= self.needed
        return np.asarray(enough & counted[:, sorted(self.vetoes)].all(axis=1))

    @property
    def can_agree(self) -> bool:
        """Whether those present could still make a deal, which takes at least two."""
        return len(self.present) >= 2 and self.passes(self.present)


def pass_rule(game: Game) -> PassRule:
    """The rule before anyone has walked."""
    return PassRule(game.rules.quorum, game.vetoes, frozenset(range(len(game.parties))))


Phase = Literal["sealed", "open", "ballot", "vote"]

_ALLOWED: dict[Phase, tuple[Action, ...]] = {
    "sealed": ("propose", "walk", "none"),
    "open": ACTIONS,
    "ballot": ACTIONS,
    "vote": ("accept", "reject", "walk", "none"),
}


class Board:
    """What all parties can see: no sheet, and no sealed move. Only the table changes it.

    `phase` is `sealed` or `open`, and in the final vote `ballot` (it is being named), then `vote`.
    The final vote counts as a round.
    """

    def __init__(self, rules: Rules, seats: int, vetoes: frozenset[int], opener: int) -> None:
        self.rules, self.seats, self.vetoes, self.opener = rules, seats, vetoes, opener
        self.round, self.last_round = 0, rules.rounds - (not rules.final_vote)
        self.phase: Phase = "open"
        self.live: dict[str, Offer] = {}
        self.ballot: str | None = None
        self.history: list[Event] = []
        self._stride = int(rules.order == "rotating")
        self._seat_only(frozenset(range(seats)))

    def clone(self) -> Self:
        """A copy that shares nothing which can change, but for the rules."""
        other = copy(self)
        other.live, other.history = self.live.copy(), self.history.copy()
        other.pass_rule, other._last_offers = copy(self.pass_rule), self._last_offers.copy()
        return other

    def seen_by(self, seat: int) -> "Board":
        """The board that this seat's view follows. Only in a market is it another one."""
        return self

    @property
    def most_turns(self) -> int:
        """How many turns a seat that follows this board has, up to the deadline."""
        return self.last_round + 1

    def _seat_only(self, present: frozenset[int]) -> None:
        """Sets everything that depends on who is at the table."""
        self.present = present
        self.pass_rule = PassRule(self.rules.quorum, self.vetoes, present)
        self._orders = _speaking_orders(self.seats, present)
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
        self._seat_only(self.present - {seat})
        for offer in self.live.values():
            self.live[offer.id] = offer._replace(supporters=offer.supporters - {seat})

    @property
    def actions(self) -> tuple[Action, ...]:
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

    def yet_to_move(self, round: int, seat: int, in_final_vote: bool = True) -> Sequence[int]:
        """Who else has a turn after this seat's in a round, if nobody walks.

        A turn in a final vote that is still to come counts only if `in_final_vote`.
        """
        last = self.last_round if in_final_vote else self.rules.rounds - 1
        return sorted(self.present - {seat}) if round < last else self.still_to_speak(round, seat)

    def all_can_answer(self, seat: int) -> bool:
        """Whether every other party would still have a turn to answer a proposal made now."""
        return len(self.yet_to_move(self.round, seat)) == len(self.present) - 1

    def deal_of(self, move: Move) -> Deal | None:
        """The deal that a move about to be made proposes, or votes on."""
        return self.live[move.offer_id].deal if move.offer_id else move.deal

    def passes(self, supporters: Set[int]) -> bool:
        """Whether these supporters close an offer."""
        return self.pass_rule.passes(supporters)

    def last_offer_round(self, seat: int) -> int:
        """The last round in which an offer by this seat can still be accepted."""
        last = self.last_round
        if self.rules.final_vote:
            in_time = self.speakers(last)[0] == seat
        else:
            in_time = seat in self.present and self.passes({seat, *self.still_to_speak(last, seat)})
        return last if in_time else last - 1

    def elapsed(self, seat: int, round: int) -> float:
        """Normalized time: 0 at a seat's first turn, 1 at its last offer, 0.5 if they coincide."""
        last = self._last_offers.get(seat)
        if last is None:
            last = self._last_offers[seat] = self.last_offer_round(seat)
        if round > last:
            return 1.0
        return round / last if last else 0.5

    def check(self, action: str, offer_id: str | None) -> Action:
        """Gives the action back if the party to move may take it now, or raises `Illegal`."""
        if action not in _ALLOWED[self.phase]:
            code = "not_allowed" if action in ACTIONS else "unknown_action"
            legal = listing(self.actions)
            raise Illegal(code, f"{quote(action)} is not possible now (possible: {legal})")
        if action in ("accept", "reject"):
            self._check_vote(offer_id)
        return action

    def _check_vote(self, offer_id: str | None) -> None:
        if offer_id not in self.live:
            fault = f"{quote(offer_id)} is not a live offer" if offer_id else "no offer_id is given"
            votable = self.ballot or listing(self.live) or "none"
            raise Illegal("unknown_offer", f"{fault} (live offers: {votable})")
        if self.ballot not in (None, offer_id):
            raise Illegal("not_allowed", f"only the ballot, {self.ballot}, can be voted on now")


@lru_cache(maxsize=256)
def _speaking_orders(seats: int, present: frozenset[int]) -> tuple[tuple[int, ...], ...]:
    """The order of speaking, for each seat that a round may start from."""
    circles = ((*range(first, seats), *range(first)) for first in range(seats))
    return tuple(tuple(seat for seat in circle if seat in present) for circle in circles)
