"""An agent behind HTTP, seated by its settings."""

import json
import time
from pathlib import Path
from random import Random

import pytest
from builders import haggle, lease, study
from killable import killed_afterwards
from shop import KEY, Shop

import zopa

SETTINGS = """
url: URL
headers: {Authorization: "Bearer {{env.SHOP_TOKEN}}"}
body: {text: "{{message}}", conversation: "{{session}}"}
reply: data.answer       # a JMESPath into the response
session: data.id
"""


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", f"{KEY}\n")
    server = Shop()
    Path("shop.yaml").write_text(SETTINGS.replace("URL", server.url))
    yield server
    server.stop()


def selling(agent, repeats=3, rounds=3, **keys):
    """The hardliner never agrees, so the agent is asked once in each round."""
    lineups = [["hardliner", "it"]]
    return study(agent, repeats, games=[haggle(rounds=rounds)], lineups=lineups, **keys)


def counts(state):
    return state["finished"], state["unknown"], state["pending"]


def holds_no_key(*texts):
    files = [each.read_bytes() for each in Path("run").rglob("*") if each.is_file()]
    return not any(b"0123456789" in each for each in [*files, *(str(t).encode() for t in texts)])


def asks(transcript):
    turns = transcript.to_json()["turns"]
    return [turn["deal"]["Price"] for turn in turns if turn["party"] == "Seller"]


@pytest.mark.parametrize("session", ["data.id", None])
def test_each_episode_has_a_session_of_its_own(shop, session):
    for folder in ("run", "again"):
        assert counts(zopa.run(selling(shop.settings(session=session)), folder)) == (3, 0, 0)
        assert [asks(each) for each in zopa.load(folder).transcripts()] == [[90, 85, 80]] * 3
    assert [len(heard) for heard in shop.sessions.values()] == [3] * 6
    assert (shop.requests[0]["body"]["conversation"] == "") == bool(session)
    assert not any("Cookie" in each["headers"] for each in shop.requests)
    assert zopa.verify("run")["ok"]
    assert holds_no_key()


def test_a_file_is_named_as_any_agent_is(shop, cli):
    Path("haggle.json").write_text(json.dumps(haggle()))
    cli("play", "haggle.json", "--agents", "linear,shop.yaml:retries=0", "--opener", "Seller")
    assert shop.requests[0]["body"]["text"].startswith("Hello.")
    Path("s.json").write_text(json.dumps(selling("linear") | {"lineups": [["it", "shop.yaml"]]}))
    assert cli("run", "s.json", "--json").json["finished"] == 3
    Path("own.yaml").write_text("model: time\ne: 0.5")
    assert zopa.play("price", "own.yaml").turns == zopa.play("price", "time:e=0.5").turns


def test_a_bare_price_amends_the_offer_on_the_table(shop):
    shop.say = lambda heard: f"${97 - len(heard)} a unit, other terms unchanged."
    terms = iter(["1 year", "5 years"])
    agents = [lambda view: view.propose({"Term": next(terms), "Rent": 60}), "shop.yaml"]
    turns = zopa.play(lease(rounds=2), agents).to_json()["turns"]
    expected = [{"Term": "1 year", "Rent": 96}, {"Term": "5 years", "Rent": 95}]
    assert [turn["deal"] for turn in turns[1::2]] == expected


def test_a_template_without_quotes_is_explained():
    Path("shop.yaml").write_text("body:\n  text: {{message}}")
    with pytest.raises(zopa.InputError, match=r"shop.yaml, line 2: .* in quotes"):
        zopa.play("price", "shop.yaml")


def test_a_public_copy_has_no_address(shop, small_suites):
    shop.answer = lambda body: (500, shop.url) if len(shop.requests) == 9 else None
    card = zopa.evaluate(shop.settings(), suite="quick", limit=3, out="run")
    zopa.export(card, public="public")
    assert zopa.verify("public")["ok"]
    assert b"127.0.0.1" not in Path("public/run.sqlite").read_bytes()


def test_what_is_said_stays_text(shop):
    said = '"}, {{env.SHOP_TOKEN}} {% raw %} \\ &a=b#\n/../x'
    body = {"text": "Heard: {{message}}", "all": "{{ messages }}", "n": [1, "{{messages|length}}"]}
    agent = shop.settings(url=shop.url + "?q={{message}}", body=body, session=None)
    zopa.play(haggle(rounds=2), [lambda view: view.wait(said), agent])
    first, second = shop.requests
    assert first["path"] == f"/chat?q={said}"
    assert first["body"] == {
        "text": f"Heard: {said}",
        "all": [{"role": "user", "content": said}],
        "n": [1, 1],
    }
    assert [each["role"] for each in second["body"]["all"]] == ["user", "assistant", "user"]


def test_a_structured_agent_is_briefed_and_can_report_its_cost(shop):
    shop.answer = lambda body: (200, {"move": {"action": "walk"}, "usd": 0.01})
    settings = {"reply": "move", "cost": "usd", "structured": "text", "max_cost_usd": 0.02}
    agent = shop.settings(body={"messages": "{{messages}}"}, session=None, **settings)
    state = zopa.run(selling(agent), "run", budget=1)
    assert (counts(state), state["spend"]["settled_usd"]) == ((3, 0, 0), "0.03")
    assert shop.requests[0]["body"]["messages"][0]["role"] == "system"


def test_a_refused_key_stops_the_run_until_it_is_mended(shop, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "wrong-0123456789")
    state = zopa.run(selling("shop.yaml"), "run", report=True)
    assert counts(state) == (0, 0, 3)
    assert "HTTP 401" in state["stopped"]
    assert holds_no_key(state)
    monkeypatch.delenv("SHOP_TOKEN")
    Path(".env").write_text(f"SHOP_TOKEN={KEY}")
    assert counts(zopa.run(selling("shop.yaml"), "run")) == (3, 0, 0)


def test_a_wrong_address_stops_the_run(shop):
    state = zopa.run(selling(shop.settings(url=shop.url + "s?key={{env.SHOP_TOKEN}}")), "run")
    assert (counts(state), "HTTP 404" in state["stopped"]) == ((0, 0, 3), True)
    assert holds_no_key(state)
    shop.stop()
    state = zopa.run(selling("shop.yaml"), "other")
    assert (counts(state), "cannot reach" in state["stopped"]) == ((0, 0, 3), True)


@pytest.mark.parametrize("path", ["reply", "session"])
def test_a_wrong_path_stops_the_run_and_loses_no_answer(shop, path, monkeypatch):
    monkeypatch.setattr("zopa.seats.deployed.agent._WAIT_FOR_OTHERS", 0)
    for _ in range(2):
        state = zopa.run(selling(shop.settings(**{path: "answer"})), "run")
        assert (counts(state), len(shop.requests) <= 3) == ((0, 0, 3), True)
        assert f"the path under '{path}' finds no" in state["stopped"]
    assert (counts(zopa.run(selling(shop.settings()), "run")), len(shop.requests)) == ((3, 0, 0), 9)
    assert zopa.verify("run")["ok"]


@pytest.mark.parametrize("fault", [(500, KEY), (503, "busy"), (400, "no"), (200, {}), "slow"])
def test_a_request_that_may_have_arrived_is_never_sent_again(shop, fault):
    def answer(body):
        if len(shop.requests) == 5:
            return time.sleep(1.2) if fault == "slow" else fault
        return None

    shop.answer = answer
    for _ in range(2):
        state = zopa.run(selling(shop.settings(timeout=1)), "run", concurrency=1)
        assert (counts(state), len(shop.requests)) == ((2, 1, 0), 8)
    assert zopa.verify("run")["ok"]
    assert holds_no_key()


def test_a_resumed_episode_goes_on_in_its_session_unless_that_is_gone(shop):
    def run(status):
        shop.answer = lambda body: status and body["conversation"] and (status, "no")
        return counts(zopa.run(selling("shop.yaml", 1), "run"))

    assert [run(404), run(None)] == [(0, 0, 1), (1, 0, 0)]
    assert [len(heard) for heard in shop.sessions.values()] == [3]
    shop.answer = lambda body: body["conversation"] and (404, "no such session")
    states = [counts(zopa.run(selling("shop.yaml", 1), "gone")) for _ in range(2)]
    assert states == [(0, 0, 1), (0, 1, 0)]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"headers": {"Authorization": f"Bearer {KEY}"}}, "environment variable"),
        ({"headers": {"X-Key": "{{env.NOT_SET_AT_ALL}}"}}, "X-Key: .* NOT_SET_AT_ALL is not set"),
        ({"headers": {"X-Said": "{{message}}"}}, "unknown variable 'message'"),
        ({"body": {"text": "{{mesage}}"}}, "body.text: unknown variable 'mesage'"),
        ({"body": {"text": "{{message"}}, "is not a template"),
        ({"body": ["{{message.__class__.__mro__}}", "{{session}}"]}, "unsafe"),
        ({"body": {"id": "{{session}}"}}, "hear nothing"),
        ({"body": {"text": "{{message}}"}}, "never sent back"),
        ({"reply": "data.[answer"}, "is not a JMESPath"),
        ({"persona": "Be firm."}, "never sent"),
        ({"reply": None}, "'reply' is missing"),
        ({"url": "127.0.0.1/chat"}, "expected an address"),
    ],
)
def test_wrong_settings_are_refused_before_any_request(shop, changes, cause):
    with pytest.raises(zopa.InputError, match=cause) as error:
        zopa.run(selling(shop.settings(**changes)), "run")
    assert (shop.requests, holds_no_key(error.value)) == ([], True)


@pytest.mark.parametrize("session", ["data.id", None])
def test_over_many_kills_nothing_is_sent_twice_and_no_key_is_stored(shop, session):
    Path("s.json").write_text(json.dumps(selling(shop.settings(session=session), 40, 6)))
    dice, deadline = Random(1), time.monotonic() + 300
    for _ in range(10):
        wanted = len(shop.requests) + dice.randint(2, 12)
        with killed_afterwards("run", "s.json", "--out", "run", "--concurrency", "3") as process:
            while len(shop.requests) < wanted and process.is_alive():
                assert time.monotonic() < deadline
                time.sleep(0.001)
        assert holds_no_key()
    finished, unknown, pending = counts(zopa.run("s.json", "run"))
    assert (finished > 9, unknown > 0, pending) == (True, True, 0)
    assert len(shop.sessions) <= 40
    assert all(len(set(heard[:3])) == len(heard[:3]) for heard in shop.sessions.values())
    assert max(map(len, shop.sessions.values())) == 6
    known = [each for each in zopa.load("run").transcripts() if each.status != "unknown"]
    assert [asks(each) for each in known] == [[90, 85, 80, 75, 70, 65]] * finished
    assert zopa.verify("run")["ok"]
