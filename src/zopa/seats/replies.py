"""Calling a user's function that answers in text, and taking its reply with its cost."""

import inspect
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from zopa.document import Node, quote, to_decimal
from zopa.errors import InputError
from zopa.seats.own import OwnAnswer
from zopa.seats.threads import Lane, on_agents_loop

_MOST_USD = 10**9
_PLACES = Decimal("1e-12")  # below this, a float's digits are the noise of its arithmetic


@dataclass(frozen=True)
class Reply:
    """A chat agent's text, with what it cost in dollars. A cost of None is unknown, not 0."""

    text: str
    cost_usd: Decimal | float | str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"a Reply needs text, not {quote(self.text)}")
        cost = to_decimal(self.cost_usd)
        if self.cost_usd is not None and (cost is None or not 0 <= cost <= _MOST_USD):
            raise InputError(f"cost_usd must be dollars, from 0 up, not {quote(self.cost_usd)}")


async def called(function: Callable[[], object]) -> object:
    # To call an async function only makes its coroutine, so both sorts can start this way.
    with closing(Lane()) as lane:
        result = await lane.run(partial(_call, function))
    return await on_agents_loop(lambda: result) if inspect.isawaitable(result) else result


def as_answer(reply: object, expected: str) -> OwnAnswer:
    if not isinstance(reply, str | Reply):
        raise InputError(f"it returned {quote(reply)}, not {expected}")
    text, cost = (reply, None) if isinstance(reply, str) else (reply.text, reply.cost_usd)
    dollars = to_decimal(cost)
    return OwnAnswer(Node(text, "").text(), None if dollars is None else dollars.quantize(_PLACES))


def _call(function: Callable[[], object]) -> object:
    try:
        return function()
    except StopIteration as error:  # no future can carry one, so its waiter would hang
        raise RuntimeError("StopIteration").with_traceback(error.__traceback__) from None
