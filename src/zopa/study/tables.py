"""A run as flat rows, with a column such as `surplus.Buyer` for each party and issue."""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from zopa.calls import CallRecord, Spend
from zopa.document import usd
from zopa.episode import Ending, Transcript, replay
from zopa.errors import needs
from zopa.game import Game, Numeric
from zopa.referee import METRICS, outcome
from zopa.store import Assignment, Setting, StoredRun, labels

if TYPE_CHECKING:
    import polars

Row = dict[str, object]

_NESTED = ("deal", *(name for name, metric in METRICS.items() if metric.by_party))
_TOKENS = (
    "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens",
)  # fmt: skip


def flat_rows(run: StoredRun, table: str) -> Iterator[Row]:
    """Of `episodes`, `turns`, `calls` or `people`."""
    if table == "people":
        return _people_rows(run)
    if table == "calls":
        return map(_call_row, run.call_rows())
    if table == "turns":
        return (row for each in run.transcripts() for row in _turn_rows(each))
    return (_episode_row(a, run.settings[a.game], t) for a, t in run.played())


def frame(run: StoredRun, table: str) -> "polars.DataFrame":
    with needs("frames"):
        import polars
    return polars.DataFrame(list(flat_rows(run, table)), infer_schema_length=None, strict=False)


def _episode_row(assignment: Assignment, setting: Setting, transcript: Transcript | None) -> Row:
    """A pending assignment has a row too, so that nothing drops out of sight."""
    game = setting.game
    ending = transcript.ending if transcript else Ending("unknown")
    scores: dict[str, Any] = dict(outcome(game, ending))
    known = scores["status"] != "unknown"
    if known:
        scores["below_threshold"] = "; ".join(scores["below_threshold"])
    for key in _NESTED:
        names = [issue.name for issue in game.space.issues] if key == "deal" else game.names
        scores[key] = scores[key] or dict.fromkeys(names)
    row = {
        "id": assignment.id,
        "game": game.name,
        **labels(assignment, setting),
        "opener": game.names[assignment.opener],
        "agent": dict(zip(game.names, assignment.seats, strict=True)),
        "known": known,
        "agreement": scores["status"] == "agreement" if known else None,
        **scores,
        "status": scores["status"] if transcript else "pending",
        "turns": transcript and len(transcript.turns),
        **_cost(transcript),
        **_tokens(transcript),
        "failure": transcript and transcript.failure and transcript.failure["reason"],
        "bounds": None if known else game.derive(_bounds),
    }
    return _flat(row)


def _bounds(game: Game) -> str:
    """JSON with the least and the most that each column could hold, for a missing outcome."""
    spans: dict[str, object] = {
        f"deal.{issue.name}": (float(issue.low), float(issue.high))
        for issue in game.space.issues
        if isinstance(issue, Numeric)
    }
    for key, metric in METRICS.items():
        columns = [f"{key}.{name}" for name in game.names] if metric.by_party else [key]
        for seat, column in enumerate(columns):
            if metric.span and (span := metric.span(game, seat)):
                spans[column] = [*map(float, span)]
    return json.dumps(spans, ensure_ascii=False)


def _cost(transcript: Transcript | None) -> dict[str, str | None]:
    """With an unresolved call the cost is unknown, and at most `worst_case_usd`."""
    spend = Spend.of(transcript.calls) if transcript else None
    if spend is None or spend.unpriced_calls:
        return {"cost_usd": None, "worst_case_usd": None}
    known = None if spend.reserved else usd(spend.settled)
    return {"cost_usd": known, "worst_case_usd": usd(spend.settled + spend.reserved)}


def _tokens(transcript: Transcript | None) -> dict[str, int | None]:
    """A call that was certainly not billed took none. Any other without a count may have."""
    if transcript is None:
        return dict.fromkeys(_TOKENS)
    usages = [call["usage"] for call in transcript.calls if call["charge"] != "released"]
    if not all(usages):
        return dict.fromkeys(_TOKENS)
    return {kind: sum(usage.get(kind) or 0 for usage in usages) for kind in _TOKENS}


def _turn_rows(transcript: Transcript) -> Iterator[Row]:
    game = transcript.game
    for number, (table, turn) in enumerate(replay(transcript)):
        move = turn.move
        deal = table.board.deal_of(move)
        yield _flat(
            {
                "episode": transcript.id,
                "turn": number,
                "round": table.board.round,
                "party": game.names[turn.seat],
                "agent": transcript.seats[turn.seat],
                "action": move.action,
                "offer_id": move.offer_id,
                "own_surplus": None if deal is None else game.sheets[turn.seat].surplus(deal),
                "message": move.message,
                "scratchpad": turn.scratchpad,
                "invalid": turn.invalid,
                "calls": len(turn.calls),
                "deal": {} if deal is None else game.space.terms(deal),
            }
        )


def _people_rows(run: StoredRun) -> Iterator[Row]:
    """One who gave up a seat before play began has no part in its outcome."""
    results, visits = {each.assignment.id: each for each in run.results}, run.visits()
    asked = [entry["value"]["questions"] for entry in run.log if entry["event"] == "people"]
    questions = dict.fromkeys(name for each in asked for name in each)
    failed = run.failed_parties()
    for visit in visits:
        assignment, setting, status, scores, _ = results[visit.episode]
        party = setting.game.names[visit.seat]
        figures: Mapping[str, Any] = {} if visit.departure else scores or {}
        gave_up = visit.gave_up(party, failed.get(visit.episode))
        yield _flat(
            {
                "participant": visit.participant,
                "episode": visit.episode,
                "game": setting.game.name,
                "party": party,
                "agent": assignment.seats[visit.seat],
                "joined": visit.joined,
                "consented": visit.consented,
                "started": visit.started,
                "status": visit.departure or status,
                "gave_up": gave_up,
                **{
                    key: (figures.get(key) or {}).get(party)
                    for key in ("surplus", "payoff", "share")
                },
                "answered": visit.answers is not None,
                "answer": questions | (visit.answers or {}),
            }
        )


def _call_row(call: CallRecord) -> Row:
    return _flat({**call, "usage": call["usage"] or {}, "price": call["price"] or {}})


def _flat(row: Mapping[str, object]) -> Row:
    flat = {}
    for key, value in row.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{name}": each for name, each in value.items()})
        else:
            flat[key] = value
    return flat
