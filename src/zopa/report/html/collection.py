"""Many episodes to report on: a run, or the records of a transcript file."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from zopa.analysis import Request, analyze_run, analyze_transcripts, report_card
from zopa.analysis.conduct import Conduct
from zopa.episode import Transcript
from zopa.referee import chances, outcome
from zopa.report.html.calls import Record
from zopa.report.html.episode import origin_of
from zopa.study import PLANNED, Result, Run, Setting
from zopa.theory import geometry

UNNAMED = "unnamed"

_SAFE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,79}")


class Entry(NamedTuple):
    """One episode, played or not. `seat` is that of the lineup's first agent.

    `scores` is None unless the outcome is known. `origin` is the id of the episode that this one
    retries, or that it forks at turn `parting`.
    """

    id: str
    setting: Setting
    lineup: str
    seats: Sequence[str]
    seat: int
    opener: int
    cohort: str
    status: str
    scores: Mapping[str, Any] | None
    origin: str | None = None
    parting: int | None = None

    @property
    def is_retry(self) -> bool:
        return self.origin is not None and self.parting is None


class Collection(ABC):
    """Episodes are named by their place in `entries`."""

    name: str
    entries: list[Entry]
    findings: Mapping[str, Any]
    card: Mapping[str, Any] | None = None
    run: Run | None = None

    @abstractmethod
    def transcripts(self, places: Sequence[int]) -> Iterator[tuple[int, Transcript]]: ...

    @abstractmethod
    def calls(self) -> Iterator[tuple[str, Record]]:
        """Every call, with the agent that made it."""

    @cached_property
    def places(self) -> dict[str, int]:
        return {entry.id: place for place, entry in reversed(list(enumerate(self.entries)))}

    @cached_property
    def shuffled(self) -> list[int]:
        """The played episodes, in an order that is fixed and blind to their outcomes."""
        played = (place for place, entry in enumerate(self.entries) if entry.status != "pending")
        return sorted(played, key=lambda place: _lot(self.entries[place].id))

    def page_name(self, place: int) -> str:
        """An id from elsewhere may be no file name at all, or may come twice."""
        name = self.entries[place].id
        return name if _SAFE_NAME.fullmatch(name) and self.places[name] == place else f"_{place}"


class Snapshot(Run):
    """Reads the results once, so that every part of a page sees the same moment of a live run."""

    def __init__(self, run: Run) -> None:
        vars(self).update(vars(run))
        self._results = run.results()

    def results(self) -> list[Result]:
        return self._results


class RunCollection(Collection):
    run: Run

    def __init__(self, run: Run, card: Mapping[str, Any] | None = None) -> None:
        self.run = Snapshot(run)
        self.name = run.head["name"]
        self.entries = [_result_entry(result) for result in self.run.results()]
        self.findings = analyze_run(self.run, Request())
        if "card" in run.head["analysis"]:
            self.card = card or report_card(self.run)

    def transcripts(self, places: Sequence[int]) -> Iterator[tuple[int, Transcript]]:
        # A few at a time, so that a long read never keeps a writer out of the run.
        for start in range(0, len(places), 50):
            batch = places[start : start + 50]
            played = list(self.run.played([self.run.assignments[place] for place in batch]))
            yield from ((place, t) for place, (_, t) in zip(batch, played, strict=True) if t)

    def calls(self) -> Iterator[tuple[str, Record]]:
        for call in self.run.call_rows():
            if call["episode"] in self.places:
                entry = self.entries[self.places[call["episode"]]]
                yield entry.seats[entry.setting.game.names.index(call["party"])], call


class FileCollection(Collection):
    def __init__(self, name: str, transcripts: Sequence[Transcript]) -> None:
        self.name, self._transcripts = name, transcripts
        self.entries = [_transcript_entry(transcript) for transcript in transcripts]
        self.findings = {**analyze_transcripts(transcripts, Request()), **self._conduct()}

    def transcripts(self, places: Sequence[int]) -> Iterator[tuple[int, Transcript]]:
        return ((place, self._transcripts[place]) for place in places)

    def calls(self) -> Iterator[tuple[str, Record]]:
        for entry, transcript in zip(self.entries, self._transcripts, strict=True):
            for turn in transcript.turns:
                yield from ((entry.seats[turn.seat], call) for call in turn.calls)
            names, failure = transcript.game.names, transcript.failure or {}
            if failure.get("party") in names:
                agent = entry.seats[names.index(failure["party"])]
                yield from ((agent, call) for call in failure.get("calls", ()))

    def _conduct(self) -> dict[str, Any]:
        tallies: dict[str, Conduct] = defaultdict(Conduct)
        for entry, transcript in zip(self.entries, self._transcripts, strict=True):
            had = [chance._replace(code=None) for chance in chances(transcript)]
            # The tally reads fields of our own calls, which another harness may use otherwise.
            bare = replace(transcript, turns=[turn._replace(calls=()) for turn in transcript.turns])
            for label in dict.fromkeys(entry.seats):
                seats = [seat for seat, each in enumerate(entry.seats) if each == label]
                tallies[label].add(bare, seats, had)
        conduct = {label: tally.to_json() for label, tally in sorted(tallies.items())}
        return {"conduct": conduct, "conduct_episodes": len(self.entries)}


def _lot(name: str) -> bytes:
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()


def _result_entry(result: Result) -> Entry:
    each, scores = result.assignment, result.scores if result.known else None
    table = (each.lineup_name, each.seats, each.rotation, each.opener)
    return Entry(each.id, result.setting, *table, each.cohort, result.status, scores, each.retry_of)


def _transcript_entry(transcript: Transcript) -> Entry:
    game, status = transcript.game, transcript.status
    given = {k: str(v) for k, v in transcript.labels.items() if isinstance(v, str | int | float)}
    category = given.get("category", game.category or "all")
    setting = Setting(
        game,
        given.get("family", game.family or game.name),
        category if geometry(game).has_zone else "no_zone",
        given.get("orientation", "original"),
        given.get("arm"),
    )
    seats = [label or UNNAMED for label in transcript.seats or [None] * len(game.names)]
    table = (given.get("lineup") or _lineup(seats), seats, 0, transcript.opener)
    scores = None if status == "unknown" else outcome(game, transcript.ending)
    origin, parting = origin_of(transcript) or (None, None)
    cohort = given.get("cohort", PLANNED)
    return Entry(transcript.id, setting, *table, cohort, status, scores, origin, parting)


def _lineup(seats: Sequence[str]) -> str:
    if len(seats) == 2:
        return " vs ".join(seats)
    counts = sorted(Counter(seats).items(), key=lambda each: (each[1], each[0]))
    return " vs ".join(label + f" \N{MULTIPLICATION SIGN}{n}" * (n > 1) for label, n in counts)
