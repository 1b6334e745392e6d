"""The report card's tables."""

from collections.abc import Mapping
from typing import Any

from zopa.report.html.grid import Grid, reading, uncertainty
from zopa.report.terminal.parts import UNDEFINED, number, percent, span

Card = Mapping[str, Any]


def baselines(card: Card) -> dict[str, Mapping[str, Any]]:
    return {**card["versus_baselines"], "blind (the control)": card["control"]}


def versus(card: Card) -> Grid:
    bounded = any(row["bounds"] for row in baselines(card).values())
    middle = ["Bounds", "Bounds widened to 95%"] if bounded else ["Difference", "95% interval"]
    rows = [
        [
            name,
            number(row["baseline_share"], 3),
            uncertainty(row) if bounded else number(row["difference"], 3, "+"),
            span(row["population_bounds"] if bounded else row["interval"]),
            reading(row["result"]),
        ]
        for name, row in baselines(card).items()
    ]
    note = (
        f"The share that {card['agent']} gets, minus what the baseline gets in the same seats."
        f" Paired, over {card['control']['families']} families of games."
    )
    headers = ["Baseline", "Its share", *middle, "Result"]
    return Grid("Against what a baseline would get", headers, rows, (0, 4), note)


def opponents(card: Card) -> Grid:
    named = {**card["opponents"], "All": card["overall"], "blind, in its place": card["control"]}
    headers = ["Opponent", "Scored", "Unknown", "Agreed", "Share", "Efficiency", "Joint welfare"]
    rows = [
        [
            name,
            f"{row['scored']:,}",
            f"{row['unknown']:,}",
            percent(row["agreement_rate"]),
            number(row["share"]),
            number(row["efficiency"]),
            number(row["joint_welfare"], 1),
            number(row["boulware_joint_welfare"], 1),
            number(row["pareto_distance"]),
            number(row["nash_distance"]),
        ]
        for name, row in named.items()
    ]
    note = "Means are of known outcomes where a deal can suit both; distances are of deals only."
    if (barren := card["overall"]["no_zone"])["episodes"]:
        note += f" Where none can, it agreed in {barren['agreements']} of {barren['episodes']}."
    headers += ["Two Boulwares' welfare", "Distance to Pareto", "Distance to Nash"]
    return Grid("Against each opponent", headers, rows, note=note)


def style(conduct: Mapping[str, Mapping[str, Any]], oracles: Mapping[str, int]) -> Grid:
    rows = [
        [
            agent,
            (each["concession"] or {}).get("style") or UNDEFINED,
            percent((each["concession"] or {}).get("opening")),
            *(number(each["scaled_regret"][oracle], 3) for oracle in oracles),
        ]
        for agent, each in conduct.items()
    ]
    regrets = [f"{name.capitalize()} regret (v{version})" for name, version in oracles.items()]
    note = (
        "Regret is a turn's mean loss over the seat's scale. Hindsight reads every sheet: it is a"
        " diagnostic, not a loss that the seat could have avoided."
    )
    headers = ["Agent", "Concedes most like", "Fitted start, of its best", *regrets]
    return Grid("How each agent plays", headers, rows, (0, 1), note if oracles else None)
