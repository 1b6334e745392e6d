import asyncio
import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from mock_provider import Raw

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(capsys, monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        monkeypatch.syspath_prepend(EXAMPLES)
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_every_example_is_listed_and_run():
    listed, tests = (EXAMPLES / "README.md").read_text(), Path(__file__).read_text()
    for file in (*EXAMPLES.glob("*.py"), *EXAMPLES.glob("*.ipynb")):
        assert f"({file.name})" in listed
        assert f'"{file.name}"' in tests


def test_own_game(example):
    assert re.search(r"of 369 deals.*Played: agreement", example("own_game.py"), re.DOTALL)


def test_own_agent(example):
    assert re.search(r"haggler.*tit-for-tat", example("own_agent.py"), re.DOTALL)


def test_learner(example):
    assert example("learner.py").count("with a surplus of") == 2


def test_local_model(example, provider):
    assert "Outcome: agreement" in example("local_model.py", "tiny:1b", "--base-url", provider.url)
    assert {request["model"] for request in provider.requests} == {"tiny:1b"}


def test_local_model_that_the_server_lacks(example, provider):
    provider.script = [Raw(404, {"error": "no such model"})]
    with pytest.raises(SystemExit, match=r"unknown.*no such model"):
        example("local_model.py", "tiny", "--base-url", provider.url)


def test_study(example):
    assert "Finished: 64; the audit passes: True" in example("study.py")
    assert Path("holding-firm-report/index.html").is_file()


@pytest.mark.parametrize("with_model", [False, True])
def test_notebook_inside_a_running_event_loop(provider, with_model):
    names = {}

    async def kernel():
        for cell in json.loads((EXAMPLES / "tour.ipynb").read_text())["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
            if with_model and "players" in names:
                names["players"][0] = f"local:mock:base_url={provider.url}"

    asyncio.run(kernel())
    assert names["score"]["status"] == "agreement"
    assert (names["episodes"].height, bool(provider.requests)) == (24, with_model)
