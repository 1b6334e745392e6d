"""What one seat believes of the others: a weight on each guessed sheet, from public moves alone."""

from functools import lru_cache

import numpy as np

from zopa.game import Deal
from zopa.protocol import Event, View
from zopa.theory.guesses import BINS, GUESSES, Singles, guesses, level

P = dict(
    slip=0.02,
    passed=0.5,
    other=0.15,
    sched=0.5,
    schedc=0.05,
    tilt=1.0,
    recall=6,
    will=0.8,
    later=0.7,
    gamma=0.55,
    hold=1.0,
    laterb=0.7,
)


class Beliefs:
    def __init__(self, view: View) -> None:
        self.view = view
        self.crowd = len(view.names) > 2
        self.guesses = guesses(view.sheet, self.crowd)
        self._weights = np.full((len(view.names), GUESSES), 1 / GUESSES, dtype=np.float32)
        self._backed: list[set[Deal]] = [set() for _ in view.names]
        self._recent = [] if view.rules.opening is None else [view.rules.opening]
        self._seen = 0

    def weights(self) -> Singles:
        """A row for each seat, brought up to date with the board."""
        history = self.view.board.history
        for event in history[self._seen :]:
            if event.seat != self.view.seat:
                weights = self._weights[event.seat] * self._likelihood(event)
                self._weights[event.seat] = np.maximum(weights / weights.sum(), 1e-12)
            if event.action == "propose" and event.deal is not None:
                kept = P["recall"] if self.view.rules.offers == "standing" else 1
                self._recent = [*self._recent, event.deal][-kept:]
        self._seen = len(history)
        return self._weights

    def _likelihood(self, event: Event) -> Singles:
        board, backed = self.view.board, self._backed[event.seat]
        clock = board.elapsed(event.seat, event.round)
        chance = np.ones(GUESSES, dtype=np.float32)
        if event.deal is not None:
            gains = self.guesses.gains_of(event.deal)
            if event.action == "propose":
                taste = _taste(clock, self.crowd)
                chance = taste[level(gains)] / (self.guesses.histogram @ taste)
            elif event.action == "accept":
                chance = np.where(gains >= 0, 1, P["slip"]).astype(np.float32)
            else:
                return 1 - 0.9 * self.would_accept(gains >= 0, np.maximum(gains, 0), event.round)
            backed.add(event.deal)
        if event.round == 0 and board.rules.sealed_openings:
            return chance
        # A turn has one move, so accepting one offer says little against the others.
        telling = P["other"] if event.action == "accept" else P["passed"]
        for deal in sorted(set(self._recent) - backed):
            gains = self.guesses.gains_of(deal)
            chance *= 1 - telling * self.would_accept(gains >= 0, np.maximum(gains, 0), event.round)
        return chance

    def would_accept(self, cleared: np.ndarray, gain: np.ndarray, round: int) -> np.ndarray:
        """Early on a lone opponent holds out for a large gain; at the end any gain will do."""
        if self.crowd or round >= self.view.board.last_round:
            return cleared
        return np.asarray(cleared * (1 - P["hold"]) + gain * P["hold"])


@lru_cache(maxsize=1024)
def _taste(clock: float, crowd: bool) -> Singles:
    """How much a proposer likes each bin of gain: any that clears, or a classical schedule's."""
    gain = (np.arange(BINS) - 0.5) / (BINS - 1)
    aims = np.array([1 - clock ** (1 / e) for e in (0.2, 1, 2)])
    on_schedule = np.exp(-0.5 * ((gain[:, None] - aims) / 0.06) ** 2).mean(axis=1)
    free = np.exp(P["tilt"] * gain)
    share = P["schedc"] if crowd else P["sched"]
    taste = share * on_schedule / on_schedule.sum() + (1 - share) * free / free.sum()
    taste[0] = P["slip"] / BINS / 4
    return np.asarray(taste, dtype=np.float32)
