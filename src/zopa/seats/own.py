"""A call to a user's own agent, within a time limit and a cost limit."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

from zopa.calls import Call, Request
from zopa.document import Node, usd
from zopa.errors import Stopped
from zopa.seats.blame import fault_in_words
from zopa.seats.credentials import without_keys
from zopa.seats.threads import Exited

LIMIT_KEYS = ("max_cost_usd", "timeout")
_LEAST_GRACE, _MOST_GRACE = 2, 30  # seconds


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
class OwnRequest(Request):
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
