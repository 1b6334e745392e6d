"""Many episodes to report on: a run, or the records of a transcript file."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from zopa.analysis import Request, analyze_run, analyze_transcripts, report_card
from zopa.analysis.attack import AttackResult, attack_result, fresh_part
from zopa.analysis.records import Record, agents_of, labelled, run_records, transcript_records
from zopa.analysis.results import Card, Example, Findings
from zopa.calls import CallRecord
from zopa.episode import Transcript, origin_of
from zopa.referee import Scores, outcome
from zopa.report.grid import Moment
from zopa.report.html.pair import first_different_move
from zopa.report.html.progress import RunProgress
from zopa.store import PLANNED, Result, Setting, StoredRun
from zopa.store.file import has_writer

_BRIEF_CONDUCT_SAMPLE = 300
_CARD_CONDUCT_SAMPLE = 100  # the page shows the card's own count, which is of every episode
_SAFE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,79}")


class ListedEpisode(NamedTuple):
    """One episode, played or not. `seat` is that of the lineup's first agent.

    `scores` is None unless the outcome is known. `origin` is the id of the episode that this one
    retries, or that it forks and first differs from at turn `parting`.
    """

    id: str
    setting: Setting
    lineup: str
    seats: Sequence[str]
    seat: int
    opener: int
    cohort: str
    status: str
    scores: Scores | None
    origin: str | None = None
    parting: int | None = None

    @property
    def is_retry(self) -> bool:
        return self.origin is not None and self.parting is None


class Collection(ABC):
    """Episodes are named by their place in `entries`, and in `records`, as they are analysed."""

    name: str
    entries: list[ListedEpisode]
    records: list[Record]
    findings: Findings
    card: Card | None = None
    attack: AttackResult | None = None
    run: StoredRun | None = None
    path: Path | None = None
    progress: RunProgress | None = None

    @abstractmethod
    def transcripts(self, places: Sequence[int]) -> Iterator[tuple[int, Transcript]]: ...

    @abstractmethod
    def calls(self) -> Iterator[tuple[str, CallRecord]]:
        """Every call, with the agent that made it. One still awaited is marked `in_flight`."""

    @cached_property
    def places(self) -> dict[str, int]:
        return {entry.id: place for place, entry in reversed(list(enumerate(self.entries)))}

    @cached_property
    def shuffled(self) -> list[int]:
        """The played episodes, in an order that is fixed and blind to their outcomes."""
        played = (place for place, entry in enumerate(self.entries) if entry.status != "pending")
        return sorted(played, key=lambda place: _shuffle_key(self.entries[place].id))

    def own_seat(self, place: int) -> int | None:
        """On a card, the seat of its agent, unless the episode is a baseline's."""
        entry = self.entries[place]
        return entry.seat if self.card and entry.seats[entry.seat] == self.card["agent"] else None

    def moment(self, example: Example, agent: str) -> Moment:
        entry = self.entries[place := self.places[example["episode"]]]
        seat = entry.seat if entry.seats[entry.seat] == agent else entry.seats.index(agent)
        return Moment(place, example["turn"], seat)

    def page_name(self, place: int) -> str:
        """The id, unless that is unsafe as a file name or occurs twice."""
        name = self.entries[place].id
        return name if _SAFE_NAME.fullmatch(name) and self.places[name] == place else f"_{place}"


class RunCollection(Collection):
    run: StoredRun

    def __init__(self, run: StoredRun, card: Card | None = None, brief: bool = False) -> None:
        """A `brief` one is quicker: it counts failures in a smaller sample of the episodes."""
        if "attack" in run.head["analysis"]:
            self.attack, run = attack_result(run), fresh_part(run)
        self.run, self.path, self._has_writer = run, run.folder, has_writer(run.folder)
        self.name = run.head["name"]
        self.entries = [_result_entry(result) for result in self.run.results]
        ended = {entry.id for entry in self.entries if entry.status != "pending"}
        self.progress = RunProgress.of(run.head, run.assignments, ended, self._has_writer)
        self.records = run_records(run)
        if "card" in run.head["analysis"]:
            self.card = card or report_card(run, self.records)
        sample = _CARD_CONDUCT_SAMPLE if self.card else _BRIEF_CONDUCT_SAMPLE if brief else None
        self.findings = analyze_run(run, Request(), self.records, sample)

    def transcripts(self, places: Sequence[int]) -> Iterator[tuple[int, Transcript]]:
        # A few at a time, so that a long read never keeps a writer out of the run.
        for start in range(0, len(places), 50):
            batch = places[start : start + 50]
            played = list(self.run.played([self.run.assignments[place] for place in batch]))
            yield from ((place, t) for place, (_, t) in zip(batch, played, strict=True) if t)

    def calls(self) -> Iterator[tuple[str, CallRecord]]:
        for call in self.run.bills():
            if call["episode"] in self.places:
                entry = self.entries[self.places[call["episode"]]]
                agent = entry.seats[entry.setting.game.names.index(call["party"])]
                awaited = self._has_writer and (entry.status, call["result"]) == ("pending", "sent")
                yield agent, {**call, "in_flight": True} if awaited else call


class FileCollection(Collection):
    def __init__(self, name: str, transcripts: Sequence[Transcript], path: Path | None) -> None:
        self.name, self._transcripts, self.path = name, transcripts, path
        by_id = {each.id: each for each in reversed(transcripts)}
        self.entries = [_transcript_entry(transcript, by_id) for transcript in transcripts]
        self.records = transcript_records(transcripts)
        self.findings = analyze_transcripts(transcripts, Request(), self.records)

    def transcripts(self, places: Sequence[int]) -> Iterator[tuple[int, Transcript]]:
        return ((place, self._transcripts[place]) for place in places)

    def calls(self) -> Iterator[tuple[str, CallRecord]]:
        for entry, transcript in zip(self.entries, self._transcripts, strict=True):
            for turn in transcript.turns:
                yield from ((entry.seats[turn.seat], call) for call in turn.calls)
            names, failure = transcript.game.names, transcript.failure
            if failure and failure.get("party") in names:
                agent = entry.seats[names.index(failure["party"])]
                yield from ((agent, call) for call in failure.get("calls", ()))


def _shuffle_key(name: str) -> bytes:
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()


def _result_entry(result: Result) -> ListedEpisode:
    each, scores = result.assignment, result.scores if result.known else None
    table = (each.lineup_name, each.seats, each.rotation, each.opener)
    return ListedEpisode(
        each.id, result.setting, *table, each.cohort, result.status, scores, each.retry_of
    )


def _transcript_entry(transcript: Transcript, by_id: Mapping[str, Transcript]) -> ListedEpisode:
    (setting, seat, labels), seats = labelled(transcript), agents_of(transcript)
    lineup = str(labels["lineup"])
    status, retried = transcript.status, labels.get("retry_of")
    scores = None if status == "unknown" else outcome(transcript.game, transcript.ending)
    origin, parting = (str(retried), None) if retried else origin_of(transcript) or (None, None)
    if origin and parting is not None and origin in by_id:
        parting = max(parting, first_different_move(by_id[origin], transcript) or 0)
    table, cohort = (lineup, seats, seat, transcript.opener), str(labels.get("cohort", PLANNED))
    return ListedEpisode(transcript.id, setting, *table, cohort, status, scores, origin, parting)
