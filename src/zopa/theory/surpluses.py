"""Tables of surpluses, which are called `x`: a row for each deal and a column for each party."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zopa.game import Deal, DealSpace, Floats, Game, Sheet
from zopa.game.conditions import IndexColumns, Indices
from zopa.game.tables import Tables, grid
from zopa.protocol import pass_rule

MAX_LISTED = 10_000_000
FEW_VALUES = 25
"""A numeric issue with at most this many values is too coarse to be treated as continuous."""


def issue_points(sheets: Sequence[Sheet], issue: int, indices: ArrayLike) -> Floats:
    """A row for each of the issue's indices, and a column for each sheet."""
    return np.array([sheet.points[issue].floats(indices) for sheet in sheets]).T


def corners(game: Game, issue: int) -> list[int]:
    """The indices of an issue between which every sheet is linear."""
    return sorted({index for sheet in game.sheets for index in sheet.points[issue].corners})


def offsets(sheets: Sequence[Sheet]) -> Floats:
    return np.array([[sheet.offset for sheet in sheets]])


def scales(sheets: Sequence[Sheet]) -> Floats:
    return np.array([sheet.scale for sheet in sheets])


def tolerances(sheets: Sequence[Sheet]) -> Floats:
    return np.array([sheet.tolerance for sheet in sheets])


def every_sum(first: Floats, second: Floats) -> Floats:
    """Each row of `first` plus each row of `second`, the second changing fastest."""
    return (first[:, None] + second[None, :]).reshape(-1, first.shape[1])


def surpluses_of(sheets: Sequence[Sheet], deals: Sequence[Deal]) -> Floats:
    indices = np.array([sheets[0].space.indices(deal) for deal in deals])
    return Tables(sheets).surpluses(dict(enumerate(indices.T)))


def all_surpluses(sheets: Sequence[Sheet]) -> Floats:
    """A row for each deal, forbidden or not, in the order of their numbers."""
    space = sheets[0].space
    if any(sheet.is_lopsided or not sheet.is_additive for sheet in sheets):
        return np.concatenate(list(map(Tables(sheets).surpluses, every_deal(space))))
    x = offsets(sheets)
    for issue, size in enumerate(space.shape):
        x = every_sum(x, issue_points(sheets, issue, np.arange(size)))
    return x


def all_legal(space: DealSpace) -> NDArray[np.bool_]:
    """For each deal, in the order of their numbers, whether the rules allow it."""
    return np.concatenate(list(map(space.legal, every_deal(space))))


def blocks(sheets: Sequence[Sheet]) -> Iterator[tuple[Indices, Floats]]:
    """The legal deals in order and their surpluses, a piece at a time."""
    tables, space, first = Tables(sheets), sheets[0].space, 0
    for columns in every_deal(space):
        x = tables.surpluses(columns)
        deals, first = np.arange(first, first + len(x)), first + len(x)
        if not space.forbidden:
            yield deals, x
        elif (legal := space.legal(columns)).any():
            yield deals[legal], x.T[:, legal].T


def every_deal(space: DealSpace) -> Iterator[IndexColumns]:
    return grid(dict(enumerate(map(np.arange, space.shape))))


def acceptable(game: Game, x: Floats) -> NDArray[np.bool_]:
    return np.asarray((x >= -tolerances(game.sheets)).all(axis=1))


def closable(game: Game, x: Floats) -> NDArray[np.bool_]:
    """Which rows would pass if everyone whom they clear supported them."""
    return pass_rule(game).passing_rows(x >= -tolerances(game.sheets))
