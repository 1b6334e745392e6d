"""A result as an offline page. Positions in charts are percentages, so they stretch to fit."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from zopa.report.formats import points, round_ticks
from zopa.report.html.shell import render_page
from zopa.settlement import result_tables, result_text
from zopa.settlement.message_log import SETTLED, DutyState, LogMessage, SimulatedRun, duty_states
from zopa.settlement.result_types import RunRecord, Settlement, SweepRow
from zopa.settlement.scenario import REASONS, Scenario
from zopa.settlement.simulation import replay
from zopa.settlement.summary import best_known, run_record

_BEGINS = ("start", "deposit")
_ENDS = ("evidence", "attestation")
_SHAPES = {"evidence": "post", "attestation": "post", "reminder": "reminder"}

RowStatus = Literal["silent", "funded", "posted", "waiting", "unfinished"]
SweepRows = Sequence[SweepRow]


def settlement_page(scenario: Scenario, result: Settlement) -> str:
    seeds, endings = result["example_seeds"], (SETTLED.reason, *REASONS)
    rows = result["sweep"]["sizes"] if "sweep" in result else []
    notes = {**scenario.notes, **scenario.party_notes}
    context = {
        "result": result,
        "design": result["design"],
        "words": result_text,
        "tables": result_tables,
        "tone": result_tables.VERDICTS[result["verdict"]].tone,
        "timelines": [_timeline(scenario, seeds[each]) for each in endings if each in seeds],
        "charts": rows and (_rate_chart(rows, scenario.target), _message_chart(rows)),
        "notes": notes and json.dumps(notes, indent=2, ensure_ascii=False, default=str),
    }
    title, folder = f"Settlement: {scenario.name}", Path(__file__).parent
    return render_page("settlement.html", title, context, styles=["settlement.css"], folder=folder)


class AxisLabel(NamedTuple):
    at: float
    label: str


class ChartPoint(NamedTuple):
    x: float
    y: float
    label: str


class Series(NamedTuple):
    name: str
    colour: str
    points: list[ChartPoint]


class SweepChart(NamedTuple):
    title: str
    x_ticks: list[AxisLabel]
    y_ticks: list[AxisLabel]
    series: list[Series]
    mark: AxisLabel | None = None


def _rate_chart(rows: SweepRows, target: float) -> SweepChart:
    name = "simulated rate" if rows[0]["exact_rate"] is None else "exact rate"
    rates = [best_known(row) for row in rows]
    return SweepChart(
        "Runs that settle",
        _sizes(rows),
        [AxisLabel(100 - share, f"{share}%") for share in range(0, 101, 20)],
        [Series(name, "c0", _points(rows, rates, 1, map(result_text.rate, rates)))],
        AxisLabel(100 - 100 * target, f"target {result_text.as_given(target)}"),
    )


def _message_chart(rows: SweepRows) -> SweepChart:
    pooled = [row["messages"]["clean"] for row in rows]
    direct = [row["messages"]["all_to_all"]["clean"] for row in rows]
    ticks = round_ticks(0, max(direct), 5)
    return SweepChart(
        "Messages in a clean run",
        _sizes(rows),
        [AxisLabel(100 - 100 * tick / ticks[-1], f"{tick:g}") for tick in ticks],
        [
            Series("shared pool", "c0", _points(rows, pooled, ticks[-1], map(str, pooled))),
            Series("all-to-all", "c1", _points(rows, direct, ticks[-1], map(str, direct))),
        ],
    )


def _across(rows: SweepRows, parties: int) -> float:
    first, last = rows[0]["parties"], rows[-1]["parties"]
    return round(100 * (parties - first) / (last - first), 2)


def _sizes(rows: SweepRows) -> list[AxisLabel]:
    shown = (row["parties"] for row in rows if row is rows[0] or row["parties"] % 5 == 0)
    return [AxisLabel(_across(rows, size), str(size)) for size in shown]


def _points(
    rows: SweepRows, values: Sequence[float], top: float, labels: Iterable[str]
) -> list[ChartPoint]:
    return [
        ChartPoint(
            _across(rows, row["parties"]),
            round(100 - 100 * value / top, 2),
            f"{row['parties']} parties: {label}",
        )
        for row, value, label in zip(rows, values, labels, strict=True)
    ]


class TimelineMark(NamedTuple):
    shape: str
    at: float
    label: str


class TimelineRow(NamedTuple):
    """`work` is where the party's bar starts, and its width."""

    party: str
    status: RowStatus
    at_fault: bool
    work: tuple[float, float] | None
    marks: list[TimelineMark]


class Timeline(NamedTuple):
    run: RunRecord
    timed: bool
    ticks: list[AxisLabel]
    verdict: float | None
    lanes: list[TimelineRow]


def _timeline(scenario: Scenario, seed: int) -> Timeline:
    """Where nothing takes time, messages are spread out in the order in which they were sent."""
    run = replay(scenario, seed)
    timed = run.log[-1].time > 0
    moments = [m.time if timed else number for number, m in enumerate(run.log, 1)]
    end = moments[-1]
    places = [round(100 * moment / end, 2) for moment in moments]
    steps = (tick for tick in round_ticks(0, end, 6) if tick <= end and (timed or tick % 1 == 0))
    verdicts = (at for at, m in zip(places, run.log, strict=True) if m.kind == "verdict")
    found = duty_states(scenario, run.log)
    return Timeline(
        run_record(run, seed),
        timed,
        [AxisLabel(100 * tick / end, f"{tick:g}") for tick in steps],
        next(verdicts, None),
        [_lane(scenario, run, places, name, found[name]) for name in scenario.names],
    )


def _lane(
    scenario: Scenario, run: SimulatedRun, places: list[float], name: str, state: DutyState
) -> TimelineRow:
    own = [(at, m) for at, m in zip(places, run.log, strict=True) if _owner(m) == name]
    begun = next((at for at, m in own if m.kind in _BEGINS), None)
    ended = next((at for at, m in own if m.kind in _ENDS), 100.0)
    marks = [TimelineMark(_SHAPES.get(m.kind, "message"), at, _label(m)) for at, m in own]
    status: RowStatus
    if _is_silent(name, state):
        overdue = places[_turn(scenario, run, name)]
        marks.append(TimelineMark("silent", overdue, f"{name} did not start"))
        status = "silent"
    elif state.status == "done":
        status = "funded" if name == scenario.lead else "posted"
    else:
        status = "waiting" if begun is None else "unfinished"
    work = None if begun is None else (begun, round(ended - begun, 2))
    return TimelineRow(name, status, name in run.outcome.at_fault, work, marks)


def _owner(message: LogMessage) -> str:
    return message.recipient if message.kind in ("reminder", "attestation") else message.sender


def _label(message: LogMessage) -> str:
    return f"{message.kind}: {message.sender} to {message.recipient}, at {points(message.time)}"


def _is_silent(name: str, state: DutyState) -> bool:
    return state.status == "lost" and name in state.causes


def _turn(scenario: Scenario, run: SimulatedRun, name: str) -> int:
    """The message after which the party had had its last chance to start."""
    answers = (
        i for i, m in enumerate(run.log) if m.kind in ("accept", "receipt") and m.sender == name
    )

    def overdue(index: int) -> bool:
        return _is_silent(name, duty_states(scenario, run.log[: index + 1])[name])

    return bisect_left(range(len(run.log)), True, max(answers, default=0), key=overdue)
