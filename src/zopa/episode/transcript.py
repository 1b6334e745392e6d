"""The record of a negotiation. Every score is derived from its moves."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from zopa import notebook
from zopa.calls import CallRecord
from zopa.errors import Illegal
from zopa.files import write_file
from zopa.game import Deal, Game, Terms, game_document
from zopa.protocol import Move, Table, new_table
from zopa.talk import HowRead

Labels = Mapping[str, Any]
"""Any further keys that a study or a user attaches to an episode."""

AFTER_THE_END = "after_the_end"
"""The label for the messages of an imported chat that came after its outcome was settled."""


class Turn(NamedTuple):
    """One party's turn. Only `move` was public. `invalid` says why the turn was forfeited."""

    seat: int
    move: Move
    scratchpad: str | None = None
    invalid: str | None = None
    calls: Sequence[CallRecord] = ()
    reading: HowRead | None = None


class Ending(NamedTuple):
    """`status` is `agreement`, `walked`, `deadline`, `breakdown` or `unknown`.

    `round` is that of the deal, counted from 0. It is 0 without a deal, or without recorded turns.
    `walked` has the seats that a deal does not bind, which in a market are all but two.
    """

    status: str
    deal: Deal | None = None
    walked: frozenset[int] = frozenset()
    round: int = 0

    def partner(self, game: Game) -> int | None:
        """The rival with which a market's hub has made its deal."""
        bound = (seat for seat in game.threads if seat not in self.walked)
        return None if self.deal is None else next(bound, None)


def ending_of(table: Table) -> Ending:
    walked = frozenset(range(table.board.seats)) - table.board.present
    round = 0 if table.deal is None else table.board.round
    return Ending(table.status or "unknown", table.deal, walked, round)


def last_round(movers: Sequence[int], hub: int | None = None) -> int:
    """The round of the last of these seats' turns. All but a market's hub move once a round."""
    movers = [seat for seat in movers if seat != hub]
    return movers.count(movers[-1]) - 1 if movers else 0


class Failure(TypedDict):
    """Why play stopped early, with the calls of the unfinished turn.

    `unread` is true if the cause is talk from which no outcome could be read.
    """

    party: NotRequired[str]
    reason: str
    by_service: NotRequired[bool]
    unread: NotRequired[bool]
    calls: NotRequired[list[CallRecord]]


@dataclass(frozen=True)
class Transcript:
    game: Game
    turns: Sequence[Turn]
    ending: Ending
    id: str
    opener: int = 0
    seats: Sequence[str | None] = ()
    sealed_order: Sequence[int] = ()
    failure: Failure | None = None
    labels: Labels = field(default_factory=dict)
    thread_order: Sequence[int] = ()
    _prompts: Sequence[str | None] = field(default=(), compare=False, repr=False)
    """Each seat's system prompt as its run stored it, or None if it was sent none. Not public."""

    @property
    def status(self) -> str:
        return self.ending.status

    @property
    def deal(self) -> Terms | None:
        return None if self.ending.deal is None else self.game.space.terms(self.ending.deal)

    @cached_property
    def calls(self) -> list[CallRecord]:
        unfinished = self.failure.get("calls", []) if self.failure else []
        return [*(call for turn in self.turns for call in turn.calls), *unfinished]

    def to_json(self) -> dict[str, Any]:
        """The transcript file's object, with the game written out so that it stands alone."""
        names = self.game.names
        game = json.loads(self.game.derive(_game_json))  # a fresh copy, which the caller may change
        record: dict[str, Any] = {"id": self.id, "game": game}
        if self.seats:
            record["seats"] = dict(zip(names, self.seats, strict=True))
        record["opener"] = names[self.opener]
        if self.thread_order:
            record["thread_order"] = [names[seat] for seat in self.thread_order]
        if self.sealed_order:
            record["sealed_order"] = [names[seat] for seat in self.sealed_order]
        if self.turns or self.status == "unknown":
            record["turns"] = [self._turn_json(turn) for turn in self.turns]
        else:
            record["outcome"] = {"deal": self.deal}
        if self.failure:
            record["failure"] = self.failure
        return {**record, "status": self.status, **self.labels}

    def _turn_json(self, turn: Turn) -> dict[str, object]:
        move = turn.move
        entries = {
            "party": self.game.names[turn.seat],
            "action": move.action,
            "deal": None if move.deal is None else self.game.space.terms(move.deal),
            "offer_id": move.offer_id,
            "message": move.message,
            "reading": turn.reading,
            "scratchpad": turn.scratchpad,
            "invalid": turn.invalid,
            "calls": list(turn.calls) or None,
        }
        return {key: value for key, value in entries.items() if value is not None}

    def save(self, path: str | Path) -> None:
        indent = None if Path(path).suffix.lower() == ".jsonl" else 1
        write_file(Path(path), json.dumps(self.to_json(), indent=indent) + "\n")

    def _repr_html_(self) -> str:
        return notebook.episode_frame(self)

    def __repr__(self) -> str:
        deal = f" on {self.deal}" if self.deal else ""
        turns = len(self.turns)
        return f"<Transcript of {self.game.name}: {self.status}{deal} after {turns} turns>"


def reading_of(turn: Turn) -> HowRead | None:
    """How a turn's move was read from plain words, in an imported chat or from a live seat."""
    noted = (call.get("reading") for call in reversed(turn.calls))
    ours = (cast(HowRead, how) for how in noted if isinstance(how, dict) and "act" in how)
    return turn.reading or next(ours, None)


def is_unread(transcript: Transcript) -> bool:
    return bool(transcript.failure and transcript.failure.get("unread"))


def _game_json(game: Game) -> str:
    return json.dumps(game_document(game))


def apply_turn(table: Table, turn: Turn, game: Game) -> None:
    """Plays a recorded turn, and raises `Illegal` if it was not that party's turn."""
    if table.status is None and turn.seat != table.seat:
        mover, due = game.names[turn.seat], game.names[table.seat]
        raise Illegal("not_allowed", f"{mover} moves out of turn; it is the turn of {due}")
    table.apply(turn.move)


def table_before_play(transcript: Transcript) -> Table:
    """A table on which the recorded moves end as they did. No breakdown is drawn again."""
    broke_down = transcript.status == "breakdown"
    game, movers = transcript.game, [turn.seat for turn in transcript.turns]
    breaks_after = last_round(movers, game.rules.market) if broke_down else None
    return new_table(
        game, transcript.opener, transcript.sealed_order, breaks_after, transcript.thread_order
    )


def replay(transcript: Transcript) -> Iterator[tuple[Table, Turn]]:
    """Yields each turn, with the table as it stood before that turn."""
    table = table_before_play(transcript)
    for turn in transcript.turns:
        yield table, turn
        apply_turn(table, turn, transcript.game)


class Origin(NamedTuple):
    """The episode that a fork was made from, and the first turn that the fork played itself."""

    episode: str
    turn: int


def origin_of(transcript: Transcript) -> Origin | None:
    label = transcript.labels.get("origin")
    if isinstance(label, dict) and "episode" in label and str(label.get("turn")).isdecimal():
        return Origin(str(label["episode"]), int(label["turn"]))
    return None
