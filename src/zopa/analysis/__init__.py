"""What a run's outcomes show: the report card, estimates, comparisons and probes."""

from zopa.analysis.card import report_card
from zopa.analysis.findings import Request
from zopa.analysis.of_files import analyze_table, analyze_transcripts
from zopa.analysis.of_runs import analyze_run, check_request
from zopa.analysis.suite import SUITES, suite_study

__all__ = [
    "SUITES",
    "Request",
    "analyze_run",
    "analyze_table",
    "analyze_transcripts",
    "check_request",
    "report_card",
    "suite_study",
]
