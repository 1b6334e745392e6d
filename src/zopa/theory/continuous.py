"""The frontier over continuous ranges, held as a mesh of legal deals, and the distance to it.

Between corners every sheet is linear, so with n parties each point of the frontier can be reached
with at most n - 1 issues off their corners. The mesh samples exactly those faces.
"""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zopa.errors import TooLarge
from zopa.game import Floats, Game
from zopa.progress import Progress, report
from zopa.theory.deal_breakers import softened
from zopa.theory.dominance import RowNumbers
from zopa.theory.frontier import Builder, Frontier
from zopa.theory.grid_optima import grid_optima
from zopa.theory.surpluses import (
    FEW_VALUES,
    corners,
    issue_points,
    offsets,
    scales,
    surpluses_of,
    tolerances,
)

_MESH_WORK = 600_000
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
    """Closes in on an outcome from the nearest deals of a mesh, along the frontier's flat faces.

    One face can pass under another, and a steep one has wide gaps between its deals. So the search
    visits only legal deals, and keeps only those that no face is found to dominate. Points are
    scaled surpluses, and `spacing` is the widest gap between neighbouring deals of the mesh.
    """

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


class Mesh:
    def __init__(self, game: Game, work: float, progress: Progress | None) -> None:
        true, game = game, softened(game)
        self._game = game
        self._scale = scales(game.sheets)
        self._corners = [
            list(range(size)) if size <= FEW_VALUES else corners(game, issue)
            for issue, size in enumerate(game.space.shape)
        ]
        self._samples, self._sampled = self._finest(work, progress)
        builder, found = Builder(game, math.inf, floats=True), grid_optima(game, progress)
        self.frontier = builder.merge([self._sampled, builder.of_deals(found or {0})])
        if game is not true:
            x = surpluses_of(true.sheets, self.frontier.deals.tolist())
            self.frontier = replace(self.frontier, x=x)

    def distance(self, x: Floats, of_a_deal: bool) -> float:
        """From an outcome's surpluses to the nearest frontier deal, in normalized surplus."""
        return self._nearest.distance(x / self._scale, of_a_deal)

    @cached_property
    def _nearest(self) -> FrontierDistance:
        longest = max(self._path(issue)[-1] for issue in range(len(self._corners)))
        faces = Faces(self._game, self._corners, self._sampled.deals)
        return FrontierDistance(faces, longest / self._samples)

    def _path(self, issue: int) -> Floats:
        """How far the scaled surpluses have travelled at each of the issue's corners."""
        points = issue_points(self._game.sheets, issue, self._corners[issue]) / self._scale
        return np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())

    def _between(self, issue: int, samples: int) -> NDArray[np.int64]:
        """Indices off the corners, evenly spaced in surplus so that steep stretches get more."""
        path, marks = self._path(issue), self._corners[issue]
        spread = np.interp(np.linspace(0, path[-1], samples + 1), path, marks)
        return np.setdiff1d(spread.round().astype(np.int64), marks)

    def _finest(self, work: float, progress: Progress | None) -> tuple[int, Frontier]:
        ranges = sum(len(c) < n for c, n in zip(self._corners, self._game.space.shape, strict=True))
        free = max(1, min(ranges, len(self._game.parties) - 1))
        samples = min(4096, int((_MESH_WORK / 10) ** (1 / free)))
        while samples > 2:
            with suppress(TooLarge):
                return samples, self._build(samples, _MESH_WORK, progress)
            samples = samples * 2 // 3
        return 2, self._build(2, work, progress)

    def _build(self, samples: int, work: float, progress: Progress | None) -> Frontier:
        """Samples the faces. `layers[k]` is the partial frontier with k issues off a corner."""
        builder = Builder(self._game, work, floats=True)
        layers = [builder.start()]
        sizes = [len(builder.options(i, np.array(each))) for i, each in enumerate(self._corners)]
        for issue, marks in enumerate(self._corners):
            report(progress, "sampling the frontier", issue, len(self._corners))
            on, between = builder.options(issue, np.array(marks)), self._between(issue, samples)
            parts = [[builder.extend(layer, on)] for layer in layers] + [[]]
            if len(between):
                off = builder.options(issue, between)
                for k, layer in enumerate(layers[: len(self._game.parties) - 1]):
                    parts[k + 1].append(builder.extend(layer, off))
            compared = sum(map(len, layers)) * (len(on) + len(between))
            layers = [builder.merge(part) for part in parts if part]
            builder.foresee(sum(map(len, layers)), compared, sizes[issue + 1 :])
        return builder.merge(layers)
