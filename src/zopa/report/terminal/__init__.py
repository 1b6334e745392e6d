"""Tables for a terminal of 80 columns."""

from zopa.report.terminal.attack import attack_view
from zopa.report.terminal.card import card_view
from zopa.report.terminal.episodes import ending_view, scores_view, turn_view
from zopa.report.terminal.findings import findings_view
from zopa.report.terminal.games import catalog_view, solution_view
from zopa.report.terminal.parts import as_text, line
from zopa.report.terminal.runs import audit_view, export_view, links_view, run_view
