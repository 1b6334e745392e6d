"""How agents play, for the report card and for an analysis."""

from collections.abc import Mapping
from typing import Any

from rich.table import Table

from zopa.report.terminal.parts import UNDEFINED, number, percent, table


def style_table(agents: Mapping[str, Mapping[str, Any]]) -> Table:
    oracles = list(next(iter(agents.values()))["scaled_regret"])
    rows = []
    for label, conduct in agents.items():
        fit = conduct["concession"] or {}
        rows.append(
            [
                label,
                fit.get("style") or UNDEFINED,
                number(fit.get("e")),
                percent(fit.get("opening")),
                number(fit.get("rmse")),
                *(number(conduct["scaled_regret"][o], 3) for o in oracles),
            ]
        )
    headers = ["agent", "concedes\nmost like", "e", "fitted\nstart", "misfit"]
    return table([*headers, *(f"{oracle}\nregret" for oracle in oracles)], rows, left=(0, 1))


def moves_table(moves: Mapping[str, Mapping[str, int]]) -> Table:
    kinds = list(next(iter(moves.values()), {}))
    return table(["moves as", *kinds], [[party, *each.values()] for party, each in moves.items()])
