"""The interface of every opponent model."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from zopa.game import Floats, Indices
from zopa.protocol import Event, View


class Forecast(NamedTuple):
    """For each deal: the chance that a party would accept it in the end, and its gain if so.

    A gain is a surplus as a fraction of that party's best surplus.
    """

    accepts: Floats
    gain: Floats


def given_anchor(view: View) -> float | None:
    """The anchor that a report card has set for this seat. It may be beyond its best deal."""
    return view.known[view.seat].anchor


class OpponentModel(ABC):
    """One seat's beliefs about the other parties. It can be made at any turn."""

    def __init__(self, view: View) -> None:
        self.view = view

    def update(self) -> None:
        """Takes in the moves that were made since the last call."""
        for event in self.view.new_events(self):
            self.observe(event)

    @abstractmethod
    def observe(self, event: Event) -> None:
        """Takes in one move, which may be the seat's own."""

    @abstractmethod
    def forecast(self, seat: int, rows: Indices) -> Forecast:
        """How another party would take these deals, each given as a row of indices."""
