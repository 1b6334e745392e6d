"""Asking a model for its next message: whose fault a failure is, what it cost, and what follows."""

import random
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from zopa.calls import Call, CallResult, Pause, RemoteRequest, Unanswered
from zopa.document import usd
from zopa.errors import Stopped
from zopa.providers.dialects import Verdict
from zopa.providers.faults import delay_asked, read_fault
from zopa.providers.prices import REPORTED, rounded_up
from zopa.providers.service import FRAMING_TOKENS, Service
from zopa.providers.wire import Answer, ReportedBill, dollars, read_answer

_LONGEST_WAIT = 600
_NO_ROOM = "max_tokens.*too large|too large.*tokens per min"
_LONGEST_TOKEN = 10  # characters, as a mean over a long text
_EXHAUSTED_TOO_OFTEN = (3, 0.05)  # so many calls, and such a part of those that were answered
_TOKENS_A_CHARACTER = 0.25  # about that of English
_LEAST_GROWTH = 0.6  # of the tokens that new text should add; less means that some was dropped
_SMALLEST_CUT = 1_000  # tokens; Ollama cuts one long message to half its window, or more

_RESULTS: dict[Verdict | None, tuple[CallResult, str]] = {
    None: ("rejected", ""),
    "too_long": ("rejected", ""),
    "refused": ("rejected", "a content filter blocked the prompt"),
    "aborted": ("aborted", ""),
    "timed_out": ("lost", "it may have been billed, so it is not sent again"),
    "passing": ("busy", ""),
    "key": ("halt", "check the API key, and what it may use"),
    "credit": ("halt", "the account's credit or quota is used up"),
    "model": ("halt", "check the model's name and the address"),
    "parameter": ("halt", "a setting is refused"),
}
_COST_HEADER = "x-litellm-response-cost"  # it says 0 for a model whose price it lacks


@dataclass
class Completion(RemoteRequest):
    """One request for a model's next message. `input_bound` is the most tokens in `texts`.

    `only_reasoning` tells whether a text holds no answer. `last_input_tokens` is the provider's
    count for the conversation's previous call, which lacked the last two texts.
    """

    service: Service
    texts: Sequence[str]
    schema: dict[str, object] | None
    input_bound: int
    only_reasoning: Callable[[str], bool]
    last_input_tokens: int | None = None

    def __post_init__(self) -> None:
        self._failures, self._offline = 0, 0.0
        self._delay: float | None = None

    async def prepare(self, call: Call) -> None:
        service, settings = self.service, self.service.settings
        call.price = service.price.entry if service.price else None
        if self.input_bound > settings.max_input_tokens:
            call.result = "rejected"
            call.error = (
                f"the prompt may hold {self.input_bound:,} tokens, which is over"
                f" max_input_tokens ({settings.max_input_tokens:,})"
            )
            return
        self._request = await service.client.build(self.texts, self.schema)
        call.request = self._request.content.decode()
        self._most_input = min(
            len(self._request.content) + FRAMING_TOKENS, settings.max_input_tokens
        )

    def worst_case(self, call: Call) -> Decimal | None:
        if call.result == "rejected":
            return Decimal(0)
        return self.service.worst_case(self._most_input, _when(call))

    def payer(self, budgeted: bool) -> object:
        return self.service

    async def send(self, call: Call) -> None:
        exchange = await self.service.sender.send(self._request)
        self._delay = None
        if exchange.failure:
            call.result = "lost" if exchange.connected else "offline"
            call.error = (
                f"{'call lost' if exchange.connected else 'no connection'}: {exchange.failure}"
            )
            return
        status, body = call.http_status, call.response = exchange.status, exchange.body
        answer = read_answer(body) or Answer(is_reply=False)
        call.stop_reason, call.model = answer.finish, answer.model
        if status >= 300 or answer.error:
            # A delay speaks to the account, so the other episodes wait as well.
            self._delay = delay_asked(exchange.headers, body)
            until = time.monotonic() + (self._delay or 0)
            self._take_error(call, status, body if status >= 300 else answer.error)
            if call.result in ("busy", "aborted") and (self._delay or 0) <= _LONGEST_WAIT:
                self.service.quiet_until = max(self.service.quiet_until, until)
        elif answer.is_reply:
            self._take_answer(call, answer)
        else:
            reason = read_fault(status, body, self.service.dialect).reason
            call.result, call.error = "lost", f"HTTP {status} without a reply: {reason}"
        self._take_bill(call, answer.bill, dollars(exchange.headers.get(_COST_HEADER)))
        self._check_limit(call, answer)

    def before_attempt(self) -> Pause | None:
        seconds = self.service.quiet_until - time.monotonic()
        why = f"{self.service.settings.model}: rate limited"
        return Pause(seconds, why) if seconds > 0 else None

    def before_retry(self, failed: Call) -> Pause:
        settings, told = self.service.settings, self._delay
        why = f"{settings.model}: {failed.error}"
        if failed.result == "halt":
            raise Stopped(why)
        if failed.result == "offline":
            wait = min(max(self._offline / 2, 0.5), 30, settings.offline_wait - self._offline)
            self._offline += wait
            if wait <= 0:
                raise Stopped(f"{why}, for {self._offline:g} s")
            return Pause(wait, why)
        if told is not None and told > _LONGEST_WAIT:
            raise Stopped(f"{why}; it asks us to wait {told:.0f} s")
        self._failures += 1
        if self._failures > settings.service_retries:
            if "quota" in why.lower():  # it has outlasted any that is counted by the minute
                raise Stopped(f"{why} ({self._failures} attempts)")
            raise Unanswered(f"{failed.error} ({self._failures} attempts)")
        # The usual six waits for a rate limit outlast one that is counted by the minute.
        longest = min(2**self._failures / (1 if failed.http_status == 429 else 2), 60)
        return Pause(longest * random.uniform(0.5, 1) if told is None else told, why)

    def _take_error(self, call: Call, status: int, error: object) -> None:
        verdict, reason = read_fault(status, error, self.service.dialect)
        if verdict == "off_schema":
            call.result, call.reply, call.cut_short = "reply", "", "off_schema"
            return
        call.result, advice = _RESULTS[verdict]
        settings = self.service.settings
        has_answered = len(self.texts) > 2 or self.service.answered
        if verdict == "too_long" and _blames_max_tokens(reason, not has_answered):
            call.result = "halt"
            advice = (
                f"max_tokens ({settings.max_tokens:,}) leaves the prompt no room; lower it, or give"
                " the server a longer context"
            )
        elif verdict is None and not has_answered:
            call.result, advice = "halt", "no call has succeeded yet, so check the seat's settings"
        elif "requested parameters" in reason:
            advice = "no host takes all of the seat's settings; drop one, or set structured: text"
        elif verdict in ("parameter", "model") and self.schema and _is_about_form(reason):
            advice = f"the endpoint refuses structured: {settings.structured}; set structured: text"
        call.error = f"HTTP {status}: {reason}" + (f" ({advice})" if advice else "")

    def _take_answer(self, call: Call, answer: Answer) -> None:
        service, settings = self.service, self.service.settings
        if self._lost_history(answer):
            call.result = "halt"
            call.error = (
                "Ollama left out part of the conversation, which has outgrown its context window."
                " Start it with a larger OLLAMA_CONTEXT_LENGTH, such as 32768"
            )
            return
        as_tool = settings.structured == "tools"
        take_answer(call, answer, self.only_reasoning, settings.max_tokens, as_tool)
        service.answered += 1
        if (call.result, call.cut_short) == ("exhausted", "truncated"):
            service.exhausted += 1
            least, part = _EXHAUSTED_TOO_OFTEN
            if service.exhausted >= max(least, part * service.answered):
                self.stop = (
                    f"{settings.model}: {call.error} in {service.exhausted} of {service.answered}"
                    " calls; raise max_tokens, or lower the reasoning effort"
                )

    def _lost_history(self, answer: Answer) -> bool:
        """Ollama drops the oldest messages to fit its window. Only its count of tokens shows it."""
        is_ollama = self.service.settings.provider == "ollama" or answer.fingerprint == "fp_ollama"
        if not is_ollama or not answer.bill.usage:
            return False
        tokens = answer.bill.usage["input_tokens"]
        if not self.last_input_tokens:
            least = _LEAST_GROWTH * _TOKENS_A_CHARACTER * _characters(self.texts)
            return _SMALLEST_CUT <= tokens < least
        density = min(self.last_input_tokens / _characters(self.texts[:-2]), _TOKENS_A_CHARACTER)
        expected = density * _characters(self.texts[-2:])
        return tokens - self.last_input_tokens < _LEAST_GROWTH * expected

    def _take_bill(self, call: Call, bill: ReportedBill, by_header: Decimal | None) -> None:
        service, call.usage = self.service, bill.usage
        price = service.price_as_billed(bill)
        listed = price.cost(bill.usage, _when(call)) if price and bill.usage else None
        charged, entry = bill.cost, REPORTED
        if charged is None and by_header:
            charged, entry = by_header, {**REPORTED, "header": usd(by_header)}
        if charged is not None:
            call.cost_usd, call.price = usd(rounded_up(charged)), entry
            service.learn_markup(charged, listed)
        elif price and listed is not None:
            call.cost_usd, call.price = usd(listed), price.entry

    def _check_limit(self, call: Call, answer: Answer) -> None:
        """Stops the run if the provider ignores `max_tokens`. Some add a few tokens of their own,
        so an excess that the reservation covers is let pass.
        """
        most, price = self.service.most_output, self.service.price
        text = answer.text + answer.tool_arguments + answer.reasoning
        written = call.usage["output_tokens"] if call.usage else len(text) // _LONGEST_TOKEN
        if written <= most:
            return
        if price and call.cost_usd:
            over = Decimal(call.cost_usd) > price.worst_case(self._most_input, most, _when(call))
        else:
            over = written > most + self._most_input
        if over:
            self.stop = (
                f"{self.service.settings.model} wrote {written:,} tokens or more in one reply, and"
                f" seems to ignore max_tokens ({self.service.settings.max_tokens:,}), so no budget"
                " could be kept"
            )


def take_answer(
    call: Call,
    answer: Answer,
    only_reasoning: Callable[[str], bool],
    max_tokens: int | None = None,
    as_tool: bool = False,
) -> None:
    """Notes on the call whether an answer is the model's reply or its service's failure."""
    verdict, finish = answer.verdict, (answer.finish or "").lower()
    text = (answer.tool_arguments if as_tool else "") or answer.text
    if as_tool and "malformed" in finish:
        verdict = "off_schema"
    if verdict == "done" and not text.strip():
        text = answer.misplaced or text
    if verdict == "done" and not text.strip():
        written = answer.bill.usage["output_tokens"] if answer.bill.usage else 0
        if not (written or answer.reasoning):
            verdict = "aborted"
        elif max_tokens and written >= max_tokens:
            verdict = "truncated"
    if verdict == "truncated" and only_reasoning(text):
        limit = f"max_tokens ({max_tokens:,})" if max_tokens else "max_tokens"
        if finish in ("reasoning_deadline_exceeded", "continuation", "max_messages"):
            limit = f"the service's own limit ({answer.finish})"
        call.result, call.cut_short = "exhausted", "truncated"
        call.error = f"reasoning used up {limit} before an answer"
    elif verdict == "off_schema":
        call.result, call.reply, call.cut_short = "reply", "", "off_schema"
    elif verdict in ("done", "truncated"):
        call.result, call.reply = "reply", text
        call.cut_short = "truncated" if verdict == "truncated" else None
    elif verdict == "refused":
        call.result, call.cut_short = "refused", "refused"
        said = " ".join((answer.refusal or answer.finish or "").split())[:300]
        call.error = f"the model refused, or a content filter blocked its reply: {said}"
    elif verdict == "too_long":
        call.result, call.error = "exhausted", f"the context window is full: {answer.finish}"
    else:
        call.result = _RESULTS[verdict][0]
        call.error = f"the service aborted the reply, or sent none: finish reason {answer.finish!r}"


def _characters(texts: Sequence[str]) -> int:
    """Without reasoning, which a chat template may strip, or runs that make a single token."""
    spoken = " ".join(text.rpartition("</think>")[2] for text in texts)
    return len(re.sub(r"(\D)\1{2,}", r"\1", " ".join(spoken.split())))


def _blames_max_tokens(reason: str, is_first_call: bool) -> bool:
    """Whether a prompt that is called too long would fit, were less room set aside for a reply."""
    if re.search(r"you requested [1-9]\d* output tokens", reason, re.IGNORECASE):  # vLLM's words
        window = re.search(r"context length is (?:only )?(\d+)", reason)
        prompt = re.search(r"(\d+) input tokens", reason)
        return not (window and prompt and int(prompt[1]) >= int(window[1]))
    # If it leaves no room for the shortest prompt, it never will.
    return is_first_call and bool(re.search(_NO_ROOM, reason))


def _is_about_form(reason: str) -> bool:
    return any(w in reason.lower() for w in ("schema", "_format", "structured", "tool", "function"))


def _when(call: Call) -> datetime:
    return datetime.fromisoformat(call.started or "")
