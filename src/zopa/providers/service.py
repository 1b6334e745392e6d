"""One model, and what all the calls to it share."""

import json
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from zopa.errors import InputError
from zopa.providers.body import check_body
from zopa.providers.dialects import dialect_of
from zopa.providers.prices import TokenPrice, find_price, rounded_up
from zopa.providers.settings import ModelSettings, Tier
from zopa.providers.wire import ReportedBill

if TYPE_CHECKING:
    from zopa.providers.client import Client
    from zopa.providers.http import Sender

FRAMING_TOKENS = 500
"""Room for what a provider adds to a prompt. Beyond that, a token is at least one byte."""

_UNLIMITED_REASONING = 32_768  # what is reserved for reasoning that no setting limits
_TIERS: dict[str, Tier] = {
    "default": "standard",
    "standard": "standard",
    "flex": "flex",
    "priority": "priority",
}


class Service:
    """A model's connection, price and counts. The client libraries are slow to import, so they
    are imported at first use.
    """

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.dialect = dialect_of(settings.provider, urlsplit(settings.base_url or "").hostname)
        self.quiet_until = 0.0
        self.answered = self.exhausted = 0
        self._markup = Decimal(1)

    @cached_property
    def price(self) -> TokenPrice | None:
        return find_price(self.settings)

    def price_as_billed(self, bill: ReportedBill) -> TokenPrice | None:
        """The price of the tier that served the call, with a rate for any cache writes."""
        price = self._tier_prices.get(bill.tier) or self.price
        return (
            price.with_cache_writes()
            if price and bill.usage and bill.usage.get("cache_write_tokens")
            else price
        )

    @cached_property
    def client(self) -> "Client":
        from zopa.providers.client import Client

        return Client(self.settings)

    @cached_property
    def sender(self) -> "Sender":
        from zopa.providers.http import Sender

        return Sender(self.settings.timeout, self.most_output)

    @property
    def most_output(self) -> int:
        """The most output tokens that one call can be billed for."""
        settings = self.settings
        if not self.dialect.reasoning_apart or settings.reasoning == "none":
            return settings.max_tokens
        return settings.max_tokens + (settings.thinking_budget or _UNLIMITED_REASONING)

    def worst_case(self, input_tokens: int, when: datetime) -> Decimal | None:
        """A call may be served, and billed, at the standard tier although another was asked for."""
        if self.price is None:
            return None
        price = self.price.with_cache_writes() if self._may_write_cache else self.price
        prices = [price]
        if self.settings.service_tier != "standard":
            prices.append(self._tier_prices.get("default") or price)
        most = max(each.worst_case(input_tokens, self.most_output, when) for each in prices)
        return rounded_up(self._markup * most)

    @property
    def _may_write_cache(self) -> bool:
        return self.dialect.bills_cache_writes or "claude" in self.settings.name.lower()

    @cached_property
    def _tier_prices(self) -> dict[str | None, TokenPrice | None]:
        """The price of each tier, by the name that replies give it."""
        return {
            name: find_price(replace(self.settings, service_tier=tier))
            for name, tier in _TIERS.items()
        }

    def learn_markup(self, charged: Decimal, listed: Decimal | None) -> None:
        """A gateway may route to a dearer host than its list shows, and may do so again."""
        if listed:
            self._markup = max(self._markup, charged / listed)

    async def check(self) -> None:
        """Raises `InputError` if no call could succeed. It costs nothing."""
        schema = {"type": "object", "properties": {}, "additionalProperties": False}
        wanted = None if self.settings.as_text else schema
        request = await self.client.build(["system", "user"], wanted)
        check_body(request.content.decode(), self.settings)
        self.dialect = dialect_of(self.settings.provider, request.url.host)
        if cause := await self.sender.unreachable(url := request.url):
            address = f"{url.scheme}://{url.netloc.decode()}"
            raise InputError(f"{self.settings.model}: cannot reach {address}: {cause}")

    async def close(self) -> None:
        if sender := vars(self).pop("sender", None):
            await sender.close()


def byte_count(*texts: object) -> int:
    """The size of the texts as JSON. It is an upper bound on their tokens."""
    return len(json.dumps(texts, ensure_ascii=False).encode())
