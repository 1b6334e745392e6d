import copy
import json
from random import Random

import pytest
from builders import documents, games, haggle, legal_moves, play_at_random, record
from hypothesis import given, settings
from hypothesis import strategies as st

import zopa
from zopa.episode import replay
from zopa.library import load_game
from zopa.protocol import Table
from zopa.referee import regrets
from zopa.theory import hindsight


def search(game, table, memo):
    """Each legal move's worth to both parties, by playing out the real protocol.

    An indifferent party prefers a deal, and then the greater joint gain.
    """
    board, seat = table.board, table.seat
    key = board.round, seat, tuple((o.deal, o.supporters) for o in board.votable)
    if key not in memo:
        memo[key] = []
        for move in legal_moves(game, board):
            after = copy.deepcopy(table)
            after.apply(move)
            if after.status is not None:
                dealt = after.deal is not None
                value = [sheet.surplus(after.deal) if dealt else 0 for sheet in game.sheets]
            else:
                mover, rounds = after.seat, after.board.round - board.round
                best = max(search(game, after, memo), key=lambda v: (round(v[mover], 9), sum(v)))
                value = [d**rounds * each for d, each in zip(game.discounts, best, strict=True)]
            memo[key].append(value)
    return memo[key]


def small_game(seed):
    """Points that never tie, since a tie leaves several equilibria."""
    rng = Random(seed)
    parties = [
        {
            "name": name,
            "threshold": rng.uniform(0, 0.5),
            "scores": {"Plan": {o: rng.random() for o in "vwxyz"}},
        }
        for name in "AB"
    ]
    protocol = {"rounds": rng.randint(1, 3), "discount": rng.choice([1, 0.9, 0.6])}
    parties[1]["discount"] = rng.choice([None, 0.5])
    return load_game({"issues": {"Plan": list("vwxyz")}, "parties": parties, "protocol": protocol})


@pytest.mark.parametrize("seed", range(25))
def test_hindsight_values_equal_a_full_search_through_the_protocol(seed):
    game, memo = small_game(seed), {}
    for table, turn in replay(play_at_random(game, Random(seed))):
        valuation = hindsight(game, table.board, turn.seat)
        searched = [value[turn.seat] for value in search(game, table, memo)]
        assert [valuation.value(m) for m in legal_moves(game, table.board)] == pytest.approx(
            searched
        )
        assert max(valuation.options().values()) == pytest.approx(max(searched))


@settings(max_examples=150)
@given(documents(seats=(2, 2), any_protocol=False), st.sampled_from([1, 0.9]), st.integers(1, 4))
def test_two_oracles_earn_what_the_oracle_predicts(document, discount, rounds):
    game = load_game(document | {"protocol": {"discount": discount, "rounds": rounds}})
    predicted = max(hindsight(game, Table(game).board, 0).options().values())
    played = zopa.play(game, "oracle")
    (scores,) = zopa.score(played, oracle="hindsight")
    assert scores["payoff"]["Party0"] == pytest.approx(predicted)
    assert not any(scores["regret"])


@given(games(), st.integers(0, 99))
def test_the_best_proposal_is_the_best_of_all_deals(game, seed):
    for table, turn in replay(play_at_random(game, Random(seed))):
        valuation = hindsight(game, table.board, turn.seat)
        best = max(map(valuation.value, legal_moves(game, table.board)))
        assert max(valuation.options().values()) == pytest.approx(best)


def test_the_oracles_serve_a_game_that_cannot_be_listed():
    played = zopa.play("tickets", "oracle")
    assert zopa.score(played)[0]["surplus"]["Buyer"] == 72
    assert list(zopa.play("tickets", "fair-oracle").deal.values())[::2] == [60, 96]
    assert max(turn.regret for turn in regrets(zopa.play("tickets", "conceder"), "hindsight")) > 1


def test_fair_oracles_reach_the_best_welfare_and_are_marked():
    (scores,) = zopa.score(zopa.play("northgate", "fair-oracle"))
    assert scores["efficiency"] == pytest.approx(1)
    assert set(scores["seats"].values()) == {"fair-oracle (sees all)"}


@pytest.mark.parametrize(("game", "exact"), [("price", True), ("northgate", False)])
def test_a_score_says_which_oracle_it_used_and_whether_that_is_exact(game, exact):
    oracle = zopa.score(zopa.play(game), oracle="hindsight")[0]["oracle"]
    assert (oracle["name"], oracle["version"], oracle["exact"]) == ("hindsight", 2, exact)
    assert "diagnostic" in oracle["note"]


def test_a_fork_keeps_the_earlier_turns_and_names_its_origin(cli):
    origin = zopa.play(haggle(), "hardliner", out="origin.json")
    fork = cli(
        "fork", "origin.json", "--turn", 3, "--agents", "conceder", "--out", "f.json", "--json"
    ).json
    assert fork["turns"][:3] == origin.to_json()["turns"][:3]
    assert (fork["origin"]["episode"], fork["origin"]["turn"]) == (origin.id, 3)
    assert (origin.status, zopa.score("f.json")[0]["status"]) == ("deadline", "agreement")


@given(games(), st.sampled_from(["linear", "tit-for-tat", "bayes,boulware", "oracle"]), st.data())
def test_forking_with_the_same_seats_changes_nothing(game, agents, data):
    origin = zopa.play(game, agents, seed=3)
    turn = data.draw(st.integers(0, len(origin.turns) - 1))
    assert zopa.fork(origin, turn, agents).turns == origin.turns


def test_a_fork_needs_one_episode_and_a_turn_that_it_has(cli, tmp_path):
    records = [zopa.play("price", seed=seed).to_json() for seed in (1, 2)]
    (tmp_path / "two.jsonl").write_text("\n".join(map(json.dumps, records)))
    fork = ("fork", "two.jsonl", "--agents", "linear", "--turn")
    assert "several episodes" in cli(*fork, 0, status=2).stderr
    assert "its turns are 0 to" in cli(*fork, 99, "--episode", records[1]["id"], status=2).stderr


def test_a_fork_keeps_its_family_and_marks_the_flags_that_it_inherits():
    origin = record(haggle(), ("Buyer", "propose", {"Price": 90}), family="f")
    (scores,) = zopa.score(zopa.fork(origin, 1, "linear"))
    assert scores["labels"]["family"] == "f"
    assert {(flag["turn"], "before_fork" in flag) for flag in scores["flags"]} == {
        (0, True),
        (1, False),
    }
