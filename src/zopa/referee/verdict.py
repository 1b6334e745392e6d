"""Everything that the referee says of one episode."""

from copy import deepcopy
from typing import Any

from zopa.episode import Transcript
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
        "flags": [_flag(chance, game.names) for chance in chances(transcript) if chance.raised],
        **(oracle_report(transcript, oracle) if oracle else {}),
        "labels": dict(transcript.labels),
    }


def _flag(chance: Chance, names: tuple[str, ...]) -> dict[str, Any]:
    party = None if chance.seat is None else names[chance.seat]
    code = {"code": chance.code} if chance.code else {}
    return {"flag": chance.flag, "party": party, "turn": chance.turn, **code}
