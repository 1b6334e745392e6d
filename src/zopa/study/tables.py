"""A run as flat rows, with a column such as `surplus.Buyer` for each party and issue."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from zopa.calls import Call, CallRecord, Spend
from zopa.document import usd
from zopa.episode import Ending, Transcript, replay
from zopa.errors import needs
from zopa.game import Game, Numeric
from zopa.referee import METRICS, current_scores, outcome
from zopa.store import Assignment, Setting, StoredRun, labels
from zopa.store.episodes import EpisodeRow, read_episode, stored_ending
from zopa.store.file import reading

if TYPE_CHECKING:
    import polars

FlatRow = dict[str, object]

_NESTED = ("deal", *(name for name, metric in METRICS.items() if metric.by_party))
_TOKENS = (
    "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens",
)  # fmt: skip
_BILLED = ("charge", "cost_usd", "reserved_usd", "usage")
_FREE: FlatRow = {"cost_usd": "0", "worst_case_usd": "0", **dict.fromkeys(_TOKENS, 0)}
_NOT_PLAYED: FlatRow = dict.fromkeys(_FREE)


def flat_rows(run: StoredRun, table: str) -> Iterator[FlatRow]:
    """Of `episodes`, `turns`, `calls` or `people`."""
    if table == "people":
        return _people_rows(run)
    if table == "calls":
        return map(_call_row, run.call_rows())
    if table == "turns":
        return (row for each in run.transcripts() for row in _turn_rows(each))
    return _episode_rows(run)


def frame(run: StoredRun, table: str) -> "polars.DataFrame":
    with needs("frames"):
        import polars
    return polars.DataFrame(list(flat_rows(run, table)), infer_schema_length=None, strict=False)


def _episode_rows(run: StoredRun) -> Iterator[FlatRow]:
    """From the stored scores, so that no game is solved and no move is replayed."""
    bills: dict[str, list[CallRecord]] = defaultdict(list)
    with reading(run.folder) as store:
        for key, call in store.rows_without("calls", "$.request", "$.response"):
            record = Call.from_json(call).to_json()
            bills[key.partition("/")[0]].append({name: record[name] for name in _BILLED})
        for each in run.assignments:
            row = read_episode(store, each.id)
            yield _episode_row(each, run.settings[each.game], row, bills.get(each.id, ()))


def _episode_row(
    assignment: Assignment, setting: Setting, row: EpisodeRow | None, calls: Sequence[CallRecord]
) -> FlatRow:
    """A pending assignment has a row too, so that nothing drops out of sight."""
    game, threads = setting.game, row and row.get("thread_order")
    scores: dict[str, Any] = dict(
        current_scores(game, stored_ending(row), row["scores"], row["referee"])
        if row
        else outcome(game, Ending("unknown"))
    )
    known = scores["status"] != "unknown"
    if known:
        scores["below_threshold"] = "; ".join(scores["below_threshold"])
    for key in _NESTED:
        if not scores[key]:
            issues = [issue.name for issue in game.space.issues]
            scores[key] = dict.fromkeys(issues if key == "deal" else game.names)
    return _flat(
        {
            "id": assignment.id,
            "game": game.name,
            **labels(assignment, setting),
            "opener": game.names[threads[0] if threads else assignment.opener],
            "agent": dict(zip(game.names, assignment.seats, strict=True)),
            "known": known,
            "agreement": scores["status"] == "agreement" if known else None,
            **scores,
            "status": scores["status"] if row else "pending",
            "turns": row and len(row["turns"]),
            **(_NOT_PLAYED if not row else _bill(calls) if calls else _FREE),
            "failure": row and row["failure"] and row["failure"]["reason"],
            "bounds": None if known else game.derive(_bounds),
        }
    )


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


def _bill(calls: Sequence[CallRecord]) -> FlatRow:
    """With an unresolved call the cost is unknown, and at most `worst_case_usd`.

    The tokens are unknown if any call that may have been billed has no count.
    """
    spend, bill = Spend.of(calls), dict(_NOT_PLAYED)
    if not spend.unpriced_calls:
        bill["cost_usd"] = None if spend.reserved else usd(spend.settled)
        bill["worst_case_usd"] = usd(spend.settled + spend.reserved)
    usages = [call["usage"] for call in calls if call["charge"] != "released"]
    if all(usages):
        bill |= {kind: sum(usage.get(kind) or 0 for usage in usages) for kind in _TOKENS}
    return bill


def _turn_rows(transcript: Transcript) -> Iterator[FlatRow]:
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


def _people_rows(run: StoredRun) -> Iterator[FlatRow]:
    """One who gave up a seat before play began has no part in its outcome."""
    results, visits = {each.assignment.id: each for each in run.results}, run.visits()
    asked = [entry["value"]["questions"] for entry in run.log if entry["event"] == "people"]
    questions = dict.fromkeys(name for each in asked for name in each)
    failed = run.failed_parties()
    for visit in visits:
        result = results.get(visit.episode or "")  # nobody in the waiting room has one
        party = result and result.setting.game.names[visit.seat]
        figures: Mapping[str, Any] = result.scores or {} if result and not visit.departure else {}
        yield _flat(
            {
                "participant": visit.participant,
                "name": visit.name,
                "study_id": visit.study_id,
                "session_id": visit.session_id,
                "table": visit.table,
                "episode": visit.episode,
                "game": result and result.setting.game.name,
                "party": party,
                "agent": result and result.assignment.seats[visit.seat],
                "joined": visit.joined,
                "consented": visit.consented,
                "started": visit.started,
                "status": visit.departure or (result.status if result else "waiting"),
                "gave_up": visit.gave_up(party, failed.get(visit.episode or "")),
                **{
                    key: (figures.get(key) or {}).get(party)
                    for key in ("surplus", "payoff", "share")
                },
                "answered": visit.answers is not None,
                "answer": questions | (visit.answers or {}),
            }
        )


def _call_row(call: CallRecord) -> FlatRow:
    return _flat({**call, "usage": call["usage"] or {}, "price": call["price"] or {}})


def _flat(row: Mapping[str, object]) -> FlatRow:
    flat = {}
    for key, value in row.items():
        if isinstance(value, dict):
            for name, each in value.items():
                flat[f"{key}.{name}"] = each
        else:
            flat[key] = value
    return flat
