"""Private text that reaches a run by a side door must not reach its public copy."""

import sys
from pathlib import Path

import pytest
from builders import study

import zopa

PRIVATE = "hush0123456789"


def published(source):
    zopa.run(source, "run")
    zopa.export("run", public="public")
    assert zopa.verify("public")["ok"]
    return Path("public/run.sqlite").read_bytes()


def stops(text):
    raise zopa.Stopped(text)


@pytest.mark.parametrize("leave", [stops, sys.exit])
def test_the_words_with_which_an_agent_stops_hold_no_key_and_stay_behind(leave, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "dummy0123")

    @zopa.chat_agent
    def agent(messages):
        leave(f"{PRIVATE} was refused with dummy0123")

    assert PRIVATE.encode() not in published(study(agent))
    assert "refused with [key]" in zopa.load("run").calls["error"][0]
    assert b"dummy0123" not in Path("run/run.sqlite").read_bytes()


def test_an_address_in_a_grid_stays_behind(provider):
    urls = [f"http://127.0.0.1:{provider.port}/{PRIVATE}{n}/" for n in (1, 2)]
    copy = published(study(provider.agent(base_url={"each": urls})))
    assert PRIVATE.encode() not in copy


@pytest.mark.parametrize(
    "settings",
    [
        {"house-style": PRIVATE},
        {"house style": PRIVATE},
        {"notes": f"first\n{PRIVATE}"},
        {"notes": f"a:seed={PRIVATE}", "seed": 1},
        {"notes": f"a, seed={PRIVATE}", "seed": 1},
        {"notes": f"{PRIVATE} (a=b)"},
        {"notes": {"a": [PRIVATE]}},
    ],
    ids=str,
)
def test_a_setting_that_is_in_an_agent_s_label_stays_behind(settings, small_suites):
    def agent(view, **settings):
        return view.walk()

    zopa.evaluate({"model": agent, **settings}, suite="quick", limit=1, out="run")
    zopa.export("run", public="public")
    assert PRIVATE.encode() not in Path("public/run.sqlite").read_bytes()
