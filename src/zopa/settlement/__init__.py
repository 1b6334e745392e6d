"""What happens after the handshake: escrow, evidence, review and payment, simulated."""

from zopa.settlement.deal import deal_scenario, deal_worth, signatories, with_honor
from zopa.settlement.improve import improvements
from zopa.settlement.reading import with_settings
from zopa.settlement.scenario import REASONS, Scenario
from zopa.settlement.shelf import ScenarioSource, builtin_scenarios, find_scenario, load_scenario
from zopa.settlement.summary import summarize
from zopa.settlement.sweep import check_sweepable, sweep_sizes
from zopa.settlement.tally import Progress, best_known

__all__ = [
    "REASONS",
    "Progress",
    "Scenario",
    "ScenarioSource",
    "best_known",
    "builtin_scenarios",
    "check_sweepable",
    "deal_scenario",
    "deal_worth",
    "find_scenario",
    "improvements",
    "load_scenario",
    "signatories",
    "summarize",
    "sweep_sizes",
    "with_honor",
    "with_settings",
]
