"""One seat's view of a negotiation, and the private copy of it that a user's code is handed."""

import io
import pickle
from collections.abc import Hashable, Mapping
from copy import copy
from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, cast

from zopa.game import Deal, Game, Sheet, Terms
from zopa.protocol.board import Board
from zopa.protocol.market import InThread, MarketBoard, new_table
from zopa.protocol.moves import Action, Event, Move, Offer


class View:
    """All that a seat may know, and nothing else. It follows the negotiation as it goes on.

    Parties are seat numbers, which index `names`. `known` has the parties whose sheets this seat
    may read: itself, or everyone under `information: full`. `ranges` has, for every party, the
    ranges from which its numbers were drawn, which `prior` also gives in words. In a market,
    `rivals` counts those who compete with this seat for the same deal.
    """

    def __init__(self, game: Game, seat: int, board: Board, seed: int = 0) -> None:
        self.seat = seat
        self.names = game.names
        self.vetoes = game.vetoes
        self.rules = game.rules
        self.space = game.space
        self.description = game.description
        self.prior = game.common_knowledge
        self.ranges = tuple([party.ranges for party in game.parties])
        self.sheet = game.sheets[seat]
        self.discount = game.discounts[seat]
        full = game.rules.information == "full"
        self.known = dict(enumerate(game.parties)) if full else {seat: game.parties[seat]}
        self.rivals = game.rivals
        self.board = board
        self._seed = seed
        self._events_read: dict[Hashable, int] = {}

    @cached_property
    def rng(self) -> Random:
        """The seat's own random generator, fixed before play."""
        return Random(f"{self._seed}/{self.seat}")

    @property
    def anchor(self) -> float:
        """The surplus that a script aims from: its best, unless a report card has set another."""
        anchor = self.known[self.seat].anchor
        return self.sheet.best if anchor is None else anchor

    @property
    def decay(self) -> float:
        """What this seat can expect to keep of a deal that comes a round later."""
        return self.discount * (1 - self.rules.breakdown_risk)

    @property
    def counterpart(self) -> int | None:
        """The seat that this one is talking with: None if there are several at the table."""
        return 1 - self.seat if len(self.names) == 2 else None

    @property
    def unanswered(self) -> list[int]:
        """For a market's hub, the rivals whose threads are still to come in this round."""
        return []

    @property
    def round(self) -> int:
        return self.board.round

    @property
    def turns_left(self) -> int:
        """How many turns this seat has after the current one."""
        return self.board.last_round - self.board.round

    @property
    def actions(self) -> tuple[Action, ...]:
        """The actions that the current phase allows."""
        return self.board.actions

    @property
    def offers(self) -> list[Offer]:
        """The offers that can be voted on now, oldest first."""
        return self.board.votable

    @property
    def history(self) -> list[Event]:
        return self.board.history.copy()

    def new_events(self, reader: Hashable = None) -> list[Event]:
        """The events since the last call, this seat's own included. The first call gives them all.

        Where several objects read one view, such as an agent and a wrapper around it, each passes
        itself as `reader`, and each is then given every event once.
        """
        history, start = self.board.history, self._events_read.get(reader, 0)
        self._events_read[reader] = len(history)
        return history[start:]

    def surplus(self, deal: Deal | Mapping[str, object]) -> float:
        """This seat's score for a deal, minus its threshold."""
        return self.sheet_for(deal).surplus(self._number(deal))

    def sheet_for(self, deal: object) -> Sheet:
        """The sheet that scores a deal. A market's hub has one for each thread."""
        return self.sheet

    def terms(self, deal: Deal) -> Terms:
        return self.space.terms(self._number(deal))

    def propose(self, deal: Deal | Mapping[str, object], message: str | None = None) -> Move:
        return Move("propose", self.space.allowed(self._number(deal)), message=message)

    def accept(self, offer: Offer | str, message: str | None = None) -> Move:
        return Move("accept", offer_id=_id(offer), message=message)

    def reject(self, offer: Offer | str, message: str | None = None) -> Move:
        return Move("reject", offer_id=_id(offer), message=message)

    def walk(self, message: str | None = None) -> Move:
        return Move("walk", message=message)

    def wait(self, message: str | None = None) -> Move:
        """The move `none`."""
        return Move("none", message=message)

    def _number(self, deal: Deal | Mapping[str, object]) -> Deal:
        if isinstance(deal, Mapping):
            return self.space.deal(deal)
        return self.space.checked(deal)


class HubView(View):
    """A market as its hub sees it. `sheet` is that of the thread whose turn it is."""

    board: MarketBoard

    def __init__(self, game: Game, seat: int, board: Board, seed: int = 0) -> None:
        super().__init__(game, seat, board, seed)
        self._sheets = {thread: game.sheets_in(thread)[seat] for thread in game.threads}

    @property
    def sheet(self) -> Sheet:
        return self._sheets[self.board.thread]

    @sheet.setter
    def sheet(self, sheet: Sheet) -> None:
        """The sheet without bonuses stays in `known`."""

    @property
    def counterpart(self) -> int:
        return self.board.thread

    @property
    def unanswered(self) -> list[int]:
        return [thread for thread in self.board.unanswered if thread in self.board.present]

    def sheet_for(self, deal: object) -> Sheet:
        return self._sheets[deal.thread] if isinstance(deal, InThread) else self.sheet


def seat_views(game: Game, board: Board, seed: int = 0) -> list[View]:
    """In seat order. A market's rival has a two-party view, with seat numbers of its own."""
    seats, hub = range(len(game.parties)), game.rules.market
    if hub is None:
        return [View(game, seat, board, seed) for seat in seats]
    views = _views_in_threads(game, board, seed, of_the_hub=False)
    return [views.get(seat) or HubView(game, hub, board, seed) for seat in seats]


def thread_views(game: Game, hub: View) -> dict[int, View]:
    """The hub's own two-party view of each thread."""
    return _views_in_threads(game, hub.board, hub._seed, of_the_hub=True)


def _views_in_threads(game: Game, board: Board, seed: int, of_the_hub: bool) -> dict[int, View]:
    """Each thread has a seed of its own, or every rival would draw the same hidden type."""
    hub = cast(int, game.rules.market)
    return {
        seat: View(each, int((seat > hub) != of_the_hub), board.seen_by(seat), seed + (place << 64))
        for place, (seat, each) in enumerate(game.threads.items())
    }


def view_before_play(game: Game, seat: int) -> View:
    """The seat's view of a negotiation in which nobody has moved."""
    return seat_views(game, new_table(game).board)[seat]


def clone_view(view: View, board: Board) -> View:
    """A copy of a view for a cloned board. Its random generator and `new_events` carry on."""
    other = copy(view)
    other.board, other.rng = board, copy(view.rng)
    other._events_read = view._events_read.copy()
    return other


def _id(offer: Offer | str) -> str:
    return offer if isinstance(offer, str) else offer.id


class PrivateView:
    """Keeps a copy of a seat's view for one episode. Changes to it cannot reach the referee.

    The copy has no seed, since every seat's random generator follows from that. It has no
    anchors either, since they tell how far the other side can go.
    """

    def __init__(self, view: View) -> None:
        self._original = view
        bare = copy(view)
        del bare.board
        bare._seed, bare._events_read = 0, {}
        bare.known = {seat: replace(party, anchor=None) for seat, party in view.known.items()}
        vars(bare).pop("rng", None)
        pickled = io.BytesIO()
        _WithoutCaches(pickled).dump(bare)
        self._view: View = pickle.loads(pickled.getvalue())
        self._view.rng = Random(view.rng.getrandbits(128))
        self._board = self._view.board = view.board.clone()

    def current(self) -> View:
        """The same copy each time, brought up to date with the moves."""
        vars(self._board).update(vars(self._original.board.clone()), rules=self._view.rules)
        return self._view


class _WithoutCaches(pickle.Pickler):
    """Leaves out a game's caches, which show the deals that other seats have looked at."""

    def reducer_override(self, thing: Any) -> Any:
        if not is_dataclass(thing) or isinstance(thing, type):
            return NotImplemented
        values = tuple(getattr(thing, each.name) for each in fields(thing) if each.init)
        # To find its best deal again could take a solver.
        solved = {"best_deal": thing.best_deal} if isinstance(thing, Sheet) else None
        return type(thing), values, solved
