"""The run file: its records, and the journal of calls."""

from zopa.store.episodes import labels
from zopa.store.file import FILE, folder_of_run
from zopa.store.plan import (
    PLANNED,
    SHORT_ID,
    Assignment,
    Counterpart,
    Head,
    LogEntry,
    PlannedAnalysis,
    Setting,
    digest,
    is_digest,
)
from zopa.store.run import Result, StoredRun
