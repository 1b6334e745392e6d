"""Runs that the first release left half finished open, verify, and resume as they began."""

import json
import lzma
import sys
from collections import Counter
from pathlib import Path

import pytest
from stored.released import cases

import zopa


def unpack(name):
    """Puts the run where it was made, and gives its folder and what is known of it."""
    known = json.loads((cases.HERE / f"{name}.json").read_text())
    folder = Path(known["folder"])
    folder.mkdir(parents=True)
    packed = (cases.HERE / f"{name}.sqlite.xz").read_bytes()
    (folder / "run.sqlite").write_bytes(lzma.decompress(packed))
    return folder, known


def assert_played(folder, known, episodes):
    played = cases.moves(folder)
    assert len(played) == episodes
    assert played.items() <= known["moves"].items()
    assert zopa.verify(folder)["ok"]
    assert list(Path("runs").iterdir()) == [folder]


@pytest.mark.parametrize("name", ["file", "object"])
def test_a_half_finished_run_opens(name):
    folder, known = unpack(name)
    assert known["played"] < len(known["moves"])
    assert_played(folder, known, known["played"])


@pytest.mark.parametrize("workers", [1, 2])
def test_a_study_of_a_file_agent_bayes_and_fair(workers):
    folder, known = unpack("file")
    assert zopa.run(cases.file_study(), workers=workers)["pending"] == 0
    assert_played(folder, known, len(known["moves"]))


def test_a_study_of_an_object():
    """An object is known by its bytecode, so under another Python the run is refused."""
    folder, known = unpack("object")
    if list(sys.version_info[:2]) != known["python"]:
        with pytest.raises(zopa.InputError, match=r"differs from the frozen one.*mine"):
            zopa.run(cases.object_study())
        return
    assert zopa.run(cases.object_study())["pending"] == 0
    assert_played(folder, known, len(known["moves"]))


def test_an_old_run_still_notices_another_object():
    folder, known = unpack("object")
    study = cases.object_study()
    study["agents"]["mine"].patience = 3
    with pytest.raises(zopa.InputError, match=r"differs from the frozen one.*mine"):
        zopa.run(study)
    assert len(cases.moves(folder)) == known["played"]


def test_a_models_card_finds_its_folder_and_pays_nothing_again(cli, provider, monkeypatch):
    folder, known = unpack("card")
    provider.policy = cases.policy
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    card = cli("eval", cases.MODEL, "--limit", 6, "--no-report", "--json").json
    assert (Path(card["run"]), card["stopped"]) == (folder, None)
    # An episode takes two calls, and the run stopped in the middle of its fourth.
    assert len(provider.requests) == 6 * 2 - known["paid"]
    assert Counter(cases.requests(provider)) <= Counter(known["unpaid"])
    assert_played(folder, known, known["played"] + 3)
