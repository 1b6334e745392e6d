"""Model calls for display. Those of another harness can hold anything, so nothing is assumed."""

import json
from bisect import bisect_left
from typing import NamedTuple

from zopa.calls import CallRecord

_LONG_FIELDS = ("prompt", "request", "reply", "response")


class Attempt(NamedTuple):
    """`request` is a place in `Requests`. `fault` is None if the reply was used."""

    prompt: str | None
    request: int | None
    reply: str | None
    response: str | None
    fault: str | None
    details: str
    of_reader: bool = False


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


def attempt(call: CallRecord, seat: int, requests: Requests) -> Attempt:
    prompt, body, reply, response = (_text(call.get(key)) for key in _LONG_FIELDS)
    rest = {k: v for k, v in call.items() if k not in _LONG_FIELDS and v is not None}
    place = None if body is None else requests.add(seat, body)
    details = json.dumps(rest, default=str)
    return Attempt(prompt, place, reply, response, fault(call), details, bool(call.get("reader")))


def fault(call: CallRecord) -> str | None:
    result = call.get("result") or "reply"
    if result == "sent":
        return "cut off: the run ended before the answer came"
    causes = (result != "reply" and result, call.get("invalid"), call.get("error"))
    if not any(causes):
        return None
    return ": ".join(str(cause) for cause in (*causes, call.get("cut_short")) if cause)


def system_prompt(call: CallRecord) -> str | None:
    """Finds the system prompt in a stored request, in any provider's format."""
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
