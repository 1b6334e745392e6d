"""The frontier over continuous ranges, held as a mesh of legal deals.

Between corners every sheet is linear, so with n parties each point of the frontier can be reached
with at most n - 1 issues off their corners. The mesh samples exactly those faces.
"""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zopa.errors import TooLarge
from zopa.game import Floats, Game
from zopa.progress import Progress, report
from zopa.theory.deal_breakers import softened
from zopa.theory.frontier import Builder, Frontier
from zopa.theory.frontier_distance import Faces, FrontierDistance
from zopa.theory.grid_optima import grid_optima
from zopa.theory.surpluses import FEW_VALUES, corners, issue_points, scales, surpluses_of

_MESH_WORK = 600_000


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
        """`layers[k]` is the partial frontier with k issues off their corners."""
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
