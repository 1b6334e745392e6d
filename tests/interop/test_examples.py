import asyncio
import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from mock_provider import Raw, chat

import zopa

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


def test_own_agent(example, small_suites):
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


@pytest.fixture
def negotiation():
    """The environment as TRL makes it, with a seed at which it opens as the buyer."""
    grpo = runpy.run_path(str(EXAMPLES / "grpo.py"))
    env = grpo["make_env"]()
    starts = ((seed, env.reset(seed=seed)[1]) for seed in range(99))
    seed = next(
        n for n, info in starts if info["party"] == "Buyer" and not info["transcript"].turns
    )
    return grpo["Negotiation"](env), seed


def test_grpo_offers_only_moves_as_tools_and_asks_for_no_json(negotiation):
    rollout, seed = negotiation
    public = {name for name in vars(type(rollout)) if not name.startswith("_")}
    assert public == {"reset", "get_reward", "propose", "accept", "walk"}
    prompt = rollout.reset(seed=seed, prompt=[])
    assert ("calling one tool" in prompt, "JSON" in prompt) == (True, False)


def test_grpo_reuses_an_instance_and_charges_a_rollout_that_stops_early(negotiation):
    rollout, seed = negotiation
    first = rollout.reset(seed=seed)
    assert "is over" in rollout.propose({"Price": 100}) == rollout.walk()
    assert rollout.get_reward() == rollout.get_reward() < -0.1
    assert rollout.reset(seed=seed) == first
    assert rollout.get_reward() == pytest.approx(-0.1)
    rollout.reset(seed=seed)
    assert "forfeited" in rollout.accept("P9")
    rollout.walk()
    assert rollout.get_reward() == pytest.approx(-0.05)


def persuadable(body):
    """It walks away unless its persona says to stay, and rewrites a persona from the feedback."""
    first, last = body["messages"][0], body["messages"][-1]["content"]
    if first["role"] == "user":
        return f"```\n{'Stay to the end.' if 'you walked away' in last else 'Hm.'}\n```"
    limit = re.search(r"break even at Price = ([\d.]+), and gain (\w+)", first["content"])
    if not limit or "Stay to the end." not in first["content"]:
        return '{"action": "walk"}'
    price = round(float(limit[1])) + (-2 if limit[2] == "below" else 2)
    return json.dumps({"action": "propose", "deal": {"Price": price}})


def test_gepa_rewrites_a_persona_from_the_feedback_and_compares_cards(
    example, provider, small_suites
):
    provider.policy, provider.script = persuadable, [Raw(200, chat("{", stop="length"))]
    arguments = "mock", "--base-url", provider.url, "--episodes", "40", "--suite", "quick"
    assert "Stay to the end." in example("gepa_persona.py", *arguments).partition("was found")[2]
    assert provider.requests[0] == provider.requests[1]  # the cut reply was not played
    after, before = zopa.compare("runs/gepa/before", "runs/gepa/after")["ranking"]
    assert (Path(after["run"]).name, before["estimate"]) == ("after", 0)
    assert after["estimate"] > 0


def test_gepa_stops_rather_than_score_an_unknown_outcome(example, provider):
    provider.policy = lambda body: Raw(400, {"error": {"message": "The prompt is too long."}})
    with pytest.raises(SystemExit, match="still unknown after 3 tries"):
        example("gepa_persona.py", "mock", "--base-url", provider.url)
    assert len(provider.requests) == 3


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
