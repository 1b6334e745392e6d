import json
from itertools import product
from pathlib import Path
from random import Random

import pytest
from builders import games, play_at_random
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import zopa
from zopa.analysis.metrics import Metric
from zopa.referee import OUTCOME_KEYS, outcome
from zopa.stats import Observation, describe_groups, estimate, families_needed
from zopa.store import Setting

WEIGHTS = {"a": 0.25, "b": 0.75}
TRUTH = 0.25 * 1 + 0.75 * -2


@pytest.mark.parametrize("name", ["complete", "with-unknowns"])
def test_the_outcome_tables_give_their_expected_results(shared, cli, name):
    expected = json.loads((shared / "outcomes" / "expected.json").read_text())[name]
    options = "--weights", "tradeoff=0.5,narrow=0.5", "--by", "category,opener", "--json"
    found = cli("analyze", shared / "outcomes" / f"{name}.csv", *options).json
    for group in expected.pop("groups", ()):
        key = group.pop("key")
        (ours,) = [each for each in found["groups"] if each["key"] == key]
        for figure, value in group.items():
            assert ours[figure] == pytest.approx(value, abs=0.15 if figure == "interval" else 1e-9)
    for figure, value in expected.items():
        assert found[figure] == pytest.approx(value)


def simulate(dice, families=(6, 12)):
    """Family effects are larger than the noise within a family, and differ by category."""
    rows = []
    for category, count, mean, spread in zip("ab", families, (1, -2), (6, 2), strict=True):
        for family in range(count):
            effect = dice.gauss(mean, spread)
            values = [effect + dice.gauss(0, 1) for _ in range(dice.randint(2, 5))]
            rows += [Observation(f"{category}{family}", category, v, -60, 60) for v in values]
    return rows


def test_intervals_cover_the_truth_about_95_percent_of_the_time():
    dice = Random(1)
    intervals = [estimate(simulate(dice), WEIGHTS).interval for _ in range(2000)]
    assert sum(low <= TRUTH <= high for low, high in intervals) / 2000 == pytest.approx(
        0.95, abs=0.012
    )


def test_group_intervals_cover_the_truth_by_resampling_families(monkeypatch):
    monkeypatch.setattr("zopa.stats.bootstrap.RESAMPLES", 1000)
    dice = Random(2)
    intervals = [describe_groups([simulate(dice, (0, 40))])[0]["interval"] for _ in range(600)]
    assert sum(low <= -2 <= high for low, high in intervals) / 600 == pytest.approx(0.94, abs=0.025)


@pytest.mark.parametrize("fails", [lambda v: 0.1, lambda v: 0.8 * (v < -2), lambda v: v > 0])
def test_bounds_hold_the_full_estimate_even_if_failures_depend_on_the_outcome(fails):
    dice = Random(3)
    for _ in range(100):
        full = simulate(dice)
        seen = [
            row._replace(value=None) if dice.random() < fails(row.value) else row for row in full
        ]
        if seen != full:
            found = estimate(seen, WEIGHTS)
            (low, high), (lower, higher) = found.bounds, found.population_bounds
            assert (found.estimate, found.interval) == (None, None)
            assert lower < low <= estimate(full, WEIGHTS).estimate <= high < higher


def test_one_category_gives_students_interval_and_one_family_gives_none():
    values = [1.0, 4.0, 2.5, 7.0]
    rows = [Observation(str(v), "a", v) for v in values]
    assert estimate(rows, {"a": 3}).interval == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    alone = estimate([row._replace(family="f") for row in rows], {"a": 1})
    assert (alone.estimate, alone.interval, alone.sign) == (3.625, None, 0)


def test_the_families_needed_detect_the_gap_about_four_times_in_five():
    dice = Random(4)

    def sample(count, mean):
        return [Observation(str(k), "a", dice.gauss(mean, 2)) for k in range(count)]

    needed = families_needed(sample(5000, 0), {"a": 1}, 1.0)
    found = [estimate(sample(needed, 1.0), {"a": 1}).sign == 1 for _ in range(1000)]
    assert sum(found) / 1000 == pytest.approx(0.8, abs=0.04)


@given(games(), st.integers(0, 999))
def test_every_outcome_lies_within_the_span_given_to_a_missing_one(game, seed):
    setting = Setting(game, "f", "c", "original", None)
    scores = outcome(game, play_at_random(game, Random(seed)).ending)
    for key in {"agreement", *OUTCOME_KEYS} - {"surplus_exact"}:
        seen, missing = Metric(key).of(setting, scores, 1), Metric(key).of(setting, None, 1)
        assert seen is None or missing.low - 1e-9 <= seen.value <= missing.high + 1e-9, key


CLEAN = "family,value,low,high\nf1,1.5,-9,9\nf1,2,-9,9\nf2,,-9,9\nf3,-4,-9,9\n"


def analyzed(text):
    Path("t.csv").write_bytes(text.encode())
    return zopa.analyze("t.csv")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "Results, December\n\n" + CLEAN.upper().replace("\n", ",\n,,,,\n"),
        CLEAN.replace("f1,2", ' "F1", 2')
        .replace("f2,,", "f2,NA,")
        .replace("-4", "\N{MINUS SIGN}4"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved):
    assert analyzed(saved)["bounds"] == analyzed(CLEAN)["bounds"] == pytest.approx([-3.75, 2.25])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("family,value\nf1,1\nf2,\n", "line 3.*needs 'low' and 'high'"),
        ("family;value\nf1;1,234\n", "line 2.*ambiguous"),
        ("family;value\nf1;1.234\n", "line 2.*ambiguous"),
        ("family,value\nf1,1\nTotal,1\n", "line 3.*sums up"),
        ("family,value\nf1,1,5\n", "line 2: 3 cells under a header of 2"),
        ("family,value\nf1,high\n", "line 2.*expected a number"),
        (CLEAN.replace("-4", "-40"), "line 5.*out of order"),
        ("family,category,value\nf,a,1\nf,b,1\n", "line 3.*already in 'a'"),
        ("game,score\nf,1\n", "no header row"),
    ],
)
def test_a_table_that_is_unclear_gets_a_message_and_no_guess(text, message):
    with pytest.raises(zopa.InputError, match=f"t.csv.*{message}"):
        analyzed(text)


@pytest.mark.parametrize(
    ("families", "sign"),
    [
        ({"a": [1] * 6}, 1),
        ({"a": [-1] * 6, "b": [-2] * 6}, -1),
        ({"a": [1] * 5}, 0),
        ({"a": [None] * 2}, 0),
        ({"a": [-1] * 6, "b": [1] * 6}, 0),
        ({"a": [9, -8] * 6, "b": [1]}, 0),
    ],
)
def test_without_an_interval_only_a_sign_test_establishes_anything(families, sign):
    rows = [Observation(str(k), c, v, 1, 2) for c, vs in families.items() for k, v in enumerate(vs)]
    found = estimate(rows, WEIGHTS)
    assert (found.interval, found.population_bounds, found.sign) == (None, None, sign)


@given(
    st.lists(
        st.tuples(st.sampled_from("xyz"), st.sampled_from("ab"), st.integers(0, 9), st.booleans()),
        min_size=1,
        max_size=6,
    )
)
def test_bounds_are_the_extremes_when_a_missing_outcome_may_have_had_no_value(cells):
    rows = [Observation(f, c, None if lost else v, v, v + 1, lost) for f, c, v, lost in cells]
    fates = [
        [r] if r.value is not None else [None, r._replace(value=r.low), r._replace(value=r.high)]
        for r in rows
    ]
    worlds = ([row for row in world if row] for world in product(*fates))
    means = [estimate(world, WEIGHTS).estimate for world in worlds if world]
    found = estimate(rows, WEIGHTS)
    assert (found.bounds or [found.estimate] * 2) == pytest.approx([min(means), max(means)])
