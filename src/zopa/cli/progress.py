"""Live progress of long work, on standard error."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from zopa.calls import dollars


@contextmanager
def live_progress(
    seconds_between_lines: float = 15,
) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """A bar in a terminal; in a log file, a line every so often."""
    console = Console(stderr=True)
    columns = (BarColumn(12), MofNCompleteColumn(), TextColumn("{task.description}"))
    bar = Progress(
        *columns,
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        speed_estimate_period=600,
    )
    task, phase, logged = bar.add_task("", total=None), None, time.monotonic()

    def update(status: Mapping[str, Any]) -> None:
        nonlocal phase, logged
        name, done, total = status["phase"], status["phase_done"], status["phase_total"]
        if name != phase:  # scripts say nothing of how long models will take
            phase = name
            bar.start()  # only now, since it would draw over a question about the cost
            bar.reset(task, total=total)
        text = _description(status)
        bar.update(task, completed=done, total=total, description=text)
        if not console.is_terminal and time.monotonic() - logged > seconds_between_lines:
            logged, left = time.monotonic(), bar.tasks[0].time_remaining
            estimate = "time left unknown" if left is None else f"about {left:,.0f} s left"
            console.print(f"{done:,}/{total:,} {text} {estimate}", highlight=False)

    try:
        yield update
    finally:
        if phase is not None:
            bar.stop()


def _description(status: Mapping[str, Any]) -> str:
    if "spend" not in status:
        return f"{status['phase']},"
    spent = dollars(status["spend"]["settled_usd"])
    projected = status["projected_usd"]
    if projected != status["spend"]["settled_usd"]:
        spent += f" of about {dollars(projected)}" if projected else " (total unknown)"
    return f"{status['phase']}, {status['unknown']:,} unknown, spend {spent},"
