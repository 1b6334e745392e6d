"""Reading a provider's raw answer.

The text and the bill come from the body itself, because client libraries turn missing usage into
zeros and cut reasoning tags out of the text.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple

from zopa.calls import Usage
from zopa.document import to_decimal
from zopa.providers.dialects import FINISHES, Verdict

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError)
_TICKS_A_DOLLAR = 10**10
_CACHE_WRITES = "cache_creation_input_tokens"


class ReportedBill(NamedTuple):
    """`cost` is what the service itself says that it charged, and `tier` the one that it used."""

    usage: Usage | None = None
    cost: Decimal | None = None
    tier: str | None = None


@dataclass(frozen=True)
class Answer:
    """`error` is the part of the body that reports one. `finish` is the provider's own word."""

    text: str = ""
    finish: str | None = None
    tool_arguments: str = ""
    reasoning: str = ""
    refusal: str | None = None
    error: object = None
    is_reply: bool = True
    model: str | None = None
    fingerprint: object = None
    bill: ReportedBill = field(default_factory=ReportedBill)

    @property
    def verdict(self) -> Verdict:
        """A finish reason may have a suffix, as in `content_filter: PROHIBITED_CONTENT`."""
        if self.refusal is not None:
            return "refused"
        words = re.findall(r"\w+", (self.finish or "").lower())
        return next((FINISHES[word] for word in words if word in FINISHES), "aborted")

    @property
    def misplaced(self) -> str:
        """The reply, where a server has put it in the reasoning field as one bare JSON object."""
        bare = self.reasoning.strip().removeprefix("```json").strip("`")
        with suppress(*_MALFORMED):
            if isinstance(json.loads(bare, strict=False), dict):
                return self.reasoning
        return ""


def read_answer(body: str) -> Answer | None:
    """None if the body is not a JSON object. An answer may hold a bill even without a reply."""
    try:
        data = json.loads(body)
        data = data[0] if isinstance(data, list) else data
        error = _error(data)
    except _MALFORMED:
        return None
    read, count = next((each for key, each in _READERS.items() if key in data), _READERS["choices"])
    model, bill = data.get("model") or data.get("modelVersion"), _bill(data, count)
    try:
        answer = read(data)
        return replace(
            answer,
            text=_whole(answer.text),
            tool_arguments=_whole(answer.tool_arguments),
            reasoning=_whole(answer.reasoning),
            finish=answer.finish and str(answer.finish),
            error=error or answer.error,
            model=model and str(model),
            fingerprint=data.get("system_fingerprint"),
            bill=bill,
        )
    except _MALFORMED:
        return Answer(error=error, bill=bill, is_reply=False)


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode()


def _error(data: Any) -> object:
    if data.get("error"):
        return data["error"]
    if (data.get("base_resp") or {}).get("status_code"):
        return data["base_resp"]
    is_one = data.get("success") is False or data.get("object") == "error"
    bare = data.keys() & {"message", "msg", "detail"} and not data.keys() & _READERS.keys()
    return data if is_one or bare else None


class _Counts(NamedTuple):
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    reasoning_tokens: int
    cache_write_1h_tokens: int = 0


def _bill(data: Any, count: Callable[[Any], _Counts]) -> ReportedBill:
    usage = data.get("usage") or data.get("usageMetadata")
    if not isinstance(usage, dict):
        return ReportedBill()
    tier = data.get("service_tier") or usage.get("service_tier") or usage.get("serviceTier")
    return ReportedBill(_usage(usage, count), _reported_cost(usage), tier and str(tier).lower())


def _usage(usage: Any, count: Callable[[Any], _Counts]) -> Usage | None:
    try:
        n = count(usage)
    except _MALFORMED:
        return None
    if not all(type(each) is int and 0 <= each < 10**12 for each in n):
        return None
    if not n.input_tokens or n.cache_read_tokens + n.cache_write_tokens > n.input_tokens:
        return None
    found = Usage(
        input_tokens=n.input_tokens,
        output_tokens=n.output_tokens,
        cache_read_tokens=n.cache_read_tokens,
        cache_write_tokens=n.cache_write_tokens,
        reasoning_tokens=n.reasoning_tokens,
    )
    if n.cache_write_1h_tokens:
        found["cache_write_1h_tokens"] = min(n.cache_write_1h_tokens, n.cache_write_tokens)
    return found


def _reported_cost(usage: Any) -> Decimal | None:
    """With the user's own upstream key, a gateway reports only its fee, and the rest apart."""
    if (ticks := dollars(usage.get("cost_in_usd_ticks"))) is not None:
        return ticks / _TICKS_A_DOLLAR
    cost = usage.get("cost", usage.get("estimated_cost"))
    parts = [dollars(cost.get("total_cost") if isinstance(cost, dict) else cost)]
    if usage.get("is_byok"):
        details = usage.get("cost_details")
        upstream = details.get("upstream_inference_cost") if isinstance(details, dict) else None
        parts.append(dollars(upstream))
    return None if None in parts else sum(filter(None, parts), Decimal(0))


def dollars(value: object) -> Decimal | None:
    amount = to_decimal(value)
    return amount if amount is not None and 0 <= amount < 10**15 else None


def _texts(parts: Any, kind: str) -> str:
    return "".join(part["text"] for part in parts if part["type"] == kind)


def _arguments(calls: Any) -> str:
    """The arguments of each tool call, one a line. More than one makes the reply invalid."""
    return "\n".join(c if isinstance(c, str) else json.dumps(c, ensure_ascii=False) for c in calls)


def _chat(data: Any) -> Answer:
    choice = data["choices"][0]
    if choice.get("error") or not choice.get("message"):
        return Answer(finish=choice.get("finish_reason"), error=choice.get("error"))
    message, native = choice["message"], str(choice.get("native_finish_reason"))
    content = message.get("content") or ""
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    return Answer(
        _texts(content, "text") if isinstance(content, list) else content,
        native if FINISHES.get(native.lower()) == "refused" else choice.get("finish_reason"),
        _arguments(call["function"]["arguments"] for call in message.get("tool_calls") or ()),
        reasoning if isinstance(reasoning, str) else "",
        str(message["refusal"]) if message.get("refusal") else None,
    )


def _openai_counts(usage: Any, input_key: str, output_key: str) -> _Counts:
    inputs = usage.get(f"{input_key}_details") or {}
    outputs = usage.get(f"{output_key}_details") or {}
    output = usage[output_key]
    reasoning = outputs.get("reasoning_tokens") or usage.get("reasoning_tokens") or 0
    # Some count reasoning apart from the output, which shows in the total or in its own size.
    output += reasoning if reasoning > output and not usage.get("total_tokens") else 0
    output = max(output, (usage.get("total_tokens") or 0) - usage[input_key])
    hits = usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens")
    written = inputs.get("cache_write_tokens") or inputs.get("cache_creation_input_tokens")
    read, written = inputs.get("cached_tokens") or hits, written or usage.get(_CACHE_WRITES)
    return _Counts(usage[input_key], output, read or 0, written or 0, reasoning)


def _responses(data: Any) -> Answer:
    messages = [item for item in data["output"] if item["type"] == "message"]
    final = [item for item in messages if item.get("phase") != "commentary"] or messages
    parts = [part for item in final for part in item["content"]]
    refusals = [str(part.get("refusal")) for part in parts if part["type"] == "refusal"]
    return Answer(
        _texts(parts, "output_text"),
        (data.get("incomplete_details") or {}).get("reason") or data.get("status"),
        _arguments(item["arguments"] for item in data["output"] if item["type"] == "function_call"),
        refusal=" ".join(refusals) or None,
    )


def _anthropic(data: Any) -> Answer:
    parts = data["content"] or []
    calls = (part["input"] for part in parts if part["type"] == "tool_use")
    return Answer(_texts(parts, "text"), data["stop_reason"], _arguments(calls))


def _anthropic_counts(usage: Any) -> _Counts:
    read, written = usage.get("cache_read_input_tokens") or 0, usage.get(_CACHE_WRITES) or 0
    for_an_hour = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0
    thinking = (usage.get("output_tokens_details") or {}).get("thinking_tokens") or 0
    total = usage["input_tokens"] + read + written
    return _Counts(total, usage["output_tokens"], read, written, thinking, for_an_hour)


def _google(data: Any) -> Answer:
    if not data.get("candidates"):
        reason = data["promptFeedback"]["blockReason"]
        return Answer(finish=reason, refusal="the prompt was blocked")
    candidate = data["candidates"][0]
    parts = candidate.get("content", {}).get("parts", [])
    return Answer(
        "".join(part.get("text", "") for part in parts if not part.get("thought")),
        candidate.get("finishReason"),
        _arguments(part["functionCall"]["args"] for part in parts if "functionCall" in part),
    )


def _google_counts(usage: Any) -> _Counts:
    thoughts = usage.get("thoughtsTokenCount", 0)
    output = usage.get("candidatesTokenCount", 0) + thoughts
    read = usage.get("cachedContentTokenCount", 0)
    return _Counts(usage["promptTokenCount"], output, read, 0, thoughts)


_READERS: dict[str, tuple[Callable[[Any], Answer], Callable[[Any], _Counts]]] = {
    "choices": (_chat, lambda usage: _openai_counts(usage, "prompt_tokens", "completion_tokens")),
    "output": (_responses, lambda usage: _openai_counts(usage, "input_tokens", "output_tokens")),
    "content": (_anthropic, _anthropic_counts),
    "candidates": (_google, _google_counts),
    "promptFeedback": (_google, _google_counts),
}
