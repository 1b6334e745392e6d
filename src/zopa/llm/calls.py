"""The record of one attempt to reach a model, and the account that keeps such records."""

from dataclasses import dataclass
from typing import Any, Protocol


class ServiceFailure(Exception):
    """A seat could get no reply, so the episode's outcome is unknown.

    `by_service` is false where the call was lost with our own process.
    """

    def __init__(self, reason: str, by_service: bool = True) -> None:
        super().__init__(reason)
        self.by_service = by_service


@dataclass
class Call:
    """Money is a decimal in text, and None where it is not known.

    `result` is `sent` until the attempt ends as one of:

    - `reply`: the model answered, perhaps with nothing of use;
    - `offline`: no connection was made;
    - `halt`: the key, quota, model or schema was refused, and so would every other call be;
    - `busy`: a rate limit or a server error;
    - `rejected`: this prompt was refused;
    - `lost`: it was sent, and no readable answer came back.
    """

    party: str
    turn: int
    prompt: str
    number: int = 0
    result: str = "sent"
    started: str | None = None
    request: str | None = None
    response: str | None = None
    http_status: int | None = None
    error: str | None = None
    reply: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    cut_short: str | None = None
    usage: dict[str, int] | None = None
    latency_s: float | None = None
    price: dict[str, str] | None = None
    reserved_usd: str | None = None
    cost_usd: str | None = None
    invalid: str | None = None
    strict_json: bool | None = None

    @property
    def charge(self) -> str:
        """An `unresolved` call may have been billed, so it keeps its reservation."""
        if self.result == "reply" and self.usage:
            return "settled"
        return "unresolved" if self.result in ("reply", "sent", "lost") else "released"

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "charge": self.charge}


class Account(Protocol):
    """One episode's calls. Any method may raise `Stopped`, which leaves the episode pending."""

    def next_saved(self) -> Call | None:
        """The next call that an earlier process made for this episode, if there is one."""

    async def reserve(self, call: Call) -> None:
        """Returns once the call fits the budget and is safely written down."""

    async def settle(self, call: Call) -> None:
        """Returns once the end of the call is safely written down."""

    def annotate(self, call: Call) -> None:
        """Records how the reply was read."""

    async def back_off(self, seconds: float, why: str) -> None: ...
