"""The frontier over continuous ranges, held as a mesh of legal deals.

Between corners every sheet is linear, so with n parties each point of the frontier can be reached
with at most n - 1 issues off their corners. The mesh samples exactly those faces.
"""

import math
from bisect import bisect_left
from contextlib import suppress

import numpy as np
from scipy.optimize import lsq_linear

from zopa.game import Deal, Floats, Game
from zopa.theory.frontier import Builder, Frontier, TooLarge
from zopa.theory.landmarks import landmarks
from zopa.theory.surpluses import corners, issue_points

_MESH_WORK = 600_000
_FACES_TRIED = 6
_FEW_VALUES = 25  # such an issue is too coarse to pass for a range


class Mesh:
    def __init__(self, game: Game, work: float) -> None:
        self._game = game
        self._corners = [
            list(range(size)) if size <= _FEW_VALUES else corners(game, issue)
            for issue, size in enumerate(game.space.shape)
        ]
        self._samples, self._faces = self._finest(work)
        builder, found = Builder(game, math.inf), landmarks(game)
        self.frontier = builder.merge([self._faces, builder.of_deals(found or {0})])

    def distance(self, z: Floats, scale: Floats) -> float:
        """From a point to the faces around the nearest samples, in normalized surplus."""
        faces = self._faces
        gaps = np.linalg.norm(np.maximum(faces.x, 0) / scale - z, axis=1)
        nearest = np.argsort(gaps, kind="stable")[:_FACES_TRIED]
        return min(self._on_face(int(faces.deals[i]), faces.x[i], z, scale) for i in nearest)

    def _finest(self, work: float) -> tuple[int, Frontier]:
        ranges = sum(len(c) < n for c, n in zip(self._corners, self._game.space.shape, strict=True))
        free = max(1, min(ranges, len(self._game.parties) - 1))
        samples = min(4096, int((_MESH_WORK / 10) ** (1 / free)))
        while samples > 2:
            with suppress(TooLarge):
                return samples, self._build(samples, _MESH_WORK)
            samples = samples * 2 // 3
        return 2, self._build(2, work)

    def _build(self, samples: int, work: float) -> Frontier:
        """`layers[k]` is the partial frontier with k issues off their corners."""
        builder = Builder(self._game, work)
        layers = [builder.start()]
        for issue, size in enumerate(self._game.space.shape):
            marks = np.array(self._corners[issue])
            between = np.setdiff1d(np.linspace(0, size - 1, samples + 1).astype(np.int64), marks)
            on = builder.options(issue, marks)
            parts = [[builder.extend(layer, issue, on)] for layer in layers] + [[]]
            if len(between):
                off = builder.options(issue, between)
                for k, layer in enumerate(layers[: len(self._game.parties) - 1]):
                    parts[k + 1].append(builder.extend(layer, issue, off))
            layers = [builder.merge(part) for part in parts if part]
        return builder.merge(layers)

    def _on_face(self, deal: Deal, x: Floats, z: Floats, scale: Floats) -> float:
        slopes, low, high = [], [], []
        for issue, index in enumerate(self._game.space.indices(deal)):
            marks = self._corners[issue]
            right = bisect_left(marks, index)
            if marks[right] != index:
                start, end = marks[right - 1], marks[right]
                reach = self._game.space.shape[issue] / self._samples + 1
                first, last = issue_points(self._game.sheets, issue, [start, end])
                slopes.append((last - first) / (end - start) * reach / scale)
                low.append(max(-1, (start - index) / reach))
                high.append(min(1, (end - index) / reach))
        points = [x / scale]
        if slopes:
            along, counted = np.array(slopes).T, (x > 0) | (z > 0)
            miss = (z - points[0]) * counted
            shift = lsq_linear(along * counted[:, None], miss, (low, high), "bvls", tol=1e-18).x
            points.append(points[0] + along @ shift)
        return float(np.linalg.norm(np.maximum(points, 0) - z, axis=1).min())
