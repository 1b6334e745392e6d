"""The distance to a continuous frontier, found by closing in from the nearest deals of a mesh.

A face can pass under another, and a steep one has wide gaps between its deals. So the search
visits only legal deals, and keeps only those that no face is found to dominate.
"""

import math
from itertools import product

import numpy as np

from zopa.game import Floats
from zopa.theory.faces import Faces, Rows

_KEPT = 3
_PATTERN = 100  # about how many deals are tried around each one kept
_ZOOM = 30  # the last stride is at least this many times finer than the mesh
_BATCH = 24


class Nearest:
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

    def _around(self, faces: Rows, steps: Floats, stride: float) -> tuple[Rows, Floats]:
        """The given deals and a lattice about each on its face, without repeats."""
        lengths, slopes = self._faces.lengths[faces], self._faces.slopes[faces]
        strides = np.ceil(stride / np.linalg.norm(slopes, axis=2).clip(1e-30))
        moved = (steps + self._pattern[:, None] * strides).clip(0, lengths)
        rows = np.insert(moved, 0, faces, axis=2).reshape(-1, steps.shape[1] + 1)
        rows = rows[np.lexsort(rows.T)]
        rows = rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)]
        return rows[:, 0].astype(np.intp), rows[:, 1:]

    def _closest(self, points: Floats, target: Floats) -> Rows:
        """A few of the undominated points, nearest first."""
        order = np.argsort(_gaps(points, target))
        batches = (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))
        standing = (rows[~self._faces.dominate(points[rows])] for rows in batches)
        return next(filter(len, standing), order)[:_KEPT]


def _gaps(points: Floats, target: Floats) -> Floats:
    differences = np.maximum(points, 0) - np.maximum(target, 0)
    return np.asarray(np.sqrt(np.einsum("pn,pn->p", differences, differences)))
