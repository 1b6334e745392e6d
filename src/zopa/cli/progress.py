"""Live progress of long work, on standard error."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task, TextColumn
from rich.text import Text

from zopa.calls import dollars


class _TimeLeft(ProgressColumn):
    """An estimate from the pace so far. It is withdrawn once a wait has shown it to be wrong."""

    def __init__(self) -> None:
        super().__init__()
        self.begin()

    def begin(self) -> None:
        self._began = self._advanced = time.monotonic()
        self._done, self._seconds = 0, 0.0

    def note(self, done: int, total: int) -> None:
        if done > self._done:
            now = time.monotonic()
            wait, self._advanced, self._done = now - self._advanced, now, done
            at_pace = (now - self._began) / done * (total - done)
            # The last episodes to end are the slow ones, so the next may take as long as this did.
            self._seconds = max(at_pace, wait) if done < total else 0

    def words(self) -> str:
        waited = time.monotonic() - self._advanced
        if not self._done or waited > max(self._seconds, 1):
            return "time left unknown"
        if self._seconds < 120:
            return f"about {self._seconds:.0f} s left"
        return f"about {self._seconds / 60:,.0f} min left"

    def render(self, task: Task) -> Text:
        return Text(self.words())


@contextmanager
def live_progress(
    seconds_between_lines: float = 15,
) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """A bar in a terminal; in a log file, a line every so often."""
    console = Console(stderr=True)
    columns = (BarColumn(12), MofNCompleteColumn(), TextColumn("{task.description}"))
    bar = Progress(
        *columns,
        time_left := _TimeLeft(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task, phase, logged = bar.add_task("", total=None), None, time.monotonic()

    def update(status: Mapping[str, Any]) -> None:
        nonlocal phase, logged
        name, done, total = status["phase"], status["phase_done"], status["phase_total"]
        if name != phase:  # scripts say nothing of how long models will take
            phase = name
            bar.start()  # only now, since it would draw over a question about the cost
            bar.reset(task, total=total)
            time_left.begin()
        text = _description(status)
        time_left.note(done, total)
        bar.update(task, completed=done, total=total, description=text)
        if not console.is_terminal and time.monotonic() - logged > seconds_between_lines:
            logged = time.monotonic()
            console.print(f"{done:,}/{total:,} {text} {time_left.words()}", highlight=False)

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
