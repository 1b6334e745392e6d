"""From utility functions to a game, in the units that they were written in."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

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


class Profile(NamedTuple):
    file: Path
    points: Sequence[Points]
    reservation: Fraction
    base: Fraction = Fraction(0)
    interactions: Sequence[Interaction] = ()
    cap: Fraction | None = None
    discount: float | None = None


def discount_a_round(name: str, factor: Fraction, overall: bool, notes: list[str]) -> float:
    """A factor for one round, or `overall` for the whole game, as a discount with its note."""
    rounds = Rules().rounds
    discount = round(float(factor) ** (1 / rounds), 9) if overall else float(factor)
    spread = f" is spread over the game's {rounds} rounds, as {discount:g} a round"
    notes.append(
        f"{name}: its discount of {show(factor)}{spread if overall else ' applies in each round'}."
        " It shrinks the gain over the reservation value, which itself stays as it is."
    )
    return discount


def grid(name: str, low: Fraction, high: Fraction, step: Fraction, place: Node) -> Numeric:
    """It ends on the last step that does not pass `high`."""
    if high < low or step <= 0:
        place.fail("the range holds no value")
    return Numeric(name, low, high - (high - low) % step, step)


def real_grid(name: str, low: Fraction, high: Fraction, place: Node) -> Numeric:
    """In steps of a power of ten where one fits, since people and models name round numbers."""
    span = high - low
    if span <= 0:
        return grid(name, low, high, Fraction(1), place)
    step = Fraction(10) ** math.floor(math.log10(span / _REAL_STEPS))
    return grid(name, low, high, span / _REAL_STEPS if span % step else step, place)


def triangle(start: Fraction, peak: Fraction, end: Fraction) -> Curve:
    def height(x: Fraction) -> Fraction:
        if start <= x < peak:
            return (x - start) / (peak - start)
        return (end - x) / (end - peak) if max(start, peak) <= x < end else Fraction(0)

    return Curve(height, (start, peak, end))


def listed_points(values: Iterable[Fraction]) -> Points:
    rounded = tuple(map(_rounded, values))
    return Points(tuple(range(len(rounded))), rounded)


def curve_points(issue: Numeric, curve: Curve, weight: Fraction) -> Points:
    """Right at every value of the grid, even where the curve jumps or bends between two."""
    around = (math.ceil(issue.position(kink)) + side for kink in curve.kinks for side in (-1, 0))
    knots = sorted({0, issue.size - 1, *(knot for knot in around if 0 < knot < issue.size)})
    height = {knot: weight * curve.at(issue.value(knot)) for knot in knots}
    for left, knot, right in zip(knots, knots[1:], knots[2:], strict=False):
        before, here, after = (curve.at(issue.value(each)) for each in (left, knot, right))
        if (here - before) * (right - knot) == (after - here) * (knot - left):
            del height[knot]
    return Points(tuple(height), tuple(map(_rounded, height.values())))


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
    """Upwards, so that a deal worth just the reservation value, in thirds, still clears it."""
    return Fraction(math.ceil(round(value, _PLACES + 1) * 10**_PLACES), 10**_PLACES)
