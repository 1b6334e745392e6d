"""The report card."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import Group, RenderableType

from zopa.report.terminal.conduct import moves_table, style_table
from zopa.report.terminal.parts import (
    dollars,
    line,
    note,
    number,
    percent,
    section,
    span,
    spend,
    table,
    whereabouts,
)

Card = Mapping[str, Any]

_COLOURS = {"won": "green", "lost": "red"}


def card_view(card: Card) -> Group:
    played = f"{card['episodes']:,} of {card['planned']:,}" if card["pending"] else card["episodes"]
    return Group(
        line(
            f"Report card: {card['agent']} ({card['suite']} suite, {played} negotiations)", "bold"
        ),
        section("Against each opponent", *_opponents(card)),
        section("Share, minus what a baseline gets in the same seats", *_versus(card)),
        section("Where it fails", *_failures(card)),
        section("How it plays", *_style(card)),
        section("Outcomes and cost", *_cost(card)),
        section("Verdict", line(card["verdict"])),
        line(""),
        whereabouts(card),
    )


def _opponents(card: Card) -> Iterator[RenderableType]:
    rows = {**card["opponents"], "all": card["overall"], "blind, all": card["control"]}
    yield table(
        [
            "opponent",
            "n",
            "agreed",
            "share",
            "effic.",
            "left on\ntable",
            "joint\ngain",
            "(B v B)",
            "Pareto\ndist.",
            "Nash\ndist.",
        ],
        [
            [
                line(name, "bold" if name == "all" else ""),
                row["scored"],
                percent(row["agreement_rate"]),
                number(row["share"]),
                number(row["efficiency"]),
                percent(row["left_on_table_pct"] and row["left_on_table_pct"] / 100),
                number(row["joint_welfare"], 1),
                number(row["boulware_joint_welfare"], 1),
                number(row["pareto_distance"]),
                number(row["nash_distance"]),
            ]
            for name, row in rows.items()
        ],
    )
    yield note(
        "n: known outcomes where a deal can suit both. Share: the seat's gain over the most it"
        " could get. B v B: Boulware against itself. Distances are of deals only. Blind: the"
        " control, which does not negotiate, in the same seats."
    )
    barren = card["overall"]["no_zone"]
    if barren["episodes"]:
        yield line(
            f"Where no deal suits both, it made {barren['agreements']} in {barren['episodes']}."
        )


def _versus(card: Card) -> Iterator[RenderableType]:
    rows = {**card["versus_baselines"], "blind": card["control"]}
    bounded = any(row["bounds"] for row in rows.values())
    middle = ["bounds", "widened to 95%"] if bounded else ["difference", "95% interval"]
    yield table(
        ["baseline", "its share", *middle, "result"],
        [
            [
                name,
                number(row["baseline_share"], 3),
                span(row["bounds"]) if bounded else number(row["difference"], 3, "+"),
                span(row["population_bounds"] if bounded else row["interval"]),
                line(row["result"], _COLOURS.get(row["result"], "")),
            ]
            for name, row in rows.items()
        ],
        left=(0, 4),
    )
    method = f"Paired, over {card['control']['families']} families of games."
    if bounded:
        method += " Outcomes are missing, so bounds stand in for an estimate."
    elif card["suite"] == "quick":
        method += " --suite standard narrows the intervals."
    yield note(method)


def _failures(card: Card) -> Iterator[RenderableType]:
    checked = {flag: row for flag, row in card["failures"].items() if row["of"]}
    raised = {flag: row for flag, row in checked.items() if row["count"]}
    if raised:
        yield table(
            ["flag", "count", "rate", "baselines", "example, turn"],
            [
                [
                    flag,
                    f"{row['count']}/{row['of']}",
                    percent(row["rate"]),
                    _others(row),
                    _example(row),
                ]
                for flag, row in raised.items()
            ],
            left=(0, 4),
        )
    if clean := [f"{flag} (0/{row['of']})" for flag, row in checked.items() if flag not in raised]:
        yield note(f"Never raised: {', '.join(clean)}.")
    own = card["conduct"][card["agent"]]
    if own["invalid_codes"]:
        yield line(
            f"Invalid replies: {', '.join(f'{c} {n}' for c, n in own['invalid_codes'].items())}."
        )
    if not checked:
        yield note("No move has been made yet.")


def _others(row: Mapping[str, Any]) -> str:
    rates = [each["rate"] for each in row["baselines"].values() if each["rate"] is not None]
    if not rates:
        return percent(None)
    low, high = percent(min(rates)), percent(max(rates))
    return low if low == high else f"{low} to {high}"


def _example(row: Mapping[str, Any]) -> str:
    return f"{row['example']['episode'][:8]}, {row['example']['turn']}"


def _style(card: Card) -> Iterator[RenderableType]:
    conduct = dict(card["conduct"])
    yield style_table({"this one": conduct.pop(card["agent"]), **conduct})
    versions = card["oracles"]
    yield note(
        f"Regret is a turn's mean loss over the seat's scale. Private (v{versions['private']}) uses"
        f" what the seat knew. Hindsight (v{versions['hindsight']}) reads every sheet: a"
        " diagnostic, not a loss that the seat could have avoided."
    )
    if moves := card["conduct"][card["agent"]]["moves"]:
        yield line("")
        yield moves_table(moves)


def _cost(card: Card) -> Iterator[RenderableType]:
    cost, each = card["cost"], card["cost"]["per_negotiation"]
    known = card["episodes"] - card["unknown"]
    yield line(f"{known:,} known, {card['unknown']:,} unknown, {card['pending']:,} not yet played.")
    for reason, times in list(card["unknown_reasons"].items())[:3]:
        yield line(f"Unknown, {times} of them: {reason}", "yellow")
    if not cost["calls"]:
        yield line("No model calls: 0 tokens, $0.00.")
    else:
        tokens = [number(each[f"{side}_tokens"], 0) for side in ("input", "output")]
        yield line(
            f"A negotiation: {tokens[0]} tokens in and {tokens[1]} out, cost"
            f" {dollars(each['usd'])}, {number(each['seconds'], 1)} s in calls."
        )
        yield line(f"In all: {cost['calls']:,} calls, cost {spend(cost)}.")
    if (strict := card["conduct"][card["agent"]]["strict_json"]) is not None:
        yield line(f"Replies that were strict JSON: {percent(strict)}.")
