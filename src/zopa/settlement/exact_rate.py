"""The chance that every required party and group honours, with no simulation.

Success needs every group, so waiting for a group adds no condition of its own. Waiting for a party
does, and so does sitting in two groups. The few parties that tie groups together in these ways are
enumerated; given them, the groups are independent and each is a Poisson-binomial tail.
"""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from zopa.settlement.scenario import Scenario

MAX_SHARED_MEMBERS = 18

Probability = NDArray[np.float64] | float


def honors_within(honor_rate: float, tries: int) -> float:
    """The chance of honouring in at least one of so many independent tries."""
    return 1 - (1 - honor_rate) ** tries


def reaches(rate: float, mark: float) -> bool:
    """A rate that equals the mark on paper must not fall short of it in floating point."""
    return rate >= mark - 1e-12


def exact_rate(scenario: Scenario) -> float | None:
    """The chance that a run settles, or None where time, memory or trust also decide that."""
    limits = (scenario.timeout, scenario.memory_limit, scenario.trust_threshold)
    return None if any(limits) else prior(scenario)


def prior(scenario: Scenario) -> float:
    rates = {p.name: honors_within(p.honor_rate, 1 + scenario.reminders) for p in scenario.parties}
    prerequisites = _prerequisites(scenario)
    required_parties, shared = _always_required(scenario, prerequisites), shared_members(scenario)
    cases = np.arange(2 ** len(shared))
    given: dict[str, Probability] = {**rates, **dict.fromkeys(required_parties, 1.0)}
    weight: Probability = math.prod(rates[name] for name in rates if name in required_parties)
    for bit, name in enumerate(shared):
        honours = (cases >> bit & 1).astype(np.float64)
        given[name] = honours
        weight = weight * np.where(honours, rates[name], 1 - rates[name])
    for group in scenario.groups:
        posts = (
            math.prod(given[name] for name in prerequisites[member]) for member in group.members
        )
        weight = weight * _at_least(group.need, posts)
    return min(1.0, float(np.sum(weight)))


def shared_members(scenario: Scenario) -> list[str]:
    """The optional parties that count towards groups in more than one way."""
    prerequisites = _prerequisites(scenario)
    required_parties = _always_required(scenario, prerequisites)
    uses = Counter(
        name for g in scenario.groups for member in g.members for name in prerequisites[member]
    )
    return [name for name in scenario.names if uses[name] > 1 and name not in required_parties]


def _prerequisites(scenario: Scenario) -> dict[str, list[str]]:
    """For each party, itself and the parties that must post before it can."""
    prerequisites: dict[str, list[str]] = {}
    for name in scenario.order:
        if name not in scenario.needs:
            earlier = {
                each for other in scenario.waits[name] for each in prerequisites.get(other, ())
            }
            prerequisites[name] = [name, *sorted(earlier)]
    return prerequisites


def _always_required(scenario: Scenario, prerequisites: dict[str, list[str]]) -> set[str]:
    return {name for required in scenario.required for name in prerequisites.get(required, ())}


def _at_least(need: int, chances: Iterable[Probability]) -> Probability:
    reached: list[Probability] = [1.0, *[0.0] * need]
    for chance in chances:
        for count in range(need, 0, -1):
            reached[count] = reached[count] + (reached[count - 1] - reached[count]) * chance
    return reached[need]
