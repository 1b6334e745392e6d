"""Deal-breakers, many parties and long episodes."""

import sys
from decimal import Decimal
from random import Random

import moocore
import numpy as np
import pytest
from builders import council, lease
from theory.test_contracts import random_contract
from theory.test_geometry import brute_force, numbers

import zopa
from zopa.episode import Episode
from zopa.game import game_document
from zopa.library import load_game
from zopa.protocol import Move
from zopa.referee import opportunities, regrets
from zopa.theory import all_surpluses, geometry, outline
from zopa.theory.dominance import undominated


@pytest.mark.parametrize("breaker", [-(10**12), -(10**18), 10**12])
def test_a_figure_that_dwarfs_the_rest_blurs_nothing(breaker):
    lopsided = 0
    for seed in range(14):
        game = random_contract(seed, breaker=breaker)
        if seed % 2:
            document = game_document(game) | {"forbidden": None}
            parties = [p | {"interactions": None, "cap": None} for p in document["parties"]]
            game = load_game(document | {"parties": parties})
        lopsided += any(sheet.is_lopsided for sheet in game.sheets)
        solved, (counts, points) = zopa.solve(game), brute_force(game)
        assert solved["counts"] == counts, seed
        assert numbers(solved) == points or breaker > 0, seed
        assert numbers(solved).get("nash") == points.get("nash"), seed
    assert lopsided > 7


@pytest.mark.parametrize("step", ["1", "0.00001"])
def test_a_deal_breaker_moves_no_reference_point_and_earns_a_pointer(step):
    def solved(points):
        document = lease()
        document["issues"]["Rent"]["step"] = step
        document["parties"][0]["scores"]["Term"]["5 years"] = points
        return zopa.solve(document)

    mild, harsh = solved(-1000), solved("-1e15")
    assert harsh["frontier"] == ("exact" if step == "1" else "continuous")
    assert (harsh["counts"], numbers(harsh)) == (mild["counts"], numbers(mild))
    assert "notes" not in mild
    assert "Tenant has -1e+15 points for Term = '5 years'" in harsh["notes"][0]
    assert "'forbidden'" in harsh["notes"][0]


def test_one_party_s_large_units_blur_no_other_s_points():
    document = council(2)
    document["parties"][0]["scores"] = {"Plan": {"x": 3e14, "y": 2e14, "z": 1e14}}
    points = numbers(zopa.solve(document))
    assert (points["B"], points["egalitarian"]) == (2, 2)


@pytest.mark.parametrize(("parties", "most"), [(4, 12), (7, 100_000), (12, 4)])
def test_the_sieve_keeps_what_moocore_keeps(parties, most):
    ranks = np.random.default_rng(parties).integers(most, size=(6_000, parties), dtype=np.int32)
    ranks = np.unique(ranks, axis=0)
    assert (undominated(ranks) == moocore.is_nondominated(-ranks)).all()


def test_the_sieve_is_right_where_the_rivals_fill_several_leaves():
    rng = np.random.default_rng(0)
    spread = rng.dirichlet(np.ones(5), 30_000) * rng.uniform(900, 1_000, (30_000, 1))
    ranks = np.unique(spread.astype(np.int32), axis=0)
    kept = moocore.is_nondominated(-ranks)
    assert 12_000 < kept.sum() < 28_000
    assert (undominated(ranks) == kept).all()


def crowd(parties, issues):
    rng, options = Random(0), list("abcde")
    names = [f"i{k}" for k in range(issues)]
    sheets = ({i: {o: rng.randint(0, 99) for o in options} for i in names} for _ in range(parties))
    seats = [{"name": f"p{k}", "threshold": 0, "scores": s} for k, s in enumerate(sheets)]
    return {"issues": dict.fromkeys(names, options), "parties": seats}


def test_many_parties_have_the_frontier_and_the_ties_that_listing_gives():
    document = crowd(7, 6)
    for party in document["parties"]:
        party["scores"]["i5"] = party["scores"]["i4"]
    game = load_game(document)
    x = all_surpluses(game.sheets)
    kept = np.flatnonzero(moocore.is_nondominated(-x, keep_weakly=True))
    _, first, ties = np.unique(x[kept], axis=0, return_index=True, return_counts=True)
    frontier = geometry(game).frontier
    assert frontier.deals.tolist() == sorted(kept[first])
    assert frontier.ties.tolist() == ties[np.argsort(first)].tolist()
    assert ties.max() > 1


def tied_crowd(seed):
    """Few different points, so that aims tie. Some have a quorum, no zone or special terms."""
    rng, options, issues = Random(seed), list("abc"), list("VWXYZ")
    top, unit = rng.choice((1, 3, 50)), rng.choice((1, Decimal("0.1")))
    seats = [
        {
            "name": f"p{k}",
            "threshold": unit * rng.randint(0, top * (1 + seed % 4)),
            "scores": {i: {o: unit * rng.randint(0, top) for o in options} for i in issues},
        }
        for k in range(rng.randint(4, 7))
    ]
    if seed % 5 == 0:
        seats[1]["scores"]["X"]["b"] = -(10**12)
    protocol = {"quorum": 3} if seed % 3 == 0 else {}
    game = {"issues": dict.fromkeys(issues, options), "parties": seats, "protocol": protocol}
    if seed % 7 < 2:
        seats[2]["interactions"] = [{"points": unit * top, "when": {"V": "b", "Z": ["a", "c"]}}]
        game["forbidden"] = [{"V": "a", "W": "b"}]
    if seed % 11 < 2:
        seats[3]["cap"] = unit * top * 3
    return game


def test_a_frontier_too_vast_to_count_leaves_every_other_answer_as_it_is(monkeypatch):
    def answers(seed):
        solved = outline(load_game(tied_crowd(seed)))
        return zopa.solve(tied_crowd(seed)) | {"ceiling": round(solved.ceiling or 0, 9)}

    whole = list(map(answers, range(60)))
    assert 5 < sum(each["no_zone"] for each in whole) < 30
    monkeypatch.setattr(sys.modules["zopa.theory.geometry"], "_CROWD_WORK", 1)
    monkeypatch.setattr("zopa.game.tables._BLOCK", 50)
    for seed, expected in enumerate(whole):
        assert expected["counts"]["pareto"]
        expected["counts"] |= {"pareto": None, "acceptable_pareto": None}
        assert answers(seed) == expected


def test_solving_reports_progress_and_foresees_a_frontier_past_the_limit():
    told = []
    with pytest.raises(zopa.InputError, match="too large to hold"):
        zopa.solve(crowd(20, 10), progress=told.append)
    assert told[0] == {"phase": "building the frontier", "phase_done": 1, "phase_total": 10}
    assert len(told) < 7


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_long_episode_lists_few_votes_and_has_the_same_regret_and_flags(seats, monkeypatch):
    document = game_document(random_contract(seats, (seats, seats), (3, 3)))
    game = load_game(document | {"protocol": {"rounds": 12, "offers": "standing"}})
    episode, rng = Episode(game), Random(seats)
    deals = list(filter(game.space.allows, range(game.space.size)))
    while not episode.over:
        board, seat = episode.table.board, episode.seat
        harmless = [o.id for o in board.votable if not board.passes(o.supporters | {seat})]
        if seats == 4 and (board.round, seat) == (7, 0):
            episode.apply(Move("walk"))
        elif harmless and rng.random() < 0.4:
            episode.apply(Move(rng.choice(["accept", "reject"]), offer_id=rng.choice(harmless)))
        else:
            episode.apply(Move("propose", rng.choice(deals)))
    transcript = episode.transcript()
    full, flags = list(regrets(transcript, "hindsight")), list(opportunities(transcript))
    monkeypatch.setattr("zopa.theory.oracle.MANY_OFFERS", 2)
    short = list(regrets(transcript, "hindsight"))
    assert [turn.regret for turn in short] == [turn.regret for turn in full]
    assert list(opportunities(transcript)) == flags
    assert max(len(turn.options) for turn in short) <= 13 < len(full[-1].options)
