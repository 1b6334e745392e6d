"""What each setting of a model seat puts into each provider's request, and onto the bill."""

import asyncio
import json
from decimal import Decimal
from pathlib import Path

import pytest
from builders import haggle, study
from mock_provider import Raw, chat, wrap

import zopa
from zopa.document import Node
from zopa.providers import Service
from zopa.seats import resolve_agent

MOVE = {"action": "propose", "deal": {"Price": 40}}


@pytest.fixture(autouse=True)
def addresses(provider, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GOOGLE_GEMINI", "OLLAMA"):
        monkeypatch.setenv(f"{name}_BASE_URL", provider.url)
        monkeypatch.setenv(f"{name.split('_')[0]}_API_KEY", "dummy-key-0123456789")


def sent(provider, agent, answer=None):
    provider.script = [answer or json.dumps(MOVE)]
    played = zopa.play(haggle(), f"{agent.replace('URL', provider.url)},blind")
    assert played.deal == MOVE["deal"]
    return provider.requests[-1], played.calls[0]


def tool_call(form):
    body, as_text = (
        wrap(form, "I will call it.", 200),
        {"name": "move", "arguments": json.dumps(MOVE)},
    )
    if form == "/chat/completions":
        body = chat(None, "tool_calls", tool_calls=[{"type": "function", "function": as_text}])
    elif form == "/responses":
        body["output"].append({"type": "function_call", **as_text})
    elif form == "/messages":
        body["content"].append({"type": "tool_use", "name": "move", "input": MOVE})
    else:
        body["candidates"][0]["content"]["parts"].append({"functionCall": {"args": MOVE}})
    return Raw(200, body)


@pytest.mark.parametrize(
    ("model", "form"),
    [
        ("local:m:base_url=URL", "/chat/completions"),
        ("openai:gpt-4.1-mini", "/responses"),
        ("anthropic:claude-haiku-4-5", "/messages"),
        ("anthropic:claude-haiku-4-5:thinking_budget=2000", "/messages"),
        ("google:gemini-2.5-flash", ":generateContent"),
    ],
)
def test_the_move_as_a_tool_call(provider, model, form):
    body, call = sent(provider, f"{model}:structured=tools", tool_call(form))
    assert ('"offer_id"' in json.dumps(body["tools"]), json.loads(call["reply"])) == (True, MOVE)
    assert "response_format" not in body
    if "thinking" in body:  # which Anthropic refuses beside a forced call
        assert body["tool_choice"]["type"] == "auto"


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("anthropic:claude-haiku-4-5", '"thinking": {"type": "enabled", "budget_tokens": 2000}'),
        ("google:gemini-2.5-flash", '"thinking_budget": 2000'),
        ("openrouter:m:base_url=URL", '"reasoning": {"max_tokens": 2000}'),
        ("dashscope:m:base_url=URL", '"thinking_budget": 2000'),
        ("vllm:m:base_url=URL", '"thinking_token_budget": 2000'),
    ],
)
def test_a_thinking_budget_is_sent_in_each_dialect(provider, model, expected):
    body = json.dumps(sent(provider, f"{model}:thinking_budget=2000")[0])
    assert (expected in body, "6096" in body) == (True, True)


def test_sampling_settings_and_extra_fields(provider):
    extra = {"top_k": 20, "stop": ["a", "b"], "chat_template_kwargs": {"x": False, "y": "1"}}
    body, _ = sent(provider, f"ollama:m:top_p=0.9:seed=7:extra_body={json.dumps(extra)}")
    assert body.items() >= {"top_p": 0.9, "seed": 7, **extra}.items()
    body, _ = sent(provider, 'google:gemini-2.5-flash:extra_body={"generationConfig":{"topK":3}}')
    assert body["generationConfig"].items() >= {"topK": 3, "maxOutputTokens": 4096}.items()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"extra_body": {"max_completion_tokens": 10**6}}, "budget rests on"),
        ({"extra_body": {"generationConfig": {"candidateCount": 8}}}, "budget rests on"),
        ({"extra_body": {"upstream": {"api_key": "x"}}}, "may hold no key"),
        ({"extra_body": "top_k"}, "expected a mapping"),
        ({"thinking_budget": 100}, "leaves none of max_tokens"),
        ({"thinking_budget": 50, "reasoning": "low"}, "either this or reasoning"),
        ({"thinking_budget": 50}, "give the field in extra_body"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_before_any_call(provider, settings, message):
    with pytest.raises(zopa.InputError, match=message):
        zopa.run(study(provider.agent(**settings)), "run")
    assert (provider.requests, Path("run").exists()) == ([], False)


@pytest.mark.parametrize(
    ("model", "limit"),
    [("zai:glm-4.6", "max_tokens"), ("openrouter:a/b", "max_tokens"), ("openai-chat:o3", None)],
)
def test_a_provider_without_an_address_is_sent_the_limit_that_it_obeys(monkeypatch, model, limit):
    """The request is only built."""
    monkeypatch.setenv(f"{model.partition(':')[0].upper()}_API_KEY", "dummy")
    service = Service(resolve_agent(Node(model, ""), Path()).player.settings)
    body = json.loads(asyncio.run(service.client.build(["system", "user"], None)).content)
    assert [key for key in body if key.startswith("max_")] == [limit or "max_completion_tokens"]


@pytest.mark.parametrize("model", ["anthropic:claude-sonnet-4-5", "openai:gpt-5.2"])
def test_the_default_token_limit_suits_the_effort(provider, model):
    bodies = [sent(provider, f"{model}:reasoning={e}")[0] for e in ("low", "high", "xhigh")]
    limits = [body.get("max_tokens") or body["max_output_tokens"] for body in bodies]
    assert limits == [8192, 32_000, 64_000]
    assert not any(body.get("stream") for body in bodies)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("ollama:qwen3:reasoning=high", '"reasoning_effort": "high"'),
        ("ollama:gpt-oss:20b:reasoning=none", '"reasoning_effort": "none"'),
        ("local:gpt-5:base_url=URL:reasoning=low:temperature=0", '"temperature": 0.0'),
        ("openai:gpt-5.2:reasoning=none", '"effort": "none"'),
        ("anthropic:claude-haiku-4-5:reasoning=none", '"thinking": {"type": "disabled"}'),
        ("anthropic:claude-haiku-4-5:temperature=0.3", '"temperature": 0.3'),
        ("anthropic:claude-haiku-4-5:service_tier=priority", '"service_tier": "auto"'),
        ("google:gemini-2.5-flash:top_p=0.3:seed=1", '"topP": 0.3'),
        ("openrouter:m:base_url=URL", '"provider": {"require_parameters": true}'),
    ],
)
def test_a_setting_is_sent_as_asked(provider, model, expected):
    assert expected in json.dumps(sent(provider, model)[0])
    if model.startswith("anthropic"):
        version = {k.lower(): v for k, v in provider.headers[-1].items()}["anthropic-version"]
        assert (version == "2023-06-01") == ("temperature" in model)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("openai:o3:reasoning=none", "would be sent as low"),
        ("openai:gpt-5.2:reasoning=max", "would be sent as xhigh"),
        ("openai:gpt-4.1:reasoning=high", "cannot be sent"),
        ("openai:gpt-5:temperature=0", "temperature cannot be sent"),
        ("google:gemini-2.5-pro:reasoning=none", "cannot turn it off"),
        ("anthropic:claude-opus-4-7:temperature=0", "temperature cannot be sent"),
        ("anthropic:claude-haiku-4-5:seed=1", "seed cannot be sent"),
        ("anthropic:claude-haiku-4-5:service_tier=flex", "no service_tier flex"),
        ("anthropic:claude-haiku-4-5:thinking_budget=500", "at least 1,024"),
        ("anthropic:claude-haiku-4-5:reasoning=high:max_tokens=2000", "must be greater"),
    ],
)
def test_a_setting_that_would_be_dropped_or_bent_is_refused(provider, model, message):
    with pytest.raises(zopa.InputError, match=message):
        zopa.play(haggle(), f"{model},blind")
    assert provider.requests == []


@pytest.mark.parametrize("name", ["meta-llama/llama-3.3-70b-instruct", "qwen/qwen3-32b", "a/b"])
def test_openrouter_is_asked_for_a_host_that_takes_the_schema(monkeypatch, name):
    """The request is only built."""
    monkeypatch.setenv("OPENROUTER_API_KEY", "dummy")
    model = f'openrouter:{name}:extra_body={{"provider":{{"sort":"price"}}}}'
    service = Service(resolve_agent(Node(model, ""), Path()).player.settings)
    schema = {"type": "object", "properties": {}, "additionalProperties": False}
    body = json.loads(asyncio.run(service.client.build(["system", "user"], schema)).content)
    assert body["response_format"]["type"] == "json_schema"
    assert body["provider"] == {"require_parameters": True, "sort": "price"}


@pytest.mark.parametrize("name", ["Size", 'Size in "'])
def test_the_schema_stays_within_openais_strict_mode(provider, name):
    many = [f"o{number}" for number in range(600)]
    issues = {name: ['24" screen', "small"], "A": many, "B": many[:500], "C": ["x", "y"]}
    parties = [{"name": each, "threshold": 0, "scores": {"C": {"x": 1, "y": 2}}} for each in "PQ"]
    provider.policy = lambda body: '{"action": "walk"}'
    zopa.play({"issues": issues, "parties": parties}, ["openai-chat:gpt-4.1-mini", "mute"])
    form = provider.requests[0]["response_format"]["json_schema"]
    terms = form["schema"]["properties"]["deal"]["anyOf"][0]["properties"]
    assert [key for key, schema in terms.items() if "enum" in schema] == ["B", "C"]
    assert bool(form.get("strict")) == (name == "Size")


def test_anthropics_thinking_tokens_are_recorded(provider):
    body = wrap("/messages", json.dumps(MOVE), 200)
    body["usage"]["output_tokens_details"] = {"thinking_tokens": 25}
    _, call = sent(provider, "anthropic:claude-haiku-4-5", Raw(200, body))
    assert call["usage"]["reasoning_tokens"] == 25


def billed(provider, agent, form, usage, **fields):
    body = wrap(form, json.dumps(MOVE), 200) | {"usage": usage} | fields
    return Decimal(sent(provider, agent, Raw(200, body))[1]["cost_usd"]) * 10**6


def test_each_kind_of_token_is_priced(provider):
    claude, writes = "anthropic:claude-sonnet-4-5", {"ephemeral_1h_input_tokens": 40}
    cached = {"input_tokens": 10, "output_tokens": 1, "cache_creation_input_tokens": 100}
    for agent in (claude, f"{claude}:price=3/15"):
        cost = billed(provider, agent, "/messages", cached | {"cache_creation": writes})
        assert cost == 10 * 3 + 60 * Decimal("3.75") + 40 * 6 + 15
    long = {"input_tokens": 200_001, "output_tokens": 10}
    assert billed(provider, claude, "/messages", long) == 200_001 * 6 + 10 * Decimal("22.5")

    local = "local:m:base_url=URL:price={input: 1, output: 10, cache_read: 0.1}"
    counts = {"prompt_tokens": 100, "completion_tokens": 5}
    for usage, cost in [
        ({"prompt_cache_hit_tokens": 50}, 50 + 5 + 50),
        ({"completion_tokens_details": {"reasoning_tokens": 30}}, 100 + 350),
        ({"cost_in_usd_ticks": 7 * 10**4}, 7),
        ({"cost": 0}, 0),
    ]:
        assert billed(provider, local, "/chat/completions", counts | usage) == cost


def test_a_flex_call_reserves_the_standard_rate_at_which_it_may_be_served(provider):
    calls = [sent(provider, f"openai:gpt-5.4:service_tier={t}")[1] for t in ("flex", "standard")]
    flex, standard = (Decimal(call["reserved_usd"]) for call in calls)
    assert flex == pytest.approx(standard, rel=Decimal("0.01"))
    assert calls[0]["price"]["service_tier"] == "flex"
