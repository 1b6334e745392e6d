import asyncio
import json
import re
import runpy
import sys
from itertools import groupby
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


class Letters:
    """A tokenizer with one token for each character, and a chat template of its own."""

    eos_token_id = ord("¶")

    def apply_chat_template(self, messages, tokenize, add_generation_prompt):
        return "".join(f"{each['role']}: {each['content']}¶" for each in messages) + "assistant: "

    def encode(self, text, add_special_tokens):
        return [ord(letter) for letter in text]

    def decode(self, tokens, skip_special_tokens):
        return "".join(map(chr, tokens)).replace("¶", "" if skip_special_tokens else "¶")


@pytest.mark.parametrize("writes_all", [False, True])
def test_grpo_trains_on_the_models_own_tokens_of_a_whole_negotiation(writes_all):
    grpo, tokenizer, contexts = {"__name__": "grpo"}, Letters(), []
    exec((EXAMPLES / "grpo.py").read_text(), grpo)
    form = "%s"
    if writes_all:
        form = f"{grpo['OPENING']}%s{grpo['CLOSING']}¶"
        grpo.update(OPENING="", CLOSING="")

    def sample(tokens):
        contexts.append(tokenizer.decode(tokens, False))
        generous = 100 if "You are Buyer" in contexts[-1] else 0
        return tokenizer.encode(form % ("a lot" if len(contexts) == 1 else generous), False)

    env = grpo["make_env"]()
    # As the opener, it makes its last offer in time for an answer.
    seed = next(n for n in range(99) if not env.reset(seed=n)[1]["transcript"].to_json()["turns"])
    row = grpo["negotiate"](env, seed, tokenizer, sample)
    marked = groupby(zip(row["env_mask"], row["completion_ids"], strict=True), lambda pair: pair[0])
    chosen = [tokenizer.decode([t for _, t in run], False) for is_own, run in marked if is_own]
    assert chosen in ([form % "a lot", form % 100], [form % "a lot", form % 0])

    messages, _ = env.reset(seed=seed)
    for context, text in zip(contexts, chosen, strict=True):
        assert context == tokenizer.apply_chat_template(messages, False, True) + grpo["OPENING"]
        reply = grpo["OPENING"] + text.rstrip("¶") + grpo["CLOSING"]
        messages, reward, terminated, *_ = env.step(reply)
    assert terminated
    assert grpo["share_reward"](share=[row["share"]]) == [reward] != [0]
    assert grpo["validity_reward"](invalid=[row["invalid"]]) == [-0.05]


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
