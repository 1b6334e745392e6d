"""The digest of an agent that is passed in as a Python object."""

import subprocess
import sys
from pathlib import Path

import pytest
from builders import study

import zopa

EDITS = [
    "def agent(view): return KNOB",
    "C = KNOB\ndef agent(view): return [C for _ in 'a']",
    "C = {'floor': [KNOB]}\ndef helper(): return C\ndef agent(view): return helper()",
    "def make(c): return lambda view: c\nagent = make(KNOB)",
    "def agent(view, *, floor=KNOB): return floor",
    "agent = functools.partial(lambda view, c: c, c=KNOB)",
    "class Base: c = KNOB\nclass agent(Base):\n def move(self, view): return self.c",
    "class agent:\n c = [KNOB]\n def move(self, view): return self.c",
    "class agent:\n @staticmethod\n def move(view): return KNOB",
    "class agent:\n @property\n def c(self): return KNOB\n def move(self, view): self.c",
    "@dataclasses.dataclass\nclass A:\n c: int\n def move(self, view): ...\nagent = A(KNOB).move",
    "@functools.cache\ndef helper(): return KNOB\ndef agent(view): helper()",
    "@zopa.chat_agent\ndef agent(messages): return KNOB",
    "import helpers\ndef agent(view): return helpers.C",
]
NO_EDITS = [
    "def agent(view): return 1\nbudget = KNOB",
    "N = []\ndef agent(view): N.append(view)\nagent(KNOB)",
    "n = 0\ndef agent(view):\n global n\n n += view\nagent(KNOB)",
    "def make(n=0):\n def f(view):\n  nonlocal n\n  n += view\n return f\n"
    "agent = make()\nagent(KNOB)",
]
PROGRAM = """
import pathlib, runpy, sys
from zopa.seats.sources import digest_of_object
for path in sorted(pathlib.Path(sys.argv[1]).glob("case*.py")):
    sys.path.insert(0, str(path.parent))
    runpy.run_path(str(path), {"digest": digest_of_object}, "__main__")
"""


def digests(name, knob):
    Path(name).mkdir()
    Path(name, "helpers.py").write_text(f"C = {knob}")
    for number, source in enumerate(EDITS + NO_EDITS):
        text = f"import dataclasses, functools, zopa\n{source}\nprint(digest(agent))\n"
        Path(name, f"case{number:02}.py").write_text(text.replace("KNOB", str(knob)))
    return subprocess.check_output([sys.executable, "-c", PROGRAM, name], text=True).split()


def test_a_scripts_agent_changes_with_its_source_and_constants_and_nothing_else():
    first, again, edited = digests("a", 1), digests("b", 1), digests("c", 2)
    assert first == again
    cases = zip(EDITS + NO_EDITS, first, edited, strict=True)
    assert [source for source, old, new in cases if old != new] == EDITS


def walker(view):
    return view.walk()


async def async_walker(view):
    return view.walk()


@pytest.mark.parametrize("agent", [walker, async_walker, zopa.chat_agent(lambda messages: "")])
def test_a_declared_version_is_frozen_with_the_run(agent):
    for _ in range(2):
        assert zopa.run(study({"model": agent, "version": "1"}), "run")["finished"] == 1
    with pytest.raises(zopa.InputError, match="version was '1' and is '2'"):
        zopa.run(study({"model": agent, "version": "2"}), "run")
