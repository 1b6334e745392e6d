"""The tables of a result, which the terminal and the page share."""

from collections.abc import Sequence

from zopa.report.formats import number, points
from zopa.report.grid import Badge, Grid
from zopa.settlement.result_text import ALL_TO_ALL, as_given, between, changes, method, rate
from zopa.settlement.result_types import DealWorth, Design, RunRecord, Settlement, Sweep, Trial
from zopa.settlement.summary import best_known

VERDICTS = {
    "met": Badge("met", "good"),
    "missed": Badge("missed", "bad"),
    "undecided": Badge("undecided", "unknown"),
}


def deal(worth: DealWorth) -> Grid:
    intervals = worth["interval"] or {}
    rows = [
        [
            party,
            points(surplus),
            points(worth["expected_surplus"][party]),
            " to ".join(map(points, intervals.get(party, ()))),
        ]
        for party, surplus in worth["surplus"].items()
    ]
    headers = ["Party", "Surplus agreed", "Expected surplus", "95% interval"]
    grid = Grid("What the deal is worth", headers, rows)
    return grid if intervals else grid.without("95% interval")


def parties(result: Settlement) -> Grid:
    """The escrow and the pool have rows too, since they send and receive messages."""
    design, rows = result["design"], []
    for name, traffic in result["messages"]["by_party"].items():
        messages = number(traffic["sent"], 1), number(traffic["received"], 1)
        if party := design["parties"].get(name):
            faults = sum(counts.get(name, 0) for counts in result["at_fault"].values())
            rates = as_given(party["honor_rate"]), rate(faults / result["runs"])
            duty = str(party["evidence"]), ", ".join(party["after"])
            rows.append([name, _part(design, name), *rates, *messages, *duty])
        else:
            rows.append([name, "", "", "", *messages, "", ""])
    headers = ["Party", "Part", "Honors", "At fault", "Sent", "Received", "Evidence", "Waits for"]
    note = (
        "At fault is a share of all runs, and one run can have several parties at fault. Messages"
        " sent and received are means for a run."
    )
    return Grid("Parties", headers, rows, (0, 1, 7), note)


def _part(design: Design, party: str) -> str:
    if party in (design["lead"], design["agent"]):
        return "lead" if party == design["lead"] else "agent"
    groups = (
        f"{name} ({group['need']} of {len(group['members'])})"
        for name, group in design["groups"].items()
        if party in group["members"]
    )
    return ", ".join(groups) or "required"


def sizes(sweep: Sweep) -> Grid:
    rows = [
        [
            row["parties"],
            VERDICTS[row["verdict"]],
            rate(row["settled_rate"]),
            between(row["interval"]),
            rate(row["exact_rate"]),
            row["messages"]["clean"],
            row["messages"]["all_to_all"]["clean"],
        ]
        for row in sweep["sizes"]
    ]
    headers = ["Parties", "Target", "Settled", "95% interval", "Exact", "Messages", "All-to-all"]
    note = f"{ALL_TO_ALL} {method(sweep['sizes'][0])}"
    return Grid("With fewer and more parties", headers, rows, (1,), note)


def trials(tried: Sequence[Trial]) -> Grid:
    rows = [
        [
            changes(row),
            VERDICTS[row["verdict"]],
            rate(best_known(row)),
            between(row["interval"]),
            row["steps"],
            number(row["mean_messages"], 1),
        ]
        for row in tried
    ]
    exact = tried[0]["exact_rate"] is not None
    settled = "Exact rate" if exact else "Settled"
    headers = ["Change", "Target", settled, "95% interval", "Steps", "Messages"]
    grid = Grid("What it takes", headers, rows, (0, 1))
    return grid.without("95% interval") if exact else grid


def log(run: RunRecord) -> Grid:
    rows = [
        [
            points(message["time"]),
            message["kind"],
            message["sender"],
            message["recipient"],
            len(message["artifacts"]) or "",
            ", ".join(message["artifacts"]),
        ]
        for message in run["log"]
    ]
    headers = ["Time", "Message", "From", "To", "Artifacts", "Their names"]
    return Grid(f"The run with seed {run['seed']}: {run['state']}", headers, rows, (1, 2, 3, 5))
