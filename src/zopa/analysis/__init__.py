"""What a run's outcomes show: the report card, estimates, comparisons and probes."""

from zopa.analysis.analyze import (
    analyze_exported,
    analyze_run,
    analyze_table,
    analyze_transcripts,
    check_request,
)
from zopa.analysis.card import report_card
from zopa.analysis.episode_metrics import OwnMetric
from zopa.analysis.exported_table import read_exported
from zopa.analysis.findings import Request
from zopa.analysis.results import Card, Findings
from zopa.analysis.suite import SUITES, Exam, suite_name, suite_study
