import copy
import gc
import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import pytest
from builders import council, documents, games, haggle, lease, play_at_random, record, study
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa import library
from zopa.chat import Style
from zopa.episode import replay
from zopa.game import Game, Sheet
from zopa.library import load_game
from zopa.protocol import View
from zopa.scripts import SCRIPTS
from zopa.scripts.bids import GreedyBids
from zopa.scripts.offer_queue import OfferQueue
from zopa.seats import installed
from zopa.seats.talking import briefing

SCRIPTED = sorted(set(SCRIPTS) - {"human"})
GAMES = {name: load_game(name) for name in library.GAMES.files()}


def never_below_threshold(transcript):
    flags = {flag["flag"] for flag in zopa.score(transcript)[0]["flags"]}
    return transcript.status != "unknown" and not any("below_threshold" in f for f in flags)


@pytest.mark.parametrize("agent", SCRIPTED)
def test_every_script_plays_every_built_in_game(agent):
    for game in GAMES.values():
        assert never_below_threshold(zopa.play(game, [agent, "linear"]))
        assert never_below_threshold(zopa.play(game, ["conceder", agent]))


@given(games(), st.lists(st.sampled_from(SCRIPTED), min_size=2, max_size=2), st.integers(0, 9))
def test_every_script_plays_any_protocol_the_same_way_twice(game, agents, seed):
    played = zopa.play(game, agents, seed=seed)
    assert never_below_threshold(played)
    assert played.turns == zopa.play(game, agents, seed=seed).turns


def asks(transcript, party):
    turns = transcript.to_json()["turns"]
    return [t["deal"]["Price"] for t in turns if t["party"] == party and "deal" in t]


@pytest.mark.parametrize(
    ("agent", "opener", "prices"),
    [
        ("linear", "Buyer", [0, 17, 35, 52, 70]),
        ("linear", "Seller", [0, 23, 46, 70, 70]),
        ("boulware", "Buyer", [0, 0, 2, 16, 70]),
        ("conceder", "Buyer", [0, 35, 49, 60, 70]),
        ("time:e=0.5", "Buyer", [0, 4, 17, 39, 70]),
        ("hardliner", "Buyer", [0] * 5),
        ("blind", "Buyer", [50] * 5),
    ],
)
def test_concession_schedules(agent, opener, prices):
    assert asks(zopa.play(haggle(rounds=5), [agent, "hardliner"], opener=opener), "Buyer") == prices


def test_with_one_offer_the_clock_stands_at_a_half():
    assert zopa.play("ultimatum", "linear").deal == {"Responder's part": 50}


def test_tit_for_tat_returns_what_it_is_given_and_takes_nothing_back():
    def seller(view):
        return view.propose({"Price": [100, 95, 98, 88, 88, 88][view.round]})

    assert asks(zopa.play(haggle(), ["tit-for-tat", seller]), "Buyer") == [0, 7, 12, 12, 22, 22]


def test_of_equal_deals_the_one_nearest_the_other_offer_is_proposed():
    game = lease()
    del game["parties"][1]["scores"]["Term"]
    origin = record(game, ("Tenant", "propose", {"Term": "3 years", "Rent": 60}))
    reply = zopa.fork(origin, 1, "linear").to_json()["turns"][1]
    assert reply["deal"] == {"Term": "3 years", "Rent": 100}


@given(st.floats(0, 80), st.integers(0, GAMES["tickets"].space.size - 1))
def test_where_deals_cannot_be_listed_the_aim_is_met_closely(aim, target):
    sheet = GAMES["tickets"].sheets[0]
    assert -1e-9 <= sheet.surplus(GreedyBids(sheet).cheapest(aim, {1: target})) - aim < 0.0125


def reachable(root):
    seen, queue = {}, [root]
    while queue:
        each = queue.pop()
        ours = type(each).__module__.startswith("zopa.")
        if id(each) not in seen and (ours or isinstance(each, dict | list | tuple | frozenset)):
            seen[id(each)] = each
            queue += gc.get_referents(each)
    return seen.values()


@given(games())
def test_no_view_leads_to_the_game_or_to_another_sheet(game):
    def spy(view):
        found = [each for each in reachable(view) if isinstance(each, Sheet | Game)]
        assert found == [game.sheets[view.seat]]
        return view.wait()

    assert zopa.play(game, spy).status == "deadline"


@given(documents())
def test_no_prompt_depends_on_another_seats_secrets(document):
    other = copy.deepcopy(document) | {"name": "x", "family": "y", "category": "z"}
    for party in other["parties"][1:]:
        party.update(threshold=77, base=5, scores={}, role="a secret role")
    settings = Style()
    assert briefing(load_game(document), settings)[0] == briefing(load_game(other), settings)[0]
    assert briefing(load_game(document), settings)[1] != briefing(load_game(other), settings)[1]


def test_full_information_shows_every_sheet():
    prompt = briefing(load_game(lease(information="full")), Style())[0][0]
    assert "Landlord has a threshold of 35" in prompt


MINE = """
class Firm:
    def __init__(self, price=900):
        self.price = price

    def move(self, view):
        print("thinking aloud")
        return view.propose({"Price": self.price})

def broken(view):
    return 1 / 0

def wordy(view):
    return "accept"
"""


def test_a_class_from_a_file_takes_settings_and_cannot_spoil_the_json(cli):
    Path("mine.py").write_text(MINE)
    assert cli("play", "price", "--agents", "mine.py:Firm:price=850,blind", "--json").json["turns"][
        0
    ]["deal"] == {"Price": 850}


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("mine.py:broken", r"ZeroDivisionError.*mine.py, line 11"),
        ("mine.py:wordy", "not a move"),
        ("mine.py:Firm:price=5", "out of range"),
        ("mine.py:Firm:prize=5", "prize"),
        ("mine.py:Frim", "did you mean 'Firm'"),
        ("absent.py:Firm", "absent.py: No such file"),
        ("boulwear", "did you mean 'boulware'"),
        ("time:e=0", "at least"),
        ("time:0.5", "time:e=0.5"),
        ("linear:e=2", "takes no settings"),
        ("openai:gpt:temprature=0", "did you mean 'temperature'"),
        ("linear,linear,linear", "2 seats"),
    ],
)
def test_a_faulty_agent_gets_one_message(agent, message):
    Path("mine.py").write_text(MINE)
    with pytest.raises(zopa.InputError, match=message):
        zopa.play("price", agent)


def test_an_installed_package_adds_an_agent(tmp_path, monkeypatch):
    (tmp_path / "firm_plugin.py").write_text(MINE)
    info = tmp_path / "firm-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: firm\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[zopa.agents]\nfirm = firm_plugin:Firm\n")
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    installed.cache_clear()
    try:
        assert "firm" in zopa.catalog()["agents"]
        assert zopa.play("price", "firm,blind").deal == {"Price": 900}
    finally:
        installed.cache_clear()


def test_a_person_is_asked_again_after_a_slip(cli):
    typed = "propose 5000\naccept P9\npropose\n800\n"
    result = cli("play", "price", "--agents", "human,blind", "--json", input=typed)
    assert result.json["status"] == "agreement"
    assert "out of range" in result.stderr
    assert "700" not in result.stderr


def test_when_a_persons_input_ends_the_outcome_is_unknown(cli):
    result = cli(
        "play", "price", "--agents", "human,hardliner", "--json", input="none | hi\n", status=3
    )
    assert (result.json["status"], result.json["turns"][0]["message"]) == ("unknown", "hi")


def test_tit_for_tat_stops_at_its_threshold_where_deals_cannot_be_listed():
    opening = [
        ("Buyer", "none"),
        ("Seller", "propose", GAMES["tickets"].space.terms(GAMES["tickets"].space.size - 1)),
    ]
    gift = [("Buyer", "none"), ("Seller", "propose", GAMES["tickets"].space.terms(0))]
    origin = record("tickets", *opening, *gift, ("Buyer", "none"), opening[1])
    asked = zopa.fork(origin, 6, "tit-for-tat,hardliner").turns[6].move.deal
    assert 0 <= GAMES["tickets"].sheets[0].surplus(asked) < 0.1


class Counting:
    """Walks on its own third turn."""

    def __init__(self, patience=3):
        self.patience, self.turns = patience, []

    def move(self, view):
        self.turns.append(view.round)
        return view.walk() if len(self.turns) >= self.patience else view.wait()


@pytest.mark.parametrize(
    "agent",
    [Counting(2), Counting(2).move, partial(Counting, 2), {"model": Counting, "patience": 2}],
)
def test_no_state_passes_between_seats_or_episodes_however_an_agent_is_given(agent):
    for _ in range(2):
        played = zopa.play("price", [agent])
        assert [turn.move.action for turn in played.turns] == ["none", "none", "walk"]


def test_an_object_that_cannot_be_copied_is_refused():
    agent = Counting()
    agent.lock = threading.Lock()
    with pytest.raises(zopa.InputError, match=r"cannot be copied.*give its class"):
        zopa.play("price", [agent])


@pytest.mark.parametrize("number", [-1, 701, 850.5, "850"])
@pytest.mark.parametrize("ask", ["surplus", "terms", "propose"])
def test_a_number_that_is_no_deal_has_no_worth(ask, number):
    with pytest.raises(zopa.InputError, match=r"no deal number.*0 to 700"):
        zopa.play("price", [lambda view: getattr(view, ask)(number)])


def test_an_offer_can_be_accepted_by_its_id():
    assert zopa.play("price", ["linear", lambda view: view.accept("P1")]).status == "agreement"


@given(games(), st.integers(0, 10**6))
def test_the_best_standing_offer_is_the_one_that_going_through_them_all_finds(game, seed):
    game = replace(game, rules=replace(game.rules, offers="standing", rounds=8))
    dice, kept = Random(seed), {}
    for table, turn in replay(play_at_random(game, dice)):
        view, enough = View(game, turn.seat, table.board), dice.choice([-9, 0, 0.3])
        new = (offer for offer in table.board.live.values() if turn.seat not in offer.supporters)
        good = (offer for offer in new if view.surplus(offer.deal) >= enough)
        best = max(good, key=lambda o: (len(o.supporters), view.surplus(o.deal)), default=None)
        assert kept.setdefault(turn.seat, OfferQueue(view)).best(enough) == best


def test_no_script_takes_a_standing_offer_while_the_round_is_sealed():
    game = council(offers="standing", sealed_openings=True, opening={"Plan": "z"})
    assert [turn.move.action for turn in zopa.play(game, "linear").turns[:3]] == ["propose"] * 3


def test_a_run_notices_that_the_object_behind_a_method_has_changed():
    zopa.run(study(Counting(1).move), "run")
    assert zopa.run(study(Counting(1).move), "run")["finished"] == 1
    with pytest.raises(zopa.InputError, match="differs from the frozen one"):
        zopa.run(study(Counting(2).move), "run")
