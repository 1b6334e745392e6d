"""Each agent's file imports the files beside it, whatever lies beside other agents."""

import importlib
import pickle
import sys
from pathlib import Path

import pytest

import zopa
from zopa.seats.loading import from_file


@pytest.fixture(autouse=True)
def fresh_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    names = ("helpers", "prices", "kit")
    for name in names:
        monkeypatch.delitem(sys.modules, name, raising=False)
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in names]:
        del sys.modules[name]


def folder(name, price, agent, **more):
    files = {
        "agent": agent,
        "prices": f"PRICE = {price}",
        "helpers": "from prices import PRICE\ndef late():\n import prices\n return prices.PRICE",
        "kit/__init__": "from .inner import PRICE",
        "kit/inner": "from helpers import PRICE",
        "kit/outer": "from kit.inner import PRICE",
    }
    for file, text in (files | more).items():
        path = Path(name, f"{file}.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return Path(name, "agent.py")


def load(path):
    return from_file(path, "price")[0]


@pytest.mark.parametrize(
    "agent",
    [
        "import helpers\ndef price(): return helpers.PRICE",
        "from helpers import *\ndef price(): return PRICE",
        "from helpers import late as price",
        "import kit.outer\ndef price(): return kit.outer.PRICE",
        "import kit.outer as outer\ndef price(): return outer.PRICE",
        "def price():\n from kit import outer\n return outer.PRICE",
        "def price(): return __import__('prices').PRICE",
        "import importlib.util\ndef price():\n importlib.util.find_spec\n"
        " return importlib.import_module('kit.outer').PRICE",
        "from importlib import import_module as f\ndef price(): return f('.inner', 'kit').PRICE",
        "from concurrent.futures import ThreadPoolExecutor\n"
        "def late():\n import helpers\n return helpers.late()\n"
        "def price():\n with ThreadPoolExecutor() as pool: return pool.submit(late).result()",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_identical_agents_get_their_own_siblings(agent, order):
    prices = [load(folder(name, price, agent)) for name, price in (("a", 1), ("b", 2), ("c", 3))]
    assert [price() for price in prices[::order]] == [1, 2, 3][::order]


def test_a_directory_with_no_init_file_is_a_package_too():
    agent = "def price():\n from kit.inner import PRICE\n return PRICE"
    paths = [folder(name, price, agent) for name, price in (("a", 1), ("b", 2))]
    for path in paths:
        (path.parent / "kit/__init__.py").unlink()
    assert [price() for price in [load(path) for path in paths][::-1]] == [2, 1]


def test_a_missing_sibling_is_not_taken_from_another_agent():
    agent = "import helpers\ndef price(): return helpers.PRICE"
    load(folder("a", 1, agent))
    other = folder("b", 2, agent)
    Path("b/helpers.py").unlink()
    with pytest.raises(zopa.InputError, match=r"No module named 'helpers'.*agent\.py, line 1"):
        load(other)
    other.write_text(f"import sys\nsys.path.append({str(Path('a').resolve())!r})\n{agent}")
    assert load(other)() == 1


@pytest.mark.parametrize("name", ["json", "colorsys", "yaml", "time", "zopa"])
def test_an_installed_package_wins(name):
    for each in "ab":
        path = folder(each, 1, f"import {name}\ndef price(): return {name}", **{name: "1 / 0"})
        assert load(path)() is importlib.import_module(name)


def test_a_helper_that_the_program_has_imported_is_that_module():
    agent = "import helpers\ndef price(): return helpers"
    ours, other = folder("a", 1, agent), folder("b", 2, agent)
    sys.path.insert(0, str(Path("a").resolve()))
    helpers = importlib.import_module("helpers")
    assert load(other)().PRICE == 2
    assert load(ours)() is helpers is sys.modules["helpers"]


RECORD = """
from __future__ import annotations
import dataclasses
@dataclasses.dataclass
class {0}:
    price: int
"""


def test_classes_can_be_copied_and_pickled():
    agent = RECORD.format("Own") + (
        "import copy, pickle, helpers\ndef price():\n made = [Own(1), helpers.Bid(2)]\n"
        " return made == copy.deepcopy(made) == pickle.loads(pickle.dumps(made)), made"
    )
    prices = [load(folder(name, 1, agent, helpers=RECORD.format("Bid"))) for name in "ab"]
    (first, ours), (second, theirs) = (price() for price in prices)
    assert (first, second) == (True, True)
    assert pickle.loads(pickle.dumps([ours, theirs])) == [ours, theirs] != [theirs, ours]


def test_a_stored_pickle_finds_its_class():
    agent = "import pickle\ndef price(): return pickle.loads(b'chelpers\\nBid\\n(I7\\ntR.').price"
    assert load(folder("a", 1, agent, helpers=RECORD.format("Bid")))() == 7


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_gives_each_agent_its_own_helpers(workers):
    agent = "def bid(view):\n import helpers\n return view.propose({'Price': helpers.late()})"
    lineup = [f"{folder(name, price, agent)}:bid" for name, price in (("a", 611), ("b", 922))]
    zopa.run({"name": "two", "games": ["price"], "lineups": [lineup]}, "run", workers=workers)
    (transcript,) = zopa.load("run").transcripts()
    assert [turn["deal"] for turn in transcript.to_json()["turns"][:2]] == [
        {"Price": 611},
        {"Price": 922},
    ]
