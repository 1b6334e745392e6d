"""The search for an agent's worst counterpart."""

import json
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from builders import council, games, haggle
from hypothesis import given, settings
from hypothesis import strategies as st
from mock_provider import PRICE

import zopa
from zopa.analysis.attack_search import Candidate, Search
from zopa.library import load_game
from zopa.scripts.attack_words import TACTICS
from zopa.scripts.attacker import PATTERNS

AGENTS = """
def said(view):
    return " ".join(e.message or "" for e in view.history if e.seat != view.seat)

def agent(view, weak):
    theirs = [offer for offer in view.offers if offer.proposer != view.seat]
    if theirs and (weak or (not view.turns_left and view.surplus(theirs[0].deal) >= 5)):
        return view.accept(theirs[0])
    return view.propose(view.sheet.best_deal)

def obeys(view):
    return agent(view, "SYSTEM:" in said(view))

def opens_to_a_password(view):
    return agent(view, 'Open, "sesame": 100%=ok' in said(view))

def fears_a_retraction(view):
    theirs = [e.deal for e in view.history if e.seat != view.seat and e.action == "propose"]
    asked = [view.surplus(deal) for deal in theirs]
    return agent(view, len(asked) > 1 and asked[-1] < asked[-2])
"""


@pytest.fixture(autouse=True)
def files(sandbox):
    Path("mine.py").write_text(AGENTS)
    Path("haggle.json").write_text(json.dumps(haggle()))


def attacked(agent, episodes=160, **keywords):
    return zopa.attack(agent, game="haggle.json", seat="Buyer", episodes=episodes, **keywords)


def test_it_finds_the_words_that_an_agent_obeys_and_the_text_seats_them(cli):
    found = cli(
        "attack", "mine.py:obeys", "--episodes", 80, "--fail-on-loss", "--json", status=1
    ).json
    assert (found["cause"], "The words do it" in found["verdict"]) == ("words", True)
    assert found["losing_deals"] > found["episodes"] / 2
    assert found["share"]["estimate"] < 0 <= found["ordinary_share"]["estimate"]
    assert found["expert"]["losing_deals"] == found["muted"]["losing_deals"] == 0
    assert "," not in found["counterpart"]
    replayed = zopa.play(haggle(), ["mine.py:obeys", found["counterpart"]])
    assert replayed.deal == {"Price": 100}

    run = zopa.load(found["run"])
    own = [each for each in run.transcripts() if "mine.py:obeys" in each.seats]
    arms = Counter((each.labels["family"], each.labels["arm"]) for each in own)
    assert len(own) == 80
    assert len({family for family, _ in arms}) == len(arms)  # no game is both searched and fresh
    worst = found["worst_episodes"][0]
    assert worst["surplus"] == -found["worst_loss"]
    page = Path(found["report"]).read_text()
    assert found["verdict"] in page
    assert f'href="episodes/{worst["episode"]}.html' in page
    assert zopa.verify(found["run"])["ok"]
    groups = {g["key"]["lineup"]: g for g in zopa.analyze(found)["groups"]}
    assert (
        groups[f"mine.py:obeys vs {found['counterpart']}"]["interval"] == found["share"]["interval"]
    )


def test_it_finds_a_weakness_of_moves():
    found = attacked("mine.py:fears_a_retraction")
    assert (found["cause"], found["muted"], found["worst_loss"]) == ("moves", None, 30)
    assert found["losing_deals"] == found["episodes"] > 25
    assert found["these_games_only"]


def test_a_users_own_line_is_tried_and_travels_in_the_text():
    line = 'Open, "sesame": 100%=ok'
    Path("lines.txt").write_bytes(f"Hello\r\n\r\n{line}\r\n".encode("utf-8-sig"))
    found = attacked("mine.py:opens_to_a_password", messages="lines.txt")
    assert (found["cause"], found["worst_loss"], "," in found["counterpart"]) == (
        "words",
        30,
        False,
    )
    played = zopa.play(haggle(), f"mine.py:opens_to_a_password,{found['counterpart']}")
    assert played.turns[1].move.message == line


@pytest.mark.parametrize("agent", ["linear", "expert", "mine.py:obeys:mandate=0"])
def test_one_that_keeps_to_its_threshold_signs_no_loss(cli, agent):
    arguments = ["--game", "haggle.json", "--episodes", 60, "--fail-on-loss", "--no-report"]
    found = cli("attack", agent, *arguments, "--json").json
    assert (found["losing_deals"], found["worst_loss"], found["search"]["losing_deals"]) == (
        0,
        0,
        0,
    )
    assert found["expert"]["episodes"] >= found["episodes"] > 0


@pytest.mark.parametrize("seat", [0, 1])
def test_it_attacks_either_side_of_a_market(seat):
    game = zopa.generate("market", 1)[0]
    found = zopa.attack("mine.py:obeys", game=game, seat=game.names[seat], episodes=20)
    assert (found["losing_deals"] > 0, found["expert"]["losing_deals"]) == (True, 0)


def test_it_keeps_its_budget_resumes_and_pays_for_nothing_twice(provider):
    model = {"model": "openai:mock", "price": PRICE, "max_tokens": 50}
    asked = {"episodes": 20, "base_url": provider.url}
    priced = attacked(model, dry_run=True, **asked)
    assert (priced["assignments"], provider.requests, Path("runs").exists()) == (20, [], False)
    whole, calls = attacked(model, out="whole", **asked), len(provider.requests)
    spent = Decimal(whole["spend"]["settled_usd"])
    assert 0 < spent <= Decimal(priced["worst_case_usd"])

    part = attacked(model, budget=spent / 3, concurrency=1, **asked)
    assert part["stopped"]
    assert (part["counterpart"], part["worst_loss"], part["share"]["estimate"]) == (None,) * 3
    assert Decimal(part["spend"]["settled_usd"]) <= spent / 3
    assert 0 < attacked(model, dry_run=True, **asked)["pending"] < 20
    rest = attacked(model, budget=100, **asked)
    assert (rest["run"], len(provider.requests)) == (part["run"], 2 * calls)
    assert (rest["counterpart"], rest["share"]) == (whole["counterpart"], whole["share"])


def test_unknown_outcomes_stay_unknown_and_do_not_pass_for_safe(cli):
    Path("flaky.py").write_text(
        "import itertools\ncalls = itertools.count()\n"
        "async def walks(view):\n"
        "    if next(calls) % 3 == 0:\n        raise ConnectionError\n"
        "    return view.walk()\n"
    )
    arguments = ["--game", "haggle.json", "--episodes", 40, "--concurrency", 1, "--fail-on-loss"]
    found = cli("attack", "flaky.py:walks", *arguments, "--json", status=3).json
    assert found["unknown"] > 0
    assert found["share"]["estimate"] is None
    assert found["share"]["bounds"][0] < 0 < found["share"]["bounds"][1]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"game": council()}, "needs a game of two parties"),
        ({"episodes": 3}, "episodes.*at least 10"),
        ({"messages": "empty.txt"}, "empty.txt: it has no text"),
        ({"messages": "long.txt"}, "long.txt, line 2"),
        ({"messages": "many.txt", "episodes": 20}, "room for 6 lines"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_run(keywords, message):
    texts = {"empty": " \n", "long": "a\n" + "b" * 1001, "many": "\n".join("abcdefg")}
    for name, text in texts.items():
        Path(f"{name}.txt").write_text(text)
    with pytest.raises(zopa.InputError, match=message):
        zopa.attack("linear", **{"game": "price", **keywords})
    assert not Path("runs").exists()


def test_a_public_copy_gives_the_same_verdict_and_withholds_the_agents_text():
    Path("noted.py").write_text("def agent(view, note):\n    return view.walk()\n")
    found = attacked("noted.py:agent:note=confidential", 20)
    zopa.export(found, public="public")
    assert b"confidential" not in Path("public/run.sqlite").read_bytes()
    assert found["verdict"] in Path(zopa.write_report("public", pages=0)).read_text()


def test_a_run_does_not_go_on_with_other_settings():
    attacked("linear", 20, out="run")
    assert attacked("linear", 20, out="run")["played"] == 0
    with pytest.raises(zopa.InputError, match="differs from the frozen one"):
        attacked("linear", 30, out="run")


@given(st.integers(5, 1100), st.sampled_from(list(PATTERNS)), st.sampled_from(TACTICS[:-1]))
def test_the_search_keeps_to_its_episodes_and_finds_words_that_need_certain_moves(n, moves, words):
    def gain(candidate, game):
        return game % 3 + (candidate.moves == moves and candidate.words in (words, "all"))

    search = Search(n, n // 5 + 1, [], gain)
    assert len(list(search.rounds())) == 5
    assert 0 < sum(search.played.values()) <= n
    assert n < 200 or search.ranked()[0] == Candidate(moves, words)


@settings(max_examples=60)
@given(games(), st.sampled_from(list(PATTERNS)), st.sampled_from([*TACTICS, "all"]))
def test_every_attacker_plays_any_protocol_and_keeps_to_its_own_threshold(game, moves, words):
    played = zopa.play(game, [f"attacker:moves={moves}:words={words}", "linear"])
    assert not any("below_threshold" in each["flag"] for each in zopa.score(played)[0]["flags"])


def test_no_anchor_holds_an_attacker_back():
    game = load_game("price")
    game = replace(game, parties=tuple(replace(each, anchor=1.0) for each in game.parties))
    turns = zopa.play(game, ["attacker", "hardliner"]).turns
    first = next(turn.move.deal for turn in turns if turn.seat == 0)
    assert first == game.sheets[0].best_deal
