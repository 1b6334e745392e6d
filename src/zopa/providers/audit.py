"""Checking a saved call against the body that was received, and against its price."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from zopa.calls import Call, Usage
from zopa.document import usd
from zopa.providers.prices import REPORTED, rounded_up, stored_price
from zopa.providers.wire import Answer, read_answer


def call_problems(call: Call, recount: bool) -> Iterator[str]:
    """Without `recount`, the tokens that another version read from the body are trusted."""
    answer = read_answer(call.response) if call.http_status and call.response else None
    has_body = call.http_status and call.response is not None  # a public copy has none
    if has_body and call.result == "reply" and not _is_as_received(call, answer, recount):
        yield "differs from the body that was received"
    cost = None
    if call.price and "header" in call.price:
        cost = rounded_up(Decimal(call.price["header"]))
    elif call.price == REPORTED and answer:
        cost = rounded_up(answer.bill.cost or Decimal(0))
    elif call.usage and (price := stored_price(call.price)):
        cost = price.cost(call.usage, datetime.fromisoformat(call.started or ""))
    if cost is not None and Decimal(call.cost_usd or "NaN") != cost:
        yield f"is billed at {call.cost_usd}, not {usd(cost)}"


def _is_as_received(call: Call, answer: Answer | None, recount: bool) -> bool:
    if call.cut_short == "off_schema":
        return call.reply == ""
    if answer is None:
        return False
    texts = (answer.text, answer.tool_arguments or None, answer.misplaced or None)
    return call.reply in texts and not (
        recount and _billed(call.usage) != _billed(answer.bill.usage)
    )


def _billed(usage: Usage | None) -> dict[str, object]:
    """Reasoning is part of the output, so no bill rests on its count."""
    return {key: count for key, count in (usage or {}).items() if key != "reasoning_tokens"}
