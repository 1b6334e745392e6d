"""The tables of a run's frozen plan, and of what has changed since."""

import json
from collections.abc import Iterator, Mapping

from zopa.report.grid import Grid
from zopa.report.html.wording import is_reference
from zopa.store import LogEntry, StoredRun


def plan_grids(run: StoredRun) -> Iterator[Grid]:
    families = {setting.family for setting in run.settings.values()}
    facts = {
        "Seed": str(run.head["seed"]),
        "Games": f"{len(run.settings):,}",
        "Families": f"{len(families):,}",
        "Assignments": f"{len(run.planned):,}",
        **({"Random sample": f"{len(run.assignments):,}"} if run.is_sample else {}),
        "Planned analysis": _settings(run.head["analysis"]) or "none",
        **{f"Hash ({cohort['name']})": cohort["hash"] for cohort in run.cohorts},
    }
    yield Grid("Frozen before the first move", ["Item", "Value"], list(facts.items()), (0, 1))
    agents = [
        [
            label,
            _settings(identity) + "; a reference, which reads every sheet" * is_reference(label),
        ]
        for label, identity in run.head["agents"].items()
    ]
    yield Grid("Agents", ["Label", "What it is"], agents, (0, 1))
    log = [
        [row["time"][:16].replace("T", " "), *_event(row), f"{row['known_outcomes']:,}"]
        for row in run.log
    ]
    headers = ["Time (UTC)", "Event", "Details", "Outcomes known by then"]
    yield Grid("Amendments and changes", headers, log, (0, 1, 2))


def _event(row: LogEntry) -> tuple[str, str]:
    value = row["value"]
    if row["event"] == "cohort":
        why = f": {value['reason']}" if value["reason"] else ""
        return value["name"], f"{value['assignments']:,} assignments{why}"
    if row["event"] == "sample":
        return "sample", f"{len(value['assignments']):,} assignments" if value else "the whole plan"
    return row["event"], _settings(value) if isinstance(value, dict) else str(value or "none")


def _settings(values: Mapping[str, object]) -> str:
    def shown(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return text if len(text) <= 200 else f"{text[:200]}…"

    return "; ".join(f"{key}: {shown(value)}" for key, value in values.items() if value != {})
