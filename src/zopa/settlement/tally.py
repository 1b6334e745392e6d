"""Counting over many runs, and the verdict against the target."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from zopa.progress import Progress
from zopa.settlement.detection import posted
from zopa.settlement.engine import simulate
from zopa.settlement.exact import exact_rate
from zopa.settlement.log import SETTLED, Run, all_to_all
from zopa.settlement.scenario import REASONS, Scenario
from zopa.stats.wilson import trials_to_decide, wilson

_RUNS_BETWEEN_REPORTS = 250
_ROUNDING = 1e-12


@dataclass
class Tally:
    scenario: Scenario
    runs: int = 0
    all_posted: int = 0
    messages_without_pool: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)
    sent: Counter[str] = field(default_factory=Counter)
    received: Counter[str] = field(default_factory=Counter)
    first_seeds: dict[str, int] = field(default_factory=dict)

    def add(self, run: Run, seed: int) -> None:
        reason = run.outcome.reason
        self.runs += 1
        self.reasons[reason] += 1
        self.first_seeds.setdefault(reason, seed)
        self.faults.update([(reason, name) for name in run.outcome.at_fault])
        self.all_posted += len(posted(run.log)) == len(self.scenario.parties)
        self.messages_without_pool += all_to_all(self.scenario, run.log)
        self.sent.update([message.sender for message in run.log])
        self.received.update([message.recipient for message in run.log])

    @property
    def mean_messages(self) -> float:
        return self.sent.total() / self.runs

    def rates(self) -> dict[str, Any]:
        settled, target = self.reasons[SETTLED.reason], self.scenario.target
        decided = verdict(settled, self.runs, target)
        needed = trials_to_decide(settled / self.runs, target) if decided == "undecided" else None
        return {
            "runs": self.runs,
            "settled": settled,
            "settled_rate": settled / self.runs,
            "interval": list(wilson(settled, self.runs)),
            "exact_rate": exact_rate(self.scenario),
            "verdict": decided,
            "runs_to_decide": needed,
            "failures": {reason: self.reasons[reason] for reason in REASONS},
        }

    def variant_rates(self) -> dict[str, Any]:
        """Among many variants some intervals mislead, so an exact rate overrules them."""
        rates = self.rates()
        if rates["exact_rate"] is None:
            return rates
        met = reaches(rates["exact_rate"], self.scenario.target)
        return rates | {"verdict": "met" if met else "missed", "runs_to_decide": None}


def tally(scenario: Scenario, runs: int, seed: int, progress: Progress | None, what: str) -> Tally:
    counts = Tally(scenario)
    for number, run in enumerate(simulate(scenario, runs, seed)):
        counts.add(run, seed + number)
        if progress and number % _RUNS_BETWEEN_REPORTS == 0:
            progress({"phase": what, "phase_done": number, "phase_total": runs})
    return counts


def verdict(settled: int, runs: int, target: float) -> str:
    if target == 1:  # no interval ever lies wholly above 1
        return "met" if settled == runs else "missed"
    low, high = wilson(settled, runs)
    return "met" if low >= target else "missed" if high < target else "undecided"


def reaches(rate: float, mark: float) -> bool:
    return rate >= mark - _ROUNDING


def best_known(rates: Mapping[str, Any]) -> float:
    exact: float | None = rates["exact_rate"]
    return rates["settled_rate"] if exact is None else exact
