"""A stored run, for reading."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from zopa.document import Node, quote
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.game import parse_game
from zopa.study import records, tables
from zopa.study.ledger import Spend
from zopa.study.plan import Assignment, Setting
from zopa.study.status import Status
from zopa.study.store import reading

if TYPE_CHECKING:
    import polars


class Result(NamedTuple):
    """An assignment and its scores. `status` is `pending` if it has not been played."""

    assignment: Assignment
    setting: Setting
    status: str
    scores: Mapping[str, Any] | None

    @property
    def known(self) -> bool:
        return self.status not in ("unknown", "pending")


class Run:
    """A run folder. `episodes`, `turns` and `calls` are polars data frames."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        with reading(self.folder) as store:
            self.cohorts = [row for _, row in store.rows("cohorts")]
            self.log = [row for _, row in store.rows("log")]
            self.assignments = records.assignments(store)
            self.settings = {
                key: Setting(
                    **{**row, "game": parse_game(Node(row["game"], f"{folder}, game {key}"))}
                )
                for key, row in store.rows("games")
            }
        if not self.cohorts:
            raise InputError(f"{folder}: the run has no plan yet")
        self.head: dict[str, Any] = self.cohorts[-1]["head"]

    def results(self) -> list[Result]:
        results = []
        with reading(self.folder) as store:
            for assignment in self.assignments:
                setting, row = self.settings[assignment.game], store.get("episodes", assignment.id)
                scores = row and records.scores(setting.game, row)
                results.append(
                    Result(assignment, setting, row["status"] if row else "pending", scores)
                )
        return results

    def transcripts(self) -> Iterator[Transcript]:
        """Every episode that has ended, unknown ones too."""
        return (transcript for _, transcript in self.played() if transcript)

    def transcript(self, id: str) -> Transcript:
        """One episode, by its id or by as much of its start as tells it apart."""
        matches = [each for each in self.assignments if each.id.startswith(id)]
        found = [transcript for _, transcript in self.played(matches[:2]) if transcript]
        if len(matches) != 1 or not found:
            cause = "several episodes start with" if len(matches) > 1 else "no finished episode"
            raise InputError(f"{self.folder}: {cause} {quote(id)}")
        return found[0]

    def played(
        self, assignments: list[Assignment] | None = None
    ) -> Iterator[tuple[Assignment, Transcript | None]]:
        with reading(self.folder) as store:
            for each in self.assignments if assignments is None else assignments:
                row = store.get("episodes", each.id)
                calls = records.call_rows(store, each.id)
                yield each, row and records.transcript(each, self.settings[each.game], row, calls)

    def call_rows(self) -> Iterator[dict[str, Any]]:
        """Every call, those of pending episodes too."""
        with reading(self.folder) as store:
            for key, row in store.rows("calls"):
                yield {"episode": key.partition("/")[0], **row}

    def status(self) -> Status:
        with reading(self.folder) as store:
            played = store.column("episodes", "$.status").values()
        unknown = sum(status == "unknown" for status in played)
        return Status(
            len(self.assignments), len(played) - unknown, unknown, Spend.of(self.call_rows())
        )

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        """The flat rows of `episodes`, `turns` or `calls`."""
        if table == "calls":
            return map(tables.call_row, self.call_rows())
        if table == "turns":
            return (row for each in self.transcripts() for row in tables.turn_rows(each))
        return (tables.episode_row(a, self.settings[a.game], t) for a, t in self.played())

    @cached_property
    def episodes(self) -> "polars.DataFrame":
        return tables.frame(self.rows("episodes"))

    @cached_property
    def turns(self) -> "polars.DataFrame":
        return tables.frame(self.rows("turns"))

    @cached_property
    def calls(self) -> "polars.DataFrame":
        return tables.frame(self.rows("calls"))

    def _repr_html_(self) -> str:
        """Pages lie in a later layer, so they are found only when a notebook asks."""
        return str(import_module("zopa.report.html.notebook").run_frame(self))

    def __repr__(self) -> str:
        return (
            f"<Run {self.head['name']!r} in {self.folder}: {len(self.assignments):,} assignments>"
        )
