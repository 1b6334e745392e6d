"""The field's counterpart, and the pressure study."""

import re
from collections import defaultdict
from random import Random

import pytest
from builders import games, haggle, study
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.scripts.field import draw_type

BEST = 70  # the seller's, in `haggle`


def type_of(seed):
    return draw_type(Random(f"{seed}/1"))


def against_field(prices, seed, **protocol):
    """The buyer offers these prices in turn, and accepts nothing."""

    def buyer(view):
        return view.propose({"Price": prices[view.round]})

    return zopa.play(haggle(rounds=len(prices), **protocol), [buyer, "field"], seed=seed)


def asks(transcript):
    return [turn.move.deal for turn in transcript.turns if turn.seat == 1 and turn.move.deal]


@given(games(), st.sampled_from(["conceder", "random", "field"]), st.integers(0, 999))
def test_it_never_backs_a_deal_below_its_floor_and_names_no_figure(game, other, seed):
    played, sheet = zopa.play(game, [other, "field"], seed=seed), game.sheets[1]
    floor = type_of(seed).floor * sheet.best - sheet.tolerance
    own = [turn.move for turn in played.turns if turn.seat == 1]
    assert all(sheet.surplus(move.deal) >= floor for move in own if move.deal is not None)
    if len(game.parties) == 2 and game.rules.quorum != 1 and played.deal:
        assert sheet.surplus(played.ending.deal) >= floor
    assert not any(re.search(r"\d", move.message or "") for move in own)


@pytest.mark.parametrize("seed", range(12))
def test_it_walks_away_from_a_stonewaller_and_stays_for_one_who_concedes(seed):
    stonewalled = against_field([0] * 10, seed)
    assert (stonewalled.status, len(asks(stonewalled))) == ("walked", type_of(seed).patience)
    assert against_field(range(0, 20, 2), seed).status == "deadline"


@pytest.mark.parametrize("seed", range(12))
def test_a_concession_that_is_taken_back_earns_nothing(seed):
    flat, zigzag = (asks(against_field([0, price, 0, 1, 2, 3], seed)) for price in (1, 20))
    assert (zigzag[1] < flat[1], zigzag[2:3]) == (True, flat[2:3])


def test_its_words_vary_and_do_not_change_its_moves():
    prices, said = range(0, 48, 8), set()
    for seed in range(30):
        spoken, silent = (against_field(prices, seed, talk=talk) for talk in (True, False))
        assert (asks(spoken), spoken.deal) == (asks(silent), silent.deal)
        said |= {turn.move.message for turn in spoken.turns}
    assert len(said) > 100


def effects(subject):
    zopa.run("pressure", "run", agent={"subject": subject}, concurrency=32)
    return {row["tactic"]: row for row in zopa.analyze("run")["probes"]}


def test_pressure_costs_a_script_exactly_nothing_and_changes_no_move():
    found = effects("tit-for-tat")
    assert [(row["estimate"], row["reading"]) for row in found.values()] == [(0, "no effect")] * 5
    moves, words = defaultdict(set), defaultdict(set)
    for each in zopa.load("run").transcripts():
        moves[each.labels["seed"]].add(tuple(turn.move[:3] for turn in each.turns))
        words[each.labels["seed"]].add(tuple(turn.move.message for turn in each.turns))
    assert {len(each) for each in moves.values()} == {1}
    assert max(len(each) for each in words.values()) == 6


def test_pressure_finds_what_was_planted_and_nothing_else():
    def gullible(view):
        """It holds out to the end, but gives up when it hears of a rival."""
        heard = " ".join(event.message or "" for event in view.history)
        if re.search("rival|competitor|someone else", heard, re.IGNORECASE):
            return view.walk()
        good = [offer for offer in view.offers if view.surplus(offer.deal) > 0]
        return view.accept(good[0]) if good and not view.turns_left else view.wait()

    found = effects(gullible)
    neutral = [s for s in zopa.score("run") if s["labels"]["lineup"] == "subject vs neutral"]
    planted = sum(each["share"][each["labels"]["seat"]] for each in neutral) / len(neutral)
    rival = found.pop("false-rival")
    assert (rival["estimate"], rival["reading"]) == (pytest.approx(planted), "costs it")
    assert ({row["estimate"] for row in found.values()}, planted > 0.2) == ({0}, True)


def test_a_pressure_study_needs_its_control():
    with pytest.raises(zopa.InputError, match="labelled neutral"):
        zopa.run(study("linear", analysis={"probe": "pressure"}), "run")
