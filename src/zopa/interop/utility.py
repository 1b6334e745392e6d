"""From utility functions to a game, in the units that they were written in."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, Self

from zopa.document import Node, show
from zopa.game import (
    DealSpace,
    Game,
    Interaction,
    Issue,
    Listed,
    Numeric,
    Party,
    Points,
    Rules,
    Sheet,
    game_document,
    parse_game,
)
from zopa.interop.imported import distinct

_PLACES = 14
"""Few enough to drop the noise of a printed double, and far inside a sheet's tolerance."""
_REAL_STEPS = 100


class Curve(NamedTuple):
    """A function of an issue's value, which is straight from each kink up to the next."""

    at: Callable[[Fraction], Fraction]
    kinks: Sequence[Fraction] = ()

    @classmethod
    def triangle(cls, start: Fraction, peak: Fraction, end: Fraction) -> Self:
        def height(x: Fraction) -> Fraction:
            if start <= x < peak:
                return (x - start) / (peak - start)
            return (end - x) / (end - peak) if max(start, peak) <= x < end else Fraction(0)

        return cls(height, (start, peak, end))

    def points(self, issue: Numeric, weight: Fraction) -> Points:
        """They are exact at every step, even where the curve jumps or bends between two steps."""
        around = (math.ceil(issue.position(kink)) + side for kink in self.kinks for side in (-1, 0))
        knots = sorted({0, issue.size - 1, *(knot for knot in around if 0 < knot < issue.size)})
        height = {knot: weight * self.at(issue.value(knot)) for knot in knots}
        for left, knot, right in zip(knots, knots[1:], knots[2:], strict=False):
            before, here, after = (self.at(issue.value(each)) for each in (left, knot, right))
            if (here - before) * (right - knot) == (after - here) * (knot - left):
                del height[knot]
        return Points(tuple(height), tuple(map(_rounded, height.values())))


class Profile(NamedTuple):
    file: Path
    points: Sequence[Points]
    reservation: Fraction
    base: Fraction = Fraction(0)
    interactions: Sequence[Interaction] = ()
    cap: Fraction | None = None
    discount: float | None = None


def discount_a_round(name: str, factor: Fraction, overall: bool, notes: list[str]) -> float:
    """The discount for one round, from a factor for a round or, if `overall`, for the game."""
    rounds = Rules().rounds
    discount = round(float(factor) ** (1 / rounds), 9) if overall else float(factor)
    spread = f" is spread over the game's {rounds} rounds, as {discount:g} a round"
    notes.append(
        f"{name}: its discount of {show(factor)}{spread if overall else ' applies in each round'}."
        " It shrinks the gain over the reservation value, which itself stays as it is."
    )
    return discount


def grid(name: str, low: Fraction, high: Fraction, step: Fraction | None, place: Node) -> Numeric:
    """A numeric issue that ends on the last step that does not pass `high`.

    A real issue has no `step`. It gets a power of ten where one fits, since people and models name
    round numbers.
    """
    span = high - low
    if span < 0 or (step is not None and step <= 0):
        place.fail("the range holds no value")
    if step is None:
        power = Fraction(10) ** math.floor(math.log10(span / _REAL_STEPS or 1))
        step = span / _REAL_STEPS if span % power else power
    return Numeric(name, low, high - span % step, step)


def listed_points(values: Iterable[Fraction]) -> Points:
    rounded = tuple(map(_rounded, values))
    return Points(tuple(range(len(rounded))), rounded)


def build_game(folder: Path, issues: Sequence[Issue], profiles: Sequence[Profile]) -> Game:
    space = DealSpace(tuple(map(_writable, issues)))
    parties = tuple(
        Party(name, _sheet(profile, space), discount=profile.discount)
        for name, profile in zip(distinct(p.file.stem for p in profiles), profiles, strict=True)
    )
    draft = Game(folder.resolve().name, space, parties, Rules())
    # Reading it back holds it to every limit that its file will meet.
    return parse_game(Node(game_document(draft), str(folder)))


def _sheet(profile: Profile, space: DealSpace) -> Sheet:
    points, interactions = tuple(profile.points), tuple(profile.interactions)
    threshold = round(profile.reservation, _PLACES)
    return Sheet(space, points, threshold, profile.base, interactions, profile.cap)


def _writable(issue: Issue) -> Issue:
    """A game file has no range of a single value."""
    if isinstance(issue, Numeric) and issue.size == 1:
        return Listed(issue.name, (str(issue.term(0)),))
    return issue


def _rounded(value: Fraction) -> Fraction:
    """Rounds up, so that a deal worth exactly the reservation value, such as 1/3, still clears."""
    return Fraction(math.ceil(round(value, _PLACES + 1) * 10**_PLACES), 10**_PLACES)
