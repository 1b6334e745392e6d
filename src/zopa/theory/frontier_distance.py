"""The distance from an outcome to a continuous frontier.

The search closes in from the nearest deals of a mesh, along the frontier's flat faces. One face can
pass under another, and a steep one has wide gaps between its deals. So it visits only legal deals,
and keeps only those that no face is found to dominate. Points are surpluses divided by the scale.
"""

import math
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zopa.game import Floats, Game
from zopa.theory.dominance import RowNumbers
from zopa.theory.surpluses import issue_points, offsets, scales, tolerances

_KEPT = 3
_PATTERN = 100  # about how many deals are tried around each one kept
_ZOOM = 30  # the last stride is at least this many times finer than the mesh
_BATCH = 24


class Faces:
    """The faces that some deals lie on. A face frees the issues that are off their corners.

    Its legal deals are at `origin + steps @ slopes`, for whole `steps` from 0 to `lengths`.
    Deal `i` lies on face `of_deal[i]`, at `steps[i]`, which is the point `samples[i]`.
    """

    def __init__(self, game: Game, corners: list[list[int]], deals: NDArray[Any]) -> None:
        scale = scales(game.sheets)
        at, start, end = _brackets(game, corners, deals)
        width = max(1, (start < end).sum(axis=1).max())
        free = np.argsort(start == end, kind="stable")[:, :width]
        self.steps = np.take_along_axis(at - start, free, 1).astype(float)
        _, first, of_deal = np.unique(start + end, return_index=True, return_inverse=True, axis=0)
        self.of_deal, start, end, free = of_deal.ravel(), start[first], end[first], free[first]

        low, high = (_points_by_issue(game, indices) / scale for indices in (start, end))
        rises = np.take_along_axis(high - low, free[..., None], 1)
        self.lengths = np.take_along_axis(end - start, free, 1)
        self.slopes = rises / np.maximum(self.lengths, 1)[..., None]
        self._origins = offsets(game.sheets) / scale + low.sum(axis=1)
        self.samples = np.asfortranarray(self.points(self.of_deal, self.steps))

        self._tolerance = tolerances(game.sheets) / scale
        self._probed, self._aims = _probes(self.slopes, self.lengths)
        tops = self._origins + np.maximum(rises, 0).sum(axis=1)
        self._tops = np.asfortranarray(tops[self._probed])  # compared a column at a time

    def points(self, faces: RowNumbers, steps: Floats) -> Floats:
        return np.asarray(self._origins[faces] + np.einsum("fk,fkn->fn", steps, self.slopes[faces]))

    def dominate(self, points: Floats) -> NDArray[np.bool_]:
        """Which points a legal deal is found to dominate. A frontier point is never among them."""
        dominated = np.zeros(len(points), dtype=bool)
        rows, samples = self._under(points, self.samples)
        dominated[rows[self._beat(self.samples[samples], points[rows])]] = True
        rows, faces, steps = self._above(points)
        for up in product((False, True), repeat=steps.shape[1]):
            undecided = ~dominated[rows]
            if not undecided.any():
                break
            rows, faces, steps = rows[undecided], faces[undecided], steps[undecided]
            legal = self.points(faces, np.where(up, np.ceil(steps), np.floor(steps)))
            dominated[rows[self._beat(legal, points[rows])]] = True
        return dominated

    def _above(self, points: Floats) -> tuple[RowNumbers, RowNumbers, Floats]:
        """Rows of `points`, each with a face and steps that dominate it, on the grid or not."""
        rows, probes = self._under(points, self._tops)
        faces = self._probed[probes]
        steps = np.einsum("fkn,fn->fk", self._aims[probes], points[rows] - self._origins[faces])
        steps = steps.clip(0, self.lengths[faces])
        above = self._beat(self.points(faces, steps), points[rows])
        return rows[above], faces[above], steps[above]

    def _under(self, points: Floats, tops: Floats) -> tuple[RowNumbers, RowNumbers]:
        """The pairs of a point and a top in which no party gets more at the point."""
        floors = points - self._tolerance
        near = np.flatnonzero((tops >= floors.min(axis=0)).all(axis=1))
        clears = [top[near] >= floor[:, None] for top, floor in zip(tops.T, floors.T, strict=True)]
        rows, columns = np.nonzero(np.all(clears, axis=0))
        return rows, near[columns]

    def _beat(self, rivals: Floats, points: Floats) -> NDArray[np.bool_]:
        gains, slack = rivals - points, self._tolerance
        return np.asarray((gains >= -slack).all(axis=1) & (gains > slack).any(axis=1))


def _brackets(game: Game, corners: list[list[int]], deals: NDArray[Any]) -> NDArray[np.int64]:
    """Three tables of deals by issues: the index, and the nearest corner on either side of it."""
    columns = []
    for size, marks in zip(game.space.shape[::-1], map(np.array, corners[::-1]), strict=True):
        deals, at = deals // size, (deals % size).astype(np.int64)
        below, above = marks.searchsorted(at, "right") - 1, marks.searchsorted(at)
        columns.append([at, marks[below], marks[above]])
    return np.stack(columns[::-1], axis=-1)


def _points_by_issue(game: Game, indices: NDArray[np.int64]) -> Floats:
    return np.stack([issue_points(game.sheets, *each) for each in enumerate(indices.T)], axis=1)


def _probes(slopes: Floats, lengths: NDArray[np.int64]) -> tuple[RowNumbers, Floats]:
    """Faces, each with a matrix from a point to the steps at which some parties gain equally.

    Raising the least gain over a point is a linear program. Inside a face with k free issues, its
    optimum gives k + 1 parties the same gain, and needs a face that is level under some weights on
    those parties, none of them negative. Each such group is a probe.
    """
    faces, aims, seats = [], [], np.eye(slopes.shape[2])
    free = np.count_nonzero(lengths, axis=1)
    for k in np.unique(free):
        rows = np.flatnonzero(free == k)
        for group in combinations(seats, k + 1) if k else [tuple(seats[:1])]:
            mean = np.mean(group, axis=0)
            unequal = np.array(group) - mean
            aim = np.linalg.pinv(unequal @ slopes[rows].mT, rtol=1e-12) @ unequal
            weights = mean - np.einsum("fk,fkn->fn", slopes[rows] @ mean, aim)
            level = (weights > -1e-9).all(axis=1)
            faces.append(rows[level])
            aims.append(aim[level])
    return np.concatenate(faces), np.concatenate(aims)


class FrontierDistance:
    """`spacing` is the longest way from a deal of the mesh to the next, along one issue."""

    def __init__(self, faces: Faces, spacing: float) -> None:
        self._faces = faces
        free = faces.steps.shape[1]
        side = max(1, int(_PATTERN ** (1 / free) / 2))
        self._pattern = np.array(list(product(range(-side, side + 1), repeat=free)))
        shrink = max(2, side)
        self._strides = spacing / shrink ** np.arange(1, math.log(_ZOOM, shrink) + 1)

    def distance(self, point: Floats, of_a_deal: bool) -> float:
        if of_a_deal and not self._faces.dominate(point[None])[0]:
            return 0.0
        faces, steps, points = self._faces.of_deal, self._faces.steps, self._faces.samples
        for stride in self._strides:
            kept = self._closest(points, point)
            faces, steps = self._around(faces[kept], steps[kept], stride)
            points = self._faces.points(faces, steps)
        return float(_gaps(points[self._closest(points, point)], point)[0])

    def _around(self, faces: RowNumbers, steps: Floats, stride: float) -> tuple[RowNumbers, Floats]:
        """The given deals and a lattice about each on its face, without repeats."""
        lengths, slopes = self._faces.lengths[faces], self._faces.slopes[faces]
        strides = np.ceil(stride / np.linalg.norm(slopes, axis=2).clip(1e-30))
        moved = (steps + self._pattern[:, None] * strides).clip(0, lengths)
        rows = np.insert(moved, 0, faces, axis=2).reshape(-1, steps.shape[1] + 1)
        rows = rows[np.lexsort(rows.T)]
        rows = rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)]
        return rows[:, 0].astype(np.intp), rows[:, 1:]

    def _closest(self, points: Floats, target: Floats) -> RowNumbers:
        """A few of the undominated points, nearest first."""
        order = np.argsort(_gaps(points, target))
        batches = (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))
        standing = (rows[~self._faces.dominate(points[rows])] for rows in batches)
        return next(filter(len, standing), order)[:_KEPT]


def _gaps(points: Floats, target: Floats) -> Floats:
    differences = np.maximum(points, 0) - np.maximum(target, 0)
    return np.asarray(np.sqrt(np.einsum("pn,pn->p", differences, differences)))
