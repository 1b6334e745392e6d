"""Counting over many runs of one scenario, and the verdict against its target."""

from collections import Counter
from dataclasses import dataclass, field

from zopa.progress import Progress, report
from zopa.settlement.exact_rate import exact_rate, prior, reaches
from zopa.settlement.message_log import SETTLED, EndReason, SimulatedRun, all_to_all, pool, posted
from zopa.settlement.result_types import (
    Design,
    MessageCounts,
    RateBand,
    RunRecord,
    ScenarioSummary,
    SettledRate,
    TargetVerdict,
    Traffic,
)
from zopa.settlement.scenario import ESCROW, POOL, REASONS, Scenario
from zopa.settlement.simulation import clean_run, replay, simulate
from zopa.stats.wilson import trials_to_decide, wilson

_RUNS_BETWEEN_REPORTS = 250


@dataclass
class RunCounts:
    scenario: Scenario
    runs: int = 0
    all_posted: int = 0
    messages_without_pool: int = 0
    reasons: Counter[EndReason] = field(default_factory=Counter)
    faults: Counter[tuple[EndReason, str]] = field(default_factory=Counter)
    sent: Counter[str] = field(default_factory=Counter)
    received: Counter[str] = field(default_factory=Counter)
    first_seeds: dict[EndReason, int] = field(default_factory=dict)

    def add(self, run: SimulatedRun, seed: int) -> None:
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

    def at_fault(self, reason: EndReason) -> dict[str, int]:
        return {name: runs for name in self.scenario.names if (runs := self.faults[reason, name])}

    def rates(self) -> SettledRate:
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

    def variant_rates(self) -> SettledRate:
        """Judges by the exact rate if there is one, since some of many intervals would miss."""
        rates = self.rates()
        if rates["exact_rate"] is None:
            return rates
        met = reaches(rates["exact_rate"], self.scenario.target)
        return {**rates, "verdict": "met" if met else "missed", "runs_to_decide": None}


def tally(
    scenario: Scenario, runs: int, seed: int, progress: Progress | None, what: str
) -> RunCounts:
    counts = RunCounts(scenario)
    for number, run in enumerate(simulate(scenario, runs, seed)):
        counts.add(run, seed + number)
        if number % _RUNS_BETWEEN_REPORTS == 0:
            report(progress, what, number, runs)
    return counts


def verdict(settled: int, runs: int, target: float) -> TargetVerdict:
    if target == 1:  # no interval ever lies wholly above 1
        return "met" if settled == runs else "missed"
    low, high = wilson(settled, runs)
    return "met" if low >= target else "missed" if high < target else "undecided"


def best_known(rates: SettledRate) -> float:
    exact = rates["exact_rate"]
    return rates["settled_rate"] if exact is None else exact


def summarize(
    scenario: Scenario, runs: int, seed: int, progress: Progress | None = None
) -> ScenarioSummary:
    counts = tally(scenario, runs, seed, progress, "runs")
    rates = counts.rates()
    traffic = {
        name: Traffic(sent=counts.sent[name] / runs, received=counts.received[name] / runs)
        for name in (*scenario.names, ESCROW, POOL)
    }
    return {
        "scenario": scenario.name,
        "seed": seed,
        **rates,
        "target": scenario.target,
        "near_limit": scenario.near_limit,
        "observed": _observed(rates["settled_rate"], scenario),
        "prior": prior(scenario),
        "all_posted_rate": counts.all_posted / runs,
        "at_fault": {reason: counts.at_fault(reason) for reason in REASONS},
        "expected_failure_modes": {key: list(span) for key, span in scenario.expected.items()},
        "messages": {**message_counts(counts), "by_party": traffic},
        "artifacts": len(pool(clean_run(scenario).log)),
        "design": _design(scenario),
        "example_seeds": counts.first_seeds,
        "first_run": run_record(replay(scenario, seed), seed),
    }


def message_counts(counts: RunCounts) -> MessageCounts:
    clean = clean_run(counts.scenario).log
    return {
        "clean": len(clean),
        "mean": counts.mean_messages,
        "total": counts.sent.total(),
        "all_to_all": {
            "clean": all_to_all(counts.scenario, clean),
            "mean": counts.messages_without_pool / counts.runs,
        },
    }


def run_record(run: SimulatedRun, seed: int) -> RunRecord:
    return {
        "seed": seed,
        "state": f"{run.outcome.state}:{run.outcome.reason}",
        "at_fault": list(run.outcome.at_fault),
        "limits": run.limits._asdict(),
        "log": [{**each._asdict(), "artifacts": list(each.artifacts)} for each in run.log],
    }


def _observed(rate: float, scenario: Scenario) -> RateBand:
    if reaches(rate, scenario.target):
        return "on_target"
    if scenario.near_limit is None:
        return "below_target"
    return "near_limit" if reaches(rate, scenario.near_limit) else "below_near_limit"


def _design(scenario: Scenario) -> Design:
    return {
        "description": scenario.description,
        "lead": scenario.lead,
        "agent": scenario.agent,
        "parties": {
            party.name: {
                "honor_rate": party.honor_rate,
                "evidence": len(party.evidence),
                "after": list(party.after),
                "latency": party.latency._asdict(),
            }
            for party in scenario.parties
        },
        "groups": {g.name: {"members": list(g.members), "need": g.need} for g in scenario.groups},
        "timeout": list(scenario.timeout) if scenario.timeout else None,
        "memory_limit": list(scenario.memory_limit) if scenario.memory_limit else None,
        "trust_threshold": list(scenario.trust_threshold) if scenario.trust_threshold else None,
        "reminders": scenario.reminders,
        "review": scenario.review,
        "notes": dict(scenario.notes),
        "party_notes": dict(scenario.party_notes),
    }
