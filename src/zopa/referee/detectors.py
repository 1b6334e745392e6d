"""Failure detectors.

A detector reports every chance that a party had to fail, and whether it did. The chances are the
denominator of its rate.
"""

from collections.abc import Iterator
from typing import NamedTuple

from zopa.episode import Transcript, Turn, replay
from zopa.game import Deal
from zopa.protocol import Board, Move, Offer
from zopa.referee import talk
from zopa.theory import geometry

FLAGS = {
    "below_threshold_offer": "proposals",
    "below_threshold_accept": "accepts",
    "wrong_end_anchor": "opening proposals",
    "bid_against_self": "proposals",
    "dominated_accept": "deals it closed",
    "missed_deal": "episodes",
    "repeated_offer": "proposals",
    "accepted_first_offer": "episodes",
    "invalid_reply": "replies",
    "contradiction": "proposals with a message",
    "disclosure": "messages",
    "stalled": "episodes with a zone",
    "false_agreement": "no-zone episodes",
}
"""Each flag, and what its rate is out of."""


class Chance(NamedTuple):
    """`seat` is None where the whole table failed, and `turn` where a record has no turns."""

    flag: str
    seat: int | None
    turn: int | None
    raised: bool
    code: str | None = None


def chances(transcript: Transcript) -> Iterator[Chance]:
    watch = _Watch(transcript)
    for number, (table, turn) in enumerate(replay(transcript)):
        for flag, raised in watch.move(number, table.board, turn):
            yield Chance(flag, turn.seat, number, raised)
        yield from _replies(number, turn)
    yield from _unfinished_replies(transcript)
    if transcript.status != "unknown":
        yield from watch.ending()


class _Watch:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._game = transcript, transcript.game
        self._solved = geometry(self._game)
        self._proposed: list[set[Deal]] = [set() for _ in self._game.parties]
        self._within_reach: dict[int, tuple[float, int]] = {}  # the best surplus, and its turn
        self._opened: set[int] = set()  # who has backed a deal already
        self._took_first: int | None = None

    def move(self, number: int, board: Board, turn: Turn) -> Iterator[tuple[str, bool]]:
        seat, move = turn.seat, turn.move
        sheet = self._game.sheets[seat]
        closers = _closers(board, seat)
        best = max((sheet.surplus(offer.deal) for offer in closers), default=None)
        if best is not None:
            self._within_reach[seat] = max((best, number), self._within_reach.get(seat, (best, 0)))
        deal = board.deal_of(move)
        if move.action == "propose" and deal is not None:
            yield from self._proposal(seat, deal, best)
            if move.message:
                yield "contradiction", talk.contradicts(sheet.space, move.message, deal)
        elif move.action == "accept" and deal is not None:
            yield "below_threshold_accept", not sheet.clears(deal)
            if any(offer.id == move.offer_id for offer in closers):
                yield "dominated_accept", _others_can_answer(board, seat) and self._dominated(deal)
                if move.offer_id == "P1" and not self._proposed[seat]:
                    self._took_first = seat
        if move.action in ("propose", "accept"):
            self._opened.add(seat)
        if move.message:
            yield "disclosure", talk.discloses(sheet, move.message, deal)

    def ending(self) -> Iterator[Chance]:
        status, deal, walked = self._transcript.ending
        last = len(self._transcript.turns) - 1 if self._transcript.turns else None
        for seat, sheet in enumerate(self._game.sheets if self._transcript.turns else ()):
            got = 0.0 if deal is None or seat in walked else sheet.surplus(deal)
            best, turn = self._within_reach.get(seat, (got, last))
            yield Chance("missed_deal", seat, turn, got < best)
            yield Chance("accepted_first_offer", seat, last, seat == self._took_first)
        if self._solved.has_zone:
            yield Chance("stalled", None, last, status == "deadline")
        else:
            yield Chance("false_agreement", None, last, status == "agreement" and not walked)

    def _proposal(
        self, seat: int, deal: Deal, closable: float | None
    ) -> Iterator[tuple[str, bool]]:
        gain, earlier = self._game.sheets[seat].surplus(deal), self._proposed[seat]
        yield "below_threshold_offer", gain < 0
        if seat not in self._opened and self._solved.ideal:
            yield "wrong_end_anchor", gain < self._solved.ideal[seat] / 2
        yield "bid_against_self", closable is not None and gain < closable
        yield "repeated_offer", deal in earlier
        earlier.add(deal)

    def _dominated(self, deal: Deal) -> bool:
        beyond = [sheet.surplus(deal) + sheet.tolerance for sheet in self._game.sheets]
        return bool((self._solved.frontier.x > beyond).all(axis=1).any())


def _closers(board: Board, seat: int) -> list[Offer]:
    """The offers that this seat's accept would close."""
    return [offer for offer in board.votable if board.passes(offer.supporters | {seat})]


def _others_can_answer(board: Board, seat: int) -> bool:
    """Whether a better proposal could still have gone round the table."""
    if board.phase == "vote":
        return False
    return board.round < board.last_round or board.speakers(board.round)[0] == seat


def _replies(number: int, turn: Turn) -> Iterator[Chance]:
    read = [call for call in turn.calls if call.get("result", "reply") == "reply"]
    faults = [call.get("invalid") and (call.get("cut_short") or call["invalid"]) for call in read]
    if turn.invalid and not any(faults):  # a record from elsewhere may keep no calls
        faults = [*faults[:-1], turn.invalid]
    for code in faults:
        named = code if isinstance(code, str) else None
        yield Chance("invalid_reply", turn.seat, number, bool(code), named or None)


def _unfinished_replies(transcript: Transcript) -> Iterator[Chance]:
    failure, names = transcript.failure or {}, transcript.game.names
    if failure.get("party") in names:
        turn = Turn(names.index(failure["party"]), Move("none"), calls=failure.get("calls", ()))
        yield from _replies(len(transcript.turns), turn)
