"""Saying what some work will cost before its first paid call, and asking if that is much."""

import logging
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from zopa.calls import dollars
from zopa.document import listing
from zopa.errors import Stopped

ASK_FROM_USD = 5
_ZERO = Decimal(0)

Confirm = Callable[[], bool]
"""Is called before work that will likely cost `ASK_FROM_USD` or more, and says whether to go on."""


class CostEstimate(NamedTuple):
    """What the calls of one agent or reader will cost. None is unknown."""

    payer: str
    likely: Decimal | None
    worst: Decimal | None

    @property
    def expected(self) -> Decimal:
        """The likely cost, or the worst where only that is known."""
        return min((each for each in (self.likely, self.worst) if each is not None), default=_ZERO)


def approve(
    estimates: Sequence[CostEstimate], budget_left: Decimal | None, confirm: Confirm | None
) -> None:
    """Logs the likely and the worst cost. Raises `Stopped` if the user will not pay it."""
    paying = [each for each in estimates if each.worst != 0]
    if not paying:
        return
    expected = sum((each.expected for each in paying), _ZERO)
    sentences = _describe(paying)
    if budget_left is None:
        sentences.append("No budget is set.")
    else:
        sentences.append(f"The budget allows {dollars(max(budget_left, _ZERO))} more.")
        expected = min(expected, budget_left)
    logging.getLogger("zopa").warning(" ".join(sentences))
    if expected >= ASK_FROM_USD and confirm and not confirm():
        raise Stopped("the cost was declined, so no call was made")


def _describe(estimates: Sequence[CostEstimate], subject: str = "This") -> list[str]:
    unpriced = list(dict.fromkeys(each.payer for each in estimates if each.worst is None))
    priced = [each for each in estimates if each.worst is not None]
    likely = dollars(sum((each.expected for each in estimates), _ZERO))
    worst = dollars(sum((each.worst or _ZERO for each in priced), _ZERO))
    no_price = f"The price of {listing(unpriced, 5)} is unknown"
    if all(each.likely is not None for each in estimates):
        if unpriced:  # its earlier calls have reported what they cost
            return [f"This will likely cost {likely}.", f"{no_price}, and so is the worst cost."]
        return [f"{subject} will likely cost {likely}, and at worst {worst}."]
    if not unpriced:
        return [f"{subject} will cost {worst} at worst; the likely cost is unknown."]
    others = _describe(priced, "The other calls") if priced else []
    return [f"{no_price}, and so are the likely and the worst cost.", *others]
