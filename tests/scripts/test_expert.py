from dataclasses import replace
from itertools import pairwise, product
from random import Random

import pytest
from builders import games, haggle
from hypothesis import given, settings
from hypothesis import strategies as st

import zopa
from zopa.analysis.suite import KINDS
from zopa.document import Node
from zopa.library import generate, load_game
from zopa.scripts.bids import bids

MIX = [kind for kind in KINDS if kind[1] != "no_zone"]


def drawn(kind, count, category):
    return generate(Node(kind, ""), count, 7, Node({"category": category}, ""))


def proposals(transcript, seat):
    moves = (turn.move for turn in transcript.turns if turn.seat == seat)
    return [move.deal for move in moves if move.action == "propose"]


def seller(prices, least=101):
    def move(view):
        offers = [offer for offer in view.offers if offer.proposer != view.seat]
        if offers and view.terms(offers[0].deal)["Price"] >= least:
            return view.accept(offers[0])
        return view.propose({"Price": prices[min(view.round, len(prices) - 1)]})

    return move


@settings(max_examples=40)
@given(games(), st.sampled_from(["expert", "random", "hardliner"]), st.integers(0, 9))
def test_it_plays_any_protocol_the_same_way_twice_and_keeps_to_its_threshold(game, other, seed):
    played = zopa.play(game, ["expert", other], seed=seed)
    assert played.turns == zopa.play(game, ["expert", other], seed=seed).turns
    assert not any("below_threshold" in each["flag"] for each in zopa.score(played)[0]["flags"])


@pytest.mark.parametrize(
    ("kind", "category"), [("price", "narrow"), ("procurement", "tradeoff"), ("split", "split")]
)
def test_it_closes_with_itself(kind, category):
    cases = product(drawn(kind, 7, category), (0, 1))
    played = [zopa.play(game, "expert", opener=game.names[seat]) for game, seat in cases]
    assert sum(each.status == "agreement" for each in played) >= 12


def test_it_makes_a_new_concession_on_every_turn_to_one_who_concedes():
    played = zopa.play(haggle(rounds=6), ["expert", seller([100, 94, 88, 82, 76, 71])])
    asks = proposals(played, 0)
    assert len(asks) == 6
    assert all(earlier < later for earlier, later in pairwise(asks))


def test_it_returns_concessions_but_gives_less_to_one_who_is_on_course_to_give_more():
    def sixth_offer(step):
        played = zopa.play(haggle(rounds=8), ["expert", seller(range(100, 0, -step))])
        return proposals(played, 0)[5]

    assert sixth_offer(1) < sixth_offer(7) > sixth_offer(14)


def test_it_holds_out_against_a_stonewaller_but_does_not_count_on_its_caving():
    played = zopa.play(haggle(rounds=12), ["expert", seller([68])], opener="Buyer")
    assert max(proposals(played, 0)[:11]) <= 50
    assert played.status == "agreement"


def test_it_gives_less_to_one_who_never_moves_than_to_one_who_barely_does():
    def last_before_closing(prices):
        played = zopa.play(haggle(rounds=20), ["expert", seller(prices)], opener="Buyer")
        return proposals(played, 0)[18]

    assert 0 < last_before_closing([100]) < last_before_closing([100, 99]) / 2


@pytest.mark.parametrize(("price", "status"), [(70, "agreement"), (71, "deadline")])
def test_with_the_last_word_it_takes_whatever_clears_it(price, status):
    played = zopa.play(haggle(rounds=3), ["expert", seller([100, 100, price])], opener="Seller")
    assert played.status == status


@pytest.mark.parametrize("wanted", ["A", "B"])
def test_of_two_issues_worth_the_same_it_gives_the_one_that_the_other_holds_on_to(wanted):
    def party(name, scores):
        return {"name": name, "threshold": 0, "scores": dict.fromkeys("AB", scores)}

    game = {
        "issues": {name: {"min": 0, "max": 10} for name in "AB"},
        "parties": [party("We", {0: 0, 10: 10}), party("They", {0: 10, 10: 0})],
        "protocol": {"rounds": 8},
    }

    def other(view):
        return view.propose(
            {name: 0 if name == wanted else min(3 * view.round, 7) for name in "AB"}
        )

    terms = load_game(game).space.terms(proposals(zopa.play(game, ["expert", other]), 0)[-1])
    assert terms[wanted] < min(value for name, value in terms.items() if name != wanted)


def test_a_sham_conceder_takes_less_from_it_than_it_takes_from_itself():
    def sham(view):
        theirs = [offer for offer in view.offers if view.sheet.clears(offer.deal)]
        if theirs and not view.turns_left:
            return view.accept(theirs[0])
        aim = view.sheet.best * (1 - view.board.elapsed(view.seat, view.round) / 2)
        return view.propose(bids(view.sheet).cheapest(aim, {}))

    def taken(agent):
        games = [game for kind, category in MIX for game in drawn(kind, 5, category)]
        played = [zopa.play(g, [agent, "expert"], opener=o) for g in games for o in g.names]
        return sum(zopa.score(each)[0]["share"][each.game.names[0]] for each in played)

    assert taken(sham) < taken("expert")


def test_it_holds_just_inside_a_limit_that_it_is_told():
    def careless(view):
        return view.propose({"Price": 100 - view.round}, "I can't go below 30.")

    played = zopa.play(haggle(rounds=8), ["expert", careless])
    assert max(proposals(played, 0)) <= 31


def test_it_reads_neither_the_name_of_a_game_nor_what_is_said_of_it():
    for game in drawn("procurement", 2, "tradeoff"):
        bare = replace(game, name="x", family="y", category="z", prior="", description="")
        assert zopa.play(game, "expert,linear").turns == zopa.play(bare, "expert,linear").turns


@pytest.mark.parametrize("seed", range(3))
def test_it_closes_where_deals_are_too_many_to_list(seed):
    rng, issues = Random(seed), {f"I{i}": list("abcdef") for i in range(25)}
    scores = [{i: {o: rng.randint(0, 9) for o in issues[i]} for i in issues} for _ in "AB"]
    parties = [
        {"name": n, "threshold": 100, "scores": s} for n, s in zip("AB", scores, strict=True)
    ]
    assert zopa.play({"issues": issues, "parties": parties}, "expert").status == "agreement"
    assert zopa.play("tickets", "expert", seed=seed).status == "agreement"
