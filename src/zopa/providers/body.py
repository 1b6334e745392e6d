"""The body of a request: each of a seat's settings is in it as asked, or the seat is refused.

The library that builds a request drops or bends whatever it believes a model not to take.
"""

import json
import logging
import re
from typing import Any

from zopa.errors import InputError
from zopa.providers.dialects import Dialect
from zopa.providers.settings import ModelSettings

_LEAST_CLAUDE_BUDGET = 1024


def shaped(body: bytes, settings: ModelSettings, dialect: Dialect) -> bytes:
    """The library's body, with what the provider needs besides and with `extra_body`."""
    ignored = dialect.limit == "max_tokens" and b'"max_completion_tokens":' in body
    passed_on = _passed_on(settings, dialect)
    if not (ignored or passed_on or settings.thinking_budget or settings.extra_body):
        return body
    data = json.loads(body)
    if ignored and "max_completion_tokens" in data:
        data["max_tokens"] = data.pop("max_completion_tokens")
    if settings.thinking_budget and not {"generationConfig", "thinking"} & data.keys():
        _merge(data, _thinking(settings, dialect))
    _merge(data, passed_on)
    _merge(data, settings.extra_body or {})
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()


def _passed_on(settings: ModelSettings, dialect: Dialect) -> dict[str, Any]:
    """The library cannot know what a user's own server takes, so that server is left to judge."""
    fields: dict[str, Any] = dict(dialect.extra_body)
    if settings.base_url or settings.provider == "ollama":
        asked = {**settings.sampling, "reasoning_effort": settings.reasoning}
        fields |= {key: value for key, value in asked.items() if value is not None}
    elif settings.provider == "anthropic" and settings.reasoning == "none":
        fields["thinking"] = {"type": "disabled"}
    return fields


def is_strict(schema: dict[str, object]) -> bool:
    """Whether strict mode takes the schema. OpenAI's allows no quote mark in a property's name."""
    return not re.search(r'\\"[^"]*": \{', json.dumps(schema))


def check_body(body: str, settings: ModelSettings) -> None:
    """Raises `InputError` for a setting that the request does not carry as it was given."""
    model, sent = settings.model, _fields(json.loads(body))
    limits = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
    if settings.max_tokens not in map(sent.get, limits):
        raise InputError(f"{model}: max_tokens would not be sent as given, so cost has no limit")
    for name, value in settings.sampling.items():
        if sent.get(name, sent.get("topP") if name == "top_p" else None) != value:
            raise InputError(
                f"{model}: {name} cannot be sent, since this model or its API takes none, or none"
                " beside the seat's other settings. Leave it out"
            )
    tier, asked = sent.get("service_tier", sent.get("serviceTier")), settings.service_tier
    if asked != "standard" and tier != asked and (asked, tier) != ("priority", "auto"):
        raise InputError(f"{model}: this provider has no service_tier {asked}. Leave it out")
    if "claude" in model.lower() and 0 < (settings.thinking_budget or 0) < _LEAST_CLAUDE_BUDGET:
        raise InputError(f"{model}: thinking_budget must be at least {_LEAST_CLAUDE_BUDGET:,}")
    if settings.reasoning:
        _check_reasoning(sent, settings)


def _check_reasoning(sent: dict[str, Any], settings: ModelSettings) -> None:
    """A model that takes only a budget of tokens is sent the one that stands for the effort."""
    asked, start = settings.reasoning, f"{settings.model}: reasoning {settings.reasoning}"
    effort = sent.get("reasoning_effort") or sent.get("effort") or sent.get("thinking_level")
    budget = sent.get("budget_tokens", sent.get("thinking_budget"))
    if effort:
        if effort.lower() != asked:
            raise InputError(f"{start} would be sent as {effort.lower()}; ask for that instead")
    elif budget:
        tokens = f"{start} would be sent as {budget:,} tokens of thinking"
        if asked == "none":
            raise InputError(f"{tokens}, since this model cannot turn it off; ask for minimal")
        if budget >= settings.max_tokens or (budget == _LEAST_CLAUDE_BUDGET and asked != "minimal"):
            raise InputError(f"{tokens}, for want of room; max_tokens must be greater")
        logging.getLogger("zopa").warning(f"{start} is sent as {budget:,} tokens of thinking")
    elif asked != "none" or not (budget == 0 or sent.get("type") == "disabled"):
        raise InputError(
            f"{start} cannot be sent to this model. Leave it out, or give the provider's own field"
            " in extra_body"
        )


def _fields(data: dict[str, Any]) -> dict[str, Any]:
    """The settings in a body, from whichever of the providers' groups holds them."""
    fields = dict(data)
    for group in ("generationConfig", "thinkingConfig", "thinking", "reasoning", "output_config"):
        if isinstance(inner := fields.get(group), dict):
            fields = inner | fields
    return fields


def _thinking(settings: ModelSettings, dialect: Dialect) -> dict[str, Any]:
    if not dialect.thinking_budget:
        raise InputError(
            f"{settings.model}: zopa knows no field for this provider's thinking_budget; set"
            " reasoning instead, or give the field in extra_body"
        )
    value: Any = settings.thinking_budget
    for key in reversed(dialect.thinking_budget):
        value = {key: value, **({"type": "enabled"} if key == "budget_tokens" else {})}
    return dict(value)


def _merge(data: dict[str, Any], extra: dict[str, Any]) -> None:
    for key, value in extra.items():
        if isinstance(value, dict):
            data[key] = data[key] if isinstance(data.get(key), dict) else {}
            _merge(data[key], value)
        else:
            data[key] = value
