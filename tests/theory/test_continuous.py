import math
import sys
from random import Random

import numpy as np
import pytest
from theory.test_geometry import fine_game

from zopa.episode import Ending
from zopa.library import load_game
from zopa.referee import outcome
from zopa.theory import geometry


@pytest.fixture
def solve(monkeypatch):
    def solve(document, *, exact):
        work = 10**8 if exact else 0
        monkeypatch.setattr(sys.modules["zopa.theory.geometry"], "_WORK_BEFORE_CONTINUOUS", work)
        solved = geometry(load_game(document))
        assert solved.is_exact == exact
        return solved

    return solve


def distances(solved, deals):
    return np.array([solved.pareto_distance(solved.surpluses(int(deal))) for deal in deals])


def game_of(issues, *sheets):
    parties = [{"name": f"p{i}", "threshold": 0, "scores": s} for i, s in enumerate(sheets)]
    return {"issues": issues, "parties": parties}


@pytest.mark.parametrize(
    ("seed", "deal", "distance"),
    [
        pytest.param(10, 17083, 0.7083, id="two parties, far from the frontier"),
        pytest.param(4, 188872, 0.0136, id="two parties, close to it"),
        pytest.param(86, 324334, 0, id="two parties, on it"),
        pytest.param(11, 249436, 0.2209, id="three parties, far from the frontier"),
        pytest.param(139, 791, 0.0213, id="three parties, close to a steep stretch"),
        pytest.param(139, 343, 0, id="three parties, on a steep stretch"),
    ],
)
def test_the_distance_is_to_a_legal_undominated_deal(seed, deal, distance, solve):
    listed, searched = (distances(solve(fine_game(seed), exact=e), [deal]) for e in (True, False))
    assert listed == pytest.approx([distance], abs=1e-4)
    assert searched == pytest.approx(listed)


def kinked_game(seed, parties):
    """Few distinct scores make plateaus common, and each party ignores one issue in five."""
    dice, sizes = Random(seed), {"a": 1100, "b": 120}

    def sheet():
        knots = {i: [0, dice.randint(1, size - 1), size] for i, size in sizes.items()}
        scored = {i: each for i, each in knots.items() if dice.random() > 0.2} | {"c": "xy"}
        return {i: {k: dice.choice([0, 11, 23, 47]) for k in each} for i, each in scored.items()}

    issues = {i: {"min": 0, "max": size} for i, size in sizes.items()} | {"c": ["x", "y"]}
    return game_of(issues, *(sheet() for _ in range(parties)))


@pytest.mark.parametrize("parties", [2, 3, 4])
@pytest.mark.parametrize("seed", range(2))
def test_distances_agree_with_listing_and_frontier_deals_give_zero(seed, parties, solve):
    listed, searched = (solve(kinked_game(seed, parties), exact=e) for e in (True, False))
    dice = Random(seed)
    assert not distances(searched, dice.choices(listed.frontier.deals, k=30)).any()
    deals = dice.sample(range(listed.counts["deals"]), 30)
    assert distances(searched, deals) == pytest.approx(distances(listed, deals), abs=0.005)


def test_a_plateau_is_not_part_of_the_frontier(solve):
    issues = {"a": {"min": 0, "max": 100_000}}
    rising, falling = {0: 0, 100_000: 10}, {0: 10, 50_000: 10, 100_000: 0}
    solved = solve(game_of(issues, {"a": rising}, {"a": falling}), exact=False)
    assert distances(solved, [0, 49_999, 50_000, 77_777]) == pytest.approx([0.5, 1e-5, 0, 0])


def test_deals_beyond_any_machine_integer_have_a_distance(solve):
    issues = {name: {"min": 0, "max": 10**7} for name in "abc"}
    up, down = {0: 0, 10**7: 10}, {0: 10, 10**7: 0}
    document = game_of(issues, {"a": up, "b": up, "c": up}, {"a": down, "b": up, "c": up})
    solved, space = solve(document, exact=False), load_game(document).space
    deals = [space.deal({"a": 1_234_567, "b": 10**7, "c": c}) for c in (10**7, 0)]
    assert distances(solved, deals) == pytest.approx([0, math.sqrt(2) / 3])


def test_an_outcome_with_a_walker_is_not_taken_for_a_frontier_deal():
    """C loses by every deal, so no deal dominates the 0 that it gets by walking."""
    rising, falling = {0: 0, 10**6: 10}, {0: 10, 10**6: 0}
    scores = {"A": {"p": rising, "q": rising}, "B": {"p": falling, "q": rising}, "C": {}}
    game = load_game(
        {
            "issues": {name: {"min": 0, "max": 10**6} for name in "pq"},
            "parties": [
                {"name": n, "threshold": int(n == "C"), "scores": s} for n, s in scores.items()
            ],
            "protocol": {"quorum": 2},
        }
    )
    ending = Ending("agreement", game.space.deal({"p": 500_000, "q": 0}), frozenset({2}))
    assert not geometry(game).is_exact
    assert outcome(game, ending)["pareto_distance"] == pytest.approx(0.5**0.5, abs=1e-3)
