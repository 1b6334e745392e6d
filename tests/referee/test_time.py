"""Time that costs something: a discount, and a risk of breakdown."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from builders import documents, haggle, play_at_random, record, study
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.chat import Style
from zopa.chat.prompt import system_prompt
from zopa.document import Node
from zopa.episode import Episode, last_round, replay
from zopa.game import game_document, mirror
from zopa.library import load_game
from zopa.protocol import Move, view_before_play
from zopa.seats import play_scripts, resolve_agent, take_seats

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


def waited_out(game, seed):
    episode = Episode(game, seed=seed)
    while not episode.over:
        episode.apply(Move("none"))
    return episode.transcript()


def test_play_breaks_down_between_rounds_at_the_stated_rate():
    game = load_game(haggle(rounds=3, breakdown_risk=0.25))
    ends = Counter((t.status, len(t.turns)) for t in (waited_out(game, s) for s in range(4000)))
    rates = {("breakdown", 2): 0.25, ("breakdown", 4): 0.1875, ("deadline", 6): 0.5625}
    assert {end: n / 4000 for end, n in ends.items()} == pytest.approx(rates, abs=0.025)
    assert all(waited_out(game, seed) == waited_out(game, seed) for seed in range(20))


def test_a_breakdown_is_a_known_outcome_that_a_file_keeps():
    played = zopa.play(haggle(breakdown_risk=1), "hardliner", out="t.json")
    (scores,) = zopa.score("t.json")
    assert (played.status, len(played.turns), scores["known"]) == ("breakdown", 2, True)
    assert (scores["status"], scores["share"]) == ("breakdown", {"Buyer": 0, "Seller": 0})
    assert "broke down" in zopa.write_report("t.json", "t.html").read_text("utf-8")


def test_a_record_is_taken_as_it_happened():
    certain = haggle(breakdown_risk=1)
    assert record(certain, *WAIT, *WAIT, *DEAL).status == "agreement"
    assert record(certain, *WAIT).status == "unknown"
    assert record(certain, *WAIT, *WAIT, status="breakdown").status == "breakdown"
    with pytest.raises(zopa.InputError, match="do not stop between two rounds"):
        record(certain, *WAIT, WAIT[0], status="breakdown")


def test_a_fork_keeps_the_rounds_that_were_survived_and_then_runs_the_risk_again():
    origin = record(haggle(breakdown_risk=1), *WAIT, *WAIT, *DEAL)
    forked = zopa.fork(origin, turn=4, agents="hardliner")
    assert (forked.status, len(forked.turns)) == ("breakdown", 6)


def test_a_run_with_both_verifies_and_is_exported_analysed_and_reported(provider):
    games = [haggle(discount=0.5, breakdown_risk=0.3)]
    zopa.run(study(provider.agent(), 16, "conceder", games=games), "run")
    scores = zopa.score("run")
    assert {each["status"] for each in scores} == {"agreement", "breakdown"}
    assert any(each["payoff"] != each["surplus"] for each in scores)
    assert zopa.verify("run")["problems"] == []
    shares = [each["share"]["Buyer"] for each in scores]
    assert zopa.load("run").episodes["share.Buyer"].to_list() == shares
    zopa.export("run", out="run.csv")
    for source in ("run", "run.csv"):
        mean = zopa.analyze(source, metric="share.Buyer")["estimate"]
        assert mean == pytest.approx(sum(shares) / 16)
    zopa.export("run", "chats", "chats.jsonl", agent="it")
    assert len(Path("chats.jsonl").read_text().splitlines()) == 16
    assert "Breakdown" in zopa.write_report("run", "report").read_text("utf-8")


def test_a_card_gives_what_delay_cost_and_its_losses_still_add_up(small_suites):
    def card(**protocol):
        return zopa.evaluate("boulware", game=haggle(**protocol), suite="quick")

    plain, timed = card(), card(discount=0.8, breakdown_risk=0.05)
    assert plain["losses"]["delay"]["share"] == 0
    assert timed["losses"]["delay"]["share"] > 0.05
    assert ("Delay" in repr(plain), "Delay" in repr(timed)) == (False, True)
    lost = sum(loss["share"] for loss in timed["losses"].values())
    assert lost == pytest.approx(timed["ceiling"]["share"] - timed["overall"]["share"])


@pytest.mark.parametrize("style", [Style(), replace(Style(), reader="rules")])
def test_a_prompt_states_both_and_keeps_the_others_own_discount_private(style):
    def prompt(document):
        return system_prompt(view_before_play(load_game(document), 0), style)

    assert "payoff" not in prompt(haggle())
    timed = haggle(discount=0.85, breakdown_risk=0.15)
    assert "multiplied by 0.85" in prompt(timed)
    assert "probability of 0.15" in prompt(timed)
    assert "multiplied by 0.7 " in prompt(with_discounts(timed, 0.7, None))
    assert prompt(with_discounts(timed, None, 0.37)) == prompt(timed)
    assert "0.37" in prompt(with_discounts(haggle(information="full"), None, 0.37))


@pytest.mark.parametrize("time", [{"discount": 0.6}, {"breakdown_risk": 0.4}])
def test_two_experts_close_sooner_when_time_costs(time):
    def turns(**protocol):
        game = load_game(haggle(90, 10, rounds=10, **protocol))
        episode = Episode(game)
        episode.table.breaks_after = None
        play_scripts(episode, take_seats(episode, [expert, expert])[0])
        assert episode.table.status == "agreement"
        return len(episode.turns)

    expert = resolve_agent(Node("expert", ""), Path()).player
    assert turns(**time) < turns() / 2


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
