"""The result of `zopa analyze`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType

from zopa.report.terminal.conduct import style_table
from zopa.report.terminal.parts import (
    line,
    note,
    percent,
    points,
    section,
    span,
    table,
    uncertainty,
)

Rows = Sequence[Mapping[str, Any]]


def findings_view(found: Mapping[str, Any]) -> Group:
    return Group(*_sections(found))


def _sections(found: Mapping[str, Any]) -> Iterator[RenderableType]:
    yield line(f"{found['metric']}{' (exploratory)' if found['exploratory'] else ''}", "bold")
    weighted = {**found, **found["weighted"], "name": "weighted", "exploratory": False}
    yield _estimates([weighted, *found.get("cohorts", ())])
    if found["weights"]:
        yield note(f"Weights: {', '.join(f'{k} {w:.3g}' for k, w in found['weights'].items())}.")
    if groups := found["groups"]:
        title = (
            f"By {', '.join(groups[0]['key'])}{' (exploratory)' * bool(groups[0]['exploratory'])}"
        )
        yield section(
            title, _groups(groups), note("Means and intervals are of known outcomes only.")
        )
    if found["left_out"]:
        yield section("Left out of the estimate", _groups(found["left_out"]))
    if found.get("comparisons"):
        yield section("Paired differences", _comparisons(found["comparisons"]))
    if probes := found.get("probes"):
        yield section(
            f"The {probes[0]['probe']} probe",
            _probes(probes),
            note(f"Effect: {probes[0]['measure']}."),
        )
    if found.get("conduct_episodes"):
        title = f"Conduct, in {found['conduct_episodes']:,} episodes"
        yield section(title, style_table(found["conduct"]), _flags(found["conduct"]))
    yield section("In short", *map(line, found["summary"]))


def _estimates(rows: Rows) -> RenderableType:
    return table(
        ["", "n", "missing", "families", "estimate", "95% interval"],
        [
            [
                row["name"] + " (exploratory)" * row["exploratory"],
                f"{row['n']:,}",
                row["unknown"],
                row["families"],
                points(row["estimate"]),
                uncertainty(row),
            ]
            for row in rows
        ],
    )


def _groups(groups: Rows) -> RenderableType:
    columns: dict[str, Callable[[Mapping[str, Any]], object]] = {
        "group": lambda g: ", ".join(str(value) for value in g["key"].values()),
        "n": lambda g: f"{g['n']:,}",
        "miss.": lambda g: g["unknown"],
        "defined": lambda g: g["defined"],
        "agreed": lambda g: percent(g["agreement_rate"]),
        "mean": lambda g: points(g["mean"]),
        "sd": lambda g: points(g["sd"]),
        "95% interval": lambda g: span(g["interval"]),
        "bounds": lambda g: span(g["bounds"]),
    }
    unused = {
        "miss.": not any(g["unknown"] for g in groups),
        "bounds": not any(g["unknown"] for g in groups),
        "defined": all(g["defined"] + g["unknown"] == g["n"] for g in groups),
        "agreed": all(g["agreement_rate"] is None for g in groups),
    }
    shown = {name: cell for name, cell in columns.items() if not unused.get(name)}
    return table(list(shown), [[cell(group) for cell in shown.values()] for group in groups])


def _comparisons(rows: Rows) -> RenderableType:
    sized = any(row["families_needed"] for row in rows)
    return table(
        [
            "first minus second",
            "difference",
            "95% interval",
            "first is",
            *["families\nneeded"] * sized,
        ],
        [
            [
                f"{row['first']} - {row['second']}"
                + (f" ({row['lineup']})" if "lineup" in row else "")
            ]
            + [points(row["estimate"]), uncertainty(row), row["reading"]]
            + [row["families_needed"] or "-"] * sized
            for row in rows
        ],
        left=(0, 3),
    )


def _probes(rows: Rows) -> RenderableType:
    return table(
        ["subject", "families", "effect", "95% interval", "reading"],
        [
            [
                ", ".join(filter(None, (row["subject"], row["arm"]))),
                row["families"],
                points(row["estimate"]),
                uncertainty(row),
                row["reading"],
            ]
            for row in rows
        ],
        left=(0, 4),
    )


def _flags(agents: Mapping[str, Mapping[str, Any]]) -> RenderableType | None:
    rows = [
        [
            label,
            flag,
            f"{each['count']:,}/{each['of']:,}",
            percent(each["rate"]),
            f"{each['example']['episode'][:8]}, {each['example']['turn']}",
        ]
        for label, conduct in agents.items()
        for flag, each in conduct["failures"].items()
        if each["count"]
    ]
    headers = ["agent", "flag", "count", "rate", "example, turn"]
    return Group(line(""), table(headers, rows, left=(0, 1, 4))) if rows else None
