"""What one seat believes of the others, from its own sheet and the public moves alone."""

from functools import cached_property

import numpy as np

from zopa.game import Deal, Floats
from zopa.protocol import View
from zopa.theory.beliefs import shortlist
from zopa.theory.beliefs.crowd import Crowd, crowd_before_play
from zopa.theory.beliefs.rival import Rival

_PATHS, _STOPS = 6, 3


class Beliefs:
    """It may be made at any turn, and follows the board from then on."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._held = crowd_before_play(view) if view.board.seats > 2 else Rival(view)
        self._seen = 0

    def now(self) -> Crowd | Rival:
        history = self.view.board.history
        for event in history[self._seen :]:
            self._held = self._held.after(event)
        self._seen = len(history)
        return self._held

    @cached_property
    def menu_surpluses(self) -> Floats:
        """One's own, on the deals that a crowd has in common."""
        return shortlist.surpluses(self.view.sheet, crowd_before_play(self.view).tables.rows)

    @cached_property
    def own_ideas(self) -> list[Deal]:
        """Deals that suit oneself, which a crowd's menu may lack if it is only a sample."""
        view, tables = self.view, crowd_before_play(self.view).tables
        if len(tables.menu) == view.space.size:
            return []
        dice = np.random.default_rng(0)
        rows = shortlist.trade_offs(dice, view.sheet, tables.guesses, _PATHS, _STOPS)
        return [view.space.number(row) for row in rows]
