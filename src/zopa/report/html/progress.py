"""How far a run has got, and whether anything is playing it."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

from zopa.document import plural
from zopa.store import Assignment, Head
from zopa.store.file import reading
from zopa.store.plan import read_assignments, read_cohorts, read_log, read_sample


class RunProgress(NamedTuple):
    """A card counts only its agent's episodes, and `baselines_left` the rest that are pending."""

    played: int
    planned: int
    has_writer: bool
    baselines_left: int = 0

    @classmethod
    def of(
        cls, head: Head, assignments: Sequence[Assignment], ended: Container[str], has_writer: bool
    ) -> Self:
        card = head["analysis"].get("card")
        own = [each.id in ended for each in assignments if card in (None, each.lineup[0])]
        pending = sum(each.id not in ended for each in assignments)
        return cls(sum(own), len(own), has_writer, pending - own.count(False))

    @property
    def status(self) -> Literal["Finished", "Running", "Stopped"]:
        if self.played == self.planned and not self.baselines_left:
            return "Finished"
        return "Running" if self.has_writer else "Stopped"

    @property
    def sentence(self) -> str:
        count = f"{self.played:,} of {plural(self.planned, 'episode')} played."
        if self.baselines_left:
            count += f" The baselines have {self.baselines_left:,} of theirs to play."
        advice = " Nothing is playing the rest; run the study again to go on."
        return f"{self.status}: {count}{advice * (self.status == 'Stopped')}"


def read_progress(folder: Path, has_writer: bool) -> RunProgress:
    """Only counts rows where that will do, since a viewer asks often and a study may be vast."""
    with reading(folder) as store:
        cohorts, sample = read_cohorts(store), read_sample(read_log(store))
        if not cohorts or (sample is None and "card" not in cohorts[-1]["head"]["analysis"]):
            return RunProgress(store.count("episodes"), store.count("assignments"), has_writer)
        chosen = [each for each in read_assignments(store) if each.is_in(sample)]
        ended = set(store.keys_of("episodes"))
        return RunProgress.of(cohorts[-1]["head"], chosen, ended, has_writer)
