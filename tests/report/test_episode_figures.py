"""An episode's page gives each figure one meaning."""

import re

import pytest
from builders import haggle
from playwright.sync_api import expect

import zopa
from zopa.report.html.episode import episode_page
from zopa.report.html.oracles import oracle_values


@pytest.mark.parametrize("game", ["price", "delivery"])
def test_a_party_has_one_share_on_the_whole_page(visit, game):
    page = visit(zopa.write_report(zopa.play(game), "one.html"))

    def shares(table):
        return sorted(page.locator(f"{table} tbody td:last-child").all_inner_texts())

    assert shares("#pinned") == shares("#parties")


def test_a_party_that_walked_is_no_loser(visit):
    def party(name, low, high):
        return {"name": name, "threshold": 5, "scores": {"Plan": {"low": low, "high": high}}}

    game = {
        "issues": {"Plan": ["low", "high"]},
        "parties": [party("A", 9, 6), party("B", 9, 6), party("C", 0, 9)],
        "protocol": {"quorum": 2},
    }
    turns = [
        {"party": "C", "action": "walk"},
        {"party": "A", "action": "propose", "deal": {"Plan": "low"}},
        {"party": "B", "action": "accept", "offer_id": "P1"},
    ]
    page = visit(zopa.write_report({"game": game, "opener": "C", "turns": turns}, "one.html"))
    expect(page.locator("#pinned tr", has_text="not bound")).to_contain_text("0%")
    expect(page.locator(".loss, #parties .bad")).to_have_count(0)


def test_advice_to_wait_names_the_deal_that_it_waits_for():
    transcript = zopa.play(haggle(rounds=3), "conceder", opener="Seller")
    (oracle,), _ = oracle_values(transcript, ["hindsight"])
    waits = [
        (turn, valued)
        for turn, valued in zip(transcript.turns, oracle.turns, strict=True)
        if valued.better and valued.better[0].move["action"] == "none"
    ]
    assert waits
    for turn, valued in waits:
        worth = transcript.game.sheets[turn.seat].surplus(valued.awaited.deal)
        assert worth == valued.better[0].move["value"]
    assert re.search(r"wait for \w+ to propose Price: \d+.* in round \d", episode_page(transcript))


def test_no_advice_is_better_only_by_rounding():
    game = haggle(limit=70, cost=30, step=0.001, rounds=1)
    turns = [{"party": "Buyer", "action": "propose", "deal": {"Price": 30.002}}]
    turns.append({"party": "Seller", "action": "accept", "offer_id": "P1"})
    page = zopa.write_report({"game": game, "turns": turns}, "one.html").read_text()
    assert "Hindsight oracle: negligible regret" in page
    assert not re.search(r"Better: propose Price: 30\b", page)


def test_scripts_are_shown_no_prompts_even_if_they_talk(provider):
    origin = zopa.play(haggle(rounds=6), [provider.agent(), "field"])
    for transcript in (zopa.play("price", "field"), zopa.fork(origin, 2, "field")):
        assert 'data-panel="prompt"' not in episode_page(transcript)
        assert "System prompts" not in episode_page(transcript)
