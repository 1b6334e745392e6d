"""The likely cost of the rest of a run: what is left, times the ratio of billed to estimated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from zopa.calls import CallRecord, Spend
from zopa.document import usd
from zopa.seats import Remote
from zopa.store import Assignment
from zopa.study.plan import Plan

TYPICAL_LENGTH = Decimal("0.7")
"""The fraction of its rounds that an episode is assumed to use, until there are bills to go by."""


@dataclass
class _Turns:
    """A number of turns, and their estimated cost. Turns without an estimate count $1 each."""

    count: int = 0
    estimate: Decimal = Decimal(0)

    def add(self, estimates: Sequence[Decimal], times: int = 1) -> None:
        self.count += times * len(estimates)
        self.estimate += times * sum(estimates)


@dataclass
class _Account:
    """One agent's turns, up to every episode's deadline.

    A turn is `done` once it is billed, or once its episode has ended before it. So the ratio of
    `billed` to `done` reflects both the size of the replies and the length of the episodes.
    """

    has_estimates: bool = True
    left: _Turns = field(default_factory=_Turns)
    done: _Turns = field(default_factory=_Turns)
    unresolved: _Turns = field(default_factory=_Turns)
    billed: Spend = field(default_factory=Spend)
    replies: int = 0

    def likely_calls(self) -> Decimal:
        if not self.replies:
            return self.left.count * TYPICAL_LENGTH
        return Decimal(self.left.count * self.replies) / self.done.count

    def likely_cost(self, turns: _Turns) -> Decimal | None:
        if not turns.estimate:
            return Decimal(0)
        if self.replies and self.done.estimate:
            return turns.estimate * self.billed.settled / self.done.estimate
        if self.has_estimates and not self.unresolved.count:
            return turns.estimate * TYPICAL_LENGTH
        return None


class _PaidSeat(NamedTuple):
    account: _Account
    estimates: Sequence[Decimal]


class Projection:
    """`todo` are the assignments still to be played. Only they count as left."""

    def __init__(self, plan: Plan, todo: Iterable[Assignment]) -> None:
        self._plan = plan
        self._accounts: dict[str, _Account] = defaultdict(_Account)
        self._seatings: dict[tuple[str, tuple[str, ...]], dict[str, _PaidSeat]] = {}
        self._taken: dict[str, dict[int, str]] = defaultdict(dict)  # who took which turn
        remote = list(filter(plan.has_remote_seat, todo))
        self._todo = {assignment.id for assignment in remote}
        for seating, count in Counter((each.game, each.seats) for each in remote).items():
            for account, estimates in self._seats(*seating).values():
                account.left.add(estimates, count)

    def record(self, assignment: Assignment, calls: Iterable[CallRecord]) -> None:
        """Takes in the calls of some turns. A turn that is replayed on a resume counts once."""
        taken = self._taken[assignment.id]
        charged = (call for call in calls if call["charge"] != "released")
        for (number, party), group in groupby(charged, itemgetter("turn", "party")):
            if number in taken:
                continue
            account, estimates = self._seats(assignment.game, assignment.seats)[party]
            earlier, turn = Counter(taken.values())[party], list(group)
            estimate, taken[number] = estimates[earlier : earlier + 1], party
            if assignment.id in self._todo:
                account.left.add(estimate, -1)
            if any(call["cost_usd"] is None for call in turn):
                account.unresolved.add(estimate)
                continue
            account.done.add(estimate)
            for call in turn:
                account.billed.add(call)
                account.replies += call["result"] == "reply"

    def end(self, assignment: Assignment, *, known: bool) -> None:
        """An episode that a failure cut short does not show how long episodes last."""
        taken = Counter(self._taken.pop(assignment.id, {}).values())
        for party, (account, estimates) in self._seats(assignment.game, assignment.seats).items():
            unplayed = estimates[taken[party] :]
            if assignment.id in self._todo:
                account.left.add(unplayed, -1)
            if known:
                account.done.add(unplayed)

    @property
    def has_bills(self) -> bool:
        return any(account.replies for account in self._accounts.values())

    def likely_calls(self) -> int:
        return round(sum(account.likely_calls() for account in self._accounts.values()))

    def likely_cost(self, label: str) -> Decimal | None:
        """The likely cost of the turns that one agent has left."""
        account = self._accounts[label]
        return account.likely_cost(account.left)

    def total_usd(self, spend: Spend) -> str | None:
        """What is settled, and the likely cost of the unresolved calls and of those to come."""
        accounts = self._accounts.values()
        rest = total(a.likely_cost(turns) for a in accounts for turns in (a.left, a.unresolved))
        return None if rest is None or spend.unpriced_calls else usd(spend.settled + roughly(rest))

    def _seats(self, key: str, labels: tuple[str, ...]) -> dict[str, _PaidSeat]:
        """The remote seats of a game, by their parties' names."""
        if (key, labels) not in self._seatings:
            game = self._plan.settings[key].game
            players = [self._plan.agents[label].player for label in labels]
            seats = self._seatings[key, labels] = {}
            for seat, player in enumerate(players):
                if isinstance(player, Remote):
                    account = self._accounts[labels[seat]]
                    costs = player.likely_turns(game, seat, players)
                    account.has_estimates = None not in costs
                    estimates = [Decimal(1) if cost is None else cost for cost in costs]
                    seats[game.names[seat]] = _PaidSeat(account, estimates)
        return self._seatings[key, labels]


def total(costs: Iterable[Decimal | None], times: Decimal | int = 1) -> Decimal | None:
    """The sum of some costs, multiplied by `times`. It is unknown if any cost is."""
    every = list(costs)
    return None if None in every else times * sum(filter(None, every), Decimal(0))


def roughly(dollars: Decimal) -> Decimal:
    """An estimate deserves no more than three digits."""
    return Decimal(f"{dollars:.3g}")
