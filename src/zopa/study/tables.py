"""A run as flat rows, with a column such as `surplus.Buyer` for each party and issue."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from zopa.episode import Ending, Transcript
from zopa.errors import InputError
from zopa.llm import usd
from zopa.referee import outcome
from zopa.study import records
from zopa.study.ledger import Spend
from zopa.study.plan import Assignment, Setting

if TYPE_CHECKING:
    import polars

_NESTED = ("deal", "surplus", "surplus_exact", "share")


def episode_row(
    assignment: Assignment, setting: Setting, transcript: Transcript | None
) -> dict[str, Any]:
    """A pending assignment has a row too, so that nothing drops out of sight."""
    game = setting.game
    scores = dict(outcome(game, transcript.ending if transcript else Ending("unknown")))
    known = scores["status"] != "unknown"
    if known:
        scores["below_threshold"] = "; ".join(scores["below_threshold"])
    for key in _NESTED:
        names = [issue.name for issue in game.space.issues] if key == "deal" else game.names
        scores[key] = scores[key] or dict.fromkeys(names)
    row = {
        "id": assignment.id,
        "game": game.name,
        **records.labels(assignment, setting),
        "opener": game.names[assignment.opener],
        "agent": dict(zip(game.names, assignment.seats, strict=True)),
        "known": known,
        "agreement": scores["status"] == "agreement" if known else None,
        **scores,
        "status": scores["status"] if transcript else "pending",
        "turns": transcript and len(transcript.turns),
        **_cost(transcript),
        "failure": transcript and transcript.failure and transcript.failure["reason"],
    }
    return _flat(row)


def _cost(transcript: Transcript | None) -> dict[str, str | None]:
    """With an unresolved call the cost is unknown, and at most `worst_case_usd`."""
    spend = Spend.of(transcript.calls) if transcript else None
    if spend is None or spend.unpriced_calls:
        return {"cost_usd": None, "worst_case_usd": None}
    known = None if spend.reserved else usd(spend.settled)
    return {"cost_usd": known, "worst_case_usd": usd(spend.settled + spend.reserved)}


def turn_rows(transcript: Transcript) -> Iterator[dict[str, Any]]:
    game = transcript.game
    for number, (table, turn) in enumerate(transcript.replay()):
        move = turn.move
        deal = table.board.live[move.offer_id].deal if move.offer_id else move.deal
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


def call_row(call: Mapping[str, Any]) -> dict[str, Any]:
    return _flat({**call, "usage": call["usage"] or {}, "price": call["price"] or {}})


def frame(rows: Iterable[dict[str, Any]]) -> "polars.DataFrame":
    try:
        import polars
    except ImportError:
        raise InputError("data frames need polars: install zopa with its `frames` extra") from None
    return polars.DataFrame(list(rows), infer_schema_length=None, strict=False)


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in row.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{name}": each for name, each in value.items()})
        else:
            flat[key] = value
    return flat
