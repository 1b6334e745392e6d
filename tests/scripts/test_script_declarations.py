import runpy
import sys
from dataclasses import replace

import pytest

import zopa.scripts
from zopa.scripts import SCRIPTS, VERSIONS
from zopa.scripts.script import by_name_and_version

LATER = """
from zopa.scripts.concession import LINEAR, Hardliner
from zopa.scripts.script import Script

WALL = Script("wall", "Never moves", Hardliner)
NEXT_LINEAR = Script("linear", "Better", Hardliner, version=99)
"""


def test_a_new_file_adds_a_script_or_a_version_beside_the_old_one(tmp_path, monkeypatch):
    (tmp_path / "later.py").write_text(LATER)
    monkeypatch.setattr(zopa.scripts, "__path__", [*zopa.scripts.__path__, str(tmp_path)])
    try:
        found = runpy.run_path(zopa.scripts.__file__)
    finally:
        sys.modules.pop("zopa.scripts.later", None)
    assert set(found["SCRIPTS"]) == {*SCRIPTS, "wall"}
    assert found["SCRIPTS"]["linear"].summary == "Better"
    assert found["VERSIONS"]["linear"][1] is VERSIONS["linear"][1]


def test_a_name_and_version_cannot_be_declared_twice():
    linear = VERSIONS["linear"][1]
    with pytest.raises(ValueError, match="version 1 of 'linear' is declared twice"):
        by_name_and_version([linear, replace(linear, summary="Another")])
