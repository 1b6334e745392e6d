"""Building and solving a mixed-integer linear programme with HiGHS."""

import copy
import math
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy as np

from zopa.game.scoring import Floats

LinearSum = Mapping[int, float] | Floats
"""A coefficient for each variable, by its number. A mapping may leave some out."""

_OPTIMAL, _INFEASIBLE = 0, 2
_SILENCING = Lock()


class Solved(NamedTuple):
    """`values` is None if no solution was found. `is_proven` says that there is no better one."""

    values: Floats | None
    objective: float
    is_proven: bool
    branches: int


class IntegerProgram:
    def __init__(self) -> None:
        self._variables: list[tuple[float, float, bool]] = []
        self._constraints: list[tuple[LinearSum, float, float]] = []

    def copy(self) -> Self:
        other = copy.copy(self)
        other._variables, other._constraints = self._variables.copy(), self._constraints.copy()
        return other

    @property
    def constraint_count(self) -> int:
        return len(self._constraints)

    def variable(self, low: float = -math.inf, high: float = math.inf, whole: bool = False) -> int:
        self._variables.append((low, high, whole))
        return len(self._variables) - 1

    def require(self, total: LinearSum, low: float = -math.inf, high: float = math.inf) -> None:
        self._constraints.append((total, low, high))

    def solve(self, objective: LinearSum, options: Any) -> Solved:
        """Maximises the objective. The `options` are HiGHS's."""
        from scipy.optimize import Bounds, LinearConstraint, milp  # half a second to import

        low, high, whole = np.array(self._variables, dtype=float).T
        totals, least, most = zip(*self._constraints, strict=True)
        with _silenced(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Unrecognized options")  # scipy hands them on
            result = milp(
                -self._dense(objective),
                integrality=whole.astype(int),
                bounds=Bounds(low, high),
                constraints=LinearConstraint(np.array(list(map(self._dense, totals))), least, most),
                options=options,
            )
        branches = getattr(result, "mip_node_count", 0) or 0
        is_proven = result.status in (_OPTIMAL, _INFEASIBLE)
        return Solved(result.x, -float(result.fun or 0), is_proven, branches)

    def _dense(self, total: LinearSum) -> Floats:
        if not isinstance(total, Mapping):
            return total
        row = np.zeros(len(self._variables))
        row[list(total)] = list(total.values())
        return row


@contextmanager
def _silenced() -> Iterator[None]:
    """HiGHS now and then prints a line of its own, which would spoil JSON on standard output."""
    with _SILENCING, Path(os.devnull).open("wb") as nowhere:
        kept = os.dup(1)
        try:
            os.dup2(nowhere.fileno(), 1)
            yield
        finally:
            os.dup2(kept, 1)
            os.close(kept)
