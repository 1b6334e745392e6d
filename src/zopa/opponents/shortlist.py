"""The deals that are worth a negotiator's attention, however many the game has.

A deal is a row of indices here, one for each issue.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from zopa.game import DealSpace, Floats, Indices, Listed, Numeric, Sheet
from zopa.theory.effects import MAX_TABULATED, effects

Preferences = Callable[[Indices], Floats]
"""An estimate of another party's points for some deals, with a column for each issue."""

_MAX_LISTED = 5_000
_MAX_IN_FULL, _SAMPLED = 1_024, 512
_SWEEP = 300  # the weightings of one's own points against the other's that are tried
_OPTIONS = 128  # of one issue, at most
_VARIATIONS = 2_000


class Shortlist(NamedTuple):
    """Legal deals that clear a sheet, from the greatest surplus down."""

    rows: Indices
    surplus: Floats

    def up_to(self, anchor: float) -> "Shortlist":
        """Those that ask for no more than an anchor. If all ask for more, those that ask least."""
        start = (-self.surplus).searchsorted(-max(anchor * (1 + 1e-9), self.surplus[-1]))
        return Shortlist(self.rows[start:], self.surplus[start:])

    def thinned(self, count: int) -> Indices:
        """At most so many of the rows, at even steps of surplus."""
        wanted = np.linspace(self.surplus[0], self.surplus[-1], count)
        return np.asarray(self.rows[np.unique((-self.surplus).searchsorted(-wanted))])


def shortlist(
    sheet: Sheet, theirs: Preferences, rng: np.random.Generator, anchor: float | None = None
) -> Shortlist:
    """All deals if they are few, and otherwise those on and near the estimated Pareto frontier.

    Few deals lie between 0 and an anchor, so with one a larger space is still listed.
    """
    most = sheet.best if anchor is None else min(anchor, sheet.best)
    is_listed = sheet.space.size <= (_MAX_LISTED if anchor is None else MAX_TABULATED)
    deals = sheet.derive(every_deal) if is_listed else _near_frontier(sheet, theirs, rng, most)
    return deals if anchor is None else deals.up_to(anchor)


def _near_frontier(
    sheet: Sheet, theirs: Preferences, rng: np.random.Generator, most: float
) -> Shortlist:
    options, issues = sheet.derive(_options), np.arange(len(sheet.points))
    ours = points(sheet, options) / (sheet.best - sheet.worst or 1)
    care = np.linspace(0, 0.99, _SWEEP)[:, None, None]
    joint = (1 - care) * ours + care * theirs(options)
    noise = rng.random(joint.shape) * 0.3 / len(issues)
    corners, near = (options[each.argmax(axis=1), issues] for each in (joint, joint + noise))
    if not sheet.is_additive:
        rows = np.vstack([corners, near, sheet.derive(variations).thinned(_SWEEP)])
        return ranked(sheet, np.vstack([rows, varied(rng, sheet.space, rows)]))
    # Between two corners of the frontier, a numeric issue can stop anywhere.
    losses = sheet.best - sheet.offset - points(sheet, corners).sum(axis=1)
    wanted = np.linspace(sheet.best - most, sheet.best, _SWEEP)
    between = corners[np.maximum(losses.searchsorted(wanted, side="right") - 1, 0)]
    for i, issue in enumerate(sheet.space.issues):
        if isinstance(issue, Numeric):
            between[:, i] = np.interp(wanted, losses, corners[:, i]).round()
    return ranked(sheet, np.vstack([corners, near, between]))


def ranked(sheet: Sheet, rows: Indices) -> Shortlist:
    """Where no deal clears the sheet, the best are kept."""
    surplus = surpluses(sheet, rows)
    order = np.argsort(-surplus, kind="stable")
    order = order[surplus[order] >= min(0, surplus.max())]
    return Shortlist(rows[order], surplus[order])


def sample(rng: np.random.Generator, sizes: Sequence[int]) -> Indices:
    """Deals that favour no sheet: all of them in order if they are few, or else random ones."""
    if np.prod(sizes, dtype=float) <= _MAX_IN_FULL:
        return np.indices(sizes).reshape(len(sizes), -1).T
    return np.unique(rng.integers(sizes, size=(_SAMPLED, len(sizes))), axis=0)


def surpluses(sheet: Sheet, rows: Indices) -> Floats:
    """In floats, but exact where the sign would be in doubt.

    A forbidden deal is put below both 0 and the best legal one, where nobody proposes.
    """
    own = sheet.surpluses(rows)
    if not sheet.sums_exactly:
        for close in np.flatnonzero(abs(own) <= sheet.tolerance):
            own[close] = sheet.surplus(sheet.space.number(rows[close]))
    if sheet.space.forbidden:
        own[~sheet.space.legal(dict(enumerate(rows.T)))] = min(sheet.best, 0) - sheet.scale
    return np.asarray(own)


def points(sheet: Sheet, rows: Indices) -> Floats:
    """A party's own points for some deals, with a column for each issue."""
    pairs = zip(effects(sheet), rows.T, strict=True)
    return np.column_stack([each.floats(column) for each, column in pairs])


def distances(space: DealSpace, rows: Indices, goal: Sequence[int]) -> Floats:
    """How far deals are from a goal on each issue, from 0 to 1. Named options match or do not."""
    gaps = np.abs(rows - goal) / np.maximum(np.array(space.shape) - 1, 1)
    listed = [isinstance(issue, Listed) for issue in space.issues]
    return np.asarray(np.where(listed, gaps > 0, gaps))


def variations(sheet: Sheet) -> Shortlist:
    """Variations on the best deal. Where terms interact, few random deals would clear the sheet."""
    rng, space = np.random.default_rng(0), sheet.space
    rows = np.array([space.indices(sheet.best_deal)])
    for _ in range(2):
        more = varied(rng, space, rows[rng.integers(len(rows), size=_VARIATIONS)])
        rows, surplus = ranked(sheet, np.unique(np.vstack([rows, more]), axis=0))
    return Shortlist(rows, surplus)


def varied(
    rng: np.random.Generator, space: DealSpace, rows: Indices, goal: Sequence[int] | None = None
) -> Indices:
    """Moves each deal toward a goal, or at random, on a few issues. A number may stop part way."""
    goals = rng.integers(space.shape, size=rows.shape) if goal is None else np.array(goal)
    draws = rng.random(rows.shape)
    moves = draws <= np.maximum(rng.random(len(rows)) ** 3, draws.min(axis=1))[:, None]
    numeric = [isinstance(issue, Numeric) for issue in space.issues]
    part = np.where(numeric, np.minimum(2 * rng.random(rows.shape) ** 2, 1), 1)
    return np.asarray(rows + np.rint((goals - rows) * part * moves).astype(np.int64))


def every_deal(sheet: Sheet) -> Shortlist:
    space = sheet.space
    return ranked(sheet, np.arange(space.size)[:, None] // space.strides % space.shape)


def _options(sheet: Sheet) -> Indices:
    """A column for each issue: its best index, and its corners, repeated or thinned to fit."""
    thinned = [(p.extreme(), *p.corners[:: len(p.corners) // _OPTIONS + 1]) for p in effects(sheet)]
    return np.array([np.resize(each, max(map(len, thinned))) for each in thinned]).T
