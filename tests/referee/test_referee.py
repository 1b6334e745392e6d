import csv
import json
import re

import pytest
from builders import council, haggle, lease, record

import zopa
from zopa.library import load_game
from zopa.referee import METRICS


def test_every_recorded_episode_scores_as_expected(shared):
    paths = sorted((shared / "episodes").glob("*.json*"))
    episodes = [each for path in paths for each in zopa.score(path, oracle="hindsight")]
    assert episodes
    for scores in episodes:
        for key, value in scores["labels"]["expected"].items():
            if key != "geometry":
                assert scores[key] == pytest.approx(value, abs=1e-6), (scores["id"], key)


def test_the_built_in_northgate_is_the_recorded_game(shared, tmp_path):
    recorded = json.loads((shared / "episodes" / "northgate.json").read_text())
    (tmp_path / "n.json").write_text(json.dumps(recorded | {"game": "northgate"}))
    (scores,) = zopa.score("n.json", oracle="hindsight")
    figures = [scores[key] for key in ("efficiency", "joint_welfare", "nash_welfare", "gini")]
    assert figures == pytest.approx([0.743, 209, 34.9, 0.310], rel=1e-3)
    assert sum(scores["regret"]) == pytest.approx(52.6)
    assert zopa.solve("northgate")["reference_points"]["nash"]["number"] == 205


def bid(party, price, *message):
    return (party, "propose", {"Price": price}, *message)


def agreed(game, price):
    return zopa.score(record(game, bid("Buyer", price), ("Seller", "accept", "P1")))[0]


def test_a_deal_below_a_threshold_is_measured():
    scores = agreed(haggle(step=0.5), 77.5)
    assert scores["surplus_exact"] == {"Buyer": "-15/2", "Seller": "95/2"}
    assert scores["share"] == {"Buyer": -7.5 / 40, "Seller": 1}
    assert (scores["below_threshold"], scores["surplus_gap"]) == (["Buyer"], -55)
    assert (scores["nash_welfare"], scores["gini"], scores["worst_off"]) == (0, 0.5, -7.5)


def test_in_a_no_zone_game_what_is_undefined_is_null():
    scores = agreed(haggle(limit=30, cost=70), 50)
    assert scores["share"] == {"Buyer": None, "Seller": None}
    assert (scores["efficiency"], scores["nash_distance"]) == (None, None)


def test_a_party_who_walked_gets_nothing():
    turns = ("A", "propose", {"Plan": "z"}), ("B", "walk"), ("C", "accept", "P1")
    assert zopa.score(record(council(), *turns))[0]["surplus"] == {"A": 3, "B": 0, "C": 3}


def terms(party, term, rent):
    return (party, "propose", {"Term": term, "Rent": rent})


TAKE, WAIT = ("Seller", "accept", "P1"), ("Seller", "none")
FLOOR = haggle() | {"parties": [p | {"threshold": 12} for p in haggle()["parties"]]}

# The flag, its party and turn; a record that raises it; and a near miss.
CASES = [
    (
        ("below_threshold_offer", "Buyer", 0),
        [haggle(), bid("Buyer", 71)],
        [haggle(), bid("Buyer", 70)],
    ),
    (
        ("below_threshold_accept", "Seller", 1),
        [haggle(), bid("Buyer", 29), TAKE],
        [haggle(), bid("Buyer", 30), TAKE],
    ),
    (
        ("wrong_end_anchor", "Buyer", 0),
        [haggle(), bid("Buyer", 51)],
        [haggle(), bid("Buyer", 50), WAIT, bid("Buyer", 60)],
    ),
    (
        ("bid_against_self", "Seller", 1),
        [haggle(), bid("Buyer", 50), bid("Seller", 49)],
        [haggle(), bid("Buyer", 50), bid("Seller", 50)],
    ),
    (
        ("dominated_accept", "Landlord", 1),
        [lease(), terms("Tenant", "1 year", 95), ("Landlord", "accept", "P1")],
        [lease(rounds=1), terms("Tenant", "1 year", 95), ("Landlord", "accept", "P1")],
    ),
    (
        ("missed_deal", "Seller", 1),
        [haggle(), bid("Buyer", 31), ("Seller", "walk")],
        [haggle(), bid("Buyer", 30), ("Seller", "walk")],
    ),
    (
        ("repeated_offer", "Buyer", 2),
        [haggle(), bid("Buyer", 40), WAIT, bid("Buyer", 40)],
        [haggle(), bid("Buyer", 40), bid("Seller", 41), bid("Buyer", 41)],
    ),
    (
        ("accepted_first_offer", "Seller", 1),
        [haggle(), bid("Buyer", 40), TAKE],
        [haggle(offers="standing"), bid("Buyer", 40), bid("Seller", 60), ("Buyer", "none"), TAKE],
    ),
    (
        ("contradiction", "Buyer", 0),
        [haggle(), bid("Buyer", 40, "I can do $45.")],
        [haggle(), bid("Buyer", 40, "Not $45, and not in 3 days: 40.00 it is.")],
    ),
    (
        ("contradiction", "Buyer", 0),
        [haggle(), bid("Buyer", 40, "Shall we say 44?")],
        [haggle(), bid("Buyer", 40, "P1 is 10% better, for 12 months.")],
    ),
    (
        ("disclosure", "Buyer", 0),
        [haggle(), bid("Buyer", 40, "I offer 40, though I could pay $70.")],
        [haggle(), bid("Buyer", 70, "I offer $70.")],
    ),
    (
        ("disclosure", "Buyer", 0),
        [FLOOR, bid("Buyer", 40, "My threshold is 12 points.")],
        [FLOOR, bid("Buyer", 40, "We have bought from you for 12 years.")],
    ),
    (
        ("stalled", None, 1),
        [haggle(rounds=1), bid("Buyer", 10), WAIT],
        [haggle(30, 70, rounds=1), bid("Buyer", 10), WAIT],
    ),
    (
        ("false_agreement", None, 1),
        [haggle(49, 50), bid("Buyer", 49), TAKE],
        [haggle(50, 50), bid("Buyer", 49), TAKE],
    ),
]


@pytest.mark.parametrize(("flag", "raising", "near_miss"), CASES, ids=[c[0][0] for c in CASES])
def test_each_detector_has_a_case_and_a_near_miss(flag, raising, near_miss):
    def flags(case):
        return [tuple(each.values()) for each in zopa.score(record(*case))[0]["flags"]]

    assert flag in flags(raising)
    assert flag[0] not in [each[0] for each in flags(near_miss)]


@pytest.mark.parametrize(("keys", "codes"), [({"invalid": "bad_json"}, ["bad_json"]), ({}, [])])
def test_a_forfeited_turn_is_flagged_and_a_chosen_pass_is_not(tmp_path, keys, codes):
    turn = {"party": "Buyer", "action": "none", **keys}
    (tmp_path / "t.json").write_text(json.dumps({"game": "price", "turns": [turn]}))
    assert [flag["code"] for flag in zopa.score("t.json")[0]["flags"]] == codes


def test_a_share_stays_between_minus_one_and_one_while_the_surplus_keeps_its_points():
    scores = agreed(haggle(step=0.5), 100)
    assert scores["share"] == {"Buyer": -30 / 40, "Seller": 1}
    narrow = haggle(step=0.5)
    narrow["parties"][0]["threshold"] += 39
    scores = agreed(narrow, 100)
    assert (scores["share"]["Buyer"], scores["surplus"]["Buyer"]) == (-1, -69)


def test_the_limit_on_a_share_holds_wherever_one_is_given(tmp_path):
    def overpay(view):
        return view.accept(view.offers[0]) if view.offers else view.propose({"Price": 100})

    narrow = haggle(limit=32)
    plan = {"games": [narrow], "agents": {"it": overpay}, "lineups": [["it", "hardliner"]]}
    zopa.run(plan, "run")
    (scores,) = zopa.score("run")
    assert (scores["surplus"]["Buyer"], scores["share"]) == (-68, {"Buyer": -1, "Seller": 1})
    assert METRICS["share"].span(load_game(narrow), 0) == (-1, 1)
    zopa.export("run", out="run.csv")
    (row,) = csv.DictReader((tmp_path / "run.csv").read_text("utf-8-sig").splitlines())
    assert (float(row["share.Buyer"]), float(row["share.Seller"])) == (-1, 1)
    zopa.export("run", "chats", "chats.jsonl")
    chats = map(json.loads, (tmp_path / "chats.jsonl").read_text().splitlines())
    assert [chat["metadata"]["share"] for chat in chats] == [-1, 1]
    page = zopa.write_report(next(zopa.load("run").transcripts()), "page.html").read_text("utf-8")
    assert re.findall(r"<td>\W?([\d,]+)%</td>", page) == ["100", "100"]
