"""Requests to whatever may take time, cost money or fail, and the record of each attempt."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple, NotRequired, Self, TypedDict

from zopa.document import usd
from zopa.errors import Stopped

CallResult = Literal[
    "sent",
    "reply",
    "offline",
    "halt",
    "busy",
    "aborted",
    "rejected",
    "refused",
    "exhausted",
    "lost",
]
Charge = Literal["settled", "released", "unresolved"]
CutShort = Literal["truncated", "refused", "off_schema"]

CallRecord = Mapping[str, Any]
"""A call in a transcript. Ours have the fields of `Call`; another harness's may hold anything."""


class Usage(TypedDict):
    """Input includes cached tokens, and output includes reasoning."""

    input_tokens: int
    output_tokens: int
    cache_read_tokens: NotRequired[int]
    cache_write_tokens: NotRequired[int]
    reasoning_tokens: NotRequired[int]
    cache_write_1h_tokens: NotRequired[int]


@dataclass
class Call:
    """One attempt. Money is a decimal in text, and None where it is not known.

    `result` is `sent` until the attempt ends as one of:

    - `reply`: it was answered, perhaps with nothing of use;
    - `offline`: no connection was made;
    - `halt`: the key, quota, model or schema was refused, and so would every other call be;
    - `busy`: a rate limit or a server error;
    - `aborted`: the service broke off a reply that it had begun;
    - `rejected`: this prompt was not taken;
    - `refused`: the model declined, or a filter blocked its reply;
    - `exhausted`: the tokens ran out before any answer;
    - `lost`: it was sent, and no readable answer came back.

    A reply in plain words has its `reading`. A call that asks for such a reading has its `reader`.
    """

    party: str
    turn: int
    prompt: str
    number: int = 0
    result: CallResult = "sent"
    started: str | None = None
    request: str | None = None
    response: str | None = None
    http_status: int | None = None
    error: str | None = None
    reply: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    cut_short: CutShort | None = None
    usage: Usage | None = None
    latency_s: float | None = None
    price: dict[str, str] | None = None
    reserved_usd: str | None = None
    cost_usd: str | None = None
    invalid: str | None = None
    strict_json: bool | None = None
    reading: Mapping[str, object] | None = None
    reader: str | None = None

    @property
    def is_final(self) -> bool:
        """Whether the request ended here. Otherwise it may be sent again."""
        return self.result not in ("offline", "halt", "busy", "aborted")

    @property
    def charge(self) -> Charge:
        """An `unresolved` call may have been billed, so it keeps its reservation."""
        if self.usage or Decimal(self.cost_usd or 0):  # whatever else went wrong, it was billed
            return "settled"
        if self.result in ("offline", "halt", "busy", "rejected"):
            return "released"
        return "unresolved" if self.cost_usd is None else "settled"

    def to_json(self) -> CallRecord:
        record = {**vars(self), "charge": self.charge}
        for key in ("reading", "reader"):
            if record[key] is None:
                del record[key]
        return record

    @classmethod
    def from_json(cls, record: CallRecord) -> Self:
        return cls(**{key: value for key, value in record.items() if key != "charge"})


class Unanswered(Exception):
    """A seat could get no reply, so the episode's outcome is unknown.

    `by_service` is false where the call was lost with our own process.
    """

    def __init__(self, reason: str, by_service: bool = True) -> None:
        super().__init__(reason)
        self.by_service = by_service


class Pause(NamedTuple):
    seconds: float
    why: str


class RemoteRequest(ABC):
    """A question for a remote seat or reader. The journal sends it, unless its answer is saved."""

    stop: str | None = None
    """Set by `send`, if no further call of the run should be made after this one."""

    reader: str | None = None
    """The reader's name, if the request goes to a reader and not to the seat."""

    repeatable = False
    """Whether it is free, and can be asked again after a kill. Then only its answer is saved."""

    async def prepare(self, call: Call) -> None:  # noqa: B027
        """Writes on the call what will be sent. It must not cost anything."""

    @abstractmethod
    def worst_case(self, call: Call) -> Decimal | None:
        """The most that the attempt can cost, if that is known."""

    @abstractmethod
    def payer(self, budgeted: bool) -> object:
        """The account whose calls must stay within `worst_case`, or None if none must.

        An account's first call is sent alone, so that a wrong price costs only one call.
        """

    @abstractmethod
    async def send(self, call: Call) -> None:
        """Makes the attempt, and notes how it ended: its `result`, and its `reply` or `error`."""

    def before_attempt(self) -> Pause | None:
        return None

    def before_retry(self, failed: Call) -> Pause:
        """Raises `Unanswered` to give up the episode, or `Stopped` to leave it for later."""
        raise Stopped(failed.error)


def dollars(amount: Decimal | str | None) -> str:
    """For people to read: with cents, or with three digits if it is under a dollar."""
    if amount is None:
        return "unknown"
    value = Decimal(amount)
    return f"${value:,.2f}" if value >= 1 or not value else f"${value:.{2 - value.adjusted()}f}"


class SpendTotals(TypedDict):
    settled_usd: str | None
    reserved_usd: str | None
    unpriced_calls: int


@dataclass
class Spend:
    """`reserved` is held for calls in flight, and for ever for those that stay unresolved."""

    settled: Decimal = Decimal(0)
    reserved: Decimal = Decimal(0)
    unpriced_calls: int = 0

    @classmethod
    def of(cls, calls: Iterable[CallRecord]) -> Self:
        spend = cls()
        for call in calls:
            spend.add(call)
        return spend

    def add(self, call: CallRecord) -> None:
        if call["charge"] == "released":
            return
        if call["cost_usd"] is not None:
            self.settled += Decimal(call["cost_usd"])
        elif call["reserved_usd"] is not None:
            self.reserved += Decimal(call["reserved_usd"])
        else:
            self.unpriced_calls += 1

    def to_json(self) -> SpendTotals:
        """With a call of unknown price, the total is unknown too."""
        return {
            "settled_usd": None if self.unpriced_calls else usd(self.settled),
            "reserved_usd": None if self.unpriced_calls else usd(self.reserved),
            "unpriced_calls": self.unpriced_calls,
        }
