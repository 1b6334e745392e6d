"""Episodes as the rows that the store keeps."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NotRequired, TypedDict

from zopa.calls import Call, CallRecord
from zopa.episode import Ending, Failure, Transcript, Turn, last_round
from zopa.game import Deal, Game
from zopa.protocol import Move
from zopa.referee import REFEREE_VERSION, Scores, outcome
from zopa.store.file import Store, encode
from zopa.store.plan import Assignment, Setting

TurnRow = list[Any]
"""The seat, the move's four fields, the scratchpad and the fault, without trailing nulls."""

_TURN_WIDTH = 7


class EpisodeRow(TypedDict):
    """Calls have rows of their own. The scores are a convenience: the moves are the record."""

    status: str
    deal: Deal | None
    walked: list[int]
    sealed_order: Sequence[int]
    thread_order: NotRequired[Sequence[int]]
    round: NotRequired[int]
    turns: list[TurnRow]
    failure: Failure | None
    referee: int
    scores: Scores


def episode_row(transcript: Transcript) -> str:
    """An `EpisodeRow` as JSON."""
    status, deal, walked, round = transcript.ending
    row: dict[str, object] = {
        "status": status,
        "deal": deal,
        "walked": sorted(walked),
        "sealed_order": transcript.sealed_order,
        "turns": [_turn_row(turn) for turn in transcript.turns],
        "failure": transcript.failure and {**transcript.failure, "calls": []},
        "referee": REFEREE_VERSION,
    }
    if transcript.thread_order:  # a market's round cannot be counted without its game
        row["thread_order"], row["round"] = transcript.thread_order, round
    scores = transcript.game.derive(_scores_encoder)(transcript.ending)
    return f'{encode(row).removesuffix("}")},"scores":{scores}}}'


def _scores_encoder(game: Game) -> Callable[[Ending], str]:
    """Encoding the scores' floats is slow, and many episodes of a game end alike."""
    return lru_cache(maxsize=1024)(lambda ending: encode(outcome(game, ending)))


def _turn_row(turn: Turn) -> TurnRow:
    row = [turn.seat, *turn.move, turn.scratchpad, turn.invalid]
    while row[-1] is None:
        row.pop()
    return row


def stored_turn(row: TurnRow, calls: Sequence[CallRecord] = ()) -> Turn:
    seat, *move, scratchpad, invalid = row + [None] * (_TURN_WIDTH - len(row))
    return Turn(seat, Move(*move), scratchpad, invalid, calls)


def read_episode(store: Store, id: str) -> EpisodeRow | None:
    row: EpisodeRow | None = store.get("episodes", id)
    return row


def service_failures(store: Store) -> int:
    return sum(map(bool, store.column("episodes", "$.failure.by_service").values()))


def stored_ending(row: EpisodeRow) -> Ending:
    round = 0 if row["deal"] is None else last_round([turn[0] for turn in row["turns"]])
    return Ending(row["status"], row["deal"], frozenset(row["walked"]), row.get("round", round))


def labels(assignment: Assignment, setting: Setting) -> dict[str, Any]:
    return {
        "family": setting.family,
        "category": setting.category,
        "orientation": setting.orientation,
        "arm": setting.arm,
        "cohort": assignment.cohort,
        "lineup": assignment.lineup_name,
        "seat": setting.game.names[assignment.rotation],
        "repeat": assignment.repeat,
        "seed": assignment.seed,
        "retry_of": assignment.retry_of,
    }


def stored_transcript(
    assignment: Assignment, setting: Setting, row: EpisodeRow, calls: Sequence[Call]
) -> Transcript:
    by_turn: dict[int, list[CallRecord]] = {}
    for call in calls:
        by_turn.setdefault(call.turn, []).append(call.to_json())
    turns = [stored_turn(each, by_turn.get(number, ())) for number, each in enumerate(row["turns"])]
    return Transcript(
        setting.game,
        turns,
        stored_ending(row),
        assignment.id,
        row.get("thread_order", [assignment.opener])[0],
        assignment.seats,
        row["sealed_order"],
        row["failure"] and {**row["failure"], "calls": by_turn.get(len(turns), [])},
        labels(assignment, setting),
        thread_order=row.get("thread_order", ()),
    )


def pending_transcript(assignment: Assignment, setting: Setting) -> Transcript:
    """A record without turns, so that an analysis counts the assignment as missing."""
    return Transcript(
        setting.game,
        [],
        Ending("unknown"),
        assignment.id,
        assignment.opener,
        assignment.seats,
        failure={"reason": "pending", "calls": []},
        labels=labels(assignment, setting),
    )
