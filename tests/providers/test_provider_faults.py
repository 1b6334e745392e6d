"""Each way that a call can end, and what becomes of its charge, its episode and the run."""

import json
import re
import sqlite3
import threading
from decimal import Decimal
from urllib.parse import quote

import pytest
from builders import haggle, study
from hypothesis import given
from hypothesis import strategies as st
from mock_provider import Raw, chat, patient, wrap

import zopa
from zopa.providers.dialects import dialect_of
from zopa.providers.faults import delay_asked, read_fault
from zopa.providers.wire import read_answer
from zopa.store import StoredRun
from zopa.store.file import Writer
from zopa.study.budget import Budget


@pytest.fixture
def waits(monkeypatch):
    """Records each back-off, and cuts it short."""
    seen, back_off = [], Budget.back_off

    async def brief(self, pause):
        seen.append(pause.seconds)
        await back_off(self, pause._replace(seconds=0.01))

    monkeypatch.setattr(Budget, "back_off", brief)
    return seen


def error(status, message="trouble", code=None, **keys):
    return Raw(status, {"error": {"message": message, "code": code}}, **keys)


def without(body, key):
    return {k: v for k, v in body.items() if k != key}


PASS = '{"action": "none"}'
BILL = {"cost": 0.0001}
IN_FLIGHT = "openrouter_in_flight_budget"
FIELDS = ["message", "content", "text", "type", "code", "cost", "cached_tokens", "status_code"]
VLLM = (
    "This model's maximum context length is 4096 tokens. However, you requested 4096 output tokens"
    " and your prompt contains {} input tokens."
)
FAULTS = {
    "429 once": ([error(429, headers={"Retry-After": "7"})], "released", "agreement"),
    "500 once": ([error(500)], "released", "agreement"),
    "429 always": ([error(429)] * 3, "released", "unknown"),
    "500 always": ([error(500)] * 3, "released", "unknown"),
    "529 always": ([error(529)] * 3, "released", "unknown"),
    "quota": ([error(429, code="insufficient_quota")], "released", "pending"),
    "401": ([error(401)], "released", "pending"),
    "404": ([error(404)], "released", "pending"),
    "schema": ([error(400, "response_format is not supported")], "released", "pending"),
    "400": ([error(400, "too long")], "released", "unknown"),
    "unexplained": ([error(400, "Bad.", code="E77")], "released", "pending"),
    "vllm": ([error(400, VLLM.format(3000))], "released", "pending"),
    "vllm, long prompt": ([error(400, VLLM.format(5000))], "released", "unknown"),
    "continuation": ([Raw(200, chat("", "CONTINUATION"))], "settled", "unknown"),
    "deadline": ([Raw(200, chat("", "reasoning_deadline_exceeded"))], "settled", "unknown"),
    "timeout": ([Raw(200, chat(PASS), delay=3)], "unresolved", "unknown"),
    "dropped": ([Raw(None)], "unresolved", "unknown"),
    "cut off": ([Raw(200, "{", {"Content-Length": 99})], "unresolved", "unknown"),
    "408": ([error(408)], "unresolved", "agreement"),
    "late upstream": ([error(408, "litellm.Timeout: after 600 s")], "unresolved", "unknown"),
    "no output": ([Raw(200, without(chat(""), "usage"))], "unresolved", "agreement"),
    "billed error": ([Raw(200, {"error": {"code": 429}, "usage": BILL})], "settled", "agreement"),
    "billed halt": ([Raw(402, {"error": {}, "usage": BILL})], "settled", "pending"),
    "closed account": ([error(401, "It broke our usage policies")], "released", "pending"),
    "no room": (
        [error(400, "max_tokens is too large for the context size")],
        "released",
        "pending",
    ),
    "html": (
        [Raw(200, "<html>Log in</html>", {"Content-Type": "text/html"})],
        "unresolved",
        "unknown",
    ),
    "empty choices": ([Raw(200, chat(PASS) | {"choices": []})], "settled", "unknown"),
    "null content": ([Raw(200, chat(None))], "settled", "agreement"),
    "refusal": ([Raw(200, chat(None, refusal="No."))], "settled", "unknown"),
    "truncation": ([Raw(200, chat('{"message": "We', "length"))], "settled", "agreement"),
    "missing usage": ([Raw(200, without(chat(PASS), "usage"))], "unresolved", "agreement"),
}
CODES = {"null content": ["no_object"], "truncation": ["truncated"]}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_ends_as_documented(provider, waits, fault):
    script, charge, status = FAULTS[fault]
    provider.script = list(script)
    plan = study(
        provider.agent(service_retries=2, timeout=1.5 if fault == "timeout" else 60), budget_usd=1
    )
    state = zopa.run(plan, "run")
    run = StoredRun("run")
    first = next(run.call_rows())
    assert (first["charge"], run.results[0].status) == (charge, status)
    assert bool(state["stopped"]) == (status == "pending")
    held = first["reserved_usd"] if charge == "unresolved" else "0"
    assert state["spend"]["reserved_usd"] == held
    flags = [flag for scores in zopa.score("run") for flag in scores["flags"]]
    assert [flag["code"] for flag in flags if "code" in flag] == CODES.get(fault, [])
    if status != "agreement":
        assert len(provider.requests) == len(script)
    if fault == "429 once":
        assert waits[0] == 7
    if fault == "vllm":
        assert "max_tokens" in state["stopped"]
    if fault == "schema":
        assert "structured: text" in state["stopped"]

    sent = len(provider.requests)
    again = zopa.run(plan, "run")
    assert (again["finished"], again["unknown"]) == ((0, 1) if status == "unknown" else (1, 0))
    assert (len(provider.requests) > sent) == (status == "pending")
    assert zopa.verify("run")["ok"]


def test_a_prompt_over_the_input_limit_is_never_sent(provider):
    state = zopa.run(study(provider.agent(max_input_tokens=300)), "run")
    assert (state["unknown"], provider.requests) == (1, [])
    assert "max_input_tokens" in next(zopa.load("run").transcripts()).failure["reason"]
    assert zopa.verify("run")["spend"]["settled_usd"] == "0"


def test_an_unexplained_refusal_after_a_success_costs_only_its_episode(provider):
    provider.script = [PASS, PASS, error(400)]
    state = zopa.run(study(provider.agent(), 3, "hardliner", concurrency=1), "run")
    assert (state["finished"], state["unknown"]) == (2, 1)


@pytest.mark.parametrize("window", [900, 1111, 1500, 2048])
@pytest.mark.parametrize("model", ["ollama:m", "local:m"])
def test_a_conversation_that_ollama_cuts_is_not_played_on(provider, model, window):
    limit, whole = [window], []

    def ollama(body):
        system, *rest = (message["content"] for message in body["messages"])
        sent = len(rest)
        while (tokens := len(system + "".join(rest)) // 4) > limit[0]:
            del rest[0]
        whole.append(len(rest) == sent)
        return Raw(200, chat(PASS, tokens=tokens) | {"system_fingerprint": "fp_ollama"})

    provider.policy = ollama
    plan = study(provider.agent(model=model), 1, "hardliner", games=[haggle(rounds=40)])
    state = zopa.run(plan, "run")
    assert (state["pending"], "OLLAMA_CONTEXT_LENGTH" in state["stopped"]) == (1, True)
    assert whole.count(False) == 1
    limit[0] = 32_768
    assert (zopa.run(plan, "run")["finished"], whole.count(True)) == (1, 40)
    assert zopa.verify("run")["problems"] == []


def go_down_after_the_first_call(provider):
    def policy(body):
        provider.policy = patient
        provider.stop()
        return patient(body)

    provider.policy = policy


def test_an_outage_between_calls_costs_no_outcome(provider, monkeypatch):
    go_down_after_the_first_call(provider)
    back_off, restart = Budget.back_off, threading.Thread(target=provider.start)

    async def come_back(self, pause):
        restart.start()
        restart.join()
        await back_off(self, pause._replace(seconds=0))

    monkeypatch.setattr(Budget, "back_off", come_back)
    state = zopa.run(study(provider.agent(), 2, concurrency=1), "run")
    assert (state["finished"], len(provider.requests)) == (2, 4)
    assert [call["result"] for call in StoredRun("run").call_rows()].count("offline") == 1


def test_a_lasting_outage_pauses_the_run(provider, waits):
    go_down_after_the_first_call(provider)
    plan = study(provider.agent(), 2, concurrency=1)
    state = zopa.run(plan, "run")
    assert (state["pending"], "no connection" in state["stopped"]) == (2, True)
    assert sum(waits) == pytest.approx(60)
    provider.start()
    assert (zopa.run(plan, "run")["finished"], len(provider.requests)) == (2, 4)


def test_the_guard_counts_a_streak_afresh_and_a_total_for_ever(provider):
    provider.policy = lambda body: error(400, "The prompt is too long.")
    plan = study(provider.agent(), 20, concurrency=1, guard={"consecutive": 3, "total": 5})
    assert [zopa.run(plan, "run")["unknown"] for _ in range(3)] == [3, 5, 5]
    provider.policy = patient
    state = zopa.run(plan | {"guard": {"total": 6}}, "run")
    assert (state["finished"], state["unknown"]) == (15, 5)
    guards = [row for row in zopa.load("run").log if row["event"] == "guard"]
    assert [row["value"]["total"] for row in guards] == [5, 6]


def test_a_provider_that_ignores_max_tokens_stops_the_run(provider):
    body = chat(PASS)
    body["usage"]["completion_tokens"] = 5000
    provider.script = [Raw(200, body)]
    state = zopa.run(study(provider.agent(), 3, concurrency=1, budget_usd=1), "run")
    assert ("ignore max_tokens" in state["stopped"], len(provider.requests)) == (True, 1)
    assert Decimal(state["spend"]["settled_usd"]) == Decimal("0.0501")


@pytest.mark.parametrize("after_calls", [1, 5, 11])
def test_a_full_disk_loses_no_reply_and_no_outcome(provider, monkeypatch, after_calls):
    write = Writer._write

    def full(self):
        if len(provider.requests) >= after_calls:
            raise sqlite3.OperationalError("database or disk is full")
        write(self)

    plan = study(provider.agent(), 8, concurrency=4)
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "_write", full)
        assert "disk" in zopa.run(plan, "run")["stopped"]
    assert (zopa.run(plan, "run")["finished"], len(provider.requests)) == (8, 16)
    audit = zopa.verify("run")
    assert (audit["ok"], Decimal(audit["spend"]["settled_usd"])) == (True, provider.bill)


def nested(inner, status=400):
    metadata = {"raw": json.dumps({"error": inner}), "provider_name": "Host"}
    return {"error": {"code": status, "message": "Provider returned error", "metadata": metadata}}


@pytest.mark.parametrize(
    ("prefix", "status", "body", "verdict"),
    [
        ("any", 400, nested({"message": "prompt is too long: 9 tokens"}), "too_long"),
        ("any", 200, nested({"message": "Your credit balance is too low"}), "credit"),
        ("any", 500, "AuthenticationError: upstream - " + json.dumps(nested("no")), "key"),
        ("any", 403, {"error": {"message": "No.", "metadata": {"reasons": ["x"]}}}, "refused"),
        ("any", 403, "<html><style>daily{}</style><h1>Forbidden</h1></html>", "key"),
        ("any", 429, {"error": {"message": "Limit on tokens per day (TPD) reached"}}, "credit"),
        ("any", 429, {"error": {"message": "Limit per minute; add more credits"}}, "passing"),
        ("any", 413, {"error": {"message": "Request too large for TPM"}}, "too_long"),
        ("any", 500, {"error": {"type": "exceed_context_size_error"}}, "too_long"),
        ("any", 422, {"detail": [{"type": "x", "msg": "Extra inputs are not OK"}]}, "parameter"),
        ("any", 400, {"error": {"message": "`top_p` must be below 1"}}, "parameter"),
        ("any", 400, {"error": {"message": "Bad.", "param": "messages[2]"}}, None),
        ("any", 400, {"error": {"message": "Bad.", "failed_generation": "no credit"}}, None),
        ("any", 200, "Unexpected endpoint or method.", "model"),
        ("any", 200, {"code": 504, "message": "Upstream is late"}, "timed_out"),
        ("any", 200, {"message": "It broke"}, "aborted"),
        ("any", 503, {"error": {"message": "Loading model"}}, "passing"),
        ("any", 402, {"error": {"metadata": {"limit_source": IN_FLIGHT}}}, "passing"),
        ("any", 429, {"error": {"code": "insufficient_quota"}}, "credit"),
        ("dashscope", 429, {"error": {"code": "insufficient_quota"}}, "passing"),
        ("zai", 429, {"error": {"code": "1113"}}, "credit"),
        ("zai", 429, {"error": {"code": "1302"}}, "passing"),
        ("zai", 400, {"error": {"code": "1301"}}, "refused"),
        ("zai", 401, {"error": {"code": "1002"}}, "key"),
        ("minimax", 200, {"status_code": 1002}, "passing"),
    ],
)
def test_whose_fault_an_error_is(prefix, status, body, verdict):
    text = body if isinstance(body, str) else json.dumps(body)
    assert read_fault(status, text, dialect_of(prefix, None)).verdict == verdict


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, "", 1.5),
        ({}, '{"retryDelay": "14.5s"}', 14.5),
        ({}, "Please try again in 9m38.5s. Need more?", 578.5),
        ({}, "Please try again in 20ms.", 0.02),
        ({}, "Please retry after 6 seconds.", 6),
        ({"retry-after": "soon"}, "Try again in a while.", None),
    ],
)
def test_the_delay_that_a_provider_asks_for(headers, body, seconds):
    assert delay_asked(headers, body) == seconds


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=8,
)


@given(
    st.sampled_from(["/chat/completions", "/responses", "/messages", ":generateContent"]), st.data()
)
def test_no_damage_to_a_body_raises(path, data):
    place = body = wrap(path, PASS, 200)
    while True:
        key = data.draw(st.sampled_from([*place, "error"] if isinstance(place, dict) else [0]))
        if key == "error" or not isinstance(place[key], dict | list) or data.draw(st.booleans()):
            break
        place = place[key]
    place[key] = data.draw(JSON)
    answer = read_answer(json.dumps(body))
    assert answer is None or isinstance(answer.text + answer.misplaced + answer.verdict, str)
    assert read_fault(200, body, dialect_of("any", None)).reason


def test_a_huge_reply_is_not_read_whole(provider):
    provider.script = [Raw(200, " " * 9_000_000 + json.dumps(chat(PASS)))]
    played = zopa.play("price", [provider.agent(), "linear"])
    assert ("over 8 MB" in played.failure["reason"], played.calls[0]["response"]) == (True, None)


KEY = "dummy/Ab12+Cd34=Ef56"


@pytest.mark.parametrize(
    "echo",
    [
        json.dumps(json.dumps(KEY).replace("/", "\\/")),
        "".join(f"\\u{ord(character):04X}" for character in KEY),
        quote(KEY, safe=""),
        KEY.replace("/", "&#x2F;").replace("+", "&#43;"),
    ],
)
def test_a_key_is_not_kept_however_it_is_spelt(provider, monkeypatch, echo):
    monkeypatch.setenv("LOCAL_API_KEY", KEY)
    provider.script = [Raw(401, f"No such key: {echo}")]
    (call,) = zopa.play("price", [provider.agent(), "linear"]).calls
    assert re.fullmatch(r'No such key: [\\"]*\[key\][\\"]*', call["response"])


@pytest.mark.parametrize("settings", [{"budget_usd": 20}, {}, {"unpriced": True}])
def test_a_server_that_ignores_the_token_limit_gets_one_call(provider, settings):
    body = chat(PASS)
    body["usage"] = {"prompt_tokens": 100, "completion_tokens": 200_000}
    provider.policy = lambda _: Raw(200, body, delay=0.05)
    agent = provider.agent(price=None) if settings.pop("unpriced", False) else provider.agent()
    for calls in (1, 2):
        state = zopa.run(study(agent, 64, concurrency=32, **settings), "run")
        assert ("ignore max_tokens" in state["stopped"], len(provider.requests)) == (True, calls)


def test_a_gateway_that_charges_more_than_its_list_stops_once_and_keeps_the_budget(provider):
    body = chat(PASS)
    body["usage"]["cost"] = 0.05
    provider.policy = lambda _: Raw(200, body)
    plan = study(provider.agent(), 40, "hardliner", concurrency=32, budget_usd=1)
    assert ("If you resume" in zopa.run(plan, "run")["stopped"], len(provider.requests)) == (
        True,
        1,
    )
    state = zopa.run(plan, "run")
    assert "budget" in state["stopped"]
    assert Decimal(state["spend"]["settled_usd"]) == len(provider.requests) * Decimal("0.05") <= 1
    assert (len(provider.requests) > 10, zopa.verify("run")["ok"]) == (True, True)


def test_reasoning_that_keeps_using_up_the_tokens_stops_the_run_between_good_replies(provider):
    spent = Raw(200, chat("<think>First, the price", "length"))
    provider.script = [PASS, PASS, spent] * 9
    state = zopa.run(study(provider.agent(), 18, "hardliner", concurrency=1), "run")
    assert (state["finished"], state["unknown"], "max_tokens" in state["stopped"]) == (3, 3, True)
    assert [call["charge"] for call in StoredRun("run").call_rows()] == ["settled"] * 9


def test_calls_that_wait_behind_the_first_obey_its_delay(provider, waits):
    provider.script = [error(429, headers={"Retry-After": "50"}, delay=0.3)]
    zopa.run(study(provider.agent(), 4, games=[haggle(rounds=1)]), "run")
    assert sum(seconds > 40 for seconds in waits) >= 4


def test_a_long_reply_without_usage_shows_that_the_limit_is_ignored(provider):
    provider.policy = lambda _: Raw(200, without(chat("word " * 60_000), "usage"))
    state = zopa.run(study(provider.agent(), 16, budget_usd=1), "run")
    assert ("ignore max_tokens" in state["stopped"], len(provider.requests)) == (True, 1)


def test_a_gateways_cost_header_is_the_bill_unless_it_is_0(provider):
    provider.script = [Raw(200, chat(PASS), {"x-litellm-response-cost": c}) for c in ("1e-4", "0")]
    zopa.run(study(provider.agent(), opponent="hardliner"), "run")
    costs = [call["cost_usd"] for call in StoredRun("run").call_rows()]
    assert (costs, zopa.verify("run")["ok"]) == (["0.0001", "0.0005"], True)


def test_a_placeholder_key_is_left_in_the_models_words(provider, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "anything")
    provider.script = ['{"message": "Not for anything.", "action": "walk"}']
    played = zopa.play("price", [provider.agent(), "linear"])
    assert played.turns[0].move.message == "Not for anything."
