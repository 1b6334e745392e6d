"""Everything that many runs of one scenario show, as plain data."""

from typing import Any

from zopa.progress import Progress
from zopa.settlement.engine import clean_run, replay
from zopa.settlement.exact import prior
from zopa.settlement.log import all_to_all, pool, run_json
from zopa.settlement.scenario import ESCROW, POOL, REASONS, Scenario, Span
from zopa.settlement.tally import Tally, reaches, tally


def summarize(
    scenario: Scenario, runs: int, seed: int, progress: Progress | None = None
) -> dict[str, Any]:
    counts = tally(scenario, runs, seed, progress, "runs")
    rates = counts.rates()
    return {
        "scenario": scenario.name,
        "seed": seed,
        **rates,
        "target": scenario.target,
        "near_limit": scenario.near_limit,
        "observed": _observed(rates["settled_rate"], scenario),
        "prior": prior(scenario),
        "all_posted_rate": counts.all_posted / runs,
        "at_fault": {reason: _at_fault(counts, reason) for reason in REASONS},
        "expected_failure_modes": {key: list(span) for key, span in scenario.expected.items()},
        "messages": message_counts(counts) | {"by_party": _traffic(counts)},
        "artifacts": len(pool(clean_run(scenario).log)),
        "design": _design(scenario),
        "example_seeds": counts.first_seeds,
        "first_run": run_json(replay(scenario, seed), seed),
    }


def message_counts(counts: Tally) -> dict[str, Any]:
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


def _observed(rate: float, scenario: Scenario) -> str:
    if reaches(rate, scenario.target):
        return "on_target"
    if scenario.near_limit is None:
        return "below_target"
    return "near_limit" if reaches(rate, scenario.near_limit) else "below_near_limit"


def _at_fault(counts: Tally, reason: str) -> dict[str, int]:
    found = {name: counts.faults[reason, name] for name in counts.scenario.names}
    return {name: runs for name, runs in found.items() if runs}


def _traffic(counts: Tally) -> dict[str, dict[str, float]]:
    return {
        name: {
            "sent": counts.sent[name] / counts.runs,
            "received": counts.received[name] / counts.runs,
        }
        for name in (*counts.scenario.names, ESCROW, POOL)
    }


def _design(scenario: Scenario) -> dict[str, Any]:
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
        "timeout": _ends(scenario.timeout),
        "memory_limit": _ends(scenario.memory_limit),
        "trust_threshold": _ends(scenario.trust_threshold),
        "reminders": scenario.reminders,
        "review": scenario.review,
        "notes": dict(scenario.notes),
        "party_notes": dict(scenario.party_notes),
    }


def _ends(span: Span | None) -> list[float] | None:
    return None if span is None else list(span)
