"""Rankings, corrected pairs and planning, on tables whose truth is known."""

import numpy as np
import pytest

from zopa.stats import Observation, families_needed, families_range, rank

ALL = {"all": 1}


def side(values):
    return {i: [Observation(f"f{i}", "all", v, 0, 1)] for i, v in enumerate(values)}


def test_ranks_are_as_wide_as_the_evidence_leaves_them():
    rng = np.random.default_rng(0)
    games, noise = rng.uniform(0.2, 0.6, 40), rng.normal(0, 0.02, (3, 40))
    middle = side(games + noise[0])
    sides = {"low": side(games - 0.1 + noise[1]), "a": middle, "b": middle}
    sides["top"] = side(games + 0.1 + noise[2])
    rows, pairs = rank(sides, ALL)
    ranks = [(row.name, row.ranks) for row in rows]
    assert ranks == [("top", (1, 1)), ("a", (2, 3)), ("b", (2, 3)), ("low", (4, 4))]
    assert [(p.first, p.second) for p in pairs if p.identical] == [("a", "b")]
    assert rows[1].found.estimate == pytest.approx(np.mean(games + noise[0]))
    best = rank(sides, ALL, lower_is_better=True).rows[0]
    assert (best.name, best.ranks) == ("low", (1, 1))


def test_a_side_gains_nothing_from_cells_that_the_others_never_met():
    rows = rank({"a": side([0.2, 0.3, 1, 1]), "b": side([0.3, 0.4])}, ALL).rows
    assert [(r.name, r.found.estimate) for r in rows] == [("b", pytest.approx(0.35)), ("a", 0.25)]


def test_missing_outcomes_give_bounds_or_nothing():
    ours, theirs = side([0.5, 0.6, None, 0.7]), side([0.5, 0.6, 0.5, 0.7])
    (pair,) = rank({"a": ours, "b": theirs}, ALL).pairs
    assert (pair.found.bounds, pair.sign, pair.identical) == ([-0.125, 0.125], 0, False)
    ours[2] = [Observation("f2", "all", None)]
    (pair,) = rank({"a": ours, "b": theirs}, ALL).pairs
    assert (pair.found.estimate, pair.found.bounds, pair.sign) == (None, None, 0)


def test_the_planned_range_holds_the_true_need():
    rng, held = np.random.default_rng(1), 0
    for _ in range(100):
        pilot = [Observation(f"f{i}", "all", v) for i, v in enumerate(rng.normal(0, 1, 8))]
        least, most = families_range(pilot, ALL, 0.5)
        assert least <= families_needed(pilot, ALL, 0.5) <= most
        held += least <= 34 <= most  # Cohen's table: d = 0.5 needs 34 pairs
    assert held >= 90
