"""How a function ends: with a result that shows itself, and for a run with a short report."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rich.console import RenderableType

from zopa.analysis import Card
from zopa.errors import InputError
from zopa.report.terminal import as_text
from zopa.store import StoredRun
from zopa.study import RunTally

_MOST_ASSIGNMENTS = 10_000  # the report of a larger run would not be quick
_MANY = 2_000  # episodes of scripts: to count the failures in all takes longer than to play them
_PAGES = 120
_PAGES_OF_A_FREE_CARD = 20  # more would be much of the time that a script's card takes


class DisplayDict(dict[str, Any]):
    """Plain data that still looks like its command's output."""

    def __init__(self, data: Mapping[str, Any], view: Callable[[Any], RenderableType]) -> None:
        super().__init__(data)
        self._view = view

    def __rich__(self) -> RenderableType:
        return self._view(self)

    def __repr__(self) -> str:
        return as_text(self._view(self))


def closing_report(
    source: Path | StoredRun, status: RunTally, card: Card | None = None
) -> str | None:
    """The run is safe whatever happens here, so a page that cannot be written is only a note."""
    if status.stopped or (status.sample or status.assignments) > _MOST_ASSIGNMENTS:
        return None
    from zopa.report.html.collection import RunCollection  # a run without one need not wait
    from zopa.report.html.folder import check_folder, write_folder

    pages = _PAGES_OF_A_FREE_CARD if card and not card["cost"]["calls"] else _PAGES
    try:
        run = source if isinstance(source, StoredRun) else StoredRun(source)
        out = run.folder / "report"
        check_folder(out)
        brief = status.finished > _MANY and set(run.head["kinds"].values()) == {"script"}
        return str(write_folder(RunCollection(run, card, brief), out, pages))
    except (InputError, OSError) as error:
        logging.getLogger("zopa").warning(f"no report was written: {error}")
        return None
