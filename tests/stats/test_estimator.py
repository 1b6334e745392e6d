"""The estimator, pairs and planning, on tables whose truth is known."""

from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from zopa.stats import (
    Estimator,
    Observation,
    Sample,
    corrected,
    families_needed,
    families_range,
    pair_up,
    paired,
)

WEIGHTS = {"a": 0.25, "b": 0.75}
ALL = Estimator({"all": 1})


def rows(values, *limits, **more):
    return [Observation(f"f{i}", "all", v, *limits, **more) for i, v in enumerate(values)]


def side(values, limits=(0, 1)):
    return {each.family: [each] for each in rows(values, *limits)}


def estimate(seen, estimator=ALL):
    return estimator.estimate(Sample.of(seen))


@pytest.mark.parametrize(("families", "ones"), [(2, 0), (5, 2), (20, 8), (44, 44), (180, 3)])
def test_a_rate_gets_clopper_and_pearsons_interval(families, ones):
    found = estimate(rows([1] * ones + [0] * (families - ones), 0, 1))
    exact = stats.binomtest(ones, families).proportion_ci()
    assert found.interval == pytest.approx(exact, abs=0.004)
    assert (found.estimate == 1) == (ones == families)


@pytest.mark.parametrize("seed", range(12))
def test_a_limit_is_the_quantile_of_the_randomly_weighted_mean(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([2, 3, 6, 29]))
    values = (rng.random, rng.standard_cauchy, lambda n: 1e6 + rng.random(n))[seed % 3](n)
    worst, shares = values.min() - rng.choice([0, 1, 1e4]), rng.uniform(1, 4, n)
    seen = [Observation("only", str(i), v, worst, values.max()) for i, v in enumerate(values)]
    limit = estimate(seen, Estimator({str(i): s for i, s in enumerate(shares)})).interval[0]
    pulls = rng.exponential(size=(40_000, n + 1)) * [*shares, shares.max()]
    means = (pulls * [*values, worst]).sum(axis=1) / pulls.sum(axis=1)
    assert (means < limit).mean() == pytest.approx(0.025, abs=0.004)


def test_one_more_family_never_makes_a_cliff():
    values = np.random.default_rng(0).uniform(0.85, 0.95, 200).tolist()
    lows = [estimate(rows(values[:n])).interval[0] for n in range(8, 200)]
    assert max(np.diff(lows)[10:]) < 0.02
    assert lows[22] < 0.9 * 0.95  # with 30 families, a rare 0 is still allowed for


def test_values_with_no_limits_need_eight_families():
    values = [3.0, 9, 4, 12, 7, 5, 8, 6]
    assert estimate(rows(values[:7])).interval is None
    assert estimate(rows(values)).interval
    assert estimate(rows(values[:2], 0, 20)).interval
    assert estimate(rows(values[:1], 0, 20)).interval is None


def test_steady_families_allow_for_no_deal_or_for_the_declared_limit():
    steady, kept = [90, 90.001] * 5, 0.025 ** (1 / 10)
    assert estimate(rows(steady)).interval[0] == pytest.approx(90 * kept, rel=0.01)
    assert estimate(rows(steady, 80, 100)).interval[0] == pytest.approx(80 + 10 * kept, abs=0.05)
    assert estimate(rows(steady, optional=True)).interval[0] > 89.99  # no price is 0 without a deal


def test_the_classic_interval_of_one_category_is_students():
    values = [1.0, 4.0, 2.5, 7.0]
    found = estimate(rows(values), Estimator({"all": 3}, classic=True))
    assert found.interval == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def simulate(dice):
    """Family effects are larger than the noise within a family, and differ by category."""
    seen = []
    for category, count, mean, spread in zip("ab", (6, 12), (1, -2), (6, 2), strict=True):
        for family in range(count):
            effect = dice.gauss(mean, spread)
            values = [effect + dice.gauss(0, 1) for _ in range(dice.randint(2, 5))]
            seen += [Observation(f"{category}{family}", category, v, -60, 60) for v in values]
    return seen


@pytest.mark.parametrize("fails", [lambda v: 0.1, lambda v: 0.8 * (v < -2), lambda v: v > 0])
def test_bounds_hold_the_full_estimate_even_if_failures_depend_on_the_outcome(fails):
    dice, estimator = Random(3), Estimator(WEIGHTS)
    for _ in range(30):
        full = simulate(dice)
        seen = [r._replace(value=None) if dice.random() < fails(r.value) else r for r in full]
        if seen != full:
            found = estimate(seen, estimator)
            (low, high), (lower, higher) = found.bounds, found.population_bounds
            assert (found.estimate, found.interval) == (None, None)
            assert lower < low <= estimate(full, estimator).estimate <= high < higher
            known = [each for each in seen if each.value is not None]
            assert found.known_mean == estimate(known, estimator).estimate


@given(
    st.lists(
        st.tuples(st.sampled_from("xyz"), st.sampled_from("ab"), st.integers(0, 9), st.booleans()),
        min_size=1,
        max_size=5,
    )
)
def test_bounds_are_the_extremes_when_a_missing_outcome_may_have_had_no_value(cells):
    seen = [Observation(f, c, None if lost else v, v, v + 1, lost) for f, c, v, lost in cells]
    fates = [
        [r] if r.value is not None else [None, r._replace(value=r.low), r._replace(value=r.high)]
        for r in seen
    ]
    worlds, estimator = ([r for r in world if r] for world in product(*fates)), Estimator(WEIGHTS)
    means = [estimator.known_mean(Sample.of(world)) for world in worlds if world]
    found = estimate(seen, estimator)
    assert (found.bounds or [found.estimate] * 2) == pytest.approx([min(means), max(means)])


@pytest.mark.parametrize("seed", range(5))
def test_no_digit_depends_on_the_order_of_the_rows(seed):
    dice = Random(seed)
    seen = [r._replace(value=None) if dice.random() < seed / 20 else r for r in simulate(dice)]
    shuffled = dice.sample(seen, len(seen))
    assert estimate(shuffled, Estimator(WEIGHTS)) == estimate(seen, Estimator(WEIGHTS))


def test_a_pair_with_a_missing_side_has_bounds_or_nothing():
    sides = {"a": side([0.5, 0.6, None, 0.7]), "b": side([0.5, 0.6, 0.5, 0.7])}
    pair = paired("a", "b", sides, ALL)
    assert (pair.found.bounds, pair.found.sign, pair.identical) == ([-0.125, 0.125], 0, False)
    sides["a"]["f2"] = [Observation("f2", "all", None)]
    found = paired("a", "b", sides, ALL).found
    assert (found.estimate, found.bounds, found.known_mean, found.sign) == (None, None, 0, 0)


def test_holms_correction_withholds_only_what_the_sorted_p_values_do():
    rng, withheld = np.random.default_rng(0), 0
    for _ in range(10):
        sides = {n: side(rng.uniform(0, 0.5, 60) + 0.09 * i) for i, n in enumerate("abcd")}
        plain = pair_up(sides, ALL)
        p = sorted(pair.found.p_value for pair in plain)
        passing = next((i for i in range(6) if p[i] >= 0.05 / (6 - i)), 6)
        kept = [pair.found.p_value for pair in corrected(plain) if pair.found.sign]
        assert sorted(kept) == p[:passing]
        withheld += sum(bool(pair.found.sign) for pair in plain) - passing
        assert all((pair.found.p_value < 0.05) == bool(pair.found.sign) for pair in plain)
    assert withheld


def test_the_families_needed_detect_the_gap_about_four_times_in_five():
    rng = np.random.default_rng(4)

    def sample(count, mean):
        return Sample.of(rows(rng.uniform(mean - 0.5, mean + 0.5, count), -1, 1))

    needed = families_needed(sample(3000, 0), {"all": 1}, 0.1)
    found = [ALL.estimate(sample(needed, 0.1)).sign == 1 for _ in range(300)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.07)


def test_the_planned_range_holds_the_true_need():
    rng = np.random.default_rng(1)
    truth = families_needed(Sample.of(rows(rng.normal(0, 0.2, 3000), -1, 1)), {"all": 1}, 0.05)
    pilots = (Sample.of(rows(rng.normal(0, 0.2, 12), -1, 1)) for _ in range(30))
    ranges = [families_range(pilot, {"all": 1}, 0.05) for pilot in pilots]
    assert sum(least <= truth <= most for least, most in ranges) >= 26
