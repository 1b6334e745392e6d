"""The lowest and highest values of two common kinds of metric: distances and weighted sums."""

from itertools import combinations, islice

import numpy as np

from zopa.game import Floats, Game
from zopa.referee.metric import Span
from zopa.theory import geometry
from zopa.theory.surpluses import MAX_LISTED, blocks, corners, issue_points

_MAX_COALITIONS = 2_000


def distance_span(game: Game, points: Floats) -> Span:
    """The span of the distance to the nearest of these points, in surpluses scaled to 0 to 1."""
    z = geometry(game).normalized(points)
    return 0.0, float(np.min(np.linalg.norm(np.maximum(z, 1 - z), axis=-1)))


def linear_span(game: Game, weights: Floats) -> Span:
    """The span of a weighted sum of the surpluses, over every coalition that can close a deal."""
    if (hub := game.rules.market) is not None:
        spans = [linear_span(each, weights[sorted((hub, s))]) for s, each in game.threads.items()]
        return min(low for low, _ in spans), max(high for _, high in spans)
    seats = range(len(game.parties))
    sizes = range(max(2, game.rules.quorum or 0), len(seats) + 1)
    possible = (each for size in sizes for each in combinations(seats, size))
    coalitions = list(islice(possible, _MAX_COALITIONS + 1))
    additive, listable = game.is_additive, game.space.size * len(coalitions) <= 4 * MAX_LISTED
    if len(coalitions) > _MAX_COALITIONS or not (additive or listable):
        # There are too many to search, so each party's surplus is bounded alone.
        ends = [
            sorted((0, w * s.worst, w * s.best)) for w, s in zip(weights, game.sheets, strict=True)
        ]
        return float(sum(end[0] for end in ends)), float(sum(end[-1] for end in ends))
    staying = np.array([np.isin(seats, c) for c in coalitions if game.vetoes <= set(c)]) * weights
    if not additive:
        every = (row @ x.T for _, x in blocks(game.sheets) for row in staying)
        found = np.array([(each.min(), each.max()) for each in every])
        return min(float(found.min()), 0.0), max(float(found.max()), 0.0)
    low = high = staying @ [sheet.offset for sheet in game.sheets]
    for issue in range(len(game.space.issues)):
        sums = staying @ issue_points(game.sheets, issue, corners(game, issue)).T
        low, high = low + sums.min(axis=1), high + sums.max(axis=1)
    return min(float(low.min()), 0.0), max(float(high.max()), 0.0)
