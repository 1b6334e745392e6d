"""An opponent model for a counterpart who concedes by a known schedule.

Each of its offers then measures its sheet: the deal is worth about what it aimed at in that round.
Sheets add up issue by issue, so a few measurements say much about every other deal. They are taken
in by an ensemble Kalman filter, which moves every guessed sheet towards the evidence. Reweighting
the guesses would leave too few that are right to within a narrow zone.
"""

import numpy as np

from zopa.game import Deal, Floats, Indices, Issue, Numeric, Points, Sheet
from zopa.opponents.guesses import extremes
from zopa.opponents.model import Forecast, OpponentModel
from zopa.protocol import Board, Event, View
from zopa.theory.effects import effects

BAND = 0.08
"""How far above its aim an offer may lie, as a gain. The slack leaves room to try other trades."""

_GUESSES = 600
_NOISE = 0.04  # of a measured gain
_LIKE_WEIGHTS = 0.6  # the guesses to which an issue matters about as much as to oneself
_LEAST_ISSUE_WEIGHT = 0.04
_ISSUE_WEIGHT_SPREAD = 3.0  # the shape of a gamma distribution
_RELATED = 0.6  # the guesses that rank a listed issue as oneself does, or the other way round
_SCALE_SPREAD = 0.4  # of the logarithm of a sheet's range over its best surplus
_OVERLOOKED = 0.05  # the chance of passing over an offer that meets the aim


def aim(board: Board, seat: int, round: int) -> float:
    """The gain asked for. It falls quickly at first, which leaves rounds to search the zone."""
    return (1 - board.elapsed(seat, round)) ** 2


def least_accepted(board: Board, seat: int, round: int) -> float:
    return 0.0 if round >= board.last_round else aim(board, seat, round)


class KalmanModel(OpponentModel):
    """Keeps the counterpart's `offers` and the deals that it `refused`, each with its round."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.offers: list[tuple[Deal, int]] = []
        self.refused: dict[Deal, int] = {}
        self._pending: Deal | None = None

    def observe(self, event: Event) -> None:
        deal = event.deal if event.action == "propose" else None
        if event.seat == self.view.seat:
            self._pending = self._pending if deal is None else deal
            return
        if self._pending is not None:
            self.refused[self._pending], self._pending = event.round, None
        if deal is not None:
            self.offers.append((deal, event.round))

    def forecast(self, seat: int, rows: Indices) -> Forecast:
        """A deal that the counterpart has proposed clears it, whatever the guesses say."""
        gains, weights = self.posterior(rows)
        for deal, _ in self.offers:
            offered = (rows == self.view.space.indices(deal)).all(axis=1)
            gains[offered] = np.maximum(gains[offered], 0)
        accepts = ((gains >= 0) * weights).sum(axis=1)
        return Forecast(accepts, (np.maximum(gains, 0) * weights).sum(axis=1) / accepts.clip(1e-9))

    def posterior(self, rows: Indices) -> tuple[Floats, Floats]:
        """The gains, with a row for each deal and a column for each guess, and the weights."""
        view, rng = self.view, np.random.default_rng(0)
        board, seat, offers = view.board, 1 - view.seat, self.offers
        seen = dict(offers) | self.refused
        place = {deal: len(rows) + k for k, deal in enumerate(seen)}
        opening = view.space.indices(offers[0][0]) if offers else None
        every = np.vstack([rows, *map(view.space.indices, seen)]).astype(np.intp)
        gains = _guessed_gains(rng, view.sheet, every, opening)
        # A deal that is offered again is no new measurement.
        for deal, round in dict(offers).items():
            if deal != offers[0][0]:
                _measure(rng, gains, gains[place[deal]], aim(board, seat, round) + BAND / 2)
        weights = np.ones(_GUESSES)
        for deal, round in self.refused.items():
            weights[gains[place[deal]] >= least_accepted(board, seat, round)] *= _OVERLOOKED
            weights /= weights.sum()
        return gains[: len(rows)], weights / weights.sum()


def _measure(rng: np.random.Generator, gains: Floats, guessed: Floats, found: float) -> None:
    """Corrects every deal's gains, by how they vary with the `guessed` gains of one deal."""
    centred = guessed - guessed.mean()
    slopes = np.einsum("ij,j->i", gains, centred) / _GUESSES / (centred.var() + _NOISE**2)
    gains += slopes[:, None] * (rng.normal(found, _NOISE, _GUESSES) - guessed)


def _guessed_gains(
    rng: np.random.Generator, sheet: Sheet, rows: Indices, opening: list[int] | None
) -> Floats:
    """The prior. The counterpart's `opening` is taken for its best deal."""
    reach = np.array([high - low for low, high in map(extremes, effects(sheet))])
    like_own = reach[:, None] / (reach.sum() or 1) + _LEAST_ISSUE_WEIGHT
    weights = np.where(rng.random(_GUESSES) < _LIKE_WEIGHTS, like_own, 1 / len(reach))
    weights *= rng.gamma(_ISSUE_WEIGHT_SPREAD, size=weights.shape)
    weights /= weights.sum(axis=0)
    scores = np.zeros((len(rows), _GUESSES))
    for i, (issue, points) in enumerate(zip(sheet.space.issues, effects(sheet), strict=True)):
        top = opening[i] if opening else None
        scores += weights[i] * _issue_scores(rng, issue, points, top, rows[:, i])
    scale = (sheet.best - sheet.worst) / sheet.scale * rng.lognormal(0, _SCALE_SPREAD, _GUESSES)
    return 1 - (1 - scores) * scale


def _issue_scores(
    rng: np.random.Generator, issue: Issue, own: Points, top: int | None, indices: Indices
) -> Floats:
    """From 0 to 1, with a row for each index, for guesses whose favourite is `top`."""
    low, high = extremes(own)
    if isinstance(issue, Numeric):
        if top is None:
            return (high - own.floats(indices))[:, None] / (high - low or 1)
        return 1 - abs(indices - top)[:, None] / max(top, issue.size - 1 - top, 1)
    mine = (own.floats(range(issue.size)) - low) / (high - low or 1)
    scores = rng.random((issue.size, _GUESSES)).argsort(axis=0) / max(issue.size - 1, 1)
    related = rng.random(_GUESSES) < _RELATED
    if high > low and (top is None or mine[top] in (0, 1)):
        shared = top is not None and mine[top] == 1
        scores[:, related] = (mine if shared else 1 - mine)[:, None]
    if top is not None:
        scores[scores.argmax(axis=0), np.arange(_GUESSES)] = scores[top]
        scores[top] = 1
    return np.asarray(scores[indices])
