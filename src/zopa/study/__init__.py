"""Frozen, resumable, budgeted runs of many negotiations."""

from zopa.study.audit import audit
from zopa.study.definition import GROUPINGS, MAX_CONCURRENCY, Guard, Study, parse_study
from zopa.study.export import EXPORTS, export_table
from zopa.study.forecast import forecast
from zopa.study.plan import (
    NO_ZONE,
    PLANNED,
    SHORT_ID,
    Assignment,
    Plan,
    Setting,
    category_of,
    digest,
    is_digest,
    make_plan,
)
from zopa.study.public import export_public
from zopa.study.records import labels
from zopa.study.runner import Options, run_plan
from zopa.study.single import play_one
from zopa.study.spend import Spend
from zopa.study.status import Status
from zopa.study.store import FILE, folder_of_run
from zopa.study.stored import Result, StoredRun
from zopa.study.tables import frame

__all__ = [
    "EXPORTS",
    "FILE",
    "GROUPINGS",
    "MAX_CONCURRENCY",
    "NO_ZONE",
    "PLANNED",
    "SHORT_ID",
    "Assignment",
    "Guard",
    "Options",
    "Plan",
    "Result",
    "Setting",
    "Spend",
    "Status",
    "StoredRun",
    "Study",
    "audit",
    "category_of",
    "digest",
    "export_public",
    "export_table",
    "folder_of_run",
    "forecast",
    "frame",
    "is_digest",
    "labels",
    "make_plan",
    "parse_study",
    "play_one",
    "run_plan",
]
