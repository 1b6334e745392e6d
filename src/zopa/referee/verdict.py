"""Everything that the referee says of one episode."""

from copy import deepcopy
from typing import Any

from zopa.episode import Transcript, origin_of
from zopa.referee.detectors import Chance, chances
from zopa.referee.outcome import outcome
from zopa.referee.regret import oracle_report


def score(transcript: Transcript, oracle: str | None = None) -> dict[str, Any]:
    game = transcript.game
    seats = transcript.seats or [None] * len(game.names)
    return {
        "id": transcript.id,
        "game": game.name,
        "seats": dict(zip(game.names, seats, strict=True)),
        "opener": game.names[transcript.opener],
        "turns": len(transcript.turns),
        "known": transcript.status != "unknown",
        **deepcopy(outcome(game, transcript.ending)),
        "flags": [_flag(chance, transcript) for chance in chances(transcript) if chance.raised],
        **(oracle_report(transcript, oracle) if oracle else {}),
        "labels": dict(transcript.labels),
    }


def _flag(chance: Chance, transcript: Transcript) -> dict[str, Any]:
    party = None if chance.seat is None else transcript.game.names[chance.seat]
    extra: dict[str, Any] = {"code": chance.code} if chance.code else {}
    origin = origin_of(transcript)
    if origin and chance.turn is not None and chance.turn < origin.turn:
        extra["before_fork"] = True  # the move was an earlier player's
    return {"flag": chance.flag, "party": party, "turn": chance.turn, **extra}
