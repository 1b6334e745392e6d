"""The report card."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table

from zopa.analysis.results import Card, Example
from zopa.calls import dollars
from zopa.referee import FLAGS
from zopa.report import card_grids
from zopa.report.formats import number, percent, spend, thousandths
from zopa.report.grid import Grid, mean_or_known
from zopa.report.terminal.parts import (
    as_text,
    example,
    flag_count,
    grid_section,
    grid_table,
    grid_view,
    line,
    note,
    section,
    table,
    whereabouts,
)
from zopa.store import SHORT_ID

_MOST_LINES = 45
_LONGEST_NAME = 40


def card_view(card: Card, full: bool = False) -> Group:
    """Unless `full`, it fits on one screen, and leaves out its last tables if it must."""
    name = agent = card["agent"]
    if len(agent) > _LONGEST_NAME and not full:
        name = agent[: _LONGEST_NAME - 1] + "…"
    idle = card.get("played") == 0 and not card.get("stopped")
    head = [
        *[line("Nothing was played: this is the card of a run that had finished.", "yellow")]
        * idle,
        line(f"Report card: {name} ({card_grids.description(card)})", "bold"),
        line(name + card["verdict"].removeprefix(agent)),
        *([line(card["advice"], "bold")] if card["advice"] else []),
    ]
    if full:
        return Group(*head, *_in_full(card), whereabouts(card))
    rest = note("For the rest, repeat the command with --full, and that folder as --out.")
    body, foot = list(_in_brief(card)), [*_outcomes(card), whereabouts(card), rest]
    while body and len(as_text(Group(*head, *body, *foot)).splitlines()) > _MOST_LINES:
        body.pop()
    return Group(*head, *body, *foot)


def _in_brief(card: Card) -> Iterator[RenderableType]:
    share, floor, ceiling = card["share"], card["floor"]["share"], card["ceiling"]["share"]
    yield line("")
    if card["floor"]["families"]:
        mean = mean_or_known(share, thousandths).replace("known:", "in the known outcomes,")
        yield line(f"Share of its best: {mean} ({card_grids.share_doubt(card)}).")
        scale = f"{thousandths(floor)}; the ceiling is {thousandths(ceiling)}"
        yield line(f"Not negotiating gets {scale}.")
    yield line(card_grids.losing_deals(card), "red" * bool(card["losing_deals"]))
    if card["floor"]["families"]:
        versus, met = card_grids.versus(card), card_grids.opponents(card)
        for grid in (
            card_grids.losses(card, _short_id),
            met._replace(rows=met.rows[:-2]).without("Unknown", *met.headers[6:]),
            versus.without(*versus.headers[5:]),
        ):
            yield Group(line(""), _unruled(grid))
    yield line("")
    skills = (s for s in card["skills"].values() if s["score"] is not None)
    if scores := [f"{each['title'].lower()} {percent(each['score'])}" for each in skills]:
        yield line(f"Skills: {', '.join(scores)}.")
    raised = sorted(card["failures"].items(), key=lambda each: -(each[1]["rate"] or 0))
    if flags := [
        f"{FLAGS[n].title.lower()} ({percent(r['rate'])})" for n, r in raised if r["count"]
    ]:
        yield _one_line(f"Flags: {', '.join(flags)}.")


def _outcomes(card: Card) -> Iterator[RenderableType]:
    for reason in list(card["unknown_reasons"])[:1]:
        yield _one_line(f"{card['unknown']:,} unknown, such as: {reason}", "yellow")
    if (cost := card["cost"])["calls"]:
        yield line(f"{cost['calls']:,} calls, cost {spend(cost)}.")


def _unruled(grid: Grid) -> Table:
    body = grid_table(grid)
    body.box, body.padding = None, (0, 2, 0, 0)
    return body


def _one_line(text: str, style: str = "") -> RenderableType:
    found = line(text, style)
    found.no_wrap, found.overflow = True, "ellipsis"
    return found


def _in_full(card: Card) -> Iterator[RenderableType]:
    skills = card_grids.skills(card)._replace(note=None)  # here each meaning has its own line
    met = card_grids.opponents(card).without("Unknown")  # counted below, where there is room
    versus = card_grids.versus(card)
    yield grid_section(card_grids.scale(card))
    yield grid_section(card_grids.losses(card, _short_id))
    yield grid_section(versus.without("Gap") if len(versus.headers) > 5 else versus)
    yield section(skills.title, grid_view(skills), *map(note, card_grids.skill_meanings(card)))
    yield grid_section(met)
    yield section("Where it fails", *_failures(card))
    yield _style(card)
    yield section("Outcomes and cost", *_cost(card))
    yield line("")


def _short_id(where: Example) -> str:
    return where["episode"][:SHORT_ID]


def _failures(card: Card) -> Iterator[RenderableType]:
    checked = {flag: row for flag, row in card["failures"].items() if row["of"]}
    raised = {flag: row for flag, row in checked.items() if row["count"]}
    if raised:
        yield table(
            ["flag", "rate", "baselines", "example, turn"],
            [
                [
                    flag_count(FLAGS[flag].title, row),
                    percent(row["rate"]),
                    card_grids.baseline_rates(row),
                    example(row),
                ]
                for flag, row in raised.items()
            ],
            left=(0, 3),
        )
    if clean := [
        f"{FLAGS[flag].title.lower()} (0 of {row['of']:,})"
        for flag, row in checked.items()
        if flag not in raised
    ]:
        yield note(f"Never raised: {'; '.join(clean)}.")
    own = card["conduct"][card["agent"]]
    if own["invalid_codes"]:
        yield line(
            f"Invalid replies: {', '.join(f'{c} {n}' for c, n in own['invalid_codes'].items())}."
        )
    if not checked:
        yield note("No move has been made yet.")


def _style(card: Card) -> Group:
    others = dict(card["conduct"])
    own = others.pop(card["agent"])
    grid = card_grids.style({"this one": own, **others}, card["oracles"], card["regret_episodes"])
    kinds = list(next(iter(own["moves"].values()), ()))
    rows = [[party, *each.values()] for party, each in own["moves"].items()]
    moves = Group(line(""), table(["moves as", *kinds], rows)) if rows else None
    return section("How it plays", grid_view(grid), moves)


def _cost(card: Card) -> Iterator[RenderableType]:
    cost, each = card["cost"], card["cost"]["per_negotiation"]
    known = card["episodes"] - card["unknown"]
    yield line(f"{known:,} known, {card['unknown']:,} unknown, {card['pending']:,} not yet played.")
    for reason, times in list(card["unknown_reasons"].items())[:3]:
        yield line(f"Unknown, {times} of them: {reason}", "yellow")
    if not cost["calls"]:
        yield line("No model calls: 0 tokens, $0.00.")
    else:
        tokens = [
            "unknown" if n is None else number(n, 0)
            for n in (each["input_tokens"], each["output_tokens"])
        ]
        yield line(
            f"A negotiation: {tokens[0]} tokens in and {tokens[1]} out, cost"
            f" {dollars(each['usd'])}, {number(each['seconds'], 1)} s in calls."
        )
        yield line(f"In all: {cost['calls']:,} calls, cost {spend(cost)}.")
    if (strict := card["conduct"][card["agent"]]["strict_json"]) is not None:
        yield line(f"Replies that were strict JSON: {percent(strict)}.")
