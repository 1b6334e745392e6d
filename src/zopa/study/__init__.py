"""Frozen, resumable, budgeted runs of many negotiations."""

from zopa.study.approval import Confirm
from zopa.study.audit import Audit, audit
from zopa.study.backlog import DryRun
from zopa.study.definition import GROUPINGS, MAX_CONCURRENCY, Seating, Study, parse_study
from zopa.study.export import EXPORTS, export_table
from zopa.study.freeze import frozen_head
from zopa.study.plan import NO_ZONE, Plan, category_of, make_plan
from zopa.study.public import export_public
from zopa.study.runner import Options, RunTally, approve_ahead, forecast, run_plan
from zopa.study.session import open_session
from zopa.study.single import play_one
from zopa.study.tables import frame
