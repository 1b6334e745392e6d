"""A frozen plan as the store keeps it: its head, games, assignments, and log of changes."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, TypedDict

from zopa.document import Node
from zopa.game import Game, game_document, parse_game
from zopa.seats import Identity, SeatKind, Versions
from zopa.store.file import Store, Writer, encode

PLANNED = "planned"
SHORT_ID = 8
"""How much of a digest is shown, and is enough to find its episode by."""


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def is_digest(name: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{16}", name))


class Setting(NamedTuple):
    """A game as the study plays it, with the labels that statistics group by."""

    game: Game
    family: str
    category: str
    orientation: str
    arm: str | None

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "game": game_document(self.game)}


class Assignment(NamedTuple):
    """One episode to play. The lineup's first agent takes seat number `rotation`."""

    id: str
    game: str
    lineup: tuple[str, ...]
    rotation: int
    opener: int
    repeat: int
    seed: int
    cohort: str = PLANNED
    retry_of: str | None = None

    @property
    def lineup_name(self) -> str:
        """As a study file would give it: the last agent stands for all the seats that it fills."""
        lineup = list(self.lineup)
        while len(lineup) > 2 and lineup[-1] == lineup[-2]:
            lineup.pop()
        return " vs ".join(lineup)

    @property
    def seats(self) -> tuple[str, ...]:
        return self.lineup[-self.rotation :] + self.lineup[: -self.rotation]

    def is_in(self, sample: frozenset[str] | None) -> bool:
        """None is the whole plan. A retry belongs wherever its original does."""
        return sample is None or (self.retry_of or self.id) in sample


class Counterpart(NamedTuple):
    """What a card knows of the other side of one assignment, which the agent does not.

    `floor` is the least surplus, in points, that the counterpart would accept, if that is known.
    """

    kind: str
    floor: float | None = None


class PlannedAnalysis(TypedDict, total=False):
    """`card` is the label of the agent whose report card the run is.

    Only a card has a `suite`, with the labels of the `baselines` and `controls` that it played.
    It has `against`, `game` and `seat` where the user chose those.
    `attack` is the label of an attacked agent, and `search` a digest of that search's settings.
    """

    card: str
    attack: str
    search: str
    suite: str
    suite_version: int
    baselines: list[str]
    controls: list[str]
    against: list[str]
    game: str
    seat: str
    metric: str
    weights: dict[str, float]
    by: list[str]
    probe: str


class Head(TypedDict):
    """What is frozen besides games and assignments, by agents' labels. It is hashed as JSON."""

    name: str
    seed: int
    analysis: PlannedAnalysis
    agents: dict[str, Identity]
    prompts: dict[str, dict[str, str]]
    versions: dict[str, Versions]
    kinds: dict[str, SeatKind]


class Cohort(TypedDict):
    name: str
    reason: str | None
    head: Head
    hash: str


Change = Literal["cohort", "budget", "guard", "people", "sample", "published"]


class LogEntry(TypedDict):
    time: str
    event: Change
    value: Any
    known_outcomes: int


def versions_of(head: Head, label: str) -> Versions:
    return head["versions"].get(label, {})


def cohort_hash(head: Head, assignments: Sequence[Assignment]) -> str:
    """Assignments name their games by digest, so this covers the games as well."""
    return digest([head, sorted(assignments)])


def read_cohorts(store: Store) -> list[Cohort]:
    """With today's keys in every head. A cohort's hash is of the head that is in its own row."""
    cohorts = dict(store.rows("cohorts"))
    for key, additions in store.rows("head_additions"):
        if key in cohorts:
            cohorts[key]["head"] |= additions
    return list(cohorts.values())


def read_counterparts(store: Store) -> dict[str, Counterpart]:
    """By the assignments' ids."""
    return {key: Counterpart(**row) for key, row in store.rows("counterparts")}


def read_assignments(store: Store, led_by: str | None = None) -> list[Assignment]:
    """All of them, or those whose lineup begins with this agent, each in its present cohort."""
    moved = {key: row["cohort"] for key, row in store.rows("carried")}
    return [
        each._replace(cohort=moved[each.id]) if each.id in moved else each
        for each in frozen_assignments(store, led_by)
    ]


def frozen_assignments(store: Store, led_by: str | None = None) -> list[Assignment]:
    """Each in the cohort whose hash covers it, from which it may since have been carried over."""
    # SQLite misreads some escapes in text, so it only sifts by labels that have none.
    sifted = led_by is not None and led_by.isascii() and led_by.isprintable()
    rows = (
        store.rows_with("assignments", "$.lineup[0]", str(led_by))
        if sifted
        else store.rows("assignments")
    )
    return [
        Assignment(key, **{**row, "lineup": tuple(row["lineup"])})
        for key, row in rows
        if led_by in (None, row["lineup"][0])
    ]


def read_settings(
    store: Store, source: str, parsed: Mapping[str, Setting] | None = None
) -> dict[str, Setting]:
    """A key is a digest of its setting, so one that is `parsed` from another run will do."""

    def read(key: str) -> Setting:
        row = store.get("games", key)
        return Setting(**{**row, "game": parse_game(Node(row["game"], f"{source}, game {key}"))})

    return {key: (parsed or {}).get(key) or read(key) for key in store.keys_of("games")}


def read_log(store: Store) -> list[LogEntry]:
    return [row for _, row in store.rows("log")]


def read_sample(log: Sequence[LogEntry]) -> frozenset[str] | None:
    """The ids that limits have chosen, or None if any start of the run had no limit."""
    values = [entry["value"] for entry in log if entry["event"] == "sample"]
    return frozenset(values[-1]["assignments"]) if values and values[-1] else None


def last_change(store: Store, event: Change) -> LogEntry | None:
    return next((entry for entry in reversed(read_log(store)) if entry["event"] == event), None)


def statuses(store: Store) -> dict[str, str]:
    """Of the episodes that have ended, by id."""
    return store.column("episodes", "$.status")


def add_cohort(
    store: Writer,
    name: str,
    reason: str | None,
    head: Head,
    settings: Mapping[str, Setting],
    assignments: Sequence[Assignment],
    carried: Mapping[str, int] | None = None,
) -> None:
    """`carried` has the assignments taken over from another version, each with its call count."""
    members = [each if each.cohort == name else each._replace(cohort=name) for each in assignments]
    cohort = Cohort(name=name, reason=reason, head=head, hash=cohort_hash(head, members))
    put_cohort(store, len(read_cohorts(store)), cohort, members)
    for key, setting in settings.items():
        store.put("games", key, encode(setting.to_json()))
    for key, calls in (carried or {}).items():
        store.put("carried", key, encode({"cohort": name, "calls": calls}))
    size = len(members) + len(carried or {})
    log_change(store, "cohort", {"name": name, "reason": reason, "assignments": size})


def put_cohort(store: Writer, place: int, cohort: Cohort, new: Sequence[Assignment]) -> None:
    store.put("cohorts", f"{place:06}", encode(cohort))
    for each in new:
        store.put(
            "assignments", each.id, encode(dict(zip(each._fields[1:], each[1:], strict=True)))
        )


def log_change(store: Writer, event: Change, value: object) -> None:
    """Records how many outcomes were known, for those who wonder what prompted the change."""
    entry = LogEntry(
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        event=event,
        value=value,
        known_outcomes=sum(status != "unknown" for status in statuses(store).values()),
    )
    store.put("log", f"{len(read_log(store)):06}", encode(entry))
    store.commit()
