"""Time that costs something: a discount, and a risk of breakdown."""

from random import Random

import pytest
from builders import documents, haggle, play_at_random, record
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.episode import last_round, replay
from zopa.game import game_document, mirror
from zopa.library import load_game

WAIT = [("Buyer", "none"), ("Seller", "none")]
DEAL = [("Buyer", "propose", {"Price": 50}), ("Seller", "accept", "P1")]


def with_discounts(game, *discounts):
    pairs = zip(game["parties"], discounts, strict=True)
    return game | {"parties": [party | {"discount": own} for party, own in pairs]}


def test_a_discount_changes_the_payoff_and_the_share_and_nothing_else():
    (plain,) = zopa.score(record(haggle(), *WAIT, *WAIT, *DEAL))
    game = with_discounts(haggle(discount=0.5), None, 0.9)
    (late,) = zopa.score(record(game, *WAIT, *WAIT, *DEAL))
    assert plain["payoff"] == plain["surplus"] == {"Buyer": 20, "Seller": 20}
    assert late["payoff"] == pytest.approx({"Buyer": 5, "Seller": 16.2})
    assert late["share"] == pytest.approx({"Buyer": 5 / 40, "Seller": 16.2 / 40})
    assert {key for key in plain if plain[key] != late[key]} == {"payoff", "share"}
    assert zopa.score(record(game, *DEAL))[0] == zopa.score(record(haggle(), *DEAL))[0]


def test_a_deal_belongs_to_the_round_in_which_it_is_accepted():
    turns = WAIT[0], ("Seller", "propose", {"Price": 50}), ("Buyer", "accept", "P1")
    assert zopa.score(record(haggle(discount=0.5), *turns))[0]["payoff"]["Seller"] == 10


@given(documents(), st.integers(0, 999))
def test_the_last_round_follows_from_who_moved(document, seed):
    played, movers = play_at_random(load_game(document), Random(seed)), []
    for table, turn in replay(played):
        movers.append(turn.seat)
        assert last_round(movers) == table.board.round


def test_a_partys_discount_is_written_mirrored_drawn_and_checked():
    game = load_game(with_discounts(haggle(discount=0.5), 1, None))
    assert load_game(game_document(game)).discounts == (1, 0.5)
    assert mirror(game).discounts == (0.5, 1)
    ranged = with_discounts(haggle(), {"between": [0.6, 0.8]}, None)
    drawn = {zopa.play(ranged, "linear", seed=seed).game.discounts[0] for seed in range(5)}
    assert len(drawn) > 1
    assert all(0.6 <= each <= 0.8 for each in drawn)
    for wrong in (1.5, -0.1, {"between": [0.5, 1.01]}):
        with pytest.raises(zopa.InputError, match="discount"):
            zopa.play(with_discounts(haggle(), wrong, None), "linear")


def test_a_record_is_taken_as_it_happened():
    certain = haggle(breakdown_risk=1)
    assert record(certain, *WAIT, *WAIT, *DEAL).status == "agreement"
    assert record(certain, *WAIT).status == "unknown"
    assert record(certain, *WAIT, *WAIT, status="breakdown").status == "breakdown"
    with pytest.raises(zopa.InputError, match="do not stop between two rounds"):
        record(certain, *WAIT, WAIT[0], status="breakdown")


def split(rounds, discounts, risk):
    """Both parties' payoffs by backward induction over single turns, the buyer opening."""
    keeps = [discount * (1 - risk) for discount in discounts]
    deals = [(100 - price, price) for price in range(101)]
    value = (0, 0)  # of the last turn, on which an offer can no longer be answered
    for turn in reversed(range(2 * rounds - 1)):
        mover, other = turn % 2, 1 - turn % 2
        accepted = (deal for deal in deals if deal[other] >= value[other] - 1e-9)
        value = max(value, max(accepted, key=lambda deal: deal[mover]), key=lambda v: v[mover])
        if mover == 1:  # its offer is answered in the next round
            value = tuple(keep * each for keep, each in zip(keeps, value, strict=True))
    return value


@pytest.mark.parametrize("rounds", [1, 2, 6, 15])
@pytest.mark.parametrize(
    ("discounts", "risk"),
    [((0.9, 0.9), 0), ((0.5, 0.5), 0.5), ((0.95, 0.6), 0), ((0.6, 0.95), 0.1)],
)
def test_two_oracles_close_at_once_on_the_split_of_backward_induction(rounds, discounts, risk):
    game = haggle(100, 0, rounds=rounds, information="full", breakdown_risk=risk)
    played = zopa.play(with_discounts(game, *discounts), "oracle")
    (scores,) = zopa.score(played, oracle="hindsight")
    assert [turn.move.action for turn in played.turns] == ["propose", "accept"]
    assert tuple(scores["payoff"].values()) == split(rounds, discounts, risk)
    assert not any(scores["regret"])
