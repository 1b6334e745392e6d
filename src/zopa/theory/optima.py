"""Choosing the best row of a table of surpluses. Of equals, the first row wins."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Sheet
from zopa.theory.surpluses import tolerances


def best_rows(keys: Iterable[Floats], tolerance: float) -> NDArray[np.intp]:
    """The rows with the greatest first key; of those, the greatest second key; and so on."""
    first, *others = keys
    rows = np.flatnonzero(first >= first.max() - tolerance)
    for key in others:
        rows = rows[key[rows] >= key[rows].max() - tolerance]
    return rows


def leximin_row(x: Floats, tolerance: float) -> int:
    """The greatest smallest value, then second smallest, and so on."""
    return int(best_rows(np.sort(x, axis=1).T, tolerance)[0])


def nash_deal(sheets: Sequence[Sheet], deals: NDArray[Any], x: Floats) -> Deal:
    """The most parties with a positive surplus, then the greatest product of those surpluses."""
    positive = x > tolerances(sheets)
    logs = np.log(np.where(positive, x, 1.0)).sum(axis=1)
    rows = best_rows([positive.sum(axis=1).astype(float), logs], 1e-9)
    if len(rows) == 1:
        return int(deals[rows[0]])
    # The product is flat at its peak, so on a fine grid only exact arithmetic finds the top.
    _, distinct = np.unique(x[rows], axis=0, return_index=True)
    close = [int(deal) for deal in deals[rows[np.sort(distinct)]]]
    return max(close, key=lambda deal: nash_key(sheets, deal))


def nash_key(sheets: Sequence[Sheet], deal: Deal) -> tuple[int, Fraction]:
    gains = [gain for sheet in sheets if (gain := sheet.exact_surplus(deal)) > 0]
    return len(gains), math.prod(gains, start=Fraction(1))
