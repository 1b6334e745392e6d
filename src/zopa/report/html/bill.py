"""Tokens, cost and latency, from calls that another harness may have recorded in its own way."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from zopa.calls import CallRecord, Spend, dollars
from zopa.document import to_decimal
from zopa.report.formats import number
from zopa.report.grid import Grid
from zopa.report.html.calls import fault


@dataclass
class Bill:
    """Calls whose tokens or cost are not known are counted, so that a sum never passes for all.

    A call is `cut_off` if our own process ended before its answer came.
    """

    calls: int = 0
    in_flight: int = 0
    cut_off: int = 0
    failed: int = 0
    invalid: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    unmetered: int = 0
    spend: Spend = field(default_factory=Spend)
    seconds: list[float] = field(default_factory=list)

    @classmethod
    def of(cls, calls: Iterable[CallRecord]) -> "Bill":
        bill = cls()
        for call in calls:
            bill.add(call)
        return bill

    def add(self, call: CallRecord) -> None:
        if call.get("in_flight"):
            self.in_flight += 1
            return
        self.calls += 1
        self.cut_off += call.get("result") == "sent"
        self.invalid += bool(call.get("invalid"))
        self.failed += fault(call) is not None and not (
            call.get("invalid") or call.get("result") == "sent"
        )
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
        self.spend.add({"charge": "settled", "cost_usd": cost, "reserved_usd": None})

    def tokens(self, count: int) -> str:
        return _at_least(f"{count:,}", bool(count), self.unmetered)

    @property
    def cost(self) -> str:
        settled = self.spend.settled
        return _at_least(dollars(settled), bool(settled), self.spend.unpriced_calls)


def cost_grid(calls: Iterable[tuple[str, CallRecord]]) -> Grid:
    """Each call comes with the agent that made it."""
    bills: dict[str, Bill] = defaultdict(Bill)
    for agent, call in calls:
        bills[agent].add(call)
    rows = [
        [
            agent,
            f"{bill.calls:,}",
            f"{bill.in_flight:,}",
            f"{bill.cut_off:,}",
            f"{bill.failed:,}",
            f"{bill.invalid:,}",
            bill.tokens(bill.tokens_in),
            bill.tokens(bill.tokens_out),
            bill.cost,
            *(_latency(bill.seconds, level) for level in (50, 95)),
        ]
        for agent, bill in sorted(bills.items())
    ]
    headers = [
        "Agent",
        "Calls",
        "In flight",
        "Cut off",
        "Service errors",
        "Invalid replies",
        "Tokens in",
        "Tokens out",
        "Cost",
    ]
    headers += ["Median latency", "95th percentile"]
    unsettled = sum(bill.spend.unpriced_calls for bill in bills.values())
    rare = {
        "In flight": any(bill.in_flight for bill in bills.values()),
        "Cut off": any(bill.cut_off for bill in bills.values()),
    }
    notes = [
        rare["In flight"] and "A call in flight is counted and priced once it is answered.",
        rare["Cut off"] and "A call is cut off if the run ended before its answer came.",
        unsettled and f"Calls with no settled price: {unsettled:,}. They may have been billed.",
    ]
    grid = Grid("Cost and latency", headers, rows, note=" ".join(n for n in notes if n) or None)
    return grid.without(*(header for header, occurs in rare.items() if not occurs))


def _latency(seconds: Sequence[float], level: int) -> str:
    return f"{number(float(np.percentile(seconds, level)))} s" if seconds else "unknown"


def _at_least(total: str, anything: bool, missing: int) -> str:
    return total if not missing else f"≥ {total}" if anything else "unknown"


def _amount(record: object, *keys: str) -> Decimal | None:
    found = (to_decimal(record.get(key)) for key in keys) if isinstance(record, Mapping) else ()
    return next((n for n in found if n is not None and (n == 0 or 1e-18 < n < 1e18)), None)
