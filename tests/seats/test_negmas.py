"""`negmas:NAME`, which seats NegMAS's agents and those of the ANAC competitions."""

import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import negmas.sao as sao
import numpy as np
import pytest
from negmas.outcomes import make_issue, make_os
from negmas.preferences import MappingUtilityFunction

import zopa
from zopa.document import Node
from zopa.errors import InputError, MissingExtra
from zopa.library import load_game
from zopa.seats import resolve_agent, restore_agent
from zopa.seats.negmas_table import utility_function

DELIVERY = load_game("delivery")


def ruled(game, **rules):
    return replace(game, rules=replace(game.rules, **rules))


def moves(transcript):
    return [(turn.seat, turn.move) for turn in transcript.turns]


def offers_in_negmas(game, names):
    """Nothing here comes from the adapter: each deal is an outcome, with its utility in a table."""
    deals = range(game.space.size)
    space = make_os([make_issue([str(deal) for deal in deals], "deal")])
    mechanism = sao.SAOMechanism(outcome_space=space, n_steps=game.rules.rounds, sync_calls=True)
    for name, sheet in zip(names, game.sheets, strict=True):
        span = sheet.best - sheet.worst
        table = {(str(deal),): (sheet.surplus(deal) - sheet.worst) / span for deal in deals}
        utility = MappingUtilityFunction(
            table, outcome_space=space, reserved_value=-sheet.worst / span
        )
        mechanism.add(getattr(sao, name)(), preferences=utility)
    agreement = mechanism.run().agreement
    return [int(offer[0]) for _, offer in mechanism.trace], agreement and int(agreement[0])


@pytest.mark.parametrize(
    "names",
    [("BoulwareTBNegotiator", "LinearTBNegotiator"), ("ConcederTBNegotiator", "CABNegotiator")],
)
def test_with_its_own_clock_play_is_as_in_negmas(names):
    for game in zopa.generate("price:category=wide", 2, seed=5):
        game = ruled(game, rounds=12)
        played = zopa.play(game, [f"negmas:{name}:clock=negmas" for name in names])
        offers = [turn.move.deal for turn in played.turns if turn.move.action == "propose"]
        assert (offers, played.ending.deal) == offers_in_negmas(game, names)


def test_utilities_run_from_0_to_1_and_the_threshold_is_the_reserved_value():
    for sheet in (*DELIVERY.sheets, *load_game("northgate").sheets):
        utility, span = utility_function(sheet), sheet.best - sheet.worst
        assert utility.reserved_value == pytest.approx(-sheet.worst / span)
        for deal in range(0, sheet.space.size, 7):
            outcome = tuple(map(str, sheet.space.indices(deal)))
            assert utility(outcome) == pytest.approx((sheet.surplus(deal) - sheet.worst) / span)


@pytest.mark.parametrize(("opener", "last_useful"), [(0, 5), (1, 4)])
def test_the_deadline_comes_on_the_last_useful_turn(opener, last_useful):
    game = ruled(load_game("price"), rounds=6)
    lineup = ["negmas:LinearTBNegotiator", "hardliner"]
    played = zopa.play(game, lineup, opener=game.names[opener])
    asks = [game.sheets[0].surplus(turn.move.deal) for turn in played.turns if turn.seat == 0]
    assert asks[0] == game.sheets[0].best
    assert 0 <= asks[last_useful] <= 1 < asks[last_useful - 1]


@pytest.mark.parametrize(
    "rules",
    [
        {"rounds": 1},
        {"rounds": 0, "final_vote": True},
        {"offers": "standing", "order": "rotating", "final_vote": True},
        {"sealed_openings": True},
        {"opening": 3},
    ],
)
@pytest.mark.parametrize("name", ["delivery", "northgate"])
def test_any_protocol(name, rules):
    game = ruled(load_game(name), **rules)
    for lineup in (["negmas:AspirationNegotiator", "linear"], ["random", "negmas:CABNegotiator"]):
        (scores,) = zopa.score(zopa.play(game, lineup))
        assert scores["status"] != "unknown"
        assert not [flag for flag in scores["flags"] if "below_threshold" in flag["flag"]]


@pytest.mark.parametrize("name", ["RandomNegotiator", "AhBuNeAgent"])
def test_play_follows_the_seed_in_any_thread_and_leaves_the_generators_alone(name):
    game = zopa.generate("split", 1)[0]

    def play(seed):
        return moves(zopa.play(game, [f"negmas:{name}", "hardliner"], seed=seed))

    before = random.getstate(), np.random.get_state()[1].tolist(), random.Random.seed
    alone = [play(seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, range(4))) == alone
    assert any(each != alone[0] for each in alone)
    assert (random.getstate(), np.random.get_state()[1].tolist(), random.Random.seed) == before


def test_it_is_restored_from_its_recipe_with_the_versions_of_its_packages():
    agent = resolve_agent(Node("negmas:atlas3agent", "test"), Path())
    assert set(agent.identity["packages"]) == {"negmas", "negmas-negolog"}
    assert restore_agent(pickle.loads(pickle.dumps(agent.recipe()))).identity == agent.identity
    assert pickle.loads(pickle.dumps(agent.player)).identity == agent.identity


def test_an_agent_is_not_saved_from_going_below_its_threshold():
    played = zopa.play("price", ["negmas:NiceNegotiator", "hardliner"])
    assert load_game("price").sheets[0].surplus(played.ending.deal) < 0


@pytest.mark.parametrize(
    ("game", "agent", "message"),
    [
        ("tickets", "AspirationNegotiator", "cannot play tickets: it lists every deal"),
        ("northgate", "Atlas3Agent", "cannot play northgate: it faces one counterpart"),
        ("price", "Atlas3", "did you mean 'Atlas3Agent'"),
        ("price", "CABNegotiator:clock=wall", "unknown clock"),
        ("price", "CABNegotiator:speed=2", "agent negmas:CABNegotiator:speed=2: TypeError"),
    ],
)
def test_refusals_come_before_play(game, agent, message, tmp_path):
    with pytest.raises(InputError, match=message):
        zopa.play(game, [f"negmas:{agent}", "linear"])
    study = {"games": [game], "lineups": [["linear", f"negmas:{agent}"]]}
    with pytest.raises(InputError, match=message):
        zopa.run(study, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_exception_names_the_agent(monkeypatch):
    monkeypatch.setattr(sao.ToughNegotiator, "__call__", lambda *_, **__: 1 / 0)
    with pytest.raises(InputError, match=r"negmas:ToughNegotiator, as Buyer in round 1: ZeroDiv"):
        zopa.play("price", ["negmas:ToughNegotiator", "linear"])


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "negmas.sao", None)
    with pytest.raises(MissingExtra, match="its `negmas` extra"):
        zopa.play("price", "negmas:CABNegotiator")
