from random import Random

import pytest
from builders import council, games, haggle, play_at_random, record
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.episode import read_transcripts
from zopa.errors import Illegal
from zopa.library import load_game
from zopa.protocol import Move, Table

X, Y = Move("propose", 0), Move("propose", 1)
NONE, WALK = Move("none"), Move("walk")


def yes(number):
    return Move("accept", offer_id=f"P{number}")


def no(number):
    return Move("reject", offer_id=f"P{number}")


def after(moves, opener=0, sealed_order=(), **game):
    table = Table(load_game(council(**game)), opener, sealed_order)
    for move in moves:
        table.apply(move)
    return table


STANDING = {"offers": "standing"}
FINAL = {"rounds": 1, "final_vote": True, "offers": "standing"}


@pytest.mark.parametrize(
    ("game", "moves", "status", "deal"),
    [
        ({}, [X, yes(1), yes(1)], "agreement", 0),
        ({}, [X, yes(1), no(1), no(1), NONE, yes(1)], None, None),
        (STANDING, [X, Y, yes(1), yes(2), yes(1)], "agreement", 0),
        ({"rounds": 1}, [X, yes(1), NONE], "deadline", None),
        ({}, [X, yes(1), WALK], "agreement", 0),
        ({}, [X, WALK, WALK], "walked", None),
        ({"quorum": 3}, [X, yes(1), WALK], "walked", None),
        ({"quorum": 2}, [X, NONE, NONE, WALK, yes(1)], None, None),
        ({"quorum": 2, "vetoes": [2]}, [X, yes(1)], None, None),
        ({"quorum": 2, "vetoes": [2]}, [X, NONE, yes(1)], "agreement", 0),
        ({"vetoes": [0]}, [WALK], "walked", None),
        (STANDING, [X, Y, NONE, yes(2), yes(1), WALK], "agreement", 0),
        (FINAL, [X, NONE, NONE, no(1)], "deadline", None),
        (FINAL, [X, NONE, NONE, NONE], "deadline", None),
        (FINAL, [X, NONE, NONE, WALK], "walked", None),
        (FINAL, [X, yes(1), NONE, yes(1), NONE, yes(1)], "agreement", 0),
        (FINAL, [X, yes(1), NONE, yes(1), no(1), yes(1)], "deadline", None),
        (FINAL, [X, yes(1), NONE, Y, NONE, WALK], "deadline", None),
        ({"rounds": 0, "final_vote": True}, [Y, yes(1), yes(1)], "agreement", 1),
        ({"opening": "middle"}, [yes(1), yes(1)], None, None),
        ({"opening": "middle"}, [yes(1), yes(1), yes(1)], "agreement", 1),
        ({"sealed_openings": True, "vetoes": [1]}, [X, WALK], "walked", None),
    ],
)
def test_how_it_ends(game, moves, status, deal):
    table = after(moves, **game)
    assert (table.status, table.deal) == (status, deal)


@pytest.mark.parametrize(
    ("game", "moves", "move", "code"),
    [
        ({}, [X, Y], yes(1), "unknown_offer"),
        (FINAL, [X, NONE, NONE, Y], X, "not_allowed"),
        (FINAL, [X, NONE, NONE, Y], yes(1), "not_allowed"),
        ({"sealed_openings": True}, [X], yes(1), "not_allowed"),
        ({}, [WALK, WALK], NONE, "not_allowed"),
        ({}, [], Move("haggle"), "unknown_action"),
    ],
)
def test_an_illegal_move_changes_nothing(game, moves, move, code):
    table = after(moves, **game)
    before = table.seat, list(table.board.history)
    with pytest.raises(Illegal) as raised:
        table.apply(move)
    assert raised.value.code == code
    assert (table.seat, table.board.history) == before


def test_rotation_counts_the_seats_that_walked():
    table = after([NONE, WALK, *[NONE] * 8], opener=1, seats=4, order="rotating", rounds=3)
    assert [event.seat for event in table.board.history] == [1, 2, 3, 0, 3, 0, 1, 3, 0, 1]


def test_sealed_openings_stay_hidden_and_then_all_go_live_in_the_drawn_order():
    table = after([X._replace(message="hi"), NONE], sealed_order=[2, 1, 0], sealed_openings=True)
    assert (table.board.history, table.board.live) == ([], {})
    table.apply(Y)
    assert [(o.id, o.proposer) for o in table.board.votable] == [("P1", 2), ("P2", 0)]


def test_without_talk_no_message_is_published():
    assert after([X._replace(message="hi")], talk=False).board.history[0].message is None


@given(game=games(), seed=st.integers(0, 99))
def test_replay_equals_play(tmp_path, game, seed):
    for played in play_at_random(game, Random(seed)), zopa.play(game, "random,linear", seed=seed):
        played.save(tmp_path / "played.json")
        (replayed,) = read_transcripts(tmp_path / "played.json")
        assert replayed.ending == played.ending
        assert replayed.to_json() == played.to_json()


BID = ("Buyer", "propose", {"Price": 40})


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([BID, BID], "turn 1: Buyer moves out of turn"),
        ([BID, ("Seller", "accept", "P2")], "turn 1: 'P2' is not a live offer"),
        ([BID, ("Seller", "accept", "P1"), BID], "turn 2: .*already ended"),
        ([("Buyer", "propose", {"Price": 400})], "turn 0.*out of range"),
        ([("Buyr", "none")], "turn 0.*did you mean 'Buyer'"),
    ],
)
def test_a_wrong_transcript_names_the_record_and_the_turn(turns, message):
    with pytest.raises(zopa.InputError, match=f"record.json.*record 'e7', {message}"):
        record(haggle(), *turns, id="e7")


def test_a_transcript_that_stops_early_is_unknown_and_has_no_figures():
    (scores,) = zopa.score(record(haggle(), BID, family="f"))
    assert (scores["status"], scores["labels"]) == ("unknown", {"family": "f"})
    assert {scores[key] for key in ("surplus", "share", "efficiency", "joint_welfare")} == {None}


@pytest.mark.parametrize(
    ("deal", "status", "gain"), [({"Price": 45}, "agreement", 25), (None, "walked", 0)]
)
def test_an_outcome_may_stand_for_the_turns(deal, status, gain):
    (scores,) = zopa.score(record(haggle(), outcome={"deal": deal}))
    assert (scores["status"], scores["surplus"]["Buyer"]) == (status, gain)


def test_moves_under_a_misspelt_key_are_not_scored_as_unknown(tmp_path):
    (tmp_path / "t.json").write_text('{"game": "price", "turn": [{"action": "walk"}]}')
    with pytest.raises(zopa.InputError, match="did you mean 'turns'"):
        zopa.score("t.json")


@pytest.mark.parametrize(
    "keys",
    [{"failure": "timeout"}, {"status": "unknown"}, {"failure": {"party": "Buyer", "calls": None}}],
)
def test_no_deal_after_a_failure_is_unknown_and_no_walk_away(keys):
    assert zopa.score(record(haggle(), outcome={"deal": None}, **keys))[0]["status"] == "unknown"
