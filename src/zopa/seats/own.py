"""A call to a user's own agent, within a time limit and a cost limit, and its reply."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Self

from zopa.calls import Call, RemoteRequest
from zopa.document import Node, quote, to_decimal, usd
from zopa.errors import InputError, Stopped
from zopa.seats.blame import fault_in_words
from zopa.seats.credentials import without_keys
from zopa.seats.threads import Exited, Lane, on_agents_loop

LIMIT_KEYS = ("max_cost_usd", "timeout")
_LEAST_GRACE, _MOST_GRACE = 2, 30  # seconds

_MOST_USD = 10**9
_PLACES = Decimal("1e-12")  # below this, a float's digits are the noise of its arithmetic


@dataclass(frozen=True, eq=False)
class CallLimits:
    """Without `max_cost_usd`, a call could cost anything."""

    max_cost_usd: Decimal | None = None
    timeout: float = 300.0

    def updated(self, given: Mapping[str, Node]) -> Self:
        limits = self
        if "max_cost_usd" in given:
            limits = replace(limits, max_cost_usd=given["max_cost_usd"].decimal(0))
        if "timeout" in given:
            limits = replace(limits, timeout=float(given["timeout"].number(0.01, 86_400)))
        return limits

    def without_price(self) -> str | None:
        if self.max_cost_usd is not None:
            return None
        return (
            "give the most that one call can cost (0 if it is free), as :max_cost_usd=0.02 after"
            " its name, or as max_cost_usd among its settings"
        )


@dataclass(frozen=True)
class OwnAnswer:
    """`memo` is what the seat needs besides the text, to go on as before after a resume."""

    text: str | None
    cost: Decimal | None = None
    memo: str | None = None


@dataclass
class OwnRequest(RemoteRequest):
    """A call that failed may have been paid for, so it is never made again.

    If it `hears_late`, it waits a little past the timeout. An answer that comes then is not
    played, but it is saved with its cost.
    """

    limits: CallLimits
    answer: Callable[[], Awaitable[OwnAnswer]]
    hears_late: bool = False

    def worst_case(self, call: Call) -> Decimal | None:
        return self.limits.max_cost_usd

    def payer(self, budgeted: bool) -> object:
        return self.limits if budgeted else None

    async def send(self, call: Call) -> None:
        work, timeout = asyncio.ensure_future(self.answer()), self.limits.timeout
        try:
            _, late = await asyncio.wait([work], timeout=timeout)
            if late and self.hears_late:
                await asyncio.wait([work], timeout=min(max(timeout, _LEAST_GRACE), _MOST_GRACE))
        finally:
            unheard = work.cancel() or work.cancelled()
        if self.limits.max_cost_usd == 0:
            call.cost_usd = "0"
        error = None if unheard else work.exception()
        if not (unheard or error):
            answer = work.result()
            call.reply, call.response = answer.text, answer.memo
            call.cost_usd = call.cost_usd if answer.cost is None else usd(answer.cost)
        if isinstance(error, Exited):  # unlike `Stopped`, it may have paid
            call.result, call.error = "lost", without_keys(str(error))
            self.stop = call.error
        elif late:
            saved = "" if call.reply is None else "; its late reply is saved, but was not played"
            call.result, call.error = "lost", f"no answer in {timeout:g} s{saved}"
        elif unheard:
            call.result, call.error = "lost", "the agent's task was cancelled"
        elif isinstance(error, Stopped):
            call.result, call.error = "halt", without_keys(str(error)) or "the agent asked to stop"
        elif error:
            call.result, call.error = "lost", f"the agent failed: {fault_in_words(error)}"
        else:
            call.result = "reply"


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
