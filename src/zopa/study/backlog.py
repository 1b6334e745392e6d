"""What is left of a run when it is started, and what that will cost, likely and at worst."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property
from typing import Literal, Self, TypedDict

from zopa.calls import CallRecord
from zopa.document import usd
from zopa.seats import Remote
from zopa.seats.players import turn_count
from zopa.store import Assignment
from zopa.store.file import TABLES, Store, Writer, encode
from zopa.store.journal import every_call
from zopa.store.plan import read_assignments, statuses
from zopa.study.approval import CostEstimate
from zopa.study.budget import Budget, limit_in_force, require_prices
from zopa.study.plan import Plan
from zopa.study.projection import Projection, roughly, total
from zopa.study.sampling import draw_sample

# Requests and responses are most of a run's bytes, and pricing needs neither.
_FOR_PRICING = ("turn", "party", "result", "charge", "cost_usd", "strict_json", "invalid")


class DryRun(TypedDict):
    """The calls and costs, likely and at worst, are those still to come."""

    assignments: int
    families: int
    pending: int
    likely_calls: int
    likely_usd: str | None
    likely_from: Literal["typical", "run"]
    worst_case_calls: int
    worst_case_usd: str | None
    unpriced: list[str]
    spent_usd: str | None
    reserved_usd: str | None
    budget_usd: str | None


@dataclass
class Backlog:
    """With a `limit`, this start of the run plays only a sample of that size.

    `ended` has the status of each ended episode, and `paid` the calls that may have been billed.
    Both go by the assignments' ids.
    """

    plan: Plan
    limit: int | None
    assignments: list[Assignment]
    budget: Budget
    ended: dict[str, str] = field(default_factory=dict)
    paid: dict[str, list[CallRecord]] = field(default_factory=dict)

    @classmethod
    def new(cls, plan: Plan, limit: int | None) -> Self:
        return cls(plan, limit, plan.assignments, Budget(plan.study.budget))

    @classmethod
    def read(cls, plan: Plan, limit: int | None, frozen: Store, journal: Store) -> Self:
        """The plan is `frozen` in the `journal`'s own store, or else in a `copy_of_plan`."""
        budget = Budget(limit_in_force(frozen, plan.study.budget))
        backlog = cls(plan, limit, read_assignments(frozen), budget, statuses(frozen))
        for episode, call in every_call(journal):
            budget.charge(call)
            if call.charge != "released":
                record = {key: getattr(call, key) for key in _FOR_PRICING}
                backlog.paid.setdefault(episode, []).append(record)
        return backlog

    @cached_property
    def sample(self) -> frozenset[str] | None:
        """The ids that the limit chooses, if it leaves any out."""
        if self.limit is None:
            return None
        sample = draw_sample(self.plan, self.assignments, self.limit)
        return None if all(each.is_in(sample) for each in self.assignments) else sample

    def chosen(self) -> list[Assignment]:
        return [each for each in self.assignments if each.is_in(self.sample)]

    def todo(self) -> list[Assignment]:
        return [each for each in self.chosen() if each.id not in self.ended]

    def projection(self) -> Projection:
        projection = Projection(self.plan, self.todo())
        for assignment in filter(self.plan.has_remote_seat, self.assignments):
            if assignment.id in self.paid:
                projection.record(assignment, self.paid[assignment.id])
            if assignment.id in self.ended:
                projection.end(assignment, known=self.ended[assignment.id] != "unknown")
        return projection

    def estimates(self) -> list[CostEstimate]:
        """One for each remote agent that has episodes left."""
        worst: dict[str, list[Decimal | None]] = defaultdict(list)
        for label, seats, costs in self._worst_calls():
            worst[label].append(total(costs, seats))
        if self.budget.limit is not None and worst:
            require_prices(self.plan.agents.values())
        projection = self.projection()
        return [
            CostEstimate(label, projection.likely_cost(label), total(costs))
            for label, costs in worst.items()
        ]

    def forecast(self) -> DryRun:
        """That of a card counts only its agent's episodes, since the baselines' are free."""
        card = self.plan.head["analysis"].get("card")
        counted = [each for each in self.chosen() if card in (None, each.lineup[0])]
        estimates, projection = self.estimates(), self.projection()
        likely = total(None if each.likely is None else each.expected for each in estimates)
        worst = total(each.worst for each in estimates)
        worst_calls = sum(seats * len(costs) for _, seats, costs in self._worst_calls())
        spend = self.budget.spend.to_json()
        return {
            "assignments": len(counted),
            "families": len({self.plan.settings[each.game].family for each in counted}),
            "pending": sum(each.id not in self.ended for each in counted),
            "likely_calls": min(projection.likely_calls(), worst_calls),
            "likely_usd": None if likely is None else usd(roughly(likely)),
            "likely_from": "run" if projection.has_bills else "typical",
            "worst_case_calls": worst_calls,
            "worst_case_usd": None if worst is None else usd(worst),
            "unpriced": [each.payer for each in estimates if each.worst is None],
            "spent_usd": spend["settled_usd"],
            "reserved_usd": spend["reserved_usd"],
            "budget_usd": None if self.budget.limit is None else usd(self.budget.limit),
        }

    def _worst_calls(self) -> Iterator[tuple[str, int, list[Decimal | None]]]:
        """An agent, a number of its seats, and the most that each call in such a seat can cost.

        At worst every episode runs to its deadline, and every reply is invalid and as long as
        allowed.
        """
        plan = self.plan

        @cache
        def by_seat(key: str, labels: tuple[str, ...]) -> dict[int, list[Decimal | None]]:
            players = [plan.agents[label].player for label in labels]
            return {
                seat: player.worst_calls(plan.settings[key].game, seat, players)
                for seat, player in enumerate(players)
                if isinstance(player, Remote)
            }

        todo = list(filter(plan.has_remote_seat, self.todo()))
        fresh = Counter((each.game, each.seats) for each in todo if each.id not in self.paid)
        for (key, labels), count in fresh.items():
            for seat, costs in by_seat(key, labels).items():
                yield labels[seat], count, costs
        for begun in (each for each in todo if each.id in self.paid):
            game = plan.settings[begun.game].game
            for seat, costs in by_seat(begun.game, begun.seats).items():
                made = [call for call in self.paid[begun.id] if call["party"] == game.names[seat]]
                tries = len(costs) // turn_count(game, seat)
                yield begun.seats[seat], 1, costs[_calls_behind(made, tries) :]


def _calls_behind(made: Sequence[CallRecord], tries_a_turn: int) -> int:
    """The calls that a seat has made, plus the further tries that its turns did not need."""
    if not made:
        return 0
    last, turns = made[-1], len({call["turn"] for call in made})
    if last["strict_json"] is not None and last["invalid"] is None:  # it was read as a move
        return tries_a_turn * turns
    replies = sum(call["result"] == "reply" for call in made if call["turn"] == last["turn"])
    return tries_a_turn * (turns - 1) + replies


def copy_of_plan(store: Store) -> Writer:
    """In memory, where a run's checks and amendments can be tried without changing it."""
    copy = Writer.in_memory()
    for table in TABLES:
        if table not in ("episodes", "calls", "moves", "prompts"):
            for key, row in store.rows(table):
                copy.put(table, key, encode(row))
    for key, status in statuses(store).items():
        copy.put("episodes", key, encode({"status": status}))
    copy.commit()
    return copy
