"""The search for the cheapest changes that meet a scenario's target."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby, product
from typing import NamedTuple

from zopa.document import plural
from zopa.progress import Progress
from zopa.settlement.exact_rate import MAX_SHARED_MEMBERS, prior, reaches, shared_members
from zopa.settlement.result_types import Improvements, Trial
from zopa.settlement.scenario import MAX_REMINDERS, CheckerGroup, NumberRange, Scenario, unused_name
from zopa.settlement.summary import best_known, tally

MAX_TRIALS = 60
RULE = (
    "Cheapest means fewest steps, then fewest checks waived, then fewest messages. A step is one"
    " more reminder, one member fewer needed in a group, grouped review, or the next longer"
    " timeout (x1.5, x2, x4)."
)
_MORE_REMINDERS = 3
_TIMEOUT_FACTORS = (1.5, 2, 4)
_GROUPS_TO_RELAX = 4


class ScenarioChange(NamedTuple):
    text: str
    apply: Callable[[Scenario], Scenario]
    waives_a_check: bool = False


ChangeSeries = list[ScenarioChange]
"""Ever stronger forms of one change. The first costs one step, the second two, and so on."""

Steps = tuple[int, ...]
"""A combination of changes: the number of steps taken along each series."""


def improvements(
    scenario: Scenario, runs: int, seed: int, progress: Progress | None = None
) -> Improvements:
    search = _ChangeSearch(scenario, runs, seed, progress)
    needed = search.baseline["verdict"] != "met"
    complete = search.run() if needed else True
    tried = [row for steps, row in search.tried.items() if any(steps)]
    ranked = [search.tried[steps] for steps in search.met if any(steps) and search.minimal(steps)]
    return {
        "rule": RULE,
        "needed": needed,
        "complete": complete,
        "baseline": search.baseline,
        "ranked": sorted(ranked, key=_cost),
        "not_enough": sorted(
            (row for row in tried if row["verdict"] != "met"),
            key=lambda row: (row["steps"], -best_known(row)),
        ),
    }


def _cost(row: Trial) -> tuple[int, int, float, float]:
    return row["steps"], row["checks_waived"], row["mean_messages"], -best_known(row)


class _ChangeSearch:
    def __init__(self, scenario: Scenario, runs: int, seed: int, progress: Progress | None) -> None:
        self.scenario, self.runs, self.seed, self.progress = scenario, runs, seed, progress
        self.series = _change_series(scenario)
        self.tried: dict[Steps, Trial] = {}
        self.baseline = self._try((0,) * len(self.series))

    @property
    def met(self) -> list[Steps]:
        return [steps for steps, row in self.tried.items() if row["verdict"] == "met"]

    def minimal(self, steps: Steps) -> bool:
        """True unless a subset of these steps is known to meet the target."""
        return not any(
            other != steps and all(a <= b for a, b in zip(other, steps, strict=True))
            for other in self.met
        )

    def run(self) -> bool:
        """Works upwards by number of steps. False if it ran out of trials before it was done."""
        strongest = tuple(map(len, self.series))
        every = product(*(range(most + 1) for most in strongest))
        for cost, level in groupby(sorted(every, key=sum), key=sum):
            if cost == 2 and not self.met and self._try(strongest)["verdict"] == "missed":
                return True
            for steps in level:
                if cost == 1 or (self.minimal(steps) and self._could_meet(steps)):
                    if len(self.tried) >= MAX_TRIALS:
                        return False
                    self._try(steps)
            if self._has_enough(cost):
                break
        return True

    def _has_enough(self, cost: int) -> bool:
        """After a success, tries one more step to offer alternatives, unless the search is long."""
        long = len(self.tried) > MAX_TRIALS // 4
        return any(long or sum(steps) < cost for steps in self.met)

    def _changes(self, steps: Steps) -> list[ScenarioChange]:
        return [changes[step - 1] for changes, step in zip(self.series, steps, strict=True) if step]

    def _variant(self, steps: Steps) -> Scenario:
        scenario = self.scenario
        for change in self._changes(steps):
            scenario = change.apply(scenario)
        return scenario

    def _could_meet(self, steps: Steps) -> bool:
        """Checks an upper bound on the rate, which ignores the timeout and the memory limit."""
        variant = self._variant(steps)
        ceiling, trust = prior(variant), variant.trust_threshold
        if trust and not reaches(ceiling, trust.high):
            trusted = ceiling > trust.low
            ceiling *= (ceiling - trust.low) / (trust.high - trust.low) if trusted else 0
        return reaches(ceiling, variant.target)

    def _try(self, steps: Steps) -> Trial:
        if steps not in self.tried:
            changes = self._changes(steps)
            what = f"runs of trial {len(self.tried) + 1}"
            counts = tally(self._variant(steps), self.runs, self.seed, self.progress, what)
            self.tried[steps] = {
                "changes": [change.text for change in changes],
                "steps": sum(steps),
                "checks_waived": sum(change.waives_a_check for change in changes),
                **counts.variant_rates(),
                "mean_messages": counts.mean_messages,
            }
        return self.tried[steps]


def _change_series(scenario: Scenario) -> list[ChangeSeries]:
    """The changes that could matter: a longer timeout is of no use where there is none."""
    found = [_reminders(scenario), *_relaxations(scenario), _review(scenario), _timeouts(scenario)]
    return [changes for changes in found if changes]


def _reminders(scenario: Scenario) -> ChangeSeries:
    if not any(0 < party.honor_rate < 1 for party in scenario.parties):
        return []
    most = min(MAX_REMINDERS, scenario.reminders + _MORE_REMINDERS)
    return [
        ScenarioChange(plural(n, "reminder"), partial(replace, reminders=n))
        for n in range(scenario.reminders + 1, most + 1)
    ]


def _relaxations(scenario: Scenario) -> list[ChangeSeries]:
    """Lets a group do with one member fewer. Checkers in no group count as one more group."""
    alone = tuple(p.name for p in scenario.checkers if p.name not in scenario.grouped)
    label = unused_name("other checkers" if scenario.groups else "checkers", scenario)
    changes = [
        ScenarioChange(
            f"{group.name}: any {group.need - 1} of {len(group.members)}",
            partial(_with_group, group=group._replace(need=group.need - 1)),
            waives_a_check=True,
        )
        for group in (*scenario.groups, CheckerGroup(label, alone, len(alone)))
        if group.need > 1
    ]
    usable = [
        each for each in changes if len(shared_members(each.apply(scenario))) <= MAX_SHARED_MEMBERS
    ]
    usable.sort(key=lambda change: -prior(change.apply(scenario)))
    return [[change] for change in usable[:_GROUPS_TO_RELAX]]


def _with_group(scenario: Scenario, group: CheckerGroup) -> Scenario:
    groups = {each.name: each for each in (*scenario.groups, group)}
    return replace(scenario, groups=tuple(groups.values()))


def _review(scenario: Scenario) -> ChangeSeries:
    if scenario.review == "grouped" or not scenario.memory_limit:
        return []
    return [ScenarioChange("grouped review", partial(replace, review="grouped"))]


def _timeouts(scenario: Scenario) -> ChangeSeries:
    if scenario.timeout is None:
        return []
    low, high = scenario.timeout
    return [
        ScenarioChange(f"timeout x{k:g}", partial(replace, timeout=NumberRange(low * k, high * k)))
        for k in _TIMEOUT_FACTORS
    ]
