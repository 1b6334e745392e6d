"""A study's findings as Markdown."""

import re
from collections.abc import Iterator

from zopa.report.grid import Grid, Moments
from zopa.report.html.contents import Contents
from zopa.report.markdown import escaped, table

_OPENING = re.compile(r"^[#+-](?=\s|#)")


def writeup(contents: Contents) -> str:
    figures = [
        [tile.label, f"{tile.value} {tile.unit or ''}".strip(), tile.note or ""]
        for tile in contents.tiles
    ]
    grids = [
        Grid("In figures", ["Measure", "Value", "Note"], figures, (0, 2)),
        *contents.opening,
        *contents.findings,
        contents.differences,
        contents.scripts,
        contents.welfare_grid,
        contents.failures,
        contents.style,
        contents.cost,
        *contents.plan,
    ]
    blocks = [
        f"# {contents.kind}: {_text(contents.title)}",
        _text(contents.verdict),
        "\n".join(f"- {_text(remark)}" for remark in contents.remarks),
        *map(_text, filter(None, (*contents.meanings, contents.why_bounds))),
        *(block for grid in grids if grid.rows for block in _section(grid, contents)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(grid: Grid, contents: Contents) -> Iterator[str]:
    def cell(value: object) -> str:
        if not isinstance(value, Moments):
            return _text(value)
        place, turn, _ = value.moments[0]
        return _text(contents.collection.entries[place].id) + f", turn {turn}" * (turn is not None)

    yield f"## {_text(grid.title)}"
    yield table(grid, cell)
    yield _text(grid.note or "")


def _text(value: object) -> str:
    return _OPENING.sub(r"\\\g<0>", escaped(value))
