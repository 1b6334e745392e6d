"""From a chat and its readings to an ordinary transcript: one turn for each message."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from zopa.document import fold
from zopa.episode import AFTER_THE_END, Ending, Failure, Transcript, Turn, last_round
from zopa.game import Game
from zopa.game.game import MAX_ROUNDS
from zopa.interop.chats.logs import Chat
from zopa.protocol import Move
from zopa.talk import NOTHING, ChatState, Reading, how_read

_OURS = ("turns", "outcome", "failure", "opener", "sealed_order", "status", AFTER_THE_END)


class Refereed(NamedTuple):
    """Without an outcome there is a `reason`, and perhaps a `message` that is to blame."""

    transcript: Transcript
    reason: str | None = None
    message: int | None = None


class _Course(NamedTuple):
    """`last` is the number of the message that settled the outcome, or else unsettled it."""

    moves: list[Move]
    standing: ChatState
    last: int | None


def refereed(
    chat: Chat, readings: Sequence[Reading], corrected: Container[int], by: Mapping[str, object]
) -> Refereed:
    """`by` are the labels that name the reader."""
    moves, standing, last = _course(chat, readings)
    settled = standing.status != "unknown"
    kept = last + 1 if settled and last is not None else len(moves)
    seats, turns = len(chat.game.names), list[Turn]()
    for number, (seat, _) in enumerate(chat.messages[:kept]):
        while turns and (due := (turns[-1].seat + 1) % seats) != seat:
            turns.append(Turn(due, Move("none")))
        how = how_read(readings[number], number, corrected=number in corrected)
        turns.append(Turn(seat, moves[number], reading=how))
    walked = frozenset([turns[-1].seat] if standing.status == "walked" else [])
    round = 0 if standing.deal is None else last_round([turn.seat for turn in turns])
    ending, reason = Ending(standing.status, standing.deal, walked, round), None
    if not settled:
        reason = standing.doubt or _why_open(moves)
    rounds = (len(turns) - (reason is None)) // seats + 1  # an unknown must not meet the deadline
    if rounds > MAX_ROUNDS:
        turns, rounds, ending = [], 1, Ending("unknown")
        reason = f"it takes over {MAX_ROUNDS:,} rounds"
    last = last if reason and standing.doubt else None
    why = reason if last is None else f"a message is unclear ({reason})"
    labels = _labels(chat, by)
    if after := chat.messages[kept:]:
        labels[AFTER_THE_END] = [
            {"message": number, "party": chat.game.names[seat], "text": text}
            for number, (seat, text) in enumerate(after, kept)
        ]
    transcript = Transcript(
        _as_talked(chat.game, rounds),
        turns,
        ending,
        chat.id,
        turns[0].seat if turns else 0,
        tuple(map(chat.seats.get, range(seats))) if chat.seats else (),
        failure=Failure(reason=why, unread=True) if why else None,
        labels={**labels, **by},
    )
    return Refereed(transcript, reason, last)


def unread(chat: Chat, reason: str, by: Mapping[str, object]) -> Refereed:
    """A chat that no reader has seen keeps its messages, and has no moves."""
    bare = refereed(chat, [NOTHING] * len(chat.messages), (), by).transcript
    turns = [turn._replace(reading=None) for turn in bare.turns]
    return Refereed(replace(bare, turns=turns, failure=Failure(reason=reason, unread=True)), reason)


def _labels(chat: Chat, by: Mapping[str, object]) -> dict[str, object]:
    """The log's own, under other names where a transcript would take them for its keys."""
    seats = chat.labels.get("seats")
    fits = isinstance(seats, dict) and all(
        party in chat.game.names and isinstance(who, str | None) for party, who in seats.items()
    )
    taken = (*_OURS, *by, *["seats"] * (not fits))
    return {f"log_{key}" if fold(key) in taken else key: v for key, v in chat.labels.items()}


def _course(chat: Chat, readings: Sequence[Reading]) -> _Course:
    """Formal play cannot go on after a deal or a walk, so only the one that holds is a move."""
    standing, moves, offers = ChatState(), list[Move](), 0
    last = None
    for number, ((seat, text), reading) in enumerate(zip(chat.messages, readings, strict=True)):
        before = standing.status
        standing.follow(seat, reading)
        move = Move("none", message=text)
        if reading.act in ("propose", "accept") and standing.status == "unknown":
            offers += 1
            move = Move("propose", reading.deal, message=text)
        elif reading.act == "reject" and standing.proposer not in (None, seat):
            move = Move("reject", offer_id=f"P{offers}", message=text)
        if reading.act == "unsure" or standing.status != before:
            last = number
        moves.append(move)
    if last is not None and standing.status == "agreement":
        moves[last] = moves[last]._replace(action="accept", offer_id=f"P{offers}")
    elif last is not None and standing.status == "walked":
        moves[last] = moves[last]._replace(action="walk")
    return _Course(moves, standing, last)


def _why_open(moves: Sequence[Move]) -> str:
    if not moves:
        return "it has no messages"
    if any(move.action == "propose" for move in moves):
        return "it stops with neither a deal nor a walk"
    return "no offer was found in it"


def _as_talked(game: Game, rounds: int) -> Game:
    """With the rules that free talk has, and time for all of it."""
    rules = replace(
        game.rules,
        rounds=max(rounds, game.rules.rounds),
        order="fixed",
        offers="latest",
        quorum=None,
        final_vote=False,
        talk=True,
        opening=None,
        sealed_openings=False,
    )
    return game if rules == game.rules else replace(game, rules=rules)
