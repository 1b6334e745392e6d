"""How far a run has got, and whether anything is playing it."""

from pathlib import Path
from typing import Literal, NamedTuple

from zopa.document import plural
from zopa.store.file import reading
from zopa.store.plan import read_log, read_sample


class RunProgress(NamedTuple):
    played: int
    planned: int
    has_writer: bool

    @property
    def status(self) -> Literal["Finished", "Running", "Stopped"]:
        if self.played == self.planned:
            return "Finished"
        return "Running" if self.has_writer else "Stopped"

    @property
    def sentence(self) -> str:
        count = f"{self.played:,} of {plural(self.planned, 'episode')} played."
        advice = " Nothing is playing the rest; run the study again to go on."
        return f"{self.status}: {count}{advice * (self.status == 'Stopped')}"


def read_progress(folder: Path, has_writer: bool) -> RunProgress:
    """Takes a moment, however large the run."""
    with reading(folder) as store:
        sample = read_sample(read_log(store))
        played = store.count("episodes")
        # A sample does not list its retries.
        planned = store.count("assignments") if sample is None else max(len(sample), played)
        return RunProgress(played, planned, has_writer)
