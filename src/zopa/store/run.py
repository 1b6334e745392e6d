"""A stored run, for reading."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from zopa.calls import Call, CallRecord
from zopa.document import quote
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.game import Game
from zopa.referee import Scores, current_scores
from zopa.store.episodes import EpisodeRow, read_episode, stored_ending, stored_transcript
from zopa.store.file import Store, folder_of_run, reading
from zopa.store.journal import every_call, read_calls
from zopa.store.plan import (
    Assignment,
    Counterpart,
    Setting,
    read_assignments,
    read_cohorts,
    read_counterparts,
    read_log,
    read_sample,
    read_settings,
)
from zopa.store.visits import Visit, read_visits


class Result(NamedTuple):
    """An assignment and its scores. `status` is `pending` if it has not been played.

    `walked` has the seats that its deal, if there is one, does not bind.
    """

    assignment: Assignment
    setting: Setting
    status: str
    scores: Scores | None
    counterpart: Counterpart | None = None
    walked: tuple[int, ...] = ()

    @property
    def known(self) -> bool:
        return self.status not in ("unknown", "pending")


class StoredRun:
    """A run folder, with its plan as it stood when this was made.

    `planned` is the whole plan. If the run was only ever started with a limit, `assignments` and
    `results` hold just the random sample that it chose, since nothing else is missing from it.

    Without `baselines`, a card has only its own agent's assignments. Games that are `parsed`
    already, from other runs, are shared with those, and so is whatever is derived from them.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        baselines: bool = True,
        parsed: Mapping[str, Setting] | None = None,
    ) -> None:
        self.folder = folder_of_run(folder)
        with reading(self.folder) as store:
            self.cohorts, self.log = read_cohorts(store), read_log(store)
            if not self.cohorts:
                raise InputError(f"{folder}: the run has no plan yet")
            self.head = self.cohorts[-1]["head"]
            led_by = None if baselines else self.head["analysis"].get("card")
            self.planned = read_assignments(store, led_by)
            self.settings = read_settings(store, str(folder), parsed)
        sample = read_sample(self.log)
        self.assignments = [each for each in self.planned if each.is_in(sample)]
        self.is_sample = sample is not None

    @cached_property
    def results(self) -> list[Result]:
        """They are read once, so that every caller sees the same moment of a running study."""
        results = []
        with reading(self.folder) as store:
            counterparts = read_counterparts(store)
            for assignment in self.assignments:
                setting, row = self.settings[assignment.game], read_episode(store, assignment.id)
                status, scores = (
                    (row["status"], _scores(setting.game, row)) if row else ("pending", None)
                )
                hidden, walked = counterparts.get(assignment.id), row["walked"] if row else ()
                results.append(Result(assignment, setting, status, scores, hidden, tuple(walked)))
        return results

    def met_earlier_version(self, assignment: Assignment) -> bool:
        """Whether its counterparts played otherwise than after the run's latest amendment.

        Such an episode cannot be paired with one from after it: they met different opponents.
        """
        return not self._changed_since[assignment.cohort].isdisjoint(assignment.lineup[1:])

    @cached_property
    def _changed_since(self) -> dict[str, set[str]]:
        """For each cohort, the agents whose script or prompt has another version now."""
        return {
            cohort["name"]: {
                label
                for label, then in cohort["head"]["versions"].items()
                for part in ("script", "prompt")
                if then.get(part) != self.head["versions"].get(label, then).get(part)
            }
            for cohort in self.cohorts
        }

    def transcripts(self) -> Iterator[Transcript]:
        return (transcript for _, transcript in self.played() if transcript)

    def transcript(self, id: str) -> Transcript:
        """The episode with this id, or with an id that starts so, if there is only one."""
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
                row = read_episode(store, each.id)
                yield each, row and self._transcript(store, each, row)

    def _transcript(self, store: Store, assignment: Assignment, row: EpisodeRow) -> Transcript:
        setting, calls = self.settings[assignment.game], read_calls(store, assignment.id)
        prompts = [
            store.get("prompts", f"{assignment.id}/{party}") if calls else None
            for party in setting.game.names
        ]
        return replace(stored_transcript(assignment, setting, row, calls), _prompts=prompts)

    def call_rows(self) -> Iterator[CallRecord]:
        """Every call, those of pending episodes too, with its `episode`."""
        with reading(self.folder) as store:
            for episode, call in every_call(store):
                yield {"episode": episode, **call.to_json()}

    def visits(self) -> list[Visit]:
        with reading(self.folder) as store:
            return read_visits(store)

    def failed_parties(self) -> dict[str, str | None]:
        """For each ended episode, the party whose failure made it unknown, if any."""
        with reading(self.folder) as store:
            return store.column("episodes", "$.failure.party")

    def bills(self) -> Iterator[CallRecord]:
        """As `call_rows`, without the requests and responses that are most of a run's bytes."""
        with reading(self.folder) as store:
            for key, row in store.rows_without("calls", "$.request", "$.response"):
                yield {"episode": key.partition("/")[0], **Call.from_json(row).to_json()}


def _scores(game: Game, row: EpisodeRow) -> Scores:
    return current_scores(game, stored_ending(row), row["scores"], row["referee"])
