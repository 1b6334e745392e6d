"""A wrapper that lets a script hear what is said to it, and speaks for it.

The script still decides every move. It is told only priorities and stated limits, so no other words
can move it.
"""

import math
from random import Random
from typing import NamedTuple, Protocol

from zopa.game import Deal, Numeric
from zopa.protocol import Event, Move, View
from zopa.scripts.voice import Occasion, Talker, Voice
from zopa.talk.listener import NOTHING_HEARD, Listener, StatedLimit


class Told(NamedTuple):
    """All that one party has said so far of what it wants. None of it need be true.

    `most` and `least` are the issues that it says matter most and least. `limit` is the deal that
    it says it would only just accept; of several, the one that is best for the hearer.
    """

    seat: int
    most: frozenset[int] = frozenset()
    least: frozenset[int] = frozenset()
    limit: Deal | None = None


class Hearer(Protocol):
    """A script that can be wrapped. It is `restless` while it is near to walking away."""

    @property
    def voice(self) -> Voice: ...

    @property
    def restless(self) -> bool: ...

    def hear(self, told: Told) -> None: ...

    def move(self, view: View) -> Move: ...


class Listening:
    def __init__(self, script: Hearer, view: View) -> None:
        self.script = script
        self._listener = Listener(view.space)
        self._talker = Talker(script.voice, view.sheet, Random(view.rng.getrandbits(32)))
        self._told: dict[int, Told] = {}
        self._proposed: dict[int, Deal] = {}  # each party's latest proposal
        self._is_asked = False

    def move(self, view: View) -> Move:
        for event in view.new_events(self):
            if event.action == "propose" and event.deal is not None:
                self._proposed[event.seat] = event.deal
            if view.rules.talk:
                self._listen(view, event)
        move = self.script.move(view)
        if not view.rules.talk:
            return move
        asked, self._is_asked = self._is_asked, False
        words = self._talker.say(self._occasion(view, move), asked, self.script.restless)
        return move._replace(message=words)

    def _listen(self, view: View, event: Event) -> None:
        seat, heard = event.seat, self._listener.hear(event.seat, event.message)
        if seat == view.seat or heard is NOTHING_HEARD:
            return
        self._is_asked |= heard.asks
        before = self._told.get(seat, Told(seat))
        limits = [before.limit, heard.limit and self._as_a_deal(view, seat, heard.limit)]
        limit = max((d for d in limits if d is not None), key=view.sheet.surplus, default=None)
        told = Told(seat, *self._listener.priorities(seat), limit)
        if told != before:
            self._told[seat] = told
            self.script.hear(told)

    def _as_a_deal(self, view: View, seat: int, limit: StatedLimit) -> Deal | None:
        """The speaker's latest proposal, with the one issue moved as far as its stated limit."""
        space, issue = view.space, view.space.issues[limit.issue]
        base = self._proposed.get(seat, self._proposed.get(view.seat))
        if not isinstance(issue, Numeric) or (base is None and len(space.issues) > 1):
            return None
        indices, position = space.indices(base or 0), issue.position(limit.value)
        nearest = (
            space.number([*indices[: limit.issue], index, *indices[limit.issue + 1 :]])
            for index in (math.floor(position), min(math.ceil(position), issue.size - 1))
        )
        return min(filter(space.allows, nearest), key=view.sheet.surplus, default=None)

    def _occasion(self, view: View, move: Move) -> Occasion:
        if move.action in ("accept", "walk"):
            return move.action
        if move.action != "propose" or move.deal is None:
            return "decline"
        before = self._proposed.get(view.seat)
        if before is None:
            return "open"
        if move.deal == before:
            return "hold"
        given = view.sheet.surplus(before) - view.sheet.surplus(move.deal)
        if len(view.space.issues) > 1:
            return "concede" if given > view.sheet.tolerance else "rearrange"
        return "concede" if given > 0 else "harden"
