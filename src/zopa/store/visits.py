"""The people who came to a run's seats. Their moves are in the journal, like any remote seat's."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from zopa.store.file import Store, Writer, encode

Departure = Literal["left", "idle", "unmatched", "freed"]
"""Why someone went before play began: by choice, never ready, no partner, or the host's doing."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass
class Visit:
    """One person's try at one game.

    A private link belongs to a seat, and `number` counts those who gave that seat up before. The
    open link gives a `ticket`, in order of arrival, and `episode` is None until they are seated.
    `browser` is a digest of a random key, by which the open link knows someone who comes back.
    `briefed` is false if the game began before they had seen their sheet.
    `dropped_out` says how they abandoned the game, and `dropped_at` after how many of its turns.
    """

    episode: str | None = None
    seat: int = 0
    number: int = 0
    ticket: int | None = None
    table: int | None = None
    name: str | None = None
    participant: str | None = None
    study_id: str | None = None
    session_id: str | None = None
    browser: str | None = None
    joined: str | None = None
    consented: bool = False
    ready: bool = False
    briefed: bool = True
    started: str | None = None
    departure: Departure | None = None
    dropped_out: str | None = None
    dropped_at: int = 0
    answers: dict[str, str] | None = None

    @property
    def key(self) -> str:
        if self.ticket is not None:
            return f"open/{self.ticket:08}"
        return f"{self.episode}/{self.seat:02}/{self.number:06}"

    def gave_up(self, party: str | None, failed_party: str | None) -> bool:
        """Whether it came to nothing through this person's own absence."""
        if self.departure:
            return self.departure != "unmatched"
        return party is not None and party == failed_party


def read_visits(store: Store) -> list[Visit]:
    return [Visit(**row) for _, row in store.rows("people")]


def put_visit(store: Writer, visit: Visit) -> None:
    store.put("people", visit.key, encode(vars(visit)))
