"""Tables that are added to a run while it is served, in a cohort of their own.

A single game takes as many tables as come, and a host can seat a script opposite an odd one out.
"""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from zopa.document import Node
from zopa.seats import resolve_agent
from zopa.store import Assignment, digest
from zopa.store.file import Store, Writer
from zopa.store.plan import Cohort, cohort_hash, frozen_assignments, put_cohort, read_cohorts
from zopa.study.plan import Plan, make_head

STAND_IN = "expert (stand-in)"

_WALK_IN = "walk-in"
_REASON = "tables added as people came"


def with_stand_in(plan: Plan, *, in_head: bool) -> Plan:
    """A plan whose stand-in can be seated. It belongs in the head only once it has been."""
    agent = resolve_agent(Node("expert", ""), Path()).labelled(STAND_IN)
    agents = {**plan.agents, STAND_IN: agent}
    head = make_head(plan.study, plan.settings, agents) if in_head else plan.head
    return replace(plan, agents=agents, head=head)


def walk_in_ids(store: Store) -> set[str]:
    return {each.id for each in frozen_assignments(store) if each.cohort.startswith(_WALK_IN)}


class WalkIns:
    """The cohort grows for as long as it is the run's last."""

    def __init__(self, plan: Plan, store: Writer) -> None:
        self._plan, self._store = plan, store
        cohorts, every = read_cohorts(store), frozen_assignments(store)
        self._count, self._head = len(every), plan.head
        self._place = len(cohorts) - cohorts[-1]["name"].startswith(_WALK_IN)
        earlier = sum(each["name"].startswith(_WALK_IN) for each in cohorts[: self._place])
        self._name = f"{_WALK_IN}-{earlier + 1}"
        self._members = [each for each in every if each.cohort == self._name]

    def add(self, like: Assignment, scripted: Collection[int]) -> Assignment:
        """A table `like` another, with a new seed and with the stand-in in the `scripted` seats."""
        id = digest([like.id, _WALK_IN, self._count])
        added = like._replace(
            id=id, seed=int(id[:12], 16), repeat=self._count, cohort=self._name, retry_of=None
        )
        if scripted:
            self._plan.agents[STAND_IN].check(self._plan.settings[like.game].game)
            self._head = with_stand_in(self._plan, in_head=True).head
            seats = [STAND_IN if n in scripted else label for n, label in enumerate(like.seats)]
            first = next(n for n, label in enumerate(seats) if label != STAND_IN)
            added = added._replace(lineup=(*seats[first:], *seats[:first]), rotation=first)
        self._count += 1
        self._members.append(added)
        hashed = cohort_hash(self._head, self._members)
        cohort = Cohort(name=self._name, reason=_REASON, head=self._head, hash=hashed)
        put_cohort(self._store, self._place, cohort, [added])
        return added
