import runpy
import sys

import zopa.scripts
from zopa.discovery import declared
from zopa.scripts import SCRIPTS, Script

LATER = """
from zopa.scripts.concession import LINEAR, Hardliner
from zopa.scripts.script import Script

WALL = Script("wall", "Never moves", Hardliner)
"""


def test_a_new_file_adds_a_script(tmp_path, monkeypatch):
    (tmp_path / "later.py").write_text(LATER)
    monkeypatch.setattr(zopa.scripts, "__path__", [*zopa.scripts.__path__, str(tmp_path)])
    try:
        found = runpy.run_path(zopa.scripts.__file__)
    finally:
        sys.modules.pop("zopa.scripts.later", None)
    assert set(found["SCRIPTS"]) == {*SCRIPTS, "wall"}


def test_no_name_is_declared_twice():
    assert [script.name for script in declared("zopa.scripts", Script)] == list(SCRIPTS)
