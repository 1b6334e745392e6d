"""How a metric is declared. The declarations are in `zopa.referee.metrics`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from zopa.episode import Ending
from zopa.game import Floats, Game
from zopa.theory import geometry

Span = tuple[float, float]
"""The lowest and the highest value that any ending can give. They bound an unknown outcome."""


class Outcome:
    """A known ending, with each party's surplus as a fraction in `exact` and as a float in `x`.

    A party that no deal binds has a surplus of 0. `payoffs` are discounted by the deal's round.
    """

    def __init__(self, game: Game, ending: Ending) -> None:
        self.game, self.ending, self.geometry = game, ending, geometry(game)
        deal, walked = ending.deal, ending.walked
        self.exact = [
            Fraction(0) if deal is None or seat in walked else sheet.exact_surplus(deal)
            for seat, sheet in enumerate(game.sheets_in(ending.partner(game)))
        ]
        self.x: Floats = np.array(self.exact, dtype=float)
        self.payoffs = [
            float(surplus) * discount**ending.round
            for surplus, discount in zip(self.exact, game.discounts, strict=True)
        ]


@dataclass(frozen=True)
class MetricDefinition:
    """A figure that the referee derives from an outcome.

    `compute` returns the metric's entry in the scores. `span` takes a game and a seat, and returns
    None if the metric is undefined in that game; a metric with no `span` cannot be analysed.
    `number` turns the scores into a number, for a metric whose entry is absent or is not one.
    """

    name: str
    title: str
    meaning: str
    compute: Callable[[Outcome], object] | None
    span: Callable[[Game, int], Span | None] | None
    by_party: bool = False
    needs_deal: bool = False
    number: Callable[[Mapping[str, object]], float] | None = None


def metric(
    title: str, meaning: str, *, span: Callable[[Game], Span | None], needs_deal: bool = False
) -> Callable[[Callable[[Outcome], float | None]], MetricDefinition]:
    """Declares a figure for the whole table, which takes the name of the decorated function."""

    def declare(compute: Callable[[Outcome], float | None]) -> MetricDefinition:
        return MetricDefinition(
            compute.__name__, title, meaning, compute, lambda game, _: span(game), False, needs_deal
        )

    return declare


def party_metric(
    title: str,
    meaning: str,
    *,
    span: Callable[[Game, int], Span | None] | None,
    needs_deal: bool = False,
) -> Callable[[Callable[[Outcome, int], float | str | None]], MetricDefinition]:
    """Declares a figure for each party. The function and `span` are also given the seat."""

    def declare(compute: Callable[[Outcome, int], float | str | None]) -> MetricDefinition:
        def by_name(outcome: Outcome) -> dict[str, float | str | None]:
            return {name: compute(outcome, seat) for seat, name in enumerate(outcome.game.names)}

        return MetricDefinition(compute.__name__, title, meaning, by_name, span, True, needs_deal)

    return declare
