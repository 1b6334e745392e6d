"""Intervals with few families, measured by the benchmark, which must compute what zopa does."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from zopa.stats import Observation, covering_estimate, describe_groups, estimate, rank
from zopa.stats.few_families import jackknife, reaches

bench = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/intervals.py"))
)
POOLS = bench.made_up(5000)
ALL = {"all": 1}


def rows(values, category="all", **limits):
    return [Observation(f"{category}{i}", category, v, **limits) for i, v in enumerate(values)]


@pytest.mark.parametrize("name", POOLS)
def test_intervals_cover_with_few_families(name):
    pool = POOLS[name]
    covered = [
        bench.of_estimate(pool, (3,), 400),
        bench.of_estimate(pool, (8, 2), 200),
        bench.of_group(pool, 12, 200),
        bench.of_pair(pool, bench.steady(pool), 8, 200),
    ]
    assert min(covered) >= 0.93


def test_the_intervals_given_hold_those_that_the_benchmark_tries_first():
    a, b = np.array([1.0, 2, 9]), np.array([4.0, 5, 5, 30])
    found = covering_estimate(rows(a, "a") + rows(b, "b"), {"a": 1, "b": 3})
    down, up = reaches([(a - 4) / 3, (b - 11) / 4], [0.25, 0.75])
    assert found.interval[0] == pytest.approx(9.25 - down)
    assert found.interval[1] >= 9.25 + up
    assert up > down
    (group,) = describe_groups([rows(a) + rows(a[:1])])
    down, up = reaches([jackknife(np.array([2.0, 2, 9]), np.array([2.0, 1, 1]))])
    assert group["interval"][0] == pytest.approx(3.25 - down)
    assert group["interval"][1] >= 3.25 + up


def test_steady_families_allow_for_no_deal_or_for_the_declared_limit():
    steady, kept = [90, 90.001] * 5, 0.05 ** (1 / 10)

    def low(**more):
        return covering_estimate(rows(steady, **more), ALL).interval[0]

    assert low() == pytest.approx(90 * kept, rel=0.01)
    assert low(low=80, high=100) == pytest.approx(80 + 10 * kept, abs=0.05)
    assert low(optional=True) > 89.99  # a price is not 0 without a deal


def test_no_sign_is_claimed_beside_an_interval_that_spans_zero():
    seen = rows([1, 2, 3, 5])
    found = covering_estimate(seen, ALL)
    assert (estimate(seen, ALL).sign, found.sign, found.interval[0] < 0) == (1, 0, True)


def test_a_rate_stays_between_0_and_1_and_many_families_keep_students_interval():
    assert describe_groups([rows([0, 1, 1], low=0, high=1)])[0]["interval"] == [0, 1]
    many = rows(POOLS["normal"][:30])
    assert covering_estimate(many, ALL) == estimate(many, ALL)


def test_twelve_equal_agents_seldom_differ():
    assert bench.false_alarms(POOLS["normal"], 1000) <= 0.06
    drawn = np.random.default_rng(0).normal(size=(200, 12, 12))
    alarms = bench.any_difference(drawn)
    for number in (*np.flatnonzero(alarms)[:2], *np.flatnonzero(~alarms)[:4]):
        sides = {
            str(agent): {each.family: [each] for each in rows(values.tolist())}
            for agent, values in enumerate(drawn[number])
        }
        assert any(pair.sign for pair in rank(sides, ALL).pairs) == alarms[number]
