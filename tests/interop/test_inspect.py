import json
import math
import subprocess
import sys
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from mock_provider import patient

import zopa
from zopa.analysis.suite import SUITES, Exam, suite_study
from zopa.document import Node
from zopa.game import game_document
from zopa.interop.inspect_task import negotiate
from zopa.seats import resolve_agent
from zopa.study import make_plan


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


def evaluate(answer, **options):
    def reply(messages, *_):
        output = answer(messages)
        if isinstance(output, str):
            output = ModelOutput.from_content("mock", output)
        # Without usage, the mock would fetch a tokenizer to count it.
        output.usage = ModelUsage(input_tokens=90, output_tokens=10, total_tokens=100)
        return output

    model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
    task = negotiate(games="price", opponents="conceder")
    (log,) = inspect_ai.eval(task, model=model, display="none", log_dir="logs", **options)
    assert log.status == "success"
    return log, {each.name: each.metrics["mean"].value for each in log.results.scores}


def waits(messages):
    return patient({"messages": [{"content": messages[-1].text}]})


def test_the_command_gives_the_prompts_and_scores_of_our_own_run(provider, monkeypatch):
    monkeypatch.setenv("MOCK_API_KEY", "dummy")
    monkeypatch.setenv("MOCK_BASE_URL", provider.url)
    command = [Path(sys.executable).with_name("inspect"), "eval", "zopa/negotiate"]
    command += ["--model", "openai-api/mock/model", "--display", "none", "--log-dir", "logs"]
    command += [
        "-T",
        "games=delivery",
        "-T",
        "opponents=linear,conceder",
        "-T",
        "persona=Be kind, firm",
    ]
    subprocess.run(command, check=True, timeout=120)
    theirs, provider.requests = provider.requests, []
    study = {
        "games": ["delivery"],
        "agents": {"model": provider.agent(persona="Be kind, firm")},
        "lineups": [["model", "linear"], ["model", "conceder"]],
        "cross": ["opener", "seat"],
    }
    zopa.run(study, "run")

    def prompts(requests):
        return sorted([message["content"] for message in each["messages"]] for each in requests)

    assert prompts(theirs) == prompts(provider.requests)
    assert theirs[0]["response_format"]["json_schema"]["schema"]["required"][-1] == "offer_id"
    log = read_eval_log(str(next(Path("logs").iterdir())))
    share = next(each for each in log.results.scores if each.name == "share")
    assert share.scored_samples == 8
    assert 0 < share.metrics["mean"].value < 1
    assert share.metrics["mean"].value == pytest.approx(
        zopa.analyze("run", metric="share")["estimate"]
    )
    Path("t.json").write_text(json.dumps([each.store["transcript"] for each in log.samples]))
    assert sorted(str(each["deal"]) for each in zopa.score("t.json")) == sorted(
        str(each["deal"]) for each in zopa.score("run")
    )


def test_by_default_it_is_the_field_suite():
    samples = [each.metadata for each in negotiate().dataset]
    assert len(samples) == 200
    assert len({(s["family"], s["seat"], s["opener"], s["opponent"]) for s in samples}) == 200


def test_an_invalid_reply_gets_our_feedback_and_one_more_try():
    log, means = evaluate(lambda messages: "Let us talk.", limit=1)
    assert (means["forfeited"], means["share"], means["unknown"]) == (1, 0, 0)
    assert "(no_object)" in log.samples[0].messages[3].text
    turns = log.samples[0].store["transcript"]["turns"]
    assert {len(turn["calls"]) for turn in turns if "invalid" in turn} == {2}


def fails(messages):
    raise RuntimeError("the service is down")


def overflows(messages):
    return ModelOutput.from_content("mock", "the prompt is too long", stop_reason="model_length")


def ends(text, stop_reason):
    return lambda messages: ModelOutput.from_content("mock", text, stop_reason=stop_reason)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (fails, "is down"),
        (overflows, "too long"),
        (ends('{"action": "walk"}', "content_filter"), "content filter"),
        (ends("<think>First, the price", "max_tokens"), "max_tokens"),
    ],
)
def test_a_service_failure_is_unknown_and_never_zero(fault, reason):
    log, means = evaluate(
        lambda m: fault(m) if "You are Buyer" in m[0].text else waits(m), epochs=2
    )
    assert (means["unknown"], means["agreement"]) == (0.5, 1)
    assert means["share_at_least"] < means["share"] / 2 < means["share_at_most"]
    for sample in log.samples:
        score = sample.scores["refereed"]
        assert math.isnan(score.value["share"]) == (sample.metadata["seat"] == "Buyer")
        assert (reason in str(score.explanation)) == (score.answer == "unknown")


def test_play_that_a_limit_cuts_short_is_unknown():
    _, means = evaluate(waits, token_limit=150, limit=2)
    assert means["unknown"] == 1
    assert math.isnan(means["share"])


def test_a_model_cannot_be_the_opponent():
    with pytest.raises(zopa.InputError, match="use `zopa run`"):
        negotiate(games="price", opponents="local:model")


def test_a_field_suite_has_the_seats_of_the_card(monkeypatch):
    monkeypatch.setitem(SUITES, "small", (4, 0, 0, 0, 0, 0, 4))
    plan = make_plan(suite_study(resolve_agent(Node("linear", ""), Path()), Exam("small", 2)))
    seats = set()
    for each in plan.assignments:
        game = plan.settings[each.game].game
        parties = game.names[each.rotation], game.names[each.opener]
        seats.add((game.name, json.dumps(game_document(game)), *parties, each.seed, "field"))
    samples = [sample.metadata for sample in negotiate(suite="small", seed=2).dataset]
    keys = ("seat", "opener", "seed", "opponent")
    assert sorted(seats) == sorted(
        (s["family"], json.dumps(s["game"]), *(s[key] for key in keys)) for s in samples
    )
