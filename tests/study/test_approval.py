import json
import os
import pty
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from builders import haggle, study

import zopa

DEAR = "1000/10000"


def chats():
    said = [{"party": "Seller", "text": "800."}, {"party": "Buyer", "text": "Ja."}]
    lines = (json.dumps({"id": f"c{n}", "game": "price", "messages": said}) for n in range(5))
    Path("log.jsonl").write_text("\n".join(lines))
    return "log.jsonl"


PAYERS = {
    "run": lambda agent, **keys: zopa.run(study(agent, 3), "run", **keys),
    "eval": lambda agent, **keys: zopa.evaluate(agent, out="run", limit=2, **keys),
    "play": lambda agent, **keys: zopa.play(haggle(rounds=6), [agent, "linear"], **keys),
    "fork": lambda agent, **keys: zopa.fork(zopa.play(haggle(rounds=6)), 1, [agent], **keys),
    "import": lambda agent, **keys: zopa.import_chat(chats(), "out.jsonl", reader=agent, **keys),
    "serve": lambda agent, **keys: zopa.serve(
        haggle(rounds=6), "run", agents=["human", agent], **keys
    ),
}


@pytest.mark.parametrize("name", PAYERS)
def test_a_declined_cost_is_never_paid(name, provider, caplog, small_suites):
    with pytest.raises(zopa.Stopped, match="declined"):
        PAYERS[name](provider.agent(price=DEAR), confirm=lambda: False)
    assert re.search(r"likely cost \$[\d,.]+, and at worst \$[\d,.]+", caplog.text)
    assert (provider.requests, Path("run").exists()) == ([], False)


@pytest.mark.parametrize("name", ["run", "play", "import"])
def test_a_small_cost_is_told_but_not_asked_about(name, provider, caplog):
    PAYERS[name](provider.agent(), confirm=pytest.fail)
    worst = re.search(r"at worst \$([\d.]+)\. No budget", caplog.text)[1]
    assert 0 < provider.bill < Decimal(worst)


def test_a_budget_under_five_dollars_needs_no_question(provider, caplog):
    zopa.run(study(provider.agent(price=DEAR), 3), "run", budget=1, confirm=pytest.fail)
    assert "The budget allows $1.00 more" in caplog.text


def test_nothing_is_said_where_nothing_is_left_to_pay(provider, caplog):
    for name in ("run", "import"):
        PAYERS[name](provider.agent())
        caplog.clear()
        PAYERS[name](provider.agent())
        zopa.play("price")
        assert "cost" not in caplog.text


def test_an_unknown_price_is_said_to_be_unknown(provider, caplog):
    zopa.play(haggle(), [provider.agent(price=None), "linear"])
    assert "is unknown, and so are the likely and the worst cost" in caplog.text


def test_a_declined_amendment_changes_nothing(provider):
    agent = provider.agent(price=DEAR)
    zopa.run(study(agent, 1), "run")
    with pytest.raises(zopa.Stopped):
        zopa.run(study(agent, 9), "run", amend="more", confirm=lambda: False)
    assert len(zopa.load("run").cohorts) == 1


@pytest.mark.parametrize(
    ("typed", "flags", "status"), [(b"\n", [], 3), (b"y\n", [], 0), (b"", ["--yes"], 0)]
)
def test_a_terminal_is_asked(typed, flags, status):
    Path("mine.py").write_text(
        "import zopa\n@zopa.chat_agent(max_cost_usd=9)\n"
        """def dear(messages): return '{"action": "walk"}'\n"""
    )
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    words = [sys.executable, "-m", "zopa", "play", "price", "--agents", "mine.py:dear", *flags]
    done = subprocess.run(words, stdin=theirs, capture_output=True, text=True, timeout=120)
    os.close(ours), os.close(theirs)
    assert (done.returncode, "Go on?" in done.stderr) == (status, not flags)
