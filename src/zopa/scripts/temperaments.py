"""The population from which `field` draws its hidden type. See docs/reference/scripts.md."""

import math
from random import Random
from typing import Literal, NamedTuple, get_args

from zopa.protocol import View

Kind = Literal["conceding", "impatient", "tough", "adaptive"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_FREQUENCIES = (0.16, 0.38, 0.23, 0.23)
_EXPLOITERS = 0.6  # of the conceding and the impatient; the other two kinds all are


class CounterpartType(NamedTuple):
    """`floor` and `opening` are surpluses: fractions of the anchor, until `draw_type` scales them.

    Time alone takes it the part `give` of the way from its opening to its floor, at the `pace` of a
    time-dependent tactic. It returns the part `reciprocity` of the other side's net concession, and
    walks away after `patience` turns without progress. It holds out for the part `greed` of what it
    forecasts that the other side will offer in the end. One who has given it nothing gets only the
    part `unearned` of what time would bring.
    """

    kind: Kind
    floor: float
    opening: float
    pace: float
    give: float
    reciprocity: float = 0.0
    patience: float = math.inf
    greed: float = 0.0
    unearned: float = 1.0
    exploits_limits: bool = True


def draw_type(view: View, kind: Kind | None = None) -> CounterpartType:
    """The type that `field` takes in this seat, in points, given a view that has drawn nothing yet.

    A larger table can agree only if each party is easier to please, so floors fall with its size.
    """
    rng, anchor = view.rng, max(view.anchor, 0)
    drawn = rng.choices(KINDS, _FREQUENCIES)[0]
    made = _DRAWS[kind or drawn](rng)
    return made._replace(
        floor=min(made.floor * anchor * 2 / view.board.seats, max(view.sheet.best, 0)),
        opening=made.opening * anchor,
        exploits_limits=made.kind in ("tough", "adaptive") or rng.random() < _EXPLOITERS,
    )


def conceding(rng: Random) -> CounterpartType:
    return CounterpartType("conceding", 0.0, 1.0, pace=_log_uniform(rng, 0.12, 1), give=1.0)


def impatient(rng: Random) -> CounterpartType:
    return CounterpartType(
        "impatient",
        floor=0.01 + 0.17 * rng.random() ** 2,
        opening=rng.uniform(0.45, 1),
        pace=_log_uniform(rng, 0.3, 3),
        give=rng.uniform(0.55, 0.95),
        reciprocity=rng.uniform(0.1, 1.1),
        patience=rng.randint(2, 5),
    )


def tough(rng: Random) -> CounterpartType:
    return CounterpartType(
        "tough",
        floor=rng.uniform(0.05, 0.3),
        opening=rng.uniform(0.9, 1),
        pace=_log_uniform(rng, 0.08, 0.25),
        give=rng.uniform(0.5, 0.82),
        unearned=0.35,
    )


def adaptive(rng: Random) -> CounterpartType:
    return CounterpartType(
        "adaptive",
        floor=rng.uniform(0.02, 0.15),
        opening=rng.uniform(0.85, 1),
        pace=_log_uniform(rng, 0.4, 1),
        give=rng.uniform(0.4, 0.7),
        greed=rng.uniform(0.85, 1),
    )


_DRAWS = dict(zip(KINDS, (conceding, impatient, tough, adaptive), strict=True))


def _log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
