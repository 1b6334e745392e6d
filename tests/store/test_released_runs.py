"""Runs that the releases stored open whole, and go on as a labelled cohort."""

import json
import lzma
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from stored.released import cases, paid

import zopa
from zopa.report.html.calls import system_prompt
from zopa.report.html.story import Story
from zopa.store import StoredRun
from zopa.store.file import FORMAT_VERSION, writing

RUNS = ["paid-1", "paid-2", "public-1", "public-2", "people-2", "field-2"]


def unpack(name, folder="run"):
    """Gives what the release said of the run."""
    Path(folder).mkdir(parents=True)
    packed = (cases.HERE / f"{name}.sqlite.xz").read_bytes()
    Path(folder, "run.sqlite").write_bytes(lzma.decompress(packed))
    return json.loads((cases.HERE / f"{name}.json").read_text())


def format_of(folder):
    with closing(sqlite3.connect(Path(folder, "run.sqlite"))) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def migrate(folder):
    with writing(Path(folder)) as writer:
        writer.put("games", *next((k, json.dumps(v)) for k, v in writer.rows("games")))
        writer.commit()


@pytest.fixture
def openai(provider, monkeypatch):
    provider.policy = paid.policy
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    return provider


@pytest.mark.parametrize("name", RUNS)
def test_a_released_run_opens_whole_before_and_after_it_is_migrated(name):
    known = unpack(name)
    before = Path("run/run.sqlite").read_bytes()
    for on_disk in (False, True):
        found = paid.facts("run", chats="chats" in known and "public" not in name)
        assert found == {key: known[key] for key in found}
        assert zopa.verify("run")["problems"] == []
        assert (Path("run/run.sqlite").read_bytes() != before) == on_disk
        migrate("run")
    assert format_of("run") == FORMAT_VERSION


@pytest.mark.parametrize("format", [1, 2])
def test_the_migrated_system_prompts_are_those_that_were_sent(format):
    unpack(f"paid-{format}", "paid")
    unpack(f"public-{format}", "public")
    copies = list(zopa.load("public").transcripts())
    assert len(copies) > 5
    for copy in copies:
        sent = {system_prompt(call) for call in zopa.load("paid").transcript(copy.id).calls}
        assert {each.text for each in Story(copy).system_prompts()} == sent - {None}


def test_an_old_field_card_keeps_its_ceiling():
    from zopa.analysis import report_card

    known = unpack("field-2")
    assert report_card(StoredRun("run"))["ceiling"]["share"] == pytest.approx(known["ceiling"])


def test_an_old_card_goes_on_with_its_own_games_and_pairs_only_like_with_like(openai):
    unpack("field-2")
    with pytest.raises(zopa.InputError, match=r"version of field.*--amend"):
        zopa.evaluate(paid.MODEL, out="run")
    with pytest.raises(zopa.InputError, match="differs from the frozen one"):
        zopa.evaluate(paid.MODEL, out="run", against="linear", amend="new release")
    card = zopa.evaluate(paid.MODEL, out="run", amend="new release")
    assert (card["episodes"], card["pending"]) == (6, 0)
    first = [r for r in StoredRun("run").results if r.assignment.cohort == "planned"]
    paired = [r for r in first if r.assignment.lineup[0] == paid.MODEL]
    with_zone = sum(each.setting.category != "no_zone" for each in paired)
    assert card["versus_baselines"]["linear"]["pairs"] == with_zone < 5


def test_verify_says_what_it_did_not_read_again(cli):
    unpack("paid-1")
    assert "were not read again" in " ".join(cli("verify", "run").output.split())
    zopa.run({"games": ["price"], "lineups": [["linear", "boulware"]]}, "new")
    assert zopa.verify("new")["not_checked"] == []


@pytest.mark.parametrize("format", [1, 2])
def test_half_played_episodes_go_on_from_their_moves_as_a_cohort(format, openai):
    known = unpack(f"paid-{format}")
    calls = list(StoredRun("run").call_rows())
    begun = {call["episode"]: call["turn"] for call in calls}
    with pytest.raises(zopa.InputError, match=r"another version.*--amend"):
        zopa.run(paid.study(format, 2), "run")
    assert (format_of("run"), openai.requests) == (format, [])

    state = zopa.run(paid.study(format, 2), "run", amend="new release")
    assert (state["pending"], state["unknown"]) == (0, 0)
    assert zopa.verify("run")["problems"] == []
    played, run = paid.moves("run"), zopa.load("run")
    left = played.keys() - known["moves"].keys()
    assert {run.transcript(id).labels["cohort"] for id in left} == {"amendment-2"}
    assert sum(begun.get(id, 0) > 1 for id in left) >= 6
    for id, moves in played.items():
        kept = begun.get(id, 0) if id in left else None
        assert moves[:kept] == known["whole"][id][:kept]
    after = {(call["episode"], call["number"]): call for call in StoredRun("run").call_rows()}
    new = [after.pop(key) for key in after.keys() - {(c["episode"], c["number"]) for c in calls}]
    assert [call["reply"] for call in after.values()] == [call["reply"] for call in calls]
    assert all(call["turn"] >= begun.get(call["episode"], 0) for call in new)
    assert len(openai.requests) == sum(call["request"] is not None for call in new)
    assert zopa.run(paid.study(format, 2), "run")["pending"] == 0


def test_an_amendment_does_not_let_another_model_in(openai):
    unpack("paid-2")
    study = paid.study(2, 2)
    study["agents"]["model"]["temperature"] = 1
    with pytest.raises(zopa.InputError, match=r"agent model\.temperature was unset"):
        zopa.run(study, "run", amend="new release")


@pytest.mark.parametrize("name", ["file", "object"])
def test_a_study_of_a_users_agent_goes_on_under_its_new_fingerprint(name):
    known, study = unpack(name), getattr(cases, f"{name}_study")
    before = cases.moves("run")
    assert len(before) == known["played"]
    assert before.items() <= known["moves"].items()
    with pytest.raises(zopa.InputError, match=r"fingerprint version.*--amend"):
        zopa.run(study(), "run")
    assert zopa.run(study(), "run", amend="new release")["pending"] == 0
    after = cases.moves("run")
    assert after.keys() == known["moves"].keys()
    assert before.items() <= after.items()
    assert zopa.verify("run")["ok"]


def test_a_public_copy_of_an_old_run_keeps_no_secret():
    for name in ("paid-1", "paid-2", "people-2"):
        unpack(name, name)
        assert b"SECRET" in Path(name, "run.sqlite").read_bytes()
        zopa.export(name, public=f"public-{name}")
        assert b"SECRET" not in Path(f"public-{name}/run.sqlite").read_bytes()
        assert zopa.verify(f"public-{name}")["problems"] == []
    (episode,) = zopa.load("public-people-2").transcripts()
    assert episode.seats == ("human", "bots.py:bot:max_cost_usd=0:patience=3")
    zopa.export("people-2", public="with-words", people_messages=True)
    text = Path("with-words/run.sqlite").read_bytes()
    assert text.count(b"SECRET") == text.count(b"SECRET-WORDS") == 1


KILLED = """
import os, sys, pathlib
from zopa.store.file import writing
with writing(pathlib.Path("run")) as writer:
    writer._db.set_trace_callback(lambda sql: sys.argv[1] in sql and os._exit(9))
    writer.put("log", "999999", "{}")
    writer.commit()
"""


@pytest.mark.parametrize("moment", ["REPLACE INTO prompts", "COMMIT"])
def test_a_killed_migration_loses_nothing_and_opens_in_a_read_only_folder(moment):
    known = unpack("paid-2")
    assert subprocess.run([sys.executable, "-c", KILLED, moment], check=False).returncode == 9
    with tempfile.TemporaryDirectory() as shelf:
        for name in ("run.sqlite", "run.sqlite-wal"):
            Path(shutil.copy(Path("run", name), shelf)).chmod(0o444)
        Path(shelf).chmod(0o555)
        audit = zopa.verify("run")  # it also imports what another user may not be able to
        user = os.getuid()
        os.setresuid(user or 65534, user or 65534, user)  # root may write anywhere
        try:
            assert zopa.verify(shelf) == audit
        finally:
            os.setresuid(user, user, user)
    assert (audit["ok"], paid.moves("run"), format_of("run")) == (True, known["moves"], 2)
