"""Text and tables in Markdown, for the write-up and the pull-request comment."""

import re
from collections.abc import Callable

from zopa.document import printable
from zopa.report.grid import Grid

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def escaped(value: object) -> str:
    """Escapes what counts as markup anywhere in a line."""
    return _MARKUP.sub(r"\\\g<0>", printable(str(value)))


def table(grid: Grid, cell: Callable[[object], str]) -> str:
    rules = ["---" if column in grid.left else "---:" for column in range(len(grid.headers))]
    lines = [map(cell, grid.headers), rules, *(map(cell, row) for row in grid.rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
