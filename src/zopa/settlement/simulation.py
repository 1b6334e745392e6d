"""One run of the protocol, with each party a SimPy process."""

import math
import sys
from collections.abc import Generator, Iterator
from random import Random
from typing import NamedTuple

import simpy

from zopa.settlement.exact_rate import honors_within, prior
from zopa.settlement.message_log import (
    RECORDS,
    SETTLED,
    LogMessage,
    MessageKind,
    RunLimits,
    SimulatedRun,
    ending_of,
)
from zopa.settlement.scenario import ESCROW, LATENCY, POOL, NumberRange, Scenario, ScenarioParty

_OFFER, _ATTESTATION, _ACCEPTANCE, _RELEASE, _ACKNOWLEDGEMENTS = RECORDS

Process = Generator[simpy.Event, object, None]


class Behavior(NamedTuple):
    """A party misses its first `lapses` chances. Given one more, it works for `duration`."""

    lapses: int
    duration: float


class Draws(NamedTuple):
    """Every random draw of one run, made before it starts."""

    limits: RunLimits
    behavior: dict[str, Behavior]


def simulate(scenario: Scenario, runs: int, seed: int) -> Iterator[SimulatedRun]:
    """Run i uses `seed + i`, so that any one of them can be replayed alone."""
    prior_rate = prior(scenario)
    return (play(scenario, prior_rate, _draw(scenario, seed + i)) for i in range(runs))


def replay(scenario: Scenario, seed: int) -> SimulatedRun:
    return next(simulate(scenario, 1, seed))


def clean_run(scenario: Scenario) -> SimulatedRun:
    """Everybody honours at once, and no limit binds."""
    prompt = dict.fromkeys(scenario.names, Behavior(0, 0.0))
    return play(scenario, 1.0, Draws(RunLimits(), prompt))


def play(scenario: Scenario, prior_rate: float, draws: Draws) -> SimulatedRun:
    simulation = _Simulation(scenario, draws)
    simulation.advance(until=simulation.sufficient)
    outcome = ending_of(scenario, prior_rate, draws.limits, simulation.log)
    if outcome.reason == LATENCY:
        simulation.wait_for_deadline()
    if simulation.deposited:
        simulation.close(pay=outcome == SETTLED)
    if simulation.sufficient.triggered:  # a group's spare members may still be at work
        simulation.advance()
    return SimulatedRun(draws.limits, simulation.log, outcome)


def _draw(scenario: Scenario, seed: int) -> Draws:
    """The draws do not depend on the settings, so variants get common random numbers."""
    rng = Random(str(seed))  # as a number, seeds 1 and -1 would give the same draws
    time, memory, trust = rng.random(), rng.random(), rng.random()
    sizes = scenario.memory_limit
    limits = RunLimits(
        _between(scenario.timeout, time),
        None if sizes is None else int(sizes.low) + int(memory * (sizes.high - sizes.low + 1)),
        _between(scenario.trust_threshold, trust),
    )
    tries = 1 + scenario.reminders
    behavior = {p.name: _behavior(p, tries, rng.random(), rng.gauss()) for p in scenario.parties}
    return Draws(limits, behavior)


def _between(span: NumberRange | None, uniform: float) -> float | None:
    return None if span is None else span.low + uniform * (span.high - span.low)


def _behavior(party: ScenarioParty, tries: int, uniform: float, normal: float) -> Behavior:
    lapses = 0
    while lapses < tries and uniform >= honors_within(party.honor_rate, lapses + 1):
        lapses += 1
    return Behavior(lapses, party.latency.median * math.exp(party.latency.sigma * normal))


class _Simulation:
    def __init__(self, scenario: Scenario, draws: Draws) -> None:
        self.scenario, self.behavior = scenario, draws.behavior
        self.deadline = sys.float_info.max if draws.limits.timeout is None else draws.limits.timeout
        self.env = simpy.Environment()
        self.log: list[LogMessage] = []
        self.deposited = False
        self.others = [name for name in scenario.names if name != scenario.lead]
        self.done = {name: self.env.event() for name in scenario.names}
        for group in scenario.groups:
            self.done[group.name] = self._quorum(group.members, group.need)
        self.sufficient = self.env.all_of([self.done[name] for name in scenario.required])
        for party in scenario.parties:
            duty = self._fund if party.name == scenario.lead else self._work
            self.env.process(duty(party))

    def advance(self, until: simpy.Event | None = None) -> None:
        """Runs to the deadline or to `until`, and always finishes the events of one instant."""
        env = self.env
        while (upcoming := env.peek()) <= self.deadline:
            if until is not None and upcoming > env.now and until.triggered:
                return
            env.step()

    def wait_for_deadline(self) -> None:
        if self.deadline > self.env.now:
            self.env.run(self.deadline)

    def close(self, pay: bool) -> None:
        lead = self.scenario.lead
        for name in self.others:
            self._send("verdict", lead, name)
        if pay:
            self._send("release", lead, ESCROW, (_RELEASE,))
            self._send("payment", ESCROW, self.scenario.agent)
        else:
            self._send("cancel", lead, ESCROW)
            self._send("refund", ESCROW, lead)
        self._all_tell_lead("acknowledgement", _ACKNOWLEDGEMENTS)

    def _fund(self, lead: ScenarioParty) -> Process:
        for place, name in enumerate(self.others):
            self._send("offer", lead.name, name, () if place else (_OFFER,))
        if not self._responds(lead.name, reminded_by=ESCROW):
            return
        self._send("deposit", lead.name, ESCROW, lead.evidence)
        self.deposited = True
        yield self.env.timeout(self.behavior[lead.name].duration)
        self._send("attestation", ESCROW, lead.name, (_ATTESTATION,))
        self._all_tell_lead("accept", _ACCEPTANCE)
        self.done[lead.name].succeed()

    def _work(self, party: ScenarioParty) -> Process:
        name, lead = party.name, self.scenario.lead
        for other in self.scenario.waits[name]:
            yield self.done[other]
        if not self._responds(name, reminded_by=lead):
            return
        self._send("start", name, lead)
        yield self.env.timeout(self.behavior[name].duration)
        self._send("evidence", name, POOL, party.evidence)
        self.done[name].succeed()

    def _responds(self, name: str, reminded_by: str) -> bool:
        lapses, reminders = self.behavior[name].lapses, self.scenario.reminders
        for _ in range(min(lapses, reminders)):
            self._send("reminder", reminded_by, name)
            self._send("receipt", name, reminded_by)
        return lapses <= reminders

    def _quorum(self, members: tuple[str, ...], need: int) -> simpy.Event:
        posts = [self.done[member] for member in members]
        return simpy.events.Condition(self.env, lambda _, count: count >= need, posts)

    def _all_tell_lead(self, kind: MessageKind, record: str) -> None:
        """The pool gets one record for all the answers, with the last of them."""
        for name in self.others:
            self._send(kind, name, self.scenario.lead, (record,) if name == self.others[-1] else ())

    def _send(
        self, kind: MessageKind, sender: str, recipient: str, artifacts: tuple[str, ...] = ()
    ) -> None:
        self.log.append(LogMessage(float(self.env.now), kind, sender, recipient, artifacts))
