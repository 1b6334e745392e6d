"""Asking a model for its next message: whose fault a failure is, what it cost, and what follows."""

import random
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from zopa.calls import Call, CallResult, Pause, Request, Unanswered
from zopa.document import usd
from zopa.errors import Stopped
from zopa.providers.dialects import Verdict
from zopa.providers.faults import delay_asked, read_fault
from zopa.providers.prices import REPORTED, rounded_up
from zopa.providers.service import FRAMING_TOKENS, Service
from zopa.providers.wire import Answer, Bill, dollars, read_answer

_LONGEST_WAIT = 600
_NO_ROOM = "max_tokens.*too large|too large.*tokens per min"
_LONGEST_TOKEN = 10  # characters, as a mean over a long text
_EXHAUSTED_TOO_OFTEN = (3, 0.05)  # so many calls, and such a part of those that were answered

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
class Completion(Request):
    """`input_bound` is what is known of the tokens in `texts`.

    `only_reasoning` tells whether a text holds no answer.
    """

    service: Service
    texts: Sequence[str]
    schema: dict[str, object] | None
    input_bound: int
    only_reasoning: Callable[[str], bool]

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
        is_opening = len(self.texts) == 2 and not self.service.answered
        if is_opening and verdict == "too_long" and re.search(_NO_ROOM, reason):
            verdict = "parameter"  # if it leaves no room for the shortest prompt, it never will
        call.result, advice = _RESULTS[verdict]
        structured = self.service.settings.structured
        if verdict in ("parameter", "model") and self.schema and _is_about_form(reason):
            advice = f"the endpoint refuses structured: {structured}; set structured: text"
        call.error = f"HTTP {status}: {reason}" + (f" ({advice})" if advice else "")

    def _take_answer(self, call: Call, answer: Answer) -> None:
        verdict, settings = answer.verdict, self.service.settings
        text = answer.tool_arguments if settings.structured == "tools" else ""
        text = text or answer.text
        if settings.structured == "tools" and "malformed" in (answer.finish or "").lower():
            verdict = "off_schema"
        if verdict == "done" and not text.strip():
            text = answer.misplaced or text
        if verdict == "done" and not text.strip():
            written = answer.bill.usage["output_tokens"] if answer.bill.usage else 0
            if not (written or answer.reasoning):
                verdict = "aborted"
            elif written >= settings.max_tokens:
                verdict = "truncated"
        self.service.answered += 1
        if verdict == "truncated" and self.only_reasoning(text):
            self._exhausted(call)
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
            call.error = (
                f"the service aborted the reply, or sent none: finish reason {answer.finish!r}"
            )

    def _exhausted(self, call: Call) -> None:
        service, (least, part) = self.service, _EXHAUSTED_TOO_OFTEN
        call.result, call.cut_short = "exhausted", "truncated"
        call.error = (
            f"reasoning used up max_tokens ({service.settings.max_tokens:,}) before an answer"
        )
        service.exhausted += 1
        if service.exhausted >= max(least, part * service.answered):
            self.stop = (
                f"{service.settings.model}: {call.error} in {service.exhausted} of"
                f" {service.answered} calls; raise max_tokens, or lower the reasoning effort"
            )

    def _take_bill(self, call: Call, bill: Bill, by_header: Decimal | None) -> None:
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
        """Only by more than the reserve's slack, since some count a few tokens of their own."""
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


def _is_about_form(reason: str) -> bool:
    return any(w in reason.lower() for w in ("schema", "_format", "structured", "tool", "function"))


def _when(call: Call) -> datetime:
    return datetime.fromisoformat(call.started or "")
