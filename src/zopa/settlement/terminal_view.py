"""A result as `zopa settle` prints it."""

from rich.console import Group, RenderableType
from rich.table import Table

from zopa.report.formats import number, terms
from zopa.report.terminal.parts import grid_section, grid_view, line, note, section, table
from zopa.settlement import result_tables, result_text
from zopa.settlement.result_text import between, rate
from zopa.settlement.result_types import DealWorth, RunRecord, Settlement

_COLOURS = {"met": "green", "missed": "red", "undecided": "yellow"}
_MISSES_SHOWN = 8


def settlement_view(result: Settlement, log: bool = False) -> Group:
    kept = result_text.kept_notes(result["design"])
    parts: list[RenderableType | None] = [
        line(f"{result['scenario']}: {result_text.setting(result)}", "bold"),
        line(result_text.headline(result), f"bold {_COLOURS[result['verdict']]}"),
        line(kept, "yellow") if kept else None,
        line(""),
        _figures(result),
        _deal(result["deal"]) if "deal" in result else None,
        _failures(result) if result["settled"] < result["runs"] else None,
        grid_section(result_tables.parties(result).without("Evidence", "Waits for")),
        _sweep(result) if "sweep" in result else None,
        _improvements(result) if "improve" in result else None,
        _log(result["first_run"]) if log else None,
        Group(line(""), line(f"Wrote {result['report']}")) if "report" in result else None,
    ]
    return Group(*(part for part in parts if part is not None))


def _figures(result: Settlement) -> Table:
    messages, exact = result["messages"], result["exact_rate"]
    no_exact = f"none; on honor rates alone it would be {rate(result['prior'])}"
    rows = [
        ["settled", f"{rate(result['settled_rate'])}, {result_text.observed(result)}"],
        ["95% interval", between(result["interval"])],
        ["exact rate", no_exact if exact is None else f"{exact:.2%}"],
        ["every party posted", rate(result["all_posted_rate"])],
        [
            "messages",
            f"{messages['clean']:,} in a clean run, {number(messages['mean'], 1)} on average,"
            f" {messages['total']:,} in all",
        ],
        ["artifacts", f"{result['artifacts']:,} in the pool after a clean run"],
    ]
    grid = table(["", ""], rows, left=(0, 1))
    grid.show_header = False
    return grid


def _failures(result: Settlement) -> Group:
    expected = result["expected_failure_modes"]
    rows = [
        [
            reason,
            *(
                ["-", "off"]
                if result_text.switched_off(result["design"], reason)
                else [f"{runs:,}", rate(runs / result["runs"])]
            ),
            *([result_text.predicted(expected.get(reason))] if expected else []),
            result_text.culprits(result, reason, most=1 if expected else 2),
        ]
        for reason, runs in result["failures"].items()
    ]
    headers = ["reason", "runs", "rate", *(["predicted"] if expected else []), "most at fault"]
    grid = table(headers, rows, left=(0, len(headers) - 1))
    grid.columns[0].no_wrap = True
    return section("Failures", grid, line(result_text.main_bottleneck(result) or ""))


def _deal(deal: DealWorth) -> Group:
    grid, finding = result_tables.deal(deal), result_text.deal_finding(deal)
    return section(grid.title, line(terms(deal["terms"])), grid_view(grid), note(finding))


def _sweep(result: Settlement) -> Group:
    grid, finding = result_tables.sizes(result["sweep"]), result_text.sweep_finding(result)
    return section(grid.title, line(finding), grid_view(grid), note(result["sweep"]["rule"]))


def _improvements(result: Settlement) -> Group:
    found, finding = result["improve"], line(result_text.improve_finding(result))
    misses = found["not_enough"]
    grid = result_tables.trials([*found["ranked"], *misses[:_MISSES_SHOWN], found["baseline"]])
    if not found["needed"]:
        return section(grid.title, finding)
    hidden = len(misses) - _MISSES_SHOWN
    more = f"Not shown: {hidden} more that fell short, which --json lists. " if hidden > 0 else ""
    rule = f"{more}{found['rule']} {result_text.method(found['baseline'])}"
    return section(grid.title, finding, grid_view(grid), note(rule))


def _log(run: RunRecord) -> Group:
    grid = result_tables.log(run).without("Their names")
    return section(grid.title, line(result_text.ending(run)), grid_view(grid))
