"""What a call costs. Money is decimal, and is rounded up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_CEILING, Decimal
from typing import cast

from zopa.calls import Usage
from zopa.document import usd
from zopa.providers.settings import ModelSettings, Tier

_SMALLEST = Decimal("1e-12")
REPORTED = {"source": "reported"}
"""The price entry of a call whose cost the service itself gave."""

_WRITE_PREMIUMS = {"cache_write": Decimal("1.25"), "cache_write_1h": Decimal(2)}
_LISTED_AS = {"openai-chat": "openai", "openai-responses": "openai"}


@dataclass(frozen=True)
class TokenPrice:
    """`entry` says where the rates come from, and is stored with each call."""

    entry: dict[str, str]
    _cost: Callable[[Usage, datetime], Decimal]

    def cost(self, usage: Usage, when: datetime) -> Decimal:
        return rounded_up(self._cost(usage, when))

    def worst_case(self, input_tokens: int, output_tokens: int, when: datetime) -> Decimal:
        """Writing the prompt to a cache can cost more than reading it plainly."""
        plain = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        read: Usage = {**plain, "cache_read_tokens": input_tokens}
        written: Usage = {**plain, "cache_write_tokens": input_tokens}
        return max(self.cost(usage, when) for usage in (plain, read, written))

    def with_cache_writes(self) -> "TokenPrice":
        """A user's price that gives no rate for them gets the usual premiums."""
        if self.entry["source"] != "settings":
            return self
        rates = {key: rate for key, rate in self.entry.items() if key != "source"}
        usual = {
            key: usd(Decimal(rates["input"]) * times) for key, times in _WRITE_PREMIUMS.items()
        }
        return _given(usual | rates)


def rounded_up(amount: Decimal) -> Decimal:
    return amount.quantize(_SMALLEST, ROUND_CEILING)


def find_price(settings: ModelSettings) -> TokenPrice | None:
    """The user's own price, or else the one that genai-prices lists. None if neither is known."""
    return _given(settings.price) if settings.price else _listed(settings)


def stored_price(entry: Mapping[str, str] | None) -> TokenPrice | None:
    """The price that a saved call was billed at, unless the price list has changed since."""
    if entry is None or entry["source"] == REPORTED["source"]:
        return None
    rates = {key: value for key, value in entry.items() if key != "source"}
    if entry["source"] == "settings":
        return _given(rates)
    model = f"{entry['provider']}:{entry['model']}"
    price = _listed(ModelSettings(model, service_tier=cast(Tier, entry["service_tier"])))
    return price if price and price.entry == entry else None


def _given(price: Mapping[str, str]) -> TokenPrice:
    rates = {key: Decimal(rate) for key, rate in price.items()}

    def cost(usage: Usage, when: datetime) -> Decimal:
        total = usage["input_tokens"] * rates["input"] + usage["output_tokens"] * rates["output"]
        for_an_hour = usage.get("cache_write_1h_tokens", 0)
        cached = {
            "cache_read": usage.get("cache_read_tokens", 0),
            "cache_write": usage.get("cache_write_tokens", 0) - for_an_hour,
            "cache_write_1h": for_an_hour,
        }
        for use, tokens in cached.items():
            total += tokens * (rates.get(use, rates["input"]) - rates["input"])
        return total / 1_000_000

    return TokenPrice({"source": "settings", **price}, cost)


def _listed(settings: ModelSettings) -> TokenPrice | None:
    import genai_prices
    from genai_prices import calc_price

    probe = genai_prices.Usage(input_tokens=1)
    provider = _LISTED_AS.get(settings.provider, settings.provider)
    try:
        try:
            found = calc_price(
                probe, settings.name, provider_api_url=settings.base_url or "unknown"
            )
        except LookupError:
            found = calc_price(probe, settings.name, provider_id=provider)
    except LookupError:
        return None
    if found.model_price.input_mtok is None or found.model_price.output_mtok is None:
        return None
    tier = {} if settings.service_tier == "standard" else {"service_tier": settings.service_tier}
    if tier and not any(variant.when == tier for variant in found.model.price_variants or ()):
        return None

    def cost(usage: Usage, when: datetime) -> Decimal:
        billed = genai_prices.Usage(
            input_tokens=usage["input_tokens"],
            output_tokens=usage["output_tokens"],
            cache_read_tokens=usage.get("cache_read_tokens"),
            cache_write_tokens=usage.get("cache_write_tokens"),
            cache_write_1h_tokens=usage.get("cache_write_1h_tokens"),
        )
        return found.model.calc_price(
            billed, found.provider, genai_request_timestamp=when, price_context=tier
        ).total_price

    entry = {
        "source": f"genai-prices {genai_prices.__version__}",
        "provider": found.provider.id,
        "model": found.model.id,
        "service_tier": settings.service_tier,
    }
    return TokenPrice(entry, cost)
