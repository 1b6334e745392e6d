"""The budget. Settled plus reserved money never passes it, however many calls are in flight."""

import asyncio
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from zopa.calls import Call, Pause, RemoteRequest, Spend
from zopa.document import usd
from zopa.errors import InputError, Stopped
from zopa.seats import Agent, Remote
from zopa.store.file import Store
from zopa.store.plan import last_change

_SECONDS_BETWEEN_NOTES = 5


def require_prices(agents: Iterable[Agent]) -> None:
    for agent in agents:
        if isinstance(agent.player, Remote):
            require_price(agent.label, agent.player.without_price())


def require_price(name: str, advice: str | None) -> None:
    """There is `advice` on how to set a price only where none is known."""
    if advice:
        raise InputError(f"{name}: its price is unknown, so a budget cannot be kept; {advice}")


def limit_in_force(store: Store, given: Decimal | None) -> Decimal | None:
    """A budget once set holds until another is given: forgetting a flag must not lift it."""
    last = last_change(store, "budget")
    if given is None and last and last["value"] is not None:
        return Decimal(last["value"])
    return given


class Budget:
    """Reserves money for each call, and settles it afterwards.

    Every call passes through here, with or without a `limit`, so this is also where work is
    halted. `spend` covers the calls that have ended.
    """

    def __init__(self, limit: Decimal | None) -> None:
        self.limit, self.spend = limit, Spend()
        self._least_reserve = Decimal(0)
        self._on_trial: set[object] = set()  # payers whose first call is in flight
        self._tried: set[object] = set()
        self.halted: str | None = None
        self.in_flight, self._held = 0, Decimal(0)
        self._changed = asyncio.Event()
        self._halting = asyncio.Event()
        self._noted = -float("inf")

    def charge(self, earlier: Call) -> None:
        """Counts a call that an earlier start of the run made."""
        self.spend.add(earlier.to_json())
        if _overran(earlier):
            self._least_reserve = max(self._least_reserve, 2 * Decimal(earlier.cost_usd or 0))

    @property
    def left(self) -> Decimal | None:
        return None if self.limit is None else self.limit - self._committed

    @property
    def _committed(self) -> Decimal:
        return self.spend.settled + self.spend.reserved + self._held

    def halt(self, reason: str) -> None:
        """No further call is sent. Those in flight are still awaited and saved."""
        self.halted = self.halted or reason
        self._halting.set()
        self._changed.set()

    async def until_halted(self) -> None:
        await self._halting.wait()

    async def reserve(self, call: Call, request: RemoteRequest) -> None:
        payer = request.payer(self.limit is not None)
        while not self.halted:
            if payer not in self._on_trial and (pause := request.before_attempt()):
                await self.back_off(pause)
            if payer not in self._on_trial:
                needed = self._reserve_for(request.worst_case(call))
                if self._fits(needed or Decimal(0)):
                    break
            if not self.halted:
                self._changed.clear()
                await self._changed.wait()
        if self.halted:
            raise Stopped(self.halted)
        call.reserved_usd = None if needed is None else usd(needed)
        self.in_flight += 1
        self._held += needed or 0
        if payer is not None and payer not in self._tried:
            self._on_trial.add(payer)

    def settle(self, call: Call, request: RemoteRequest) -> None:
        payer = request.payer(self.limit is not None)
        self.in_flight -= 1
        self._held -= Decimal(call.reserved_usd or 0)
        self.spend.add(call.to_json())
        self._on_trial.discard(payer)
        if call.result == "reply":
            self._tried.add(payer)
        self._changed.set()
        reason = request.stop
        if not reason and payer is not None and _overran(call):
            reason = (
                f"a call cost ${call.cost_usd}, more than the ${call.reserved_usd} that"
                f" {'its price' if call.price else 'max_cost_usd'} reserved for it. If you resume,"
                " every call will reserve twice what it cost"
            )
        if reason and not self.halted:  # logged here, since no episode may be left to report it
            logging.getLogger("zopa").warning(reason)
            self.halt(reason)

    def _reserve_for(self, worst: Decimal | None) -> Decimal | None:
        return worst and max(worst, self._least_reserve)

    def _fits(self, needed: Decimal) -> bool:
        """Whether a call fits now. If it never can, since none is in flight, the run is halted."""
        if self.limit is None:
            return True
        committed = self._committed
        if self.spend.unpriced_calls:
            self.halt(
                f"the cost of {self.spend.unpriced_calls:,} earlier calls is unknown, so a budget"
                " cannot be kept in this run"
            )
        elif committed + needed <= self.limit:
            return True
        elif not self.in_flight:
            self.halt(
                f"the budget of ${usd(self.limit)} is reached: ${usd(committed)} is spent or"
                f" unresolved, and the next call may cost ${usd(needed)}"
            )
        return False

    async def back_off(self, pause: Pause) -> None:
        if time.monotonic() - self._noted > _SECONDS_BETWEEN_NOTES:
            self._noted = time.monotonic()
            logging.getLogger("zopa").warning(f"{pause.why}; trying again in {pause.seconds:.1f} s")
        with suppress(TimeoutError):
            await asyncio.wait_for(self._halting.wait(), pause.seconds)
        if self.halted:
            raise Stopped(self.halted)


def _overran(call: Call) -> bool:
    return call.reserved_usd is not None and Decimal(call.cost_usd or 0) > Decimal(
        call.reserved_usd
    )
