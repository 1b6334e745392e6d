"""Whose fault an error is, whichever status carries it and however deeply it is nested."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from zopa.providers.dialects import CODES, Dialect, Verdict

_CODE_KEYS = {"code", "type", "status", "reason", "error_code", "status_code", "limit_source"}
_TEXT_KEYS = {"message", "msg", "raw", "error", "detail", "status_msg", "error_message", "reasons"}
_ECHOES = {"failed_generation", "flagged_input", "input"}  # our own text, which proves nothing
_MOST_READ = 100_000
_LONGEST_REASON = 500

_PARAMETERS = (
    "temperature|top_p|seed|max_\\w*tokens|reasoning|thinking|budget_tokens|tool_choice|tools"
    "|response_format|output_format|schema|structured.output|service_tier|extra_body"
)
# The first that matches decides, so a limit by the minute is not taken for a lack of credit.
_PHRASES: list[tuple[Verdict, str]] = [
    ("timed_out", r"litellm\.timeout|requesttimeout|gateway.time.?out"),
    ("too_long", "context.{0,12}(length|window|size|limit)|max\\w* (model|prompt|allowed) length"),
    ("too_long", "(prompt|input|messages?).{0,20}too (long|large)|request.{0,12}too large"),
    ("too_long", "input (token count|length)|model token limit|tokens to keep|`inputs` tokens"),
    ("too_long", "^ *too long"),
    ("refused", "flagged|moderation|content.{0,16}(filter|polic|risk)|usage polic"),
    ("refused", "inappropriate|safety.(system|filter|reason|check)|usage guidelines"),
    ("off_schema", "(output|generat\\w+|response) (did|does) not (match|conform|satisfy|follow)"),
    ("off_schema", "failed to (generate|validate) json|(error|failed) (parsing|to parse) tool"),
    ("credit", "per.?day|daily|per.?month|monthly"),
    ("passing", "per.?(min|sec)|\\b[rt]pm\\b|concurren"),
    ("credit", "insufficient.{0,12}(balance|credit|funds|quota)|(out of|no|more|enough) credit"),
    ("credit", "(credit|balance)s?\\b.{0,24}(low|exhaust|insufficient|depleted)|recharge"),
    ("credit", "usage limits|spend\\w*.limit|budget.{0,20}exceeded|exceeded.{0,12}budget"),
    ("key", "(invalid|incorrect|wrong|expired|missing|revoked).{0,8}api.?key|unauthenticated"),
    ("key", "api.?key.{0,16}(invalid|not valid|expired|revoked)|authentication.?(error|fail)"),
    ("model", "model.{0,80}(not (be )?found|not exist|decommissioned|no longer)|model_not_"),
    ("model", "(unknown|invalid|no such|not a valid) model|no endpoints found|unexpected endpoint"),
    ("model", "requires more system memory"),
    ("aborted", "has crashed"),
]
_BAD_PARAMETER = re.compile(
    f"\\b({_PARAMETERS})|(unsupported|unknown|unrecogni[sz]ed|unexpected|extra).{{0,20}}"
    "(param|field|argument|name|key|input|propert)|(not|n't) support",
    re.IGNORECASE,
)
_BY_STATUS: dict[int, Verdict] = {
    **dict.fromkeys((401, 403, 407), "key"),
    **dict.fromkeys((402, 412), "credit"),
    **dict.fromkeys((404, 405, 410, 501), "model"),
    **dict.fromkeys((409, 423, 424, 425, 429, 498), "passing"),
    408: "aborted",
    413: "too_long",
    **dict.fromkeys((499, 504, 524, 598, 599), "timed_out"),
}
_DELAY = re.compile(r"(?:retrydelay\W+|(?:again|retry) (?:in|after) )((?:[\d.]+ ?[a-z]+ ?){1,3})")
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hou": 3600}


class ServiceFault(NamedTuple):
    """`verdict` is None for a refusal of one request whose cause we cannot tell."""

    verdict: Verdict | None
    reason: str


def read_fault(status: int, error: object, dialect: Dialect) -> ServiceFault:
    """`error` is a body, or the part of a 200 that holds an error, as JSON data or as text."""
    leaves = [leaf for leaf in _leaves("error", error) if leaf[0] not in _ECHOES]
    codes = [text.lower() for key, text in leaves if key in _CODE_KEYS]
    texts = [_plain(text) for key, text in leaves if key in _TEXT_KEYS]
    reason = "; ".join(dict.fromkeys(filter(None, texts))) or " ".join(t for _, t in leaves)
    if status == 200:  # the status that the error would have had may be among its codes
        status = next((int(c) for c in codes if re.fullmatch("[45][0-9][0-9]", c)), status)
    named = (dialect.own_codes.get(code) or CODES.get(code) for code in reversed(codes))
    verdict = next(filter(None, named), None) or _by_words(status, leaves, " ".join(texts + codes))
    return ServiceFault(verdict, reason[:_LONGEST_REASON] or "no reason given")


def delay_asked(headers: Mapping[str, str], body: str) -> float | None:
    """Seconds, from a header or from the words of the error."""
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after", "")))
    with suppress(ValueError, TypeError):
        date = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, (date - datetime.now(UTC)).total_seconds())
    asked = _DELAY.search(body[:_MOST_READ].lower())
    parts = re.findall(r"(\d+(?:\.\d+)?) ?([a-z]{1,3})", asked[1]) if asked else []
    return sum(float(amount) * _UNITS.get(unit, 0) for amount, unit in parts) or None


def _by_words(status: int, leaves: list[tuple[str, str]], words: str) -> Verdict | None:
    by_status = _BY_STATUS.get(status)
    if by_status == "timed_out" or status == 401:
        return by_status
    if quotas := [text for key, text in leaves if key == "quotaid"]:
        return "credit" if any("PerDay" in quota for quota in quotas) else "passing"
    if any(key == "reasons" for key, _ in leaves):  # those of a moderation
        return "refused"
    for verdict, phrase in _PHRASES:
        ruled_out = verdict == "passing" and by_status in ("key", "credit")
        if not ruled_out and re.search(phrase, words, re.IGNORECASE):
            return verdict
    if by_status:
        return by_status
    if status == 200:
        return "aborted"
    if status >= 500:
        return "parameter" if re.search("invalid_request|unsupportedparam", words) else "passing"
    if status < 400:
        return "model"
    blamed = [text for key, text in leaves if key == "param"]
    if blamed and not re.match("messages|input|prompt|contents", blamed[0]):
        return "parameter"
    return "parameter" if _BAD_PARAMETER.search(words) else None


def _leaves(key: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each scalar with its key. Gateways put an upstream's error in a string, which is opened."""
    if depth > 20 or value is None:
        return
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _leaves(name.lower(), each, depth + 1)
    elif isinstance(value, list):
        for each in value[:20]:
            yield from _leaves(key, each, depth + 1)
    elif key in _ECHOES or not (inner := _json_within(text := str(value)[:_MOST_READ])):
        yield key, str(value)[:_MOST_READ]
    else:
        yield key, text[: inner[0]]
        yield from _leaves(key, inner[1], depth + 1)


def _json_within(text: str) -> tuple[int, object] | None:
    """Where the JSON that ends a text starts, and its value."""
    if start := re.search(r"(\[\s*)?\{", text):
        with suppress(ValueError, RecursionError):
            return start.start(), json.loads(text[start.start() :])
    return None


def _plain(text: str) -> str:
    """One line, and of a proxy's page only its words."""
    if text.lstrip().startswith("<"):
        text = html.unescape(re.sub(r"(?is)<(script|style)\b.*?(</\1>|$)|<[^<>]*>", " ", text))
    return " ".join(text.encode(errors="replace").decode().split())
