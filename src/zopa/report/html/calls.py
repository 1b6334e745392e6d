"""Model calls for display. Those of another harness can hold anything, so nothing is assumed."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from zopa.document import to_decimal
from zopa.report.terminal.parts import dollars

Record = Mapping[str, Any]

_LONG_FIELDS = ("prompt", "request", "reply", "response")


class Attempt(NamedTuple):
    """`request` is a place in `Requests`. `fault` is None if the reply was used."""

    prompt: str | None
    request: int | None
    reply: str | None
    response: str | None
    fault: str | None
    details: str


class Requests:
    """Each request repeats its seat's last one, so a page keeps only what is new in it.

    An entry is the place of that earlier request, how many characters it shares, and the rest.
    """

    def __init__(self) -> None:
        self.entries: list[tuple[int | None, int, str]] = []
        self._latest: dict[int, tuple[int, str]] = {}

    def add(self, seat: int, body: str) -> int:
        place, earlier = self._latest.get(seat, (None, ""))
        ends = range(1, len(body) + 1)
        shared = body[: bisect_left(ends, True, key=lambda end: body[:end] != earlier[:end])]
        units = len(shared.encode("utf-16-le", "surrogatepass")) // 2  # as JavaScript counts
        self._latest[seat] = (len(self.entries), body)
        self.entries.append((place, units, body[len(shared) :]))
        return len(self.entries) - 1


def attempt(call: Record, seat: int, requests: Requests) -> Attempt:
    prompt, body, reply, response = (_text(call.get(key)) for key in _LONG_FIELDS)
    rest = {k: v for k, v in call.items() if k not in _LONG_FIELDS and v is not None}
    place = None if body is None else requests.add(seat, body)
    return Attempt(prompt, place, reply, response, fault(call), json.dumps(rest, default=str))


def fault(call: Record) -> str | None:
    result = call.get("result") or "reply"
    causes = (result != "reply" and result, call.get("invalid"), call.get("error"))
    if not any(causes):
        return None
    return ": ".join(str(cause) for cause in (*causes, call.get("cut_short")) if cause)


def system_prompt(call: Record) -> str | None:
    """Wherever one of the providers' formats keeps it."""
    body = call.get("request") or call.get("prompt")
    try:
        body = json.loads(body) if isinstance(body, str) else body
    except (ValueError, RecursionError):
        return None
    fields = body if isinstance(body, dict) else {"messages": body}
    for key in ("system", "instructions", "systemInstruction"):
        if text := _words(fields.get(key)):
            return text
    messages = fields.get("messages") or fields.get("input")
    for message in messages if isinstance(messages, list) else ():
        if isinstance(message, dict) and message.get("role") in ("system", "developer"):
            return _words(message) or None
    return None


@dataclass
class Bill:
    """Calls whose tokens or cost are not known are counted, so that a sum never passes for all."""

    calls: int = 0
    failed: int = 0
    invalid: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    unmetered: int = 0
    usd: Decimal = Decimal(0)
    unpriced: int = 0
    seconds: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, calls: Iterable[Record]) -> "Bill":
        bill = cls()
        for call in calls:
            bill.add(call)
        return bill

    def add(self, call: Record) -> None:
        self.calls += 1
        self.invalid += bool(call.get("invalid"))
        self.failed += fault(call) is not None and not call.get("invalid")
        if (latency := _amount(call, "latency_s")) is not None:
            self.seconds.append(float(latency))
        if call.get("charge") == "released":
            return
        read = _amount(call.get("usage"), "input_tokens", "prompt_tokens")
        written = _amount(call.get("usage"), "output_tokens", "completion_tokens")
        self.tokens_in += int(read or 0)
        self.tokens_out += int(written or 0)
        self.unmetered += read is None or written is None
        cost = _amount(call, "cost_usd", "cost")
        self.usd += cost or 0
        self.unpriced += cost is None

    def tokens(self, count: int) -> str:
        return _at_least(f"{count:,}", bool(count), self.unmetered)

    @property
    def cost(self) -> str:
        return _at_least(dollars(str(self.usd)), bool(self.usd), self.unpriced)


def _at_least(total: str, anything: bool, missing: int) -> str:
    return total if not missing else f"≥ {total}" if anything else "unknown"


def _amount(record: object, *keys: str) -> Decimal | None:
    found = (to_decimal(record.get(key)) for key in keys) if isinstance(record, Mapping) else ()
    return next((n for n in found if n is not None and (n == 0 or 1e-18 < n < 1e18)), None)


def _text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, indent=1, ensure_ascii=False, default=str)


def _words(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_words, content)))
    if isinstance(content, dict):
        return _words(content.get("text") or content.get("content") or content.get("parts"))
    return content if isinstance(content, str) else ""
