"""The tables of a comparison of runs."""

from collections.abc import Sequence

from zopa.analysis.leaderboard import Leaderboard, LeaderboardRow
from zopa.analysis.moved import MOST_ROWS_REPLAYED, Breakdown, Moved, TopicChange
from zopa.analysis.sentences import in_seat, in_words
from zopa.calls import dollars
from zopa.document import plural
from zopa.report.formats import number, percent, signed, thousandths
from zopa.report.grid import (
    Badge,
    Grid,
    badge,
    bounds_badge,
    mean_or_known,
    range_header,
    uncertainty,
)
from zopa.stats import FEWEST_WITHOUT_LIMITS

FEWER_FOR_SKILLS = f"For skills and flags, compare at most {MOST_ROWS_REPLAYED} agents at a time."

_TITLES: dict[Breakdown, str] = {
    "kind": "Game kind",
    "counterpart": "Counterpart",
    "skill": "Skill",
    "flag": "Flag",
}


def ranks(row: LeaderboardRow) -> str:
    return "-".join(map(str, dict.fromkeys(row["ranks"])))


def ranking_grid(board: Leaderboard) -> Grid:
    rows, metric = board["ranking"], board["metric"]
    brief = "Rate" if metric.startswith("flag.") else metric
    headers = ["Rank", "Agent", brief, range_header(rows), "Missing", "Cost each"]
    cells = [
        [
            ranks(row),
            row["name"] + in_seat(row["seat"]),
            mean_or_known(row, thousandths),
            uncertainty(row),
            f"{row['unknown'] + row['pending']:,}",
            dollars(row["cost"]["usd"]),
        ]
        for row in rows
    ]
    shared = f"Paired on {plural(board['shared'], 'negotiation')}. " * bool(board["shared"])
    families = max(row["families"] for row in rows)
    shared += f"The mean {in_words(metric)} is over {families:,} families. " * (families > 1)
    note = (
        f"{shared}The {'lowest' if board['lower_is_better'] else 'highest'} comes first. A range of"
        " ranks holds those that the paired gaps allow. Cost is the agent's own, for one"
        " negotiation."
    )
    if any(row["estimate"] is not None and not row["interval"] for row in rows):
        note += f" Values with no limits need {FEWEST_WITHOUT_LIMITS} families for an interval."
    grid = Grid("Ranking", headers, cells, (0, 1), note)
    return grid if any(row["unknown"] + row["pending"] for row in rows) else grid.without("Missing")


def pairs_grid(board: Leaderboard, neighbours_only: bool = False) -> Grid:
    names, pairs = [row["name"] for row in board["ranking"]], board["pairs"]
    note = "First minus second."
    if len(pairs) > 1:
        note += f" Results are corrected for {len(pairs)} pairs; the intervals are not."
    if neighbours_only:
        pairs = [p for p in pairs if names.index(p["second"]) - names.index(p["first"]) == 1]
        note += " These are the neighbours; the page and the JSON have every pair."
    cells = [
        [
            pair["first"],
            pair["second"] + in_seat(pair["seat"]),
            badge(pair["result"]),
            mean_or_known(pair, signed),
            uncertainty(pair),
        ]
        for pair in pairs
    ]
    headers = ["First", "Second", "The first is", "Gap", range_header(pairs)]
    return Grid("Pairs", headers, cells, (0, 1, 2), note)


def change_grids(moved: Moved, metric: str) -> list[Grid]:
    """Skills and flags that did not move are left out."""
    replayed = f"{moved['replayed']:,} of the {plural(moved['pairs'], 'pair')}"
    notes = {
        "kind": f"Mean {in_words(metric)}.",
        "counterpart": f"Mean {in_words(metric)}.",
        "skill": f"Where both could show the skill, among {replayed}.",
        "flag": f"Negotiations with the flag, where either could raise it, among {replayed}.",
    }
    grids = []
    for by, title in _TITLES.items():
        changes = [c for c in moved["changes"] if c["by"] == by and _is_shown(c)]
        headers = [title, "Pairs", "Old", "New", "Change", "New is"]
        cells = [[c["title"], f"{c['pairs']:,}", *_figures(c), badge(c["trend"])] for c in changes]
        grid = Grid(f"By {title.lower()}", headers, cells, (0, 5), notes[by])
        grids.append(grid.without("Change") if by == "flag" else grid)  # its titles need the room
    return [grid for grid in grids if grid.rows]


def established(moved: Moved, most: int) -> list[str]:
    """The changes that are established, in words: the largest of each sort, and then the next."""
    found = [change for change in moved["changes"] if change["trend"] != "not established"]
    found.sort(key=lambda change: -abs((change["new"] or 0) - (change["old"] or 0)))
    turns = [sum(c["by"] == each["by"] for c in found[:i]) for i, each in enumerate(found)]
    chosen = [found[i] for i in sorted(range(len(found)), key=turns.__getitem__)[:most]]
    return [
        "{}: {}, {} to {}".format(_TITLES[c["by"]], c["title"], *_figures(c)[:2])
        + f" of {plural(c['pairs'], 'negotiation')}" * (c["by"] == "flag")
        + f" ({c['trend']})"
        for c in chosen
    ]


def _is_shown(change: TopicChange) -> bool:
    return change["by"] in ("kind", "counterpart") or change["old"] != change["new"]


def _figures(change: TopicChange) -> Sequence[Badge | str]:
    old, new, gap = change["old"], change["new"], change["difference"]
    if change["by"] in ("flag", "skill"):
        return percent(old), percent(new), f"{number((gap or 0) * 100, 1, '+')} pt"
    moved = bounds_badge(change["bounds"]) if change["bounds"] else signed(gap)
    return number(old, 3), number(new, 3), moved
