import json
import math
import sys
from decimal import Decimal
from random import Random

import numpy as np
import pytest
from builders import documents, games, haggle, play_at_random
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.library import load_game
from zopa.protocol import Table
from zopa.referee import outcome
from zopa.theory import geometry
from zopa.theory.surpluses import all_surpluses, closable


def brute_force(game):
    """The definitions, word for word, in exact arithmetic over every deal."""
    legal = list(filter(game.space.allows, range(game.space.size)))
    x = [[sheet.exact_surplus(d) for sheet in game.sheets] for d in legal]
    deals, seats = range(len(x)), range(len(game.parties))
    points = set(map(tuple, x))
    top = {p for p in points if not any(q != p and min(np.subtract(q, p)) >= 0 for q in points)}
    good = [d for d in deals if min(x[d]) >= 0]
    cleared = [{i for i in seats if row[i] >= 0} for row in x]
    counts = {
        "deals": len(x),
        "pareto": sum(tuple(row) in top for row in x),
        "acceptable": len(good),
        "closable": sum(
            len(c) >= (game.rules.quorum or len(seats)) and game.vetoes <= c for c in cleared
        ),
        "acceptable_pareto": sum(tuple(x[d]) in top for d in good),
    }
    if not good:
        return counts, {}
    ideal = [max(x[d][i] for d in good) or 1 for i in seats]
    scale = [max(row[i] for row in x) or 1 for i in seats]

    def nash(d):
        return sum(v > 0 for v in x[d]), math.prod(v for v in x[d] if v > 0)

    rows = {
        "nash": max(good, key=nash),
        "max_nash_welfare": max(deals, key=nash),
        "kalai_smorodinsky": max(good, key=lambda d: sorted(x[d][i] / ideal[i] for i in seats)),
        "egalitarian": max(good, key=lambda d: sorted(x[d])),
        "utilitarian": max(good, key=lambda d: sum(x[d])),
        "normalized_egalitarian": max(good, key=lambda d: min(x[d][i] / scale[i] for i in seats)),
        **{game.names[i]: max(good, key=lambda d, i=i: (x[d][i], sum(x[d]))) for i in seats},
    }
    return counts, {name: legal[row] for name, row in rows.items()}


def numbers(solved):
    points = solved["reference_points"] | solved["reference_points"]["best_for"]
    return {name: p["number"] for name, p in points.items() if p and name != "best_for"}


@given(games())
def test_the_frontier_and_every_reference_point_equal_brute_force(game):
    solved = zopa.solve(game)
    assert (solved["counts"], numbers(solved)) == brute_force(game)


def rescaled(document, factor):
    first, *others = document["parties"]

    def times(number):
        return Decimal(str(number)) * Decimal(factor)

    scores = {i: {k: times(v) for k, v in each.items()} for i, each in first["scores"].items()}
    first = first | {"scores": scores} | {key: times(first[key]) for key in ("base", "threshold")}
    return document | {"parties": [first, *others]}


@given(documents(), st.sampled_from(["1e-12", "0.37", "7", "3e9"]), st.integers(0, 99))
def test_rescaling_one_sheet_changes_no_scale_free_figure(document, factor, seed):
    pair = load_game(document), load_game(rescaled(document, factor))
    before, after = map(zopa.solve, pair)
    assert before["counts"] == after["counts"]
    # Where a divisor is not positive it is 1 by definition, and where a party gains nothing it
    # drops out of the Nash product; neither is free of scale.
    if (
        before["counts"]["acceptable"]
        and min(before["reference_points"]["nash"]["surplus"].values()) > 0
    ):
        for name in ("nash", "kalai_smorodinsky", "normalized_egalitarian"):
            assert numbers(before)[name] == numbers(after)[name]
        ending = play_at_random(pair[0], Random(seed)).ending
        for key in ("share", "efficiency", "pareto_distance", "nash_distance", "ks_distance"):
            assert outcome(pair[1], ending)[key] == pytest.approx(
                outcome(pair[0], ending)[key], abs=1e-9
            )


def test_the_bank_of_five_party_games(shared):
    expected = json.loads((shared / "bank" / "expected.json").read_text())
    assert expected
    for name, answer in expected.items():
        solved = zopa.solve(shared / "bank" / "games" / f"{name}.json")
        assert (solved["counts"], solved["ideal"]) == (answer["counts"], answer["ideal"])
        assert solved["overlap"] == pytest.approx(answer["overlap"])
        assert answer["reference_points"].items() <= numbers(solved).items()


def test_tickets_is_solved_without_listing_it():
    solved = zopa.solve("tickets")
    nash = solved["reference_points"]["nash"]
    assert list(nash["deal"].values()) == [60, 50, 96]
    assert nash["surplus"] == {"Buyer": 45, "Seller": 45}
    assert (solved["best_joint_gain"], solved["frontier"]) == (90, "continuous")
    assert solved["counts"]["deals"] == 4001 * 10001 * 9601
    assert solved["counts"]["pareto"] is None
    assert solved["ideal"] == {"Buyer": 72, "Seller": 72}


def test_distance_to_a_continuous_frontier():
    game = load_game("tickets")
    solved = geometry(game)

    def distance(*terms):
        deal = game.space.deal(dict(zip(game.space.terms(0), terms, strict=True)))
        return solved.pareto_distance(solved.surpluses(deal))

    assert distance(60, 33.33, 96) == 0
    assert distance(80, 50, 48) == pytest.approx(math.hypot(15, 15) / 80, abs=1e-4)


def fine_game(seed):
    rng = Random(seed)
    sizes = {"a": 1200, "b": 150}

    def sheet(name):
        knots = {i: [0, rng.randint(1, size - 1), size] for i, size in sizes.items()}
        knots["c"] = ["x", "y"]
        scores = {i: {k: rng.randint(0, 60) for k in each} for i, each in knots.items()}
        return {"name": name, "threshold": rng.randint(50, 110), "scores": scores}

    issues = {i: {"min": 0, "max": size} for i, size in sizes.items()} | {"c": ["x", "y"]}
    parties = [sheet(name) for name in "ABC"[: 2 + seed % 2]]
    return {"issues": issues, "parties": parties, "protocol": {"quorum": 2}}


@pytest.mark.parametrize("seed", [*range(8), 151])  # the last one trips the solver's presolve
def test_the_search_of_a_fine_grid_finds_what_listing_it_finds(seed, monkeypatch):
    module, name = "zopa.theory.geometry", "_WORK_BEFORE_CONTINUOUS"
    monkeypatch.setattr(sys.modules[module], name, 10**8)
    listed = geometry(load_game(fine_game(seed)))
    monkeypatch.setattr(sys.modules[module], name, 0)
    searched = geometry(load_game(fine_game(seed)))
    assert (listed.is_exact, searched.is_exact) == (True, False)
    for figure in ("has_zone", "ideal", "ceiling"):
        assert getattr(searched, figure) == pytest.approx(getattr(listed, figure))
    for point in ("nash", "kalai_smorodinsky", "egalitarian", "utilitarian"):
        assert getattr(searched, point) == getattr(listed, point)


@pytest.mark.parametrize(("limit", "no_zone"), [("50.0000009", True), ("50.000001", False)])
def test_no_zone_is_decided_on_the_grid(limit, no_zone):
    solved = zopa.solve(haggle(Decimal(limit), Decimal("50.0000001"), step="0.000001"))
    assert (solved["frontier"], solved["no_zone"]) == ("continuous", no_zone)


def test_deals_beyond_any_machine_integer_are_counted_exactly():
    scores = [{"i0": {"a": 1, "b": 0, "c": 0}}, {"i0": {"a": 0, "b": 1, "c": 0}}]
    parties = [{"name": f"p{i}", "threshold": 0, "scores": s} for i, s in enumerate(scores)]
    solved = zopa.solve(
        {"issues": {f"i{k}": ["a", "b", "c"] for k in range(64)}, "parties": parties}
    )
    assert solved["counts"]["pareto"] == 2 * 3**63
    assert solved["reference_points"]["best_for"]["p1"]["number"] == 3**63


def test_a_frontier_too_large_to_hold_is_refused():
    rng, options = Random(0), [str(k) for k in range(1000)]
    parties = [
        {
            "name": p,
            "threshold": 0,
            "scores": {i: {o: rng.random() for o in options} for i in "xyz"},
        }
        for p in "ABCDEFGH"
    ]
    with pytest.raises(zopa.InputError, match="too large to hold"):
        zopa.solve({"issues": dict.fromkeys("xyz", options), "parties": parties})


@given(games())
def test_a_deal_is_closable_just_when_the_rules_pass_it_with_all_whom_it_clears(game):
    board, seats = Table(game).board, range(len(game.parties))
    cleared = ({s for s in seats if game.sheets[s].clears(d)} for d in range(game.space.size))
    assert closable(game, all_surpluses(game.sheets)).tolist() == list(map(board.passes, cleared))
