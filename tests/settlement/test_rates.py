"""Rates and verdicts, against figures that were worked out another way."""

import math
from itertools import product
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import zopa
from zopa.settlement.exact_rate import exact_rate, prior
from zopa.settlement.message_log import RunLimits, ending_of
from zopa.settlement.scenario_file import load_scenario
from zopa.settlement.simulation import Behavior, Draws, play, simulate
from zopa.settlement.summary import verdict
from zopa.settlement.sweep import resized
from zopa.stats.wilson import trials_to_decide, wilson

BY_15 = NormalDist(math.log(10), 0.5).cdf(math.log(15))


def near(result, rate):
    return abs(result["settled_rate"] - rate) <= 3.5 * math.sqrt(rate * (1 - rate) / result["runs"])


@pytest.mark.parametrize(
    ("name", "runs", "reminders", "exact", "decided"),
    [
        ("three-party", 500, 0, 1, "met"),
        ("five-party", 20_000, 0, 0.6922, "missed"),
        ("five-party", 20_000, 1, 0.9671, "met"),
        ("ten-party", 5_000, 0, 0.4947, "missed"),
        ("ten-party", 5_000, 1, 0.9363, "met"),
    ],
)
def test_built_in_scenarios_match_their_exact_rates(name, runs, reminders, exact, decided):
    result = zopa.settle(name, runs=runs, reminders=reminders)
    assert result["exact_rate"] == pytest.approx(exact, abs=5e-5)
    assert near(result, exact)
    assert result["verdict"] == decided
    assert sum(result["failures"].values()) + result["settled"] == runs


def test_every_party_posts_less_often_than_ten_parties_settle():
    result = zopa.settle("ten-party", runs=2000)
    assert result["all_posted_rate"] == pytest.approx(0.306, abs=0.035)
    assert result["observed"] == "below_near_limit"


def test_stress_gives_every_reason_but_memory_binds_only_at_ten():
    five, ten = (zopa.settle(f"{n}-party-stressed", runs=500) for n in ("five", "ten"))
    assert [key for key, runs in five["failures"].items() if not runs] == [
        "incomplete_evidence_review"
    ]
    assert all(ten["failures"].values())
    assert ten["exact_rate"] is None


@pytest.mark.parametrize(
    ("parties", "settings", "rate"),
    [
        ({"AI": {"latency": {"median": 10, "sigma": 0.5}}}, {"timeout": 15}, BY_15),
        ({"AI": {"latency": 10}}, {"timeout": [0, 40]}, 0.75),
        ({}, {"memory_limit": [12, 14]}, 1 / 3),
        ({"A": {"honor_rate": 0.8}}, {"trust_threshold": [0.5, 1]}, 0.8 * 0.6),
        ({"A": {"honor_rate": 0.5}}, {"trust_threshold": 0.75, "reminders": 1}, 0.75),
        ({"Lab": {"honor_rate": 0.5}}, {"reminders": 2}, 0.875),
    ],
)  # fmt: skip
def test_drawn_limits_and_latency_have_their_distributions(design, parties, settings, rate):
    assert near(zopa.settle(design(parties, **settings), runs=2000), rate)


@st.composite
def tangles(draw):
    """Scenarios with overlapping groups, and waits on groups and on their members."""
    rates = st.sampled_from([0.3, 0.5, 0.8, 1])
    parties, groups, earlier, checkers = (
        [{"party_id": "L", "honor_rate": draw(rates)}],
        [],
        ["L"],
        [],
    )
    for name in draw(st.permutations(["X", *"abcd"[: draw(st.integers(1, 4))]])):
        after = draw(st.lists(st.sampled_from(earlier), unique=True, max_size=2))
        latency = {"median": draw(st.sampled_from([0, 5])), "sigma": 1}
        parties.append(
            {"party_id": name, "honor_rate": draw(rates), "after": after, "latency": latency}
        )
        earlier.append(name)
        checkers += [name] * (name != "X")
        if checkers and draw(st.booleans()):
            members = draw(st.lists(st.sampled_from(checkers), unique=True, min_size=1))
            need = draw(st.integers(1, len(members)))
            groups.append({"name": f"g{name}", "members": members, "need": need})
            earlier.append(f"g{name}")
    return {"lead": "L", "agent": "X", "parties": parties, "groups": groups}


@given(tangles())
def test_the_exact_rate_is_the_weight_of_the_throws_that_settle(document):
    scenario, total = load_scenario(document), 0
    for lapses in product((0, 1), repeat=len(scenario.parties)):
        throw = list(zip(scenario.parties, lapses, strict=True))
        draws = Draws(RunLimits(), {party.name: Behavior(lapsed, 1) for party, lapsed in throw})
        if play(scenario, 1, draws).outcome.reason == "settled":
            total += math.prod(abs(lapsed - party.honor_rate) for party, lapsed in throw)
    assert exact_rate(scenario) == pytest.approx(total)


@given(tangles(), st.integers(0, 2), st.integers(0, 1000))
def test_logs_keep_the_protocol(document, reminders, seed):
    scenario = load_scenario(document | {"reminders": reminders, "timeout": [0, 30]})
    for run in simulate(scenario, 8, seed):
        assert ending_of(scenario, prior(scenario), run.limits, run.log) == run.outcome
        times, kinds = [m.time for m in run.log], [m.kind for m in run.log]
        assert times == sorted(times)
        assert times[-1] <= run.limits.timeout + 1e-9
        assert ("payment" in kinds) == (run.outcome.reason == "settled")
        assert kinds.count("deposit") == kinds.count("payment") + kinds.count("refund")
        posted = {"L"}
        for message in run.log:
            if message.kind == "evidence":
                posted.add(message.sender)
            if message.kind == "start":
                done = {g.name for g in scenario.groups if len(posted & {*g.members}) >= g.need}
                assert set(scenario.waits[message.sender]) <= posted | done


@given(tangles(), st.integers(3, 20))
def test_any_size_is_a_sound_scenario(document, size):
    scenario = resized(load_scenario(document), size)
    assert len(set(scenario.names)) == size
    assert set(scenario.order) == set(scenario.waits)
    assert all(1 <= group.need <= len(group.members) for group in scenario.groups)
    assert 0 < prior(scenario) <= 1


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_wilson_agrees_with_scipy(sample):
    assert wilson(*sample) == pytest.approx(binomtest(*sample).proportion_ci(method="wilson"))


@pytest.mark.parametrize(
    ("settled", "runs", "target", "expected"),
    [
        (20, 20, 0.85, "undecided"),
        (21, 21, 0.85, "undecided"),
        (22, 22, 0.85, "met"),
        (10, 20, 0.85, "missed"),
        (3, 3, 1, "met"),
        (9999, 10000, 1, "missed"),
    ],
)
def test_verdicts(settled, runs, target, expected):
    assert verdict(settled, runs, target) == expected


def test_an_undecided_verdict_says_how_many_runs_would_decide_it(design):
    result = zopa.settle(design(), runs=20)
    assert (result["verdict"], result["runs_to_decide"]) == ("undecided", 22)
    assert "about 22 runs" in " ".join(repr(result).split())
    assert trials_to_decide(0.85, 0.85) is None
