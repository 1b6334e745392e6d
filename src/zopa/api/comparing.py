"""Stored runs side by side."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zopa.analysis.entrants import read_entrants
from zopa.analysis.episode_metrics import OwnMetric
from zopa.analysis.leaderboard import leaderboard
from zopa.api.arguments import RunSource, run_folder
from zopa.api.closing import DisplayDict
from zopa.document import Node
from zopa.errors import InputError
from zopa.report.html.folder import replaceable
from zopa.report.html.leaderboard import write_leaderboard
from zopa.report.terminal.leaderboard import leaderboard_view
from zopa.store import FILE, digest


def compare(
    *runs: RunSource | Sequence[RunSource],
    metric: str | OwnMetric = "share",
    lower_is_better: bool = False,
    agent: str | None = None,
    gate: float | None = None,
    out: str | Path | None = None,
    report: bool = False,
    worst: float | None = None,
) -> dict[str, Any]:
    """Ranks the agents of stored cards or studies, paired on the games that they share.

    With `gate`, the runs are OLD and NEW, and the result's `gate` says whether NEW has `passed`.
    `worst` tells the gate the worst score that NEW could get in a game, on a metric with no limits.
    `agent` picks a study's row. `report`, or naming `out`, also writes the leaderboard page.
    """
    listed = (
        [each] if isinstance(each, str) or not isinstance(each, Sequence) else each for each in runs
    )
    folders = [run_folder(run) for each in listed for run in each]
    margin = None if gate is None else float(Node(gate, "gate").decimal(0))
    if margin is not None and len(folders) != 2:
        raise InputError(f"gate: it takes two runs, OLD and NEW, and not {len(folders)}")
    if worst is not None and margin is None:
        raise InputError("worst: it is for a gate, so give --gate too")
    least = None if worst is None else float(Node(worst, "worst").decimal())
    entrants = read_entrants(folders, agent)
    if len(entrants) < 2:
        raise InputError(
            "runs: name two or more, or one study with several agents to rank. A study's are those"
            " that come first in its lineups; `zopa analyze` ranks the others too"
        )
    asked = metric if callable(metric) else Node(metric, "metric").text()
    board = leaderboard(entrants, asked, lower_is_better, margin, least)
    for warning in board["warnings"]:
        logging.getLogger("zopa").warning(warning)
    if report or out is not None:
        page = _page(out, folders, board["metric"])
        board["report"] = str(write_leaderboard(board, entrants, page))
    return DisplayDict(board, leaderboard_view)


def _page(out: str | Path | None, folders: Sequence[Path], metric: str) -> Path:
    """Chooses the page's path. A default one never replaces a file that zopa did not write."""
    if out is None:
        name = digest([[str(folder.resolve()) for folder in folders], metric])[:6]
        return replaceable(Path("runs", f"compare-{name}", "index.html"))
    path = Path(out)
    if path.suffix.lower() in (".html", ".htm") and not path.is_dir():
        return path
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: it is a file; name a folder, or a page that ends in .html")
    holds_a_report = (path / "findings.md").exists() or (path / FILE).exists()
    return replaceable(path / ("leaderboard.html" if holds_a_report else "index.html"))
