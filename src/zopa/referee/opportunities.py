"""Replays an episode once, and runs every flag's detector over it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zopa.episode import Transcript, Turn, replay
from zopa.protocol import ACTIONS, Board, Market, Move, from_fields, thread_of
from zopa.referee.flag import MoveFlag, PartyFlag, PartyHistory, ReplyFlag, Step, TableFlag
from zopa.referee.registry import FLAGS
from zopa.theory import OfferMatrix

_OF_MOVES = {
    action: [f for f in FLAGS.values() if isinstance(f, MoveFlag) and action in f.actions]
    for action in ACTIONS
}
_OF_REPLIES = [flag for flag in FLAGS.values() if isinstance(flag, ReplyFlag)]
_OF_PARTIES = [flag for flag in FLAGS.values() if isinstance(flag, PartyFlag)]
_OF_TABLES = [flag for flag in FLAGS.values() if isinstance(flag, TableFlag)]


class Opportunity(NamedTuple):
    """A chance to fail. `seat` is None for a table's flag, and `turn` if there are no turns."""

    flag: str
    seat: int | None
    turn: int | None
    raised: bool
    code: str | None = None


def opportunities(transcript: Transcript, only: int | None = None) -> Iterator[Opportunity]:
    """Every opportunity to fail, in the order of play, and whether the flag was raised.

    If `only` names a seat, they are that seat's and the whole table's.
    """
    game = transcript.game
    parties = [PartyHistory(game, seat, sheet) for seat, sheet in enumerate(game.sheets)]
    matrix, market = None, _Threads(transcript)
    for number, (table, turn) in enumerate(replay(transcript)):
        party, board, is_judged = parties[turn.seat], table.board, only in (None, turn.seat)
        if not is_judged and not game.threads:  # a market's flags need to know who has bid
            continue
        if isinstance(table, Market):
            step, party, board = market.step(number, table, turn.move)
        else:
            matrix = matrix or OfferMatrix(game, board, len(transcript.turns) + 1)
            step = _step(number, turn.move, party, board, matrix)
        action = step.move.action
        for flag in _OF_MOVES[action] if is_judged else ():
            if (raised := flag.detect(step, party, board)) is not None:
                yield from_fields(Opportunity, (flag.name, turn.seat, number, bool(raised), None))
        if is_judged:
            yield from _replies(number, turn)
        for each in (party, parties[turn.seat]) if game.threads else (party,):
            each.steps.append(step)
            each.opened |= action in ("propose", "accept")
            if action == "propose" and step.deal is not None:
                each.proposed.add(step.deal)
    yield from _unfinished_replies(transcript)
    if transcript.status != "unknown":
        yield from _ending(transcript, parties if only is None else [parties[only]])


class _Threads:
    """A market's move is judged in its own thread, but against all that the hub had on offer."""

    def __init__(self, transcript: Transcript) -> None:
        self._game = game = transcript.game
        self._parties = {
            thread: [PartyHistory(each, seat, sheet) for seat, sheet in enumerate(each.sheets)]
            for thread, each in game.threads.items()
        }

    def step(self, number: int, market: Market, move: Move) -> tuple[Step, PartyHistory, Board]:
        whole, (thread, move) = market.board, market.route(move)
        hub, board = whole.hub, whole.threads[thread]
        party = self._parties[thread][market.seat == max(hub, thread)]
        step = _step(number, move, party, board, None)
        if market.seat == hub:
            closable = (o for o in whole.votable if whole.passes(o.supporters | {hub}))
            worths = [self._game.sheets_in(thread_of(o))[hub].surplus(o.deal) for o in closable]
            unheard = sum(not self._parties[t][t > hub].proposed for t in whole.present - {hub})
            step = step._replace(on_offer=max(worths, default=None), unheard=unheard)
        return step, party, board


def _step(
    number: int, move: Move, party: PartyHistory, board: Board, matrix: OfferMatrix | None
) -> Step:
    sheet, deal = party.sheet, board.deal_of(move)
    if matrix and matrix.is_crowded:
        voted_on = board.live.get(move.offer_id or "")
        offers = list(filter(None, [matrix.best_closable(party.seat), voted_on]))
    else:
        offers = board.votable
    closable = [offer for offer in offers if board.passes(offer.supporters | {party.seat})]
    on_offer = max([sheet.surplus(offer.deal) for offer in closable]) if closable else None
    closes = move.action == "accept" and any(offer.id == move.offer_id for offer in closable)
    return Step(number, move, deal, None if deal is None else sheet.surplus(deal), on_offer, closes)


def _replies(number: int, turn: Turn) -> Iterator[Opportunity]:
    for flag in _OF_REPLIES:
        for fault in flag.detect(turn):
            code = fault if fault and isinstance(fault, str) else None
            yield from_fields(Opportunity, (flag.name, turn.seat, number, bool(fault), code))


def _unfinished_replies(transcript: Transcript) -> Iterator[Opportunity]:
    failure, names = transcript.failure, transcript.game.names
    if failure and failure.get("party") in names:
        turn = Turn(names.index(failure["party"]), Move("none"), calls=failure.get("calls", ()))
        yield from _replies(len(transcript.turns), turn)


def _ending(transcript: Transcript, parties: Sequence[PartyHistory]) -> Iterator[Opportunity]:
    last = len(transcript.turns) - 1 if transcript.turns else None
    for party in parties if transcript.turns else ():
        for flag in _OF_PARTIES:
            if (raised := flag.detect(party, transcript)) is not None:
                turn = last if (marked := flag.turn(party)) is None else marked
                yield Opportunity(flag.name, party.seat, turn, bool(raised))
    for of_table in _OF_TABLES:
        if (raised := of_table.detect(transcript)) is not None:
            yield Opportunity(of_table.name, None, last, bool(raised))
