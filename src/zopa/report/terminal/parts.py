"""The pieces of every terminal view. All text passes through `line`, and stays text."""

import io
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from zopa.analysis.results import Rate
from zopa.document import printable
from zopa.report.grid import Badge, Grid
from zopa.store import SHORT_ID, is_digest

_BRIEF = {
    "Episodes": "n",
    "Scored": "n",
    "Missing": "miss.",
    "Efficiency": "effic.",
    "Left on the table": "left on\ntable",
    "Joint welfare": "joint\ngain",
    "Two Boulwares' welfare": "two\nboulw.",
    "Distance to Pareto": "Pareto\ndist.",
    "Distance to Nash": "Nash\ndist.",
    "Concedes most like": "concedes\nmost like",
    "Fitted start, of its best": "fitted\nstart",
    "Hindsight regret": "hindsight\nregret",
    "Private regret": "private\nregret",
    "Families needed": "families\nneeded",
    "The first is": "first is",
}
"""The headers of a grid that would be too long for 80 columns."""

_COLOURS = {"good": "green", "bad": "red"}


def line(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def note(text: str) -> Text:
    return line(text, "dim")


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> Table:
    """Columns are right-aligned but for those in `left`. A long cell folds, and is never cut."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, header in enumerate(headers):
        title = Text("\n".join(map(printable, header.split("\n"))))
        grid.add_column(title, justify="left" if column in left else "right", overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else line(cell) for cell in row))
    return grid


def grid_table(grid: Grid) -> Table:
    def cell(value: object) -> Text:
        return line(value, _COLOURS.get(value.tone, "") if isinstance(value, Badge) else "")

    headers = [_BRIEF.get(header, header.lower()) for header in grid.headers]
    return table(headers, ([*map(cell, row)] for row in grid.rows), grid.left)


def grid_view(grid: Grid) -> Group:
    return Group(grid_table(grid), *([note(grid.note)] if grid.note else []))


def grid_section(grid: Grid) -> Group:
    return section(grid.title, grid_view(grid))


def section(title: str, *parts: RenderableType | None) -> Group:
    return Group(Text(), line(title, "bold"), *(part for part in parts if part is not None))


def flag_count(title: str, failure: Rate, agent: str | None = None) -> Text:
    """A flag's title and its count, on two lines so that they fit in 80 columns."""
    count = f"{failure['count']:,} of {failure['of']:,} {failure['unit']}"
    return Text("\n").join([line(title), line(f"  {agent}: {count}" if agent else f"  {count}")])


def example(failure: Rate) -> str:
    """Where to look: enough of a run's episode id to find it by, and the turn."""
    if (where := failure["example"]) is None:
        return ""
    episode, turn = where["episode"], where["turn"]
    shown = episode[:SHORT_ID] if is_digest(episode) else episode
    return shown if turn is None else f"{shown}, {turn}"


def whereabouts(result: Mapping[str, object]) -> Group:
    page = result["report"]
    return Group(
        line(f"The run is saved in {result['run']}"),
        line(f"The report is {page}" if page else f"For the report: zopa view {result['run']}"),
    )


def as_text(view: RenderableType) -> str:
    buffer = io.StringIO()
    Console(file=buffer, width=80, color_system=None, force_jupyter=False).print(view)
    return "\n".join(each.rstrip() for each in buffer.getvalue().splitlines())
