"""A game's frontier, zone of agreement and reference points."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations
from statistics import fmean

import numpy as np

from zopa.errors import TooLarge
from zopa.game import Deal, Floats, Game, Listed, Numeric
from zopa.progress import Progress, report
from zopa.theory.continuous import Mesh
from zopa.theory.frontier import Builder, Frontier, additive_frontier
from zopa.theory.interdependent import interdependent_frontier, most_valued
from zopa.theory.optima import Optima, nash_deal, nash_key
from zopa.theory.surpluses import (
    FEW_VALUES,
    MAX_LISTED,
    acceptable,
    blocks,
    closable,
)

_FINE_ISSUE = 1_001
_WORK_BEFORE_CONTINUOUS = 500_000
_CROWD_WORK = 1_500_000


def geometry(game: Game, progress: Progress | None = None) -> "Geometry":
    """It is worked out once for each game. Raises `TooLarge` for one past the limits."""
    return game.derive(MarketGeometry if game.threads else Geometry, progress)


def outline(game: Game, progress: Progress | None = None) -> "Geometry":
    """The zone and the reference points. If the frontier is vast, only part of it is kept."""
    is_vast = _is_modest_crowd(game) and _CROWD_WORK // 2 < game.space.size <= most_valued(game)
    if game.threads or not is_vast:
        return geometry(game, progress)
    build = additive_frontier if game.is_additive else interdependent_frontier
    try:
        frontier = build(game, _CROWD_WORK, progress)
    except TooLarge:
        frontier = _contenders(game, progress)
    return Geometry(game, progress, frontier)


class Geometry(Optima):
    """A game's frontier, and the optima on it."""

    def __init__(
        self, game: Game, progress: Progress | None = None, frontier: Frontier | None = None
    ) -> None:
        try:
            self.frontier, self._mesh = (frontier, None) if frontier else _frontier(game, progress)
            super().__init__(game, self.frontier.deals, self.frontier.x)
        except TooLarge as error:
            raise TooLarge(f"{game.name}: {error}") from None
        self.is_exact = self._mesh is None

    def surpluses(self, deal: Deal) -> Floats:
        return np.array([sheet.surplus(deal) for sheet in self._game.sheets])

    def normalized(self, x: Floats) -> Floats:
        return np.maximum(x, 0) / self.scale

    @cached_property
    def max_nash_welfare(self) -> Deal | None:
        sheets = self._game.sheets
        if self.nash is None or nash_key(sheets, self.nash)[0] == len(sheets):
            return self.nash
        if not self._listable:
            return nash_deal(sheets, self.frontier.deals, self.frontier.x)
        # A dominated deal can tie, by being worse for a party whose surplus is not counted.
        bests = (nash_deal(sheets, deals, x) for deals, x in blocks(sheets))
        return max(bests, key=lambda deal: nash_key(sheets, deal))

    @cached_property
    def normalized_egalitarian(self) -> Deal | None:
        if not self.ideal or not self._listable:
            return None
        # A dominated deal can tie, by being worse for a party other than the worst off.
        top = self.normalized(self._x).min(axis=1).max()
        floors = top * self.scale * (1 - 1e-15) - self._tolerance
        ties = (deals[(x >= floors).all(axis=1)] for deals, x in blocks(self._game.sheets))
        return int(next(filter(len, ties))[0])

    @cached_property
    def counts(self) -> dict[str, int | None]:
        game, ties = self._game, self.frontier.ties
        zone, counted = [0, 0], self.is_exact and self.frontier.is_counted
        for _, x in blocks(game.sheets) if self._listable else ():
            zone[0] += int(acceptable(game, x).sum())
            zone[1] += int(closable(game, x).sum())
        return {
            "deals": game.space.legal_size,
            "pareto": int(ties.sum()) if counted else None,
            "acceptable": zone[0] if self._listable else None,
            "closable": zone[1] if self._listable else None,
            "acceptable_pareto": int(ties[self._inside].sum()) if counted else None,
        }

    @cached_property
    def overlap(self) -> float | None:
        """How far parties care about the same listed options. Pairs who score none are left out."""
        listed = [i for i, issue in enumerate(self._game.space.issues) if isinstance(issue, Listed)]
        scored = [
            {(i, option) for i in listed for option, v in enumerate(sheet.points[i].values) if v}
            for sheet in self._game.sheets
        ]
        shares = [len(a & b) / len(a | b) for a, b in combinations(scored, 2) if a | b]
        return fmean(shares) if shares else None

    def pareto_distance(self, x: Floats, of_a_deal: bool = True) -> float:
        """Where a party has walked, `x` holds a 0 for it, and is no deal's surpluses."""
        if self._mesh:
            distance = self._mesh.distance(x, of_a_deal)
        else:
            squares = (self._frontier_z - self.normalized(x)) ** 2
            distance = float(np.sqrt(squares.sum(axis=1).min()))
        return distance if distance > (self._tolerance / self.scale).sum() else 0.0

    @cached_property
    def _frontier_z(self) -> Floats:
        return self.normalized(self.frontier.x)

    @property
    def _listable(self) -> bool:
        return self._game.space.size <= MAX_LISTED


class MarketGeometry(Geometry):
    """The threads' frontiers together, with a surplus of 0 for the rivals that a deal leaves out.

    Reference points belong to a pair, so ask for them of one of the `threads`.
    """

    def __init__(self, game: Game, progress: Progress | None = None) -> None:
        self.threads = {seat: geometry(each, progress) for seat, each in game.threads.items()}
        self._hub = hub = game.rules.market or 0
        frontiers = [each.frontier for each in self.threads.values()]
        x = np.vstack([self._spread(seat, each.frontier.x) for seat, each in self.threads.items()])
        deals = np.concatenate([each.deals for each in frontiers])
        super().__init__(game, progress, Frontier(deals, x, np.ones(len(x), int), False))
        self.is_exact = all(each.is_exact for each in self.threads.values())
        self.scale[hub] = max(game.sheets_in(seat)[hub].scale for seat in self.threads)

    @cached_property
    def thread_ideals(self) -> dict[int, float]:
        """The most that the hub can get from each rival, in a deal that clears them both."""
        return {s: (each.ideal or [0.0] * 2)[self._hub > s] for s, each in self.threads.items()}

    @cached_property
    def ideal(self) -> list[float] | None:
        """The hub's is its best in any thread. A rival with no zone has 0."""
        rivals = [(each.ideal or [0.0] * 2)[s > self._hub] for s, each in self.threads.items()]
        rivals.insert(self._hub, max(self.thread_ideals.values()))
        return rivals if self.has_zone else None

    @cached_property
    def auction(self) -> float:
        """The hub's surplus if the best rival just matches the most that the second could give."""
        return sorted([0.0, *self.thread_ideals.values()])[-2]

    def _spread(self, thread: int, x: Floats) -> Floats:
        wide = np.zeros((len(x), len(self.threads) + 1))
        wide[:, sorted((self._hub, thread))] = x
        return wide


def _contenders(game: Game, progress: Progress | None) -> Frontier:
    """The few frontier deals among which every reference point lies, found by listing all deals.

    With many parties, that is far quicker than finding the whole frontier.
    """
    found: set[Deal] = set()
    ideal = np.zeros(len(game.parties))
    for deals, x in blocks(game.sheets):
        block = Optima(game, deals, x)
        found |= block.contenders()
        ideal = np.maximum(ideal, block.ideal or 0)
        report(progress, "listing deals", int(deals[-1]) + 1, game.space.size)
    for deals, x in blocks(game.sheets):  # Kalai and Smorodinsky's point needs the ideals first
        if (block := Optima(game, deals, x)).ideal:
            found.add(block.leximin(ideal.tolist()))
    builder = Builder(game, MAX_LISTED, floats=True)
    rows = builder.of_deals(found or game.space.refuse_as_empty())
    return replace(builder.merge([rows]), is_counted=False)


def max_work(game: Game) -> int:
    """How many partial deals may be compared. Comparing costs far more beyond three parties."""
    if len(game.parties) <= 3:
        return 12_000_000
    return 6_000_000 if _is_modest_crowd(game) else _CROWD_WORK


def _is_modest_crowd(game: Game) -> bool:
    return 3 < len(game.parties) <= 10 and game.space.size <= MAX_LISTED and not _has_range(game)


def _has_range(game: Game, longer_than: int = FEW_VALUES) -> bool:
    return any(isinstance(each, Numeric) and each.size > longer_than for each in game.space.issues)


def _frontier(game: Game, progress: Progress | None) -> tuple[Frontier, Mesh | None]:
    if not game.is_additive:
        return interdependent_frontier(game, max_work(game), progress), None
    work = _WORK_BEFORE_CONTINUOUS if _has_range(game, _FINE_ISSUE) else max_work(game)
    try:
        return additive_frontier(game, work, progress), None
    except TooLarge:
        if not _has_range(game):
            raise
    mesh = Mesh(game, max_work(game), progress)
    return mesh.frontier, mesh
