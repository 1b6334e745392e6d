"""An agent's file imports the files beside it, and a run notices when any of them is edited."""

import sys
from pathlib import Path

import pytest
from builders import haggle, study

import zopa
from zopa.seats.loading import from_file

BID = "\ndef bid(view): return view.propose({'Price': price()})"
LATE = "def price():\n import helpers\n return helpers.PRICE"
EARLY = "import helpers\ndef price(): return helpers.PRICE"


@pytest.fixture(autouse=True)
def fresh_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [n for n in sys.modules if n.partition(".")[0] in ("helpers", "prices", "kit")]:
        del sys.modules[name]


def folder(name, price, agent, **more):
    files = {
        "agent": agent + BID,
        "prices": f"PRICE = {price}",
        "helpers": "from prices import PRICE",
        "kit/__init__": "",
        "kit/inner": "from helpers import PRICE",
        "kit/outer": "from .inner import PRICE",
    }
    for file, text in (files | more).items():
        path = Path(name, f"{file}.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return f"{name}/agent.py:bid"


def opening(agent):
    return zopa.play(haggle(), [agent, "linear"]).to_json()["turns"][0]["deal"]["Price"]


@pytest.mark.parametrize(
    "source",
    [
        EARLY,
        LATE,
        "import kit.outer\ndef price(): return kit.outer.PRICE",
        "def price():\n from kit import outer\n return outer.PRICE",
        "import importlib\ndef price(): return importlib.import_module('kit.outer').PRICE",
    ],
)
def test_an_edit_of_an_imported_module_is_played_and_stops_a_resume(source):
    agent = folder("a", 61, source)
    zopa.run(study(agent), "run")
    Path("a/unused.py").write_text("")
    assert (opening(agent), zopa.run(study(agent), "run")["finished"]) == (61, 1)
    folder("a", 62, source)
    assert opening(agent) == 62
    with pytest.raises(zopa.InputError, match=r"source was"):
        zopa.run(study(agent), "run")


@pytest.mark.parametrize("source", [EARLY, LATE])
@pytest.mark.parametrize("found_by", ["the agent", "the environment"])
def test_an_edit_of_a_module_in_another_folder_is_played_and_stops_a_resume(source, found_by):
    folder("lib", 61, "")
    lib = str(Path("lib").resolve())
    if found_by == "the agent":
        source = f"import sys\nsys.path.append({lib!r})\n{source}"
    else:
        sys.path.append(lib)
    Path("agent.py").write_text(source + BID)
    for _ in range(2):
        assert zopa.run(study("agent.py:bid"), "run")["finished"] == 1
    folder("lib", 62, "")
    assert opening("agent.py:bid") == 62
    with pytest.raises(zopa.InputError, match=r"source was"):
        zopa.run(study("agent.py:bid"), "run")


@pytest.mark.parametrize("source", [EARLY, LATE])
def test_agents_whose_modules_share_a_name_play_in_turn_but_not_together(source):
    a, b = folder("a", 61, source), folder("b", 92, source)
    assert [opening(a), opening(b), opening(a)] == [61, 92, 61]
    with pytest.raises(zopa.InputError, match=r"imports helpers .* rename one"):
        zopa.play("price", [a, b])
    with pytest.raises(zopa.InputError, match=r"imports helpers .* rename one"):
        zopa.run(study(a, opponent=b), "run")
    assert not Path("run").exists()


def test_a_missing_module_is_not_taken_from_another_agent():
    opening(folder("a", 61, EARLY))
    other = folder("b", 92, EARLY)
    Path("b/helpers.py").unlink()
    with pytest.raises(zopa.InputError, match=r"imports helpers, but only .*a has"):
        opening(other)


@pytest.mark.parametrize("name", ["json", "colorsys", "yaml", "time", "zopa"])
def test_an_installed_package_keeps_its_name(name):
    folder("a", 1, f"import {name}\ndef price(): return {name}", **{name: "1 / 0"})
    assert from_file(Path("a/agent.py"), "price").target() is sys.modules[name]


def test_a_module_that_the_program_has_imported_is_shared_and_never_replaced():
    ours, other = folder("a", 61, EARLY), folder("b", 92, EARLY)
    sys.path.insert(0, str(Path("a").resolve()))
    __import__("helpers").PRICE = 70
    assert opening(ours) == 70
    with pytest.raises(zopa.InputError, match="rename one"):
        opening(other)


def test_workers_import_the_same_modules():
    zopa.run(study(folder("a", 61, LATE)), "run", workers=2)
    assert next(zopa.load("run").transcripts()).to_json()["turns"][0]["deal"] == {"Price": 61}


WALK = """'{"action": "walk"}'"""
KINDS = {
    "plain": "def agent(view):\n {}\n return view.walk()",
    "async": "async def agent(view):\n {}\n return view.walk()",
    "chat": "@zopa.chat_agent\ndef agent(messages):\n {}\n return " + WALK,
}


def write_agent(kind, at_import="pass", at_move="pass"):
    Path("own").mkdir()
    Path("own/data.txt").write_text("")
    body = KINDS[kind].replace("{}", at_move)
    Path("own/agent.py").write_text(f"import os, sys, zopa\n{at_import}\n{body}")
    return "own/agent.py:agent"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("when", ["at_import", "at_move"])
def test_an_agent_that_changes_directory_loses_nothing(kind, when):
    here, change = Path.cwd(), "os.chdir(os.path.dirname(__file__))"
    lines = {"at_import": "pass", "at_move": "pass", when: change}
    agent = write_agent(kind, lines["at_import"], lines["at_move"] + "; open('data.txt').close()")
    state = zopa.run(study(agent, 2), "run", report=True)
    zopa.play("price", [agent], out="one.json")
    assert (Path.cwd(), state["finished"], zopa.verify("run")["ok"]) == (here, 2, True)
    assert Path(state["report"]).exists()
    assert zopa.score("one.json")[0]["status"] == "walked"
    assert sorted(each.name for each in Path("own").iterdir()) == ["agent.py", "data.txt"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("when", ["at_import", "at_move"])
def test_an_agent_that_exits_fails_the_command(cli, kind, when):
    agent = write_agent(kind, **{when: "sys.exit(0)"})
    for command in (["play", "price", "--agents", agent], ["eval", agent, "--suite", "quick"]):
        result = cli(*command, status=None)
        assert result.exit_code in (2, 3)
        assert "called exit(0)" in result.output
