"""The things negotiated over. Either kind numbers its values from 0 to `size - 1`."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from zopa.document import fold, listing, plain, quote, show, to_decimal, unknown
from zopa.errors import Illegal

_SHORT = 250

Position = int | Fraction
"""The index of an issue's value, or a fraction for a number that lies between two steps."""


@dataclass(frozen=True)
class Listed:
    name: str
    options: tuple[str, ...]

    @cached_property
    def size(self) -> int:
        return len(self.options)

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {fold(option): index for index, option in enumerate(self.options)}

    def term(self, index: int) -> str:
        return self.options[index]

    def index(self, term: object) -> int:
        found = self._by_name.get(fold(str(term)))
        if found is None:
            raise Illegal("unknown_option", unknown(f"{self.name} option", term, self.options))
        return found

    def describe(self) -> str:
        return f"one of {listing(map(repr, self.options), most=self.size)}"


@dataclass(frozen=True)
class Numeric:
    name: str
    low: Fraction
    high: Fraction
    step: Fraction
    unit: str | None = None

    @cached_property
    def size(self) -> int:
        return int(self.position(self.high)) + 1

    @cached_property
    def denominator(self) -> int:
        """The common denominator of its values."""
        return math.lcm(self.low.denominator, self.step.denominator)

    def position(self, value: Fraction) -> Fraction:
        """How many steps `value` lies above the minimum; whole only on the grid."""
        return (value - self.low) / self.step

    def value(self, position: Fraction | int) -> Fraction:
        return self.low + position * self.step

    def term(self, index: int) -> int | float | str:
        if self.low.denominator == self.step.denominator == 1:  # fractions are slow
            return self.low.numerator + int(index) * self.step.numerator
        return plain(self.value(index))

    @cached_property
    def _by_spelling(self) -> dict[object, int]:
        """A look-up for short ranges, since exact arithmetic is slow."""
        return {show(self.value(i)): i for i in range(self.size if self.size <= _SHORT else 0)}

    def index(self, term: object) -> int:
        if isinstance(term, str) and term in self._by_spelling:
            return self._by_spelling[term]
        position = self.locate(term)
        if position.denominator != 1:
            raise self._refusal("too_precise", term, "falls between two steps")
        return int(position)

    def locate(self, term: object) -> Fraction:
        """The position of any number in the range."""
        number = to_decimal(term.strip().removeprefix("$") if isinstance(term, str) else term)
        if number is None:
            raise self._refusal("not_a_number", term, "is not a number")
        # Exponents are looked at first: 1e999999999 as a fraction would fill the memory.
        if number and number.adjusted() > 100:
            raise self._refusal("out_of_range", term, "is out of range")
        if number and (number.adjusted() < -100 or len(number.as_tuple().digits) > 1000):
            raise self._refusal("too_precise", term, "falls between two steps")
        position = self.position(Fraction(number or 0))
        if not 0 <= position <= self.size - 1:
            raise self._refusal("out_of_range", term, "is out of range")
        return position

    def describe(self) -> str:
        unit = f" ({self.unit})" if self.unit else ""
        return (
            f"a number from {show(self.low)} to {show(self.high)}{unit}"
            f" in steps of {show(self.step)}"
        )

    def _refusal(self, code: str, term: object, fault: str) -> Illegal:
        return Illegal(code, f"{quote(term)} {fault}: {self.name} must be {self.describe()}")


Issue = Listed | Numeric
