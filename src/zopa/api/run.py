"""A stored run, as a user holds it."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from zopa.episode import Transcript
from zopa.store import LogEntry, StoredRun
from zopa.study import frame

if TYPE_CHECKING:
    import polars


class CohortSummary(TypedDict):
    name: str
    reason: str | None
    hash: str


class Run:
    """What `zopa.load` gives. Load a run again to see how it has gone on since."""

    def __init__(self, folder: str | Path) -> None:
        self._stored = StoredRun(folder)

    @property
    def folder(self) -> Path:
        return self._stored.folder

    @property
    def cohorts(self) -> list[CohortSummary]:
        """The plan and what was added to it, each with its `name`, `reason` and `hash`."""
        return [
            CohortSummary(name=c["name"], reason=c["reason"], hash=c["hash"])
            for c in self._stored.cohorts
        ]

    @property
    def log(self) -> list[LogEntry]:
        """Each change, with its `time`, `event`, `value` and the `known_outcomes` by then."""
        return self._stored.log

    @cached_property
    def episodes(self) -> "polars.DataFrame":
        """A row for each assignment, pending ones too; under a limit, for those of the sample."""
        return frame(self._stored, "episodes")

    @cached_property
    def turns(self) -> "polars.DataFrame":
        return frame(self._stored, "turns")

    @cached_property
    def calls(self) -> "polars.DataFrame":
        return frame(self._stored, "calls")

    def transcripts(self) -> Iterator[Transcript]:
        """Every episode that has ended, unknown ones too."""
        return self._stored.transcripts()

    def transcript(self, id: str) -> Transcript:
        """One episode, by its id or by as much of its start as tells it apart."""
        return self._stored.transcript(id)

    def _repr_html_(self) -> str:
        from zopa.report.html.notebook import run_frame  # only a notebook waits for the pages

        return run_frame(StoredRun(self.folder))

    def __repr__(self) -> str:
        name, size = self._stored.head["name"], len(self._stored.planned)
        return f"<Run {name!r} in {self.folder}: {size:,} assignments>"
