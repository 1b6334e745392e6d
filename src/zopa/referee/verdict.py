"""The result of `zopa score` for one episode: its scores, its flags and any regret."""

from copy import deepcopy
from typing import NotRequired, TypedDict

from zopa.episode import Transcript, origin_of
from zopa.referee.opportunities import Opportunity, opportunities
from zopa.referee.regret import OracleReport, oracle_report
from zopa.referee.scores import Scores, outcome


class RaisedFlag(TypedDict):
    """`before_fork` is true if the move was copied from the episode that this one forks."""

    flag: str
    party: str | None
    turn: int | None
    code: NotRequired[str]
    before_fork: NotRequired[bool]


class _Unread(TypedDict, total=False):
    unread: str


class EpisodeScores(Scores, OracleReport, _Unread):
    """`unread` gives the reason, if the outcome could not be read from the parties' talk."""

    id: str
    game: str
    seats: dict[str, str | None]
    opener: str
    turns: int
    known: bool
    flags: list[RaisedFlag]
    labels: dict[str, object]


def score(transcript: Transcript, oracle: str | None = None) -> EpisodeScores:
    game = transcript.game
    seats = transcript.seats or [None] * len(game.names)
    regret = oracle_report(transcript, oracle) if oracle else OracleReport()
    failure = transcript.failure
    unread: _Unread = {"unread": failure["reason"]} if failure and failure.get("unread") else {}
    return {
        "id": transcript.id,
        "game": game.name,
        "seats": dict(zip(game.names, seats, strict=True)),
        "opener": game.names[transcript.opener],
        "turns": len(transcript.turns),
        "known": transcript.status != "unknown",
        **deepcopy(outcome(game, transcript.ending)),
        "flags": [_flag(each, transcript) for each in opportunities(transcript) if each.raised],
        **regret,
        **unread,
        "labels": dict(transcript.labels),
    }


def _flag(raised: Opportunity, transcript: Transcript) -> RaisedFlag:
    party = None if raised.seat is None else transcript.game.names[raised.seat]
    flag: RaisedFlag = {"flag": raised.flag, "party": party, "turn": raised.turn}
    if raised.code:
        flag["code"] = raised.code
    origin = origin_of(transcript)
    if origin and raised.turn is not None and raised.turn < origin.turn:
        flag["before_fork"] = True
    return flag
