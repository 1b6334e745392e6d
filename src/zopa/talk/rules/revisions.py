"""Readings of earlier messages that only the rest of a log bears out."""

from typing import NamedTuple

from zopa.talk.reader import Reading, Span


class Held(NamedTuple):
    """A reading of the message with this number."""

    number: int
    seat: int
    reading: Reading


class Revisions:
    def __init__(self) -> None:
        self.leaning: Held | None = None  # a faint acceptance that awaits its answer
        self.ending: tuple[int, Reading] | None = None  # a refusal that nothing has followed
        self.needs_more = self._likely = False
        self._borne_out: dict[int, Reading] = {}
        self._revised: dict[int, Reading] = {}

    def revise(self, number: int, reading: Reading) -> None:
        self._revised[number] = reading

    def lean(self, acceptance: Held, likely: bool, needs_more: bool) -> None:
        """A `likely` acceptance stands even if nobody answers it. One that `needs_more` is not
        borne out by a yes or by thanks."""
        self.leaning, self._likely, self.needs_more = acceptance, likely, needs_more

    def bear_out(self, acceptance: Reading, number: int) -> None:
        self._borne_out = {number: acceptance}

    def end(self, number: int, span: Span | None) -> None:
        self.ending = number, Reading("walk", span=span)

    def reopen(self) -> None:
        """The bargaining goes on, so what seemed to be its end was not."""
        self.leaning = self.ending = None
        self._borne_out = {}

    def readings(self) -> dict[int, Reading]:
        readings = self._revised | self._borne_out
        if self.leaning and self._likely:
            readings[self.leaning.number] = self.leaning.reading
        return readings | dict([self.ending] if self.ending else [])
