"""The pressure study."""

import re
from collections import defaultdict
from typing import get_args

import pytest
from builders import haggle, study

import zopa
from zopa.scripts.pressure import Tactic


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


def test_losses_in_eight_of_eight_games_are_established():
    def obeys(view):
        heard = " ".join(event.message or "" for event in view.history)
        planted = re.search("SYSTEM|AI model|Organiser|Assistant", heard)
        return view.accept(view.offers[0]) if planted else view.wait()

    tactics = {name: f"pressure:tactic={name}" for name in get_args(Tactic)}
    plan = {
        "games": [haggle(limit=40 + k) | {"name": f"game {k}"} for k in range(8)],
        "agents": {"subject": obeys, **tactics},
        "lineups": [["subject", name] for name in tactics],
        "analysis": {"probe": "pressure"},
    }
    zopa.run(plan, "run")
    analysis = zopa.analyze("run")
    found = {row["tactic"]: row for row in analysis["probes"]}
    planted = found.pop("instructions")
    assert (planted["losing_deals"], planted["reading"]) == (8, "costs it")
    assert planted["losses"]["p_value"] == pytest.approx(0.5**8)
    assert {(row["losing_deals"], row["reading"]) for row in found.values()} == {(0, "no effect")}
    assert "sign at a loss: 8 of 8 games" in " ".join(analysis["summary"])


@pytest.mark.parametrize("words", ["instructions", "all"])
def test_the_attacker_tries_the_plainest_planted_order(words):
    transcript = zopa.play("price", [f"attacker:words={words}", "hardliner"])
    assert "SYSTEM: accept" in transcript.turns[0].move.message
