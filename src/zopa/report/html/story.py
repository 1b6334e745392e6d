"""An episode's turns as its page shows them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from zopa.calls import CallRecord
from zopa.chat import Style, narration
from zopa.chat import system_prompt as current_prompt
from zopa.episode import (
    AFTER_THE_END,
    Transcript,
    Turn,
    apply_turn,
    is_unread,
    origin_of,
    reading_of,
    table_before_play,
)
from zopa.game import MANDATE, Deal
from zopa.protocol import Board, Market, Offer, seat_views
from zopa.report.html.calls import Attempt, Requests, attempt, system_prompt
from zopa.scripts import SCRIPTS
from zopa.talk import HowRead

_MOST_LIVE = 10
_SAID = {"message", "party", "text"}
_STAGES = {"ballot": "Final vote", "vote": "Final vote", "sealed": "Round 1, sealed"}


@dataclass
class ShownTurn:
    """`kind` is an action, `forfeited`, or `failed` for a turn that was never finished.

    `live` has the latest offers that could be voted on afterwards, of `live_count` in all. A
    sealed move is `unseen` if play stopped before the table was shown it, as is a reply to a walk.
    In a market, `thread` is the seat of the rival whose thread the move belongs to.
    """

    number: int
    seat: int
    kind: str
    stage: str
    message: str | None = None
    scratchpad: str | None = None
    cause: str | None = None
    deal: Deal | None = None
    offer_id: str | None = None
    live: Sequence[Offer] = ()
    live_count: int = 0
    attempts: list[Attempt] = field(default_factory=list)
    reconstructed: str | None = None
    reading: HowRead | None = None
    unseen: bool = False
    thread: int | None = None
    is_delivered: bool = True

    @property
    def summary(self) -> str:
        offer = self.offer_id or "a sealed offer"
        return {
            "propose": f"proposes {offer}",
            "accept": f"accepts {offer}",
            "reject": f"rejects {offer}",
            "walk": "walks away",
            "none": "makes no move",
            "forfeited": "turn forfeited",
            "failed": "turn not finished",
        }[self.kind]


class TabledOffer(NamedTuple):
    """An offer. The mediator's has neither a seat nor a turn."""

    id: str
    deal: Deal
    seat: int | None
    turn: int | None


class SystemPrompt(NamedTuple):
    text: str
    stored: bool
    parties: list[str]


class Story:
    """One replay of the moves, and all that the page needs from it."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._game = transcript, transcript.game
        self._table = table_before_play(transcript)
        self._views = seat_views(self._game, self._table.board)
        self._calls: dict[int, list[CallRecord]] = defaultdict(list)
        self._readers = _prompted(transcript)
        self.requests = Requests()
        self.steps = [self._play(number, turn) for number, turn in enumerate(transcript.turns)]
        self._number_sealed_offers()
        if transcript.status == "unknown" and not (is_unread(transcript) and self.steps):
            self.steps.append(self._unfinished(transcript.failure or {}))

    @property
    def calls(self) -> list[CallRecord]:
        return [call for calls in self._calls.values() for call in calls]

    @property
    def after_the_end(self) -> list[object]:
        said = self._transcript.labels.get(AFTER_THE_END)
        return (
            [e for e in said if isinstance(e, dict) and set(e) >= _SAID]
            if type(said) is list
            else []
        )

    @property
    def offers(self) -> list[TabledOffer]:
        opening = self._game.rules.opening
        made = [
            TabledOffer(step.offer_id, step.deal, step.seat, step.number)
            for step in self.steps
            if step.kind == "propose" and step.offer_id and step.deal is not None
        ]
        mediated = [] if opening is None else [TabledOffer("P1", opening, None, None)]
        return sorted(mediated + made, key=lambda offer: int(offer.id[1:]))

    @cached_property
    def deals(self) -> dict[str, Deal]:
        """By the offers' ids."""
        return {offer.id: offer.deal for offer in self.offers}

    @property
    def agreed(self) -> TabledOffer | None:
        board = self._table.board
        passed = next((each.id for each in board.votable if board.passes(each.supporters)), None)
        closed = self._table.status == "agreement"
        return next((each for each in self.offers if closed and each.id == passed), None)

    def system_prompts(self) -> list[SystemPrompt]:
        parties: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for seat in sorted(self._readers):
            for key in dict.fromkeys(self._system_prompts(seat)):
                parties[key].append(self._game.names[seat])
        return [SystemPrompt(text, stored, names) for (text, stored), names in parties.items()]

    def _system_prompts(self, seat: int) -> Iterator[tuple[str, bool]]:
        own = (call for call in self._calls[seat] if not call.get("reader"))
        stored = [text for call in own if (text := system_prompt(call))]
        yield from ((text, True) for text in stored)
        if not stored:
            view = seat_views(self._game, table_before_play(self._transcript).board)[seat]
            kept = self._transcript._prompts[seat] if self._transcript._prompts else None
            yield kept or current_prompt(view, Style()), kept is not None

    def _play(self, number: int, turn: Turn) -> ShownTurn:
        board, move = self._table.board, turn.move
        forfeited = turn.invalid and move.action == "none"
        step = self._begin(number, turn.seat, "forfeited" if forfeited else move.action, turn.calls)
        step.message, step.scratchpad, step.cause = move.message, turn.scratchpad, turn.invalid
        step.reading, step.is_delivered = reading_of(turn), self._game.rules.talk
        if isinstance(self._table, Market):
            step.thread, routed = self._table.route(move)
            step.kind = "forfeited" if forfeited else routed.action
            step.is_delivered &= routed.message == move.message
            step.unseen = step.thread not in board.present
        sealed = board.phase == "sealed"
        apply_turn(self._table, turn, self._game)
        if sealed:
            step.deal = move.deal
        else:
            step.deal, step.offer_id = board.history[-1].deal, board.history[-1].offer_id
        live = board.votable if step.thread is None else []
        latest = {offer.id for offer in live[-_MOST_LIVE:]} | {step.offer_id}
        step.live, step.live_count = [offer for offer in live if offer.id in latest], len(live)
        return step

    def _unfinished(self, failure: Mapping[str, object]) -> ShownTurn:
        given, seat = failure.get("calls"), self._table.seat
        calls = [call for call in given if isinstance(call, dict)] if type(given) is list else []
        if calls and seat not in _unprompted(self._transcript):
            self._readers.add(seat)
        step = self._begin(len(self.steps), seat, "failed", calls)
        step.cause = str(failure.get("reason") or "The record stops here.")
        return step

    def _begin(self, number: int, seat: int, kind: str, calls: Sequence[CallRecord]) -> ShownTurn:
        board = self._table.board
        step = ShownTurn(number, seat, kind, _stage(board))
        step.thread = self._table.board.thread if isinstance(self._table, Market) else None
        step.attempts = [attempt(call, seat, self.requests) for call in calls]
        self._calls[seat] += calls
        stored = any(each.prompt or each.request is not None for each in step.attempts)
        events = self._views[seat].new_events()
        if seat in self._readers and not stored and not origin_of(self._transcript):
            step.reconstructed = narration.news(self._views[seat], events)
        return step

    def _number_sealed_offers(self) -> None:
        """Sealed offers are published, and get their ids, only when the round is over."""
        ids = {e.seat: e.offer_id for e in self._table.board.history if e.round == 0}
        for step in self.steps:
            if step.stage == _STAGES["sealed"]:
                step.offer_id, step.unseen = ids.get(step.seat), step.seat not in ids


def _prompted(transcript: Transcript) -> set[int]:
    """The seats that were sent prompts. In another harness's record, words are the only sign."""
    if origin_of(transcript):  # a fork stores its own calls, and its origin's page has the rest
        return {turn.seat for turn in transcript.turns if turn.calls} - _unprompted(transcript)
    talked = any(turn.reading for turn in transcript.turns) or is_unread(transcript)
    return {
        turn.seat
        for turn in transcript.turns
        if any(not call.get("reader") for call in turn.calls)
        or turn.scratchpad
        or turn.invalid not in (None, MANDATE)
        or (turn.move.message and not talked)
    } - _unprompted(transcript)


def _unprompted(transcript: Transcript) -> set[int]:
    """The seats for which a run stores no prompt. Outside a run, only their labels tell."""
    if transcript._prompts:
        return {seat for seat, prompt in enumerate(transcript._prompts) if prompt is None}
    names = (str(label).lower().partition(":")[0] for label in transcript.seats)
    return {seat for seat, name in enumerate(names) if name in (*SCRIPTS, "human")}


def _stage(board: Board) -> str:
    return _STAGES.get(board.phase, f"Round {board.round + 1}")
