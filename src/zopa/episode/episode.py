"""A negotiation in progress. Its caller applies each move, and it never calls an agent."""

from collections.abc import Mapping, Sequence
from copy import copy
from random import Random
from typing import Self

from zopa.calls import CallRecord
from zopa.episode.transcript import Failure, Transcript, Turn, ending_of, table_before_play
from zopa.game import MANDATE, Game
from zopa.protocol import Move, clone_view, from_fields, new_table, seat_views

BLOCKED = Move("none")
"""Stands in for a move that a mandate has blocked. This very object is recorded as a forfeit."""


class Episode:
    """Until it is `over`, show `views[seat]` to whoever holds `seat`, and `apply` the answer."""

    def __init__(
        self,
        game: Game,
        opener: int = 0,
        seed: int = 0,
        sealed_order: Sequence[int] | None = None,
        thread_order: Sequence[int] = (),
    ) -> None:
        seats = range(len(game.parties))
        if sealed_order is None and game.rules.sealed_openings:
            sealed_order = Random(f"{seed}/sealed").sample(seats, len(seats))
        self.game, self._sealed_order = game, sealed_order or []
        if game.threads and not thread_order:
            thread_order = Random(f"{seed}/threads").sample(list(game.threads), len(game.threads))
        self._thread_order = thread_order
        self.table = new_table(game, opener, self._sealed_order, thread_order=thread_order)
        self.views = seat_views(game, self.table.board, seed)
        self.turns: list[Turn] = []
        self.failure: Failure | None = None
        self._seed = seed
        self.table.breaks_after = self._draw_breakdown()

    @classmethod
    def forked(cls, origin: Transcript, turn: int, seed: int) -> Self:
        """An episode that has replayed the origin's moves before `turn`, without their calls."""
        episode = cls(origin.game, origin.opener, seed, origin.sealed_order, origin.thread_order)
        for earlier in origin.turns[:turn]:
            episode.apply_survived(earlier._replace(calls=()))
        return episode

    @classmethod
    def for_replay(cls, record: Transcript) -> Self:
        """An episode before its first turn, on which the record's moves end as they did."""
        episode = cls(record.game, record.opener, 0, record.sealed_order, record.thread_order)
        episode.table.breaks_after = table_before_play(record).breaks_after
        return episode

    def clone(self) -> Self:
        """A copy that can be played on without changing this one."""
        other = copy(self)
        other.table, other.turns = self.table.clone(), self.turns.copy()
        board = other.table.board
        other.views = [clone_view(view, board.seen_by(s)) for s, view in enumerate(self.views)]
        return other

    @property
    def seat(self) -> int:
        """Who is to move."""
        return self.table.seat

    @property
    def over(self) -> bool:
        return self.table.status is not None or self.failure is not None

    def apply(
        self,
        move: Move,
        scratchpad: str | None = None,
        invalid: str | None = None,
        calls: Sequence[CallRecord] = (),
    ) -> None:
        """Plays a turn for `seat`. An illegal move raises `Illegal` and changes nothing."""
        if move is BLOCKED:
            invalid = MANDATE
        if move.message is not None and not self.game.rules.talk:
            move = move._replace(message=None)
        turn = from_fields(Turn, (self.table.seat, move, scratchpad, invalid, calls, None))
        self.table.apply(move)
        self.turns.append(turn)

    def apply_survived(self, turn: Turn) -> None:
        """Plays a recorded turn after which play went on, whatever breakdown the seed draws."""
        table = self.table
        drawn, table.breaks_after = table.breaks_after, None
        table.apply(turn.move)
        self.turns.append(turn)
        is_past = drawn is not None and drawn < table.board.round
        table.breaks_after = self._draw_breakdown() if is_past else drawn

    def _draw_breakdown(self) -> int | None:
        """The first round, from this one on, after which the risk of breakdown strikes."""
        board, risk = self.table.board, self.game.rules.breakdown_risk
        if not risk:
            return None
        rng = Random(f"{self._seed}/breakdown/{board.round}")
        return next((r for r in range(board.round, board.last_round) if rng.random() < risk), None)

    def abandon(
        self, reason: str, by_service: bool = False, calls: Sequence[CallRecord] = ()
    ) -> None:
        """Ends the episode with an unknown outcome. `calls` are those of the unfinished turn."""
        party = self.game.names[self.seat]
        self.failure = Failure(party=party, reason=reason, by_service=by_service, calls=list(calls))

    def transcript(
        self, id: str = "", seats: Sequence[str] = (), labels: Mapping[str, object] | None = None
    ) -> Transcript:
        """The negotiation so far. `seats` says who played each party."""
        return Transcript(
            self.game,
            self.turns.copy(),
            ending_of(self.table),
            id,
            self.table.board.opener,
            tuple(seats),
            self._sealed_order,
            self.failure,
            labels or {},
            self._thread_order,
        )
