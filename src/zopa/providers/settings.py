"""What can be set about the calls to a model."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple, get_args
from urllib.parse import urlsplit

from zopa.document import Node, usd
from zopa.document.settings import json_object
from zopa.document.shapes import NAME, RecordShape, Shape, choice, decimal, either, real, whole

DEFAULTS_VERSION = 3
"""A label for runs, raised whenever the same settings would make another request."""

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Tier = Literal["standard", "flex", "priority"]
Structured = Literal["schema", "tools", "text", "free"]

_ANSWER_TOKENS = 4096
_TOKENS_BY_EFFORT = {"low": 8192, "medium": 16_384, "high": 32_000, "xhigh": 64_000, "max": 64_000}
_TOKENS_A_SECOND = 40  # a slow model's pace, at which a long reply must still be in time
_SECRET = re.compile(r"api.?key|secret|password|authorization", re.IGNORECASE)
_NOT_EXTRA = re.compile(
    r"models?|messages|input|contents|stream|n|best_of|candidateCount|service_tier|n_predict"
    r"|max_?(completion_|output_?|new_)?tokens",
    re.IGNORECASE,
)


class _Rates(NamedTuple):
    input: Annotated[Decimal, decimal(0), "For the prompt."]
    output: Annotated[Decimal, decimal(0), "For the reply, with its reasoning."]
    cache_read: Annotated[Decimal | None, decimal(0), "For input read from the cache."] = None
    cache_write: Annotated[Decimal | None, decimal(0), "For input written to the cache."] = None


_RATES = RecordShape(_Rates)


def _price(node: Node) -> dict[str, str]:
    if not node.is_mapping:
        parts = node.text().split("/")
        if len(parts) != 2:
            node.fail("expected USD a million tokens, as {input: 0.4, output: 1.6} or 0.4/1.6")
        node = node.holding({"input": parts[0], "output": parts[1]})
    return {key: usd(rate) for key, rate in sorted(_RATES.values(_RATES.nodes(node)).items())}


def _address(node: Node) -> str:
    try:
        url = urlsplit(node.name())
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        node.fail("expected an address such as http://127.0.0.1:8080/v1")
    if url.username or url.query:
        node.fail("an address is stored, so it may hold no password or query; keys go in .env")
    return node.name().rstrip("/")


def _extra_body(node: Node) -> dict[str, object]:
    if isinstance(node.value, str):
        node = node.holding(json_object(node.value) or node.value)
    _check_extra(node)
    try:
        return dict(json.loads(json.dumps(node.data(), allow_nan=False)))
    except (TypeError, ValueError) as error:
        node.fail(f"it must be JSON: {error}")


def _check_extra(node: Node, nested: bool = False) -> None:
    for key, child in node.items().items():
        if _SECRET.search(key):
            child.fail("settings are stored, so they may hold no key; keys go in .env")
        if not nested and _NOT_EXTRA.fullmatch(key):
            child.fail("the budget rests on this field, so only the seat's own settings may set it")
        if child.is_mapping:
            _check_extra(child, nested or key != "generationConfig")


@dataclass(frozen=True)
class ModelSettings:
    """`price` holds USD a million tokens, as decimals in text."""

    model: str
    base_url: Annotated[
        str | None,
        Shape(_address, {"type": "string", "pattern": "^https?://"}),
        "Speak OpenAI Chat Completions to this address.",
    ] = None
    max_tokens: Annotated[
        int, whole(1, 10**7), "The most that one reply may take. By default, more with reasoning."
    ] = 4096
    temperature: Annotated[float | None, real(0, 2), "By default, the provider's."] = None
    reasoning: Annotated[
        Effort | None, choice(get_args(Effort), "effort"), "The effort of reasoning."
    ] = None
    service_tier: Annotated[Tier, choice(get_args(Tier), "tier"), "The provider's tier."] = (
        "standard"
    )
    structured: Annotated[
        Structured,
        choice(get_args(Structured), "kind of output"),
        "The move as JSON held to a schema, in a tool call or in text; or free talk, for a reader.",
    ] = "schema"
    service_retries: Annotated[
        int, whole(0, 100), "Further tries after a rate limit or a server error."
    ] = 6
    timeout: Annotated[float, real(0.01, 86_400), "Seconds to wait for a reply."] = 300.0
    offline_wait: Annotated[
        float, real(0, 10**6), "Seconds without a connection before the run pauses."
    ] = 60.0
    max_input_tokens: Annotated[
        int, whole(1, 10**8), "A longer prompt makes its episode unknown."
    ] = 100_000
    price: Annotated[
        dict[str, str] | None,
        either(_price, _RATES, NAME.with_schema(type="string", pattern="^[^/]+/[^/]+$")),
        "USD a million tokens.",
    ] = None
    thinking_budget: Annotated[
        int | None, whole(1, 10**7), "The most tokens of reasoning, in place of an effort."
    ] = None
    top_p: Annotated[float | None, real(0, 1), "By default, the provider's."] = None
    seed: Annotated[int | None, whole(), "The provider's seed for sampling."] = None
    extra_body: Annotated[
        dict[str, object] | None,
        Shape(_extra_body, {"type": ["object", "string"]}),
        "Further fields for each request.",
    ] = None

    @property
    def as_text(self) -> bool:
        """Whether the request asks for no form."""
        return self.structured in ("text", "free")

    @property
    def sampling(self) -> dict[str, float]:
        """Those of `temperature`, `top_p` and `seed` that are set."""
        every = {"temperature": self.temperature, "top_p": self.top_p, "seed": self.seed}
        return {name: value for name, value in every.items() if value is not None}

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0].lower()

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]


MODEL_SETTINGS = RecordShape(ModelSettings)
MODEL_KEYS = tuple(MODEL_SETTINGS.keys)


def parse_settings(model: str, given: Mapping[str, Node]) -> ModelSettings:
    """Of a seat's settings, it reads those in `MODEL_KEYS`."""
    settings = ModelSettings(model, **MODEL_SETTINGS.values(given))
    budget = settings.thinking_budget
    if "max_tokens" not in given:
        by_effort = _TOKENS_BY_EFFORT.get(settings.reasoning or "", _ANSWER_TOKENS)
        tokens = budget + _ANSWER_TOKENS if budget else by_effort
        seconds = max(settings.timeout, tokens / _TOKENS_A_SECOND)
        timeout = settings.timeout if "timeout" in given else seconds
        settings = replace(settings, max_tokens=tokens, timeout=timeout)
    if budget and settings.reasoning:
        given["thinking_budget"].fail("give either this or reasoning; providers refuse both")
    if budget and budget >= settings.max_tokens:
        given["thinking_budget"].fail(f"it leaves none of max_tokens ({settings.max_tokens:,})")
    return settings
