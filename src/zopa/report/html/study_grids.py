"""A study's tables: its findings, its bill and its plan."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from zopa.report.html.calls import Bill
from zopa.report.html.collection import Collection
from zopa.report.html.grid import Grid, range_header, reading, uncertainty
from zopa.report.html.matchups import Figures
from zopa.report.html.wording import is_reference, metric_name
from zopa.report.terminal.parts import UNDEFINED, number, percent, points, span
from zopa.study import Run

Found = Mapping[str, Any]


def findings(found: Found) -> Iterator[Grid]:
    whole = {**found, **found["weighted"], "name": "All weighted outcomes"}
    cohorts = [whole, *found.get("cohorts", ())]
    weights = ", ".join(f"{name} {weight:.3g}" for name, weight in found["weights"].items())
    yield Grid(
        f"The estimate of {found['metric']}",
        ["Cohort", "Episodes", "Missing", "Families", "Estimate", range_header(cohorts)],
        [_estimate(row) for row in cohorts],
        note=f"Category weights: {weights}." if len(found["weights"]) > 1 else None,
    )
    if groups := found["groups"]:
        mark = " (exploratory)" * bool(groups[0]["exploratory"])
        yield _groups(f"By {' and '.join(groups[0]['key'])}{mark}", groups)
    if found["left_out"]:
        yield _groups("Left out of the estimate", found["left_out"])
    if probes := found.get("probes"):
        yield Grid(
            f"The {probes[0]['probe']} probe",
            ["Subject", "Families", "Effect", range_header(probes), "Reading"],
            [_probe(row) for row in probes],
            (0, 4),
            f"Effect: {probes[0]['measure']}.",
        )


def _estimate(row: Found) -> list[object]:
    name = row["name"] + " (exploratory)" * bool(row["exploratory"])
    counts = (f"{row[key]:,}" for key in ("n", "unknown", "families"))
    return [name, *counts, points(row["estimate"]), uncertainty(row)]


def _probe(row: Found) -> list[object]:
    subject = ", ".join(filter(None, (row["subject"], row["arm"])))
    effect = points(row["estimate"])
    return [subject, row["families"], effect, uncertainty(row), reading(row["reading"])]


def _groups(title: str, groups: Sequence[Found]) -> Grid:
    bounded = any(group["unknown"] and group["bounds"] for group in groups)
    places = _places(group[key] for group in groups for key in ("mean", "sd"))
    rows = [
        [
            ", ".join(map(str, group["key"].values())),
            *(f"{group[key]:,}" for key in ("n", "unknown", "defined")),
            percent(group["agreement_rate"]),
            number(group["mean"], places),
            number(group["sd"], places),
            span(group["interval"]),
            *[uncertainty(group) if group["unknown"] else UNDEFINED] * bounded,
        ]
        for group in groups
    ]
    headers = ["Group", "Episodes", "Missing", "Defined", "Agreed", "Mean", "SD", "95% interval"]
    note = "Means and intervals are of known outcomes only." if bounded else None
    return Grid(title, headers + ["With the missing"] * bounded, rows, note=note)


def pair_name(row: Found) -> str:
    within = f" ({row['lineup']})" if "lineup" in row else ""
    return f"{row['first']} \N{MINUS SIGN} {row['second']}{within}"


def comparisons(found: Found) -> Grid:
    rows = [
        [
            pair_name(row),
            f"{row['pairs']:,}",
            points(row["estimate"]),
            uncertainty(row),
            reading(row["reading"]),
        ]
        for row in found.get("comparisons", ())
    ]
    ranges = range_header(found.get("comparisons", ()))
    headers = ["First minus second", "Pairs", "Difference", ranges, "The first is"]
    return Grid(f"Paired differences in {found['metric']}", headers, rows, (0, 4))


def welfare(metrics: Mapping[str, Mapping[str, Figures]]) -> Grid:
    def cell(key: str, figures: Figures) -> object:
        if figures["bounds"]:
            return uncertainty(figures)
        mean = figures["estimate"]
        return percent(mean) if key == "agreement" else number(mean, places[key])

    places = {key: _places(f["estimate"] for f in each.values()) for key, each in metrics.items()}

    rows = [
        [lineup, f"{counts['n']:,}", f"{counts['missing']:,}"]
        + [cell(key, lineups[lineup]) for key, lineups in metrics.items()]
        for lineup, counts in metrics["agreement"].items()
    ]
    headers = ["Matchup", "Episodes", "Missing", *map(metric_name, metrics)]
    return Grid("Welfare by matchup", headers, rows)


def _places(column: Iterable[float | None]) -> int:
    """The same decimals down a column, so that its figures line up."""
    largest = max((abs(value) for value in column if value), default=1)
    return max(0, 2 - math.floor(math.log10(largest)))


def cost(collection: Collection) -> Grid:
    bills: dict[str, Bill] = defaultdict(Bill)
    for agent, call in collection.calls():
        bills[agent].add(call)
    rows = [
        [
            agent,
            f"{bill.calls:,}",
            f"{bill.failed:,}",
            f"{bill.invalid:,}",
            bill.tokens(bill.tokens_in),
            bill.tokens(bill.tokens_out),
            bill.cost,
            *(_latency(bill.seconds, level) for level in (50, 95)),
        ]
        for agent, bill in sorted(bills.items())
    ]
    headers = [
        "Agent",
        "Calls",
        "Service errors",
        "Invalid replies",
        "Tokens in",
        "Tokens out",
        "Cost",
    ]
    unsettled = sum(bill.unpriced for bill in bills.values())
    note = f"Calls with no settled price: {unsettled:,}. They may have been billed."
    headers += ["Median latency", "95th percentile"]
    return Grid("Cost and latency", headers, rows, note=note if unsettled else None)


def _latency(seconds: Sequence[float], level: int) -> str:
    return f"{number(float(np.percentile(seconds, level)))} s" if seconds else "unknown"


def plan(run: Run) -> Iterator[Grid]:
    families = {setting.family for setting in run.settings.values()}
    facts = {
        "Seed": str(run.head["seed"]),
        "Games": f"{len(run.settings):,}",
        "Families": f"{len(families):,}",
        "Assignments": f"{len(run.assignments):,}",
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


def _event(row: Found) -> tuple[str, str]:
    value = row["value"]
    if row["event"] == "cohort":
        why = f": {value['reason']}" if value["reason"] else ""
        return value["name"], f"{value['assignments']:,} assignments{why}"
    return row["event"], _settings(value) if isinstance(value, dict) else str(value or "none")


def _settings(values: Mapping[str, object]) -> str:
    def shown(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return text if len(text) <= 200 else f"{text[:200]}…"

    return "; ".join(f"{key}: {shown(value)}" for key, value in values.items() if value != {})
