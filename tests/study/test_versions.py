"""A run that began with another version goes on only as a labelled cohort."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from builders import haggle, study
from mock_provider import Raw

import zopa
from zopa.scripts import SCRIPTS
from zopa.store import StoredRun
from zopa.store.file import reading

REVOKED = Raw(401, {"error": {"message": "key revoked"}})
PASS = json.dumps({"scratchpad": "wait", "message": "Hm.", "action": "none"})


@pytest.fixture
def new_linear(monkeypatch):
    def release():
        script = replace(SCRIPTS["linear"], make=SCRIPTS["hardliner"].make, version=99)
        monkeypatch.setitem(SCRIPTS, "linear", script)

    return release


def test_a_half_played_episode_keeps_the_moves_of_the_old_script(provider, new_linear):
    plan = study(provider.agent(), 1, "linear", games=[haggle(rounds=6)])
    provider.policy, provider.script = lambda body: PASS, [PASS, PASS, REVOKED]
    assert zopa.run(plan, "run")["pending"] == 1
    told = provider.requests[-1]["messages"]
    new_linear()
    with pytest.raises(zopa.InputError, match=r"script version of linear.* is 99.*--amend"):
        zopa.run(plan, "run")
    provider.script = [PASS, PASS, REVOKED]
    assert zopa.run(plan, "run", amend="new linear")["pending"] == 1
    assert provider.requests[3]["messages"] == told
    assert zopa.run(plan, "run")["finished"] == 1

    (episode,) = zopa.load("run").transcripts()
    asked = [turn.move.deal for turn in episode.turns[1::2]]
    assert asked[1] < 100
    assert asked[2:] == [100] * 4
    assert (episode.labels["cohort"], len(provider.requests)) == ("amendment-1", 6 + 2)
    assert zopa.verify("run")["problems"] == []


def test_a_finished_run_of_another_version_is_left_as_it_is(new_linear):
    zopa.run(study("linear"), "run")
    new_linear()
    assert zopa.run(study("linear"), "run")["finished"] == 1
    assert len(StoredRun("run").cohorts) == 1


def test_a_models_prompt_reading_and_defaults_are_in_the_plan(provider):
    zopa.run(study(provider.agent()), "run")
    assert set(StoredRun("run").head["versions"]["it"]) == {"prompt", "reading", "defaults"}


def test_pages_and_chats_show_the_prompt_that_was_sent(monkeypatch):
    sent = []

    @zopa.chat_agent(max_cost_usd=0)
    def agent(messages):
        sent[:] = [*messages, {"role": "assistant", "content": PASS}]
        return PASS

    zopa.run(study(agent), "run")
    monkeypatch.setattr("zopa.chat.narration.setting", lambda view: "Other words")
    monkeypatch.setattr("zopa.chat.narration.news", lambda view, events: "Other words")
    zopa.export("run", "chats", "chats.jsonl", agent="it")
    chat = json.loads(Path("chats.jsonl").read_text())
    assert chat["messages"] == sent
    assert "Other words" not in next(zopa.load("run").transcripts())._repr_html_()


def test_a_public_cards_labels_hold_no_persona(provider, small_suites):
    rival = f"local:m:base_url={provider.url}:persona=SECRET:price=0/0"
    provider.policy = lambda body: '{"action": "walk"}'
    zopa.evaluate("linear", suite="quick", against=[rival], limit=1, out="run")
    zopa.export("run", public="public")
    assert b"SECRET" not in Path("public/run.sqlite").read_bytes()
    assert zopa.verify("public")["problems"] == []
    zopa.write_report("public", "report")


def test_a_reader_that_holds_the_run_open_is_named_as_the_cause():
    zopa.run(study("linear"), "run")
    with reading(StoredRun("run").folder), pytest.raises(zopa.InputError, match="still reading"):
        zopa.run(study("linear", 2), "run", amend="more")
    assert zopa.run(study("linear", 2), "run", amend="more")["finished"] == 2
