"""All the chance in one run, drawn before it starts."""

import math
from random import Random
from typing import NamedTuple

from zopa.settlement.exact import within
from zopa.settlement.log import Limits
from zopa.settlement.scenario import Party, Scenario, Span


class Conduct(NamedTuple):
    """A party lets `lapses` chances pass, and if it then has another, works for `duration`."""

    lapses: int
    duration: float


class Dice(NamedTuple):
    limits: Limits
    conduct: dict[str, Conduct]


def throw(scenario: Scenario, seed: int) -> Dice:
    """The draws do not depend on the settings, so variants of a scenario meet the same luck."""
    random = Random(str(seed))  # a whole number would lose its sign
    time, memory, trust = random.random(), random.random(), random.random()
    sizes = scenario.memory_limit
    limits = Limits(
        _between(scenario.timeout, time),
        None if sizes is None else int(sizes.low) + int(memory * (sizes.high - sizes.low + 1)),
        _between(scenario.trust_threshold, trust),
    )
    tries = 1 + scenario.reminders
    conduct = {
        p.name: _conduct(p, tries, random.random(), random.gauss()) for p in scenario.parties
    }
    return Dice(limits, conduct)


def flawless(scenario: Scenario) -> Dice:
    return Dice(Limits(), dict.fromkeys(scenario.names, Conduct(0, 0.0)))


def _between(span: Span | None, uniform: float) -> float | None:
    return None if span is None else span.low + uniform * (span.high - span.low)


def _conduct(party: Party, tries: int, uniform: float, normal: float) -> Conduct:
    lapses = 0
    while lapses < tries and uniform >= within(party.honor_rate, lapses + 1):
        lapses += 1
    return Conduct(lapses, party.latency.median * math.exp(party.latency.sigma * normal))
