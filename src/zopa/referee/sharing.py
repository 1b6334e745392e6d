"""Scores a party for exchanging information about priorities, by the efficiency of the deal."""

from statistics import median

from zopa.episode import Transcript
from zopa.referee.scores import outcome
from zopa.talk.listener import Listener
from zopa.theory.effects import stakes


def sharing(transcript: Transcript, seat: int) -> float | None:
    """The deal's efficiency if the party shared priorities, and 0 if it did not or made no deal.

    None where words could find no trade: with one issue, without talk, or without an outcome.
    """
    game = transcript.game
    if len(game.space.issues) == 1 or not game.rules.talk or transcript.status == "unknown":
        return None
    if transcript.ending.deal is None or not _shared_priorities(transcript, seat):
        return 0.0
    return outcome(game, transcript.ending)["efficiency"]


def _shared_priorities(transcript: Transcript, seat: int) -> bool:
    """Whether the party stated true priorities, or stated none but asked and got an answer.

    An issue said to matter most must be in its upper half by stakes, and least in its lower half.
    """
    listener, asked, answered = Listener(transcript.game.space), False, False
    for turn in transcript.turns[:-1]:  # words spoken with the last move come too late
        heard = listener.hear(turn.seat, turn.move.message)
        asked |= turn.seat == seat and heard.asks
        answered |= asked and turn.seat != seat and bool(heard.most or heard.least)
    most, least = listener.priorities(seat)
    if not (most or least):
        return answered
    at_stake = stakes(transcript.game.sheets[seat])
    middle = median(at_stake)
    return all(at_stake[i] >= middle for i in most) and all(at_stake[i] <= middle for i in least)
