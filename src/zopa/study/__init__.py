"""Frozen, resumable, budgeted runs of many negotiations."""

from zopa.study.audit import audit
from zopa.study.definition import GROUPINGS, MAX_CONCURRENCY, Guard, Study, parse_study
from zopa.study.export import TABLES, export_table
from zopa.study.forecast import forecast
from zopa.study.ledger import Spend
from zopa.study.plan import PLANNED, Assignment, Plan, Setting, digest, make_plan
from zopa.study.public import export_public
from zopa.study.records import labels
from zopa.study.run import Result, Run
from zopa.study.runner import Options, run_plan
from zopa.study.single import play_one
from zopa.study.status import Status

__all__ = [
    "GROUPINGS",
    "MAX_CONCURRENCY",
    "PLANNED",
    "TABLES",
    "Assignment",
    "Guard",
    "Options",
    "Plan",
    "Result",
    "Run",
    "Setting",
    "Spend",
    "Status",
    "Study",
    "audit",
    "digest",
    "export_public",
    "export_table",
    "forecast",
    "labels",
    "make_plan",
    "parse_study",
    "play_one",
    "run_plan",
]
