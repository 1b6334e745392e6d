"""The view that a user's own code is handed, which shares nothing with the referee."""

import io
import pickle
from copy import copy
from dataclasses import fields, is_dataclass, replace
from random import Random
from typing import Any

from zopa.game import Sheet
from zopa.protocol.view import View


class PrivateView:
    """Keeps a copy of a seat's view for one episode. Whatever is done to it misleads nobody else.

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
    """A game's caches hold the deals that other seats and the referee have looked at."""

    def reducer_override(self, thing: Any) -> Any:
        if not is_dataclass(thing) or isinstance(thing, type):
            return NotImplemented
        values = tuple(getattr(thing, each.name) for each in fields(thing) if each.init)
        # To find its best deal again could take a solver.
        solved = {"best_deal": thing.best_deal} if isinstance(thing, Sheet) else None
        return type(thing), values, solved
