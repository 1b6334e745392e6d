"""A run goes on with the versions that it began with, and a new run takes the newest."""

from dataclasses import replace

import pytest
from builders import study

import zopa
from zopa.scripts import SCRIPTS, VERSIONS
from zopa.store import StoredRun


@pytest.fixture
def new_linear(monkeypatch):
    def release():
        script = replace(SCRIPTS["linear"], make=SCRIPTS["hardliner"].make, version=2)
        monkeypatch.setitem(SCRIPTS, "linear", script)
        monkeypatch.setitem(VERSIONS["linear"], 2, script)

    return release


def second_offers(run):
    return {transcript.turns[2].move.deal for transcript in zopa.load(run).transcripts()}


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_keeps_its_version_of_a_script(new_linear, workers):
    zopa.run(study("linear", opponent="hardliner"), "old")
    new_linear()
    plan = study("linear", 3, "hardliner")
    assert zopa.run(plan, "old", amend="more", workers=workers)["finished"] == 3
    zopa.run(plan, "new")
    assert (second_offers("old"), second_offers("new")) == ({70}, {0})
    assert [StoredRun(run).head["versions"]["it"] for run in ("old", "new")] == [
        {"script": 1},
        {"script": 2},
    ]


def test_a_run_from_a_later_version_says_to_upgrade(new_linear, monkeypatch):
    new_linear()
    zopa.run(study("linear"), "run")
    monkeypatch.setitem(SCRIPTS, "linear", VERSIONS["linear"][1])
    with pytest.raises(zopa.InputError, match=r"version 2 of its script.*upgrade"):
        zopa.run(study("linear"), "run")


def test_a_models_prompt_reading_and_defaults_are_in_the_plan(provider):
    zopa.run(study(provider.agent()), "run")
    assert set(StoredRun("run").head["versions"]["it"]) == {"prompt", "reading", "defaults"}


def test_an_agents_constants_are_frozen_and_its_notes_are_not():
    asks, notes = {"Price": 10}, []

    def agent(view, *, message="Hello"):
        notes.append(view.round)
        return view.propose(asks, message)

    zopa.run(study(agent), "run")
    assert (zopa.run(study(agent), "run")["finished"], notes) == (1, [0, 1])
    asks["Price"] = 11
    with pytest.raises(zopa.InputError, match="differs from the frozen one"):
        zopa.run(study(agent), "run")
