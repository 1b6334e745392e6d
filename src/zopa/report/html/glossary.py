"""What a study's page explains in place: its measures, its scripts, and why it has bounds."""

from collections.abc import Iterator

from zopa.document import joined, plural
from zopa.referee import METRICS
from zopa.report.grid import Grid
from zopa.report.html.collection import Collection
from zopa.report.html.wording import metric_unit
from zopa.scripts import SCRIPTS

_KINDS = {
    "conceding": "gives in by the deadline",
    "impatient": "answers concessions, and walks away from one who makes none",
    "tough": "gives little and late, and does not walk",
    "adaptive": "gives less the more that it is given",
}


def metric_meaning(collection: Collection, metric: str) -> str:
    key, _, part = metric.partition(".")
    if key == "deal":
        return f"The agreed value of {part}."
    if key == "surplus_gap":
        tables = {entry.setting.game.names for entry in collection.entries}
        pairs = [names for names in tables if len(names) == 2]
        first, second = pairs[0] if len(pairs) == 1 else ("the first party", "the second party")
        return (
            f"Surplus gap: the surplus of {first} minus that of {second}, in points. Above 0,"
            f" {first} came out ahead, and 0 is a tie or no deal. Where agents are compared, it is"
            " the agent's own surplus minus its counterpart's."
        )
    if key == "share":
        return "Share: a seat's surplus over its most from any acceptable deal, limited to -1 to 1."
    about = METRICS[key]
    in_points = metric_unit(key) and "points" not in about.meaning
    return f"{about.title}: {about.meaning}{', in points' * bool(in_points)}."


def headline_meanings(collection: Collection) -> Iterator[str]:
    found = collection.findings
    ranked = [found["ranked_by"]["metric"]] if "ranked_by" in found else []
    for metric in dict.fromkeys([found["metric"], *ranked]):
        yield metric_meaning(collection, metric)


def scripts_grid(collection: Collection) -> Grid:
    """Only a run records which of its labels stand for built-in scripts."""
    agents = collection.run.head["agents"] if collection.run else {}
    scripts = {label: SCRIPTS.get(str(each.get("script"))) for label, each in agents.items()}
    rows = [
        [label, f"{script.name}: " * (label != script.name) + script.summary]
        for label, script in scripts.items()
        if script
    ]
    if not collection.card:
        return Grid("The built-in scripts in this study", ["Label", "How it plays"], rows, (0, 1))
    note = (
        "A baseline is a built-in script that took the agent's seats against the same opponents, so"
        " it shows what could be had with no model at all."
    )
    for kind in collection.card["opponents"]:
        note += f" The {kind} kind of counterpart {_KINDS[kind]}." if kind in _KINDS else ""
    return Grid(
        "The baselines, controls and opponents", ["Script", "How it plays"], rows, (0, 1), note
    )


def why_bounds(unknown: int, pending: int) -> str | None:
    missing = [
        *[f"{plural(unknown, 'episode')} ended unknown"] * bool(unknown),
        *[f"{pending:,} {'is' if pending == 1 else 'are'} not yet played"] * bool(pending),
    ]
    if not missing:
        return None
    return (
        f"Some figures are bounds, because outcomes are missing: {joined(missing)}. One end"
        " takes every missing outcome at the worst that its game allows, and the other at the"
        " best, so each one widens them. Bounds hold for these games only. Widened to 95%, they"
        " also allow for other games like these, as an interval does. A difference is established"
        " only if the widened bounds miss 0."
    )
