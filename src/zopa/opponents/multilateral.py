"""The opponent models of a table of three or more, which rest on public moves alone.

No private sheet goes into them, so every seat holds the same ones. A seat can therefore work out
what `fair` would have done in another's place with each guessed sheet, and a move tells it much:
the mover is cleared by the deal that it backed, and probably by none that `fair` ranks higher.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from zopa.game import Deal, DealSpace, Floats, Indices, Numeric, Rules
from zopa.opponents import shortlist
from zopa.opponents.guesses import (
    Floats32,
    Guesses,
    Slope,
    draw_slopes,
    gains_from,
    histogram,
    level,
    resample,
    weighted,
)
from zopa.opponents.model import Forecast, OpponentModel
from zopa.opponents.voting import pass_probability, social_value
from zopa.protocol import Board, Event, View

# The prior: which sheets a party may hold, given only the layout of the game.

LEVELS = 20
SHARPNESS = 10.0  # how surely one who plays for the table backs the most promising deal

_CELLS = 2**21  # guesses times deals, which sets the cost of a move
_MAX_GUESSES = 8_192

_NUMERIC_SLOPES = {Slope.RISING: 0.4, Slope.FALLING: 0.4, Slope.PEAKED: 0.2}
_LISTED_SLOPES = {Slope.RISING: 0.03, Slope.FALLING: 0.03, Slope.SHUFFLED: 0.94}
_IGNORED = 0.22  # the chance that a party does not care about an issue
_ISSUE_WEIGHT_SPREAD = 4.0  # the shape of a gamma distribution
_LEAST_ISSUE_WEIGHT = 1e-3

# A threshold is so many standard deviations above the mean score. It falls with the logarithm of
# the number of parties, since a larger table can only agree if each is easier to please.
_THRESHOLD_ALONE, _THRESHOLD_FALL, _THRESHOLD_SPREAD = 1.1, 0.8, 0.6
_MAX_THRESHOLD = 0.9

_KEPT_LAYOUTS = 4  # at most about 35 MB a layout


class TableLayout(NamedTuple):
    """All that the guesses depend on, so games of one layout share a prior."""

    sizes: tuple[int, ...]
    numeric: tuple[bool, ...]
    seats: int


class MultilateralPrior:
    """`menu` gives the place of each deal that every seat considers, and `rows` its indices.

    `gains` has a row for each guess. `logit_weights` has a row for each deal and `levels` one for
    each level, and both have a column for each guess.
    """

    def __init__(self, layout: TableLayout) -> None:
        rng, space = np.random.default_rng(0), _unnamed_space(layout.sizes)
        self.rows = shortlist.sample(rng, layout.sizes)
        self.menu = {space.number(row): i for i, row in enumerate(self.rows.tolist())}
        self.guesses = _guess(rng, layout, min(_CELLS // len(self.rows), _MAX_GUESSES))
        scores = self.guesses.scores(self.rows)
        thresholds = _thresholds(rng, scores, layout.seats)
        gains = gains_from(scores, thresholds)
        self.gains, self.logit_weights = gains.T.copy(), logit_weight(gains)
        self.levels = histogram(gains, LEVELS)
        self.cleared = np.maximum(self.levels[1:].sum(axis=0), 1)
        self.gains_of = self.guesses.gains_by_deal(space, thresholds)


multilateral_prior = lru_cache(maxsize=_KEPT_LAYOUTS)(MultilateralPrior)


def logit_weight(gains: Floats32) -> Floats32:
    """The factor by which its own gain draws a party to a deal, in a logit choice."""
    return np.asarray(np.exp(SHARPNESS * (np.maximum(gains, 0) - 1)) * (gains >= 0))


def _unnamed_space(sizes: tuple[int, ...]) -> DealSpace:
    return DealSpace(tuple(Numeric("", Fraction(1), Fraction(n), Fraction(1)) for n in sizes))


def _guess(rng: np.random.Generator, layout: TableLayout, count: int) -> Guesses:
    chances = [_NUMERIC_SLOPES if numeric else _LISTED_SLOPES for numeric in layout.numeric]
    slopes = np.array([draw_slopes(rng, each, count) for each in chances])
    issue_weights = rng.gamma(_ISSUE_WEIGHT_SPREAD, size=slopes.shape)
    issue_weights *= rng.random(slopes.shape) > _IGNORED
    return Guesses(rng, layout.sizes, slopes, issue_weights + _LEAST_ISSUE_WEIGHT)


def _thresholds(rng: np.random.Generator, scores: Floats32, seats: int) -> Floats32:
    usual = _THRESHOLD_ALONE - _THRESHOLD_FALL * math.log(seats)
    above = usual + _THRESHOLD_SPREAD * rng.standard_normal(len(scores.T), dtype=np.float32)
    thresholds = scores.mean(axis=0) + above * scores.std(axis=0)
    return np.asarray(np.minimum(thresholds, _MAX_THRESHOLD * scores.max(axis=0)))


# The posterior for one party, and what it says of any deal.

REFUSED = 0.2  # the odds that one who rejects a deal is cleared by it
_DRAWS = 2_048
_DOUBT = 0.02  # the part of any estimate that is left at even odds
_PLAIN_GAIN, _PLAIN_WEIGHT = 0.2, 1e-3  # the gain assumed where no guess is cleared


@dataclass(frozen=True, eq=False)
class PartyBeliefs:
    """The posterior on one party's sheet: row 0 if it plays for the table, row 1 if for itself."""

    layout: TableLayout
    weights: Floats32
    backed: frozenset[Deal] = frozenset()
    refused: frozenset[Deal] = frozenset()

    @cached_property
    def on_menu(self) -> Floats:
        prior = multilateral_prior(self.layout)
        return self._estimate(prior.gains[self._sample[0]], prior.menu)

    def on(self, deals: Sequence[Deal]) -> Floats:
        prior, (places, _) = multilateral_prior(self.layout), self._sample
        gains = np.column_stack([prior.gains_of(deal)[places] for deal in deals])
        return self._estimate(gains, {deal: i for i, deal in enumerate(deals)})

    @cached_property
    def _sample(self) -> tuple[Indices, Floats32]:
        places, hits = np.unique(resample(self.weights, _DRAWS)[1], return_counts=True)
        return places, (hits / _DRAWS).astype(np.float32)

    def _estimate(self, gains: Floats32, places: Mapping[Deal, int]) -> Floats:
        mass = self._sample[1]
        cleared = weighted(mass, gains >= 0).astype(float)
        total = weighted(mass, np.maximum(gains, 0)) + _PLAIN_GAIN * _PLAIN_WEIGHT
        gain = total / (cleared + _PLAIN_WEIGHT)
        cleared[[places[deal] for deal in self.backed if deal in places]] = 1
        cleared[[places[deal] for deal in self.refused if deal in places]] *= REFUSED
        return np.array([(1 - _DOUBT) * cleared + _DOUBT / 2, gain])


# The update: how likely each move is, for each sheet and motive.

# The prior chance that a party plays like `fair`, and not for itself. It is high because one
# selfish move overturns it, while any doubt blunts what the moves of `fair` can tell.
_FOR_THE_TABLE = 0.98
_STRAY = 0.02  # the chance that such a party backs just any deal that clears it
_SLIP = 0.002  # the odds of a move below the mover's own threshold
_IDLE = 0.1  # the odds that one who plays for the table lets a turn go by

_PACES = np.array([0.2, 1.0, 2.0])  # of the schedules that one who plays for itself may follow
_ON_SCHEDULE, _SCHEDULE_BLUR = 0.6, 0.06
_TAKES_ANY = 0.25  # the chance that it would take whatever clears it
_OVERLOOKED = 0.3  # the chance that it passes over an offer which it would take
_ONE_OF_SEVERAL = 0.2  # the chance that it accepts a given offer that clears it
_RECALL = 6  # how many standing offers it is thought to weigh

_LEAST_WEIGHT = 1e-20  # nothing is ruled out for good
_LEAST_LOG = -60.0  # keeps products clear of the slow subnormal floats


_TRADE_OFFS = 6, 5  # where deals cannot be listed: so many guesses, with so many deals each
_KEPT_OPENINGS = 8
_KEPT_STATES = 64  # more than two rounds of the largest table, so that seats share each update


@dataclass(frozen=True, eq=False)
class CommonBeliefs:
    """The beliefs after some moves. `recent` has the deals that were last on offer."""

    layout: TableLayout
    rules: Rules
    vetoes: frozenset[int]
    opener: int
    present: frozenset[int]
    parties: tuple[PartyBeliefs, ...]
    recent: tuple[Deal, ...]

    @property
    def prior(self) -> MultilateralPrior:
        return multilateral_prior(self.layout)

    def forecast(self, extras: Sequence[Deal] = ()) -> Forecast:
        """A row for each seat, and a column for each deal of the menu and then of `extras`."""
        both = np.array([each.on_menu for each in self.parties])
        if extras:
            both = np.dstack([both, [each.on(extras) for each in self.parties]])
        return Forecast(both[:, 0], both[:, 1])

    def forecast_on(self, deals: Sequence[Deal]) -> Forecast:
        both = np.array([each.on(deals) for each in self.parties])
        return Forecast(both[:, 0], both[:, 1])

    def board(self, round: int) -> Board:
        """The board as it was then, since a later walk changes the real one's quorum and clock."""
        board = Board(self.rules, self.layout.seats, self.vetoes, self.opener)
        for seat in board.present - self.present:
            board.leave(seat)
        board.begin(round)
        return board


class MultilateralModel(OpponentModel):
    """Every seat holds the same `beliefs`, so a table works out each update only once."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        numeric = tuple(isinstance(issue, Numeric) for issue in view.space.issues)
        layout = TableLayout(view.space.shape, numeric, view.board.seats)
        self.beliefs = _before_play(layout, view.rules, view.vetoes, view.board.opener)

    def observe(self, event: Event) -> None:
        self.beliefs = _after(self.beliefs, event._replace(offer_id=None, message=None))

    def forecast(self, seat: int, rows: Indices) -> Forecast:
        deals = [self.view.space.number(row) for row in rows]
        return Forecast(*self.beliefs.parties[seat].on(deals))

    @cached_property
    def own_deals(self) -> dict[Deal, float]:
        """This seat's surplus for each deal of the menu. A sampled menu gains some good trades."""
        sheet, prior = self.view.sheet, self.beliefs.prior
        own = dict(zip(prior.menu, shortlist.surpluses(sheet, prior.rows).tolist(), strict=True))
        if len(own) < sheet.space.size:
            for row in prior.guesses.trade_offs(np.random.default_rng(0), sheet, *_TRADE_OFFS):
                deal = sheet.space.number(row)
                own[deal] = sheet.surplus(deal)
        return own


@lru_cache(maxsize=_KEPT_OPENINGS)
def _before_play(
    layout: TableLayout, rules: Rules, vetoes: frozenset[int], opener: int
) -> CommonBeliefs:
    motives = np.array([[_FOR_THE_TABLE], [1 - _FOR_THE_TABLE]], dtype=np.float32)
    weights = np.repeat(motives, multilateral_prior(layout).guesses.count, axis=1)
    parties = (PartyBeliefs(layout, weights),) * layout.seats
    present = frozenset(range(layout.seats))
    recent = () if rules.opening is None else (rules.opening,)
    return CommonBeliefs(layout, rules, vetoes, opener, present, parties, recent)


@lru_cache(maxsize=_KEPT_STATES)
def _after(beliefs: CommonBeliefs, event: Event) -> CommonBeliefs:
    if event.action == "walk":
        return replace(beliefs, present=beliefs.present - {event.seat})
    seen = beliefs
    if event.round == 0 and beliefs.rules.sealed_openings:
        seen = _before_play(beliefs.layout, beliefs.rules, beliefs.vetoes, beliefs.opener)
    parties, recent = list(beliefs.parties), beliefs.recent
    parties[event.seat] = _updated(seen, event)
    if event.action == "propose" and event.deal is not None:
        recent = (*recent, event.deal)[-(_RECALL if beliefs.rules.offers == "standing" else 1) :]
    return replace(beliefs, parties=tuple(parties), recent=recent)


def _updated(beliefs: CommonBeliefs, event: Event) -> PartyBeliefs:
    old, deal = beliefs.parties[event.seat], event.deal
    backed, refused = old.backed, old.refused
    if deal is None:
        chance = _passing_over(beliefs, event) * np.array([[_IDLE], [1]])
    elif event.action == "reject":
        chance = np.where(beliefs.prior.gains_of(deal) >= 0, REFUSED, 1)
        backed, refused = backed - {deal}, refused | {deal}
    else:
        chance = np.array([_for_the_table(beliefs, event, deal), _for_itself(beliefs, event, deal)])
        backed, refused = backed | {deal}, refused - {deal}
    weights = old.weights * chance
    weights = np.maximum(weights / weights.sum(), _LEAST_WEIGHT).astype(np.float32)
    return PartyBeliefs(beliefs.layout, weights, backed, refused)


def _for_the_table(beliefs: CommonBeliefs, event: Event, deal: Deal) -> Floats32:
    """The chance that each guess backs the deal, if it plays like `fair`."""
    prior, board, seat = beliefs.prior, beliefs.board(event.round), event.seat
    extras = [] if deal in prior.menu else [deal]
    forecast = beliefs.forecast(extras)
    votes = {other: forecast.accepts[other] for other in sorted(board.present - {seat})}
    passing = pass_probability(board, votes, {seat}, forecast.gain.shape[1])
    score = social_value(board, seat, forecast, passing)
    if board.rules.offers == "standing" and board.phase == "open":
        spent = beliefs.parties[seat].backed - {deal}
        score[[prior.menu[each] for each in spent if each in prior.menu]] = -np.inf
    logits = np.maximum(SHARPNESS * (score - score.max()), _LEAST_LOG)
    attraction = np.exp(logits).astype(np.float32)
    gains = prior.gains_of(deal)
    chosen = logit_weight(gains) * attraction[prior.menu.get(deal, -1)]
    total = weighted(attraction[: len(prior.menu)], prior.logit_weights) + (chosen if extras else 0)
    by_design = np.divide(chosen, total, out=np.zeros_like(total), where=total > 0)
    return np.asarray((1 - _STRAY) * by_design + _STRAY * ((gains >= 0) + _SLIP) / prior.cleared)


def _for_itself(beliefs: CommonBeliefs, event: Event, deal: Deal) -> Floats32:
    """The chance that each guess backs the deal, if it concedes with time or has no method."""
    prior = beliefs.prior
    gains = prior.gains_of(deal)
    if event.action == "accept":
        return np.asarray(_ONE_OF_SEVERAL * (_taking(beliefs, event)[level(gains, LEVELS)] + _SLIP))
    near = np.exp(-0.5 * np.square(_above_aims(beliefs, event) / _SCHEDULE_BLUR)).sum(axis=1)
    by_level = (_ON_SCHEDULE * near / near.sum() + (1 - _ON_SCHEDULE) / LEVELS).astype(np.float32)
    by_level[0] = _SLIP / LEVELS
    chance = by_level[level(gains, LEVELS)] / weighted(by_level, prior.levels)
    return np.asarray(chance * _passing_over(beliefs, event))


def _passing_over(beliefs: CommonBeliefs, event: Event) -> Floats:
    """The chance that each guess takes none of the recent offers."""
    left = 1 - (1 - _OVERLOOKED) * _taking(beliefs, event)
    chance = np.ones(beliefs.prior.guesses.count)
    if beliefs.board(event.round).phase != "sealed":
        for deal in sorted(set(beliefs.recent) - beliefs.parties[event.seat].backed - {event.deal}):
            chance *= left[level(beliefs.prior.gains_of(deal), LEVELS)]
    return chance


def _taking(beliefs: CommonBeliefs, event: Event) -> Floats:
    """The chance that one who plays for itself would take an offer on each level."""
    taken = _TAKES_ANY + (1 - _TAKES_ANY) * (_above_aims(beliefs, event) >= 0).mean(axis=1)
    taken[0] = 0
    return np.asarray(taken)


def _above_aims(beliefs: CommonBeliefs, event: Event) -> Floats:
    """How far each level (a row) is above the aim of each schedule (a column)."""
    clock = beliefs.board(event.round).elapsed(event.seat, event.round)
    gains = (np.arange(LEVELS + 1) - 0.5) / LEVELS
    return np.asarray(gains[:, None] - (1 - clock ** (1 / _PACES)))
