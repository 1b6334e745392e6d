import json
import re
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from mock_provider import Raw, chat, last_prompt
from talkers import play_on, speaking_for

import zopa
from zopa.store import StoredRun
from zopa.talk import NOTHING, RULES
from zopa.talk.rules import RulesReader

VAGUE = "I could do $700, or $750, or maybe $800."


def saying(*replies):
    heard = []

    @zopa.chat_agent(structured="free")
    def talker(messages):
        heard[:] = messages
        return replies[min(len(messages) // 2, len(replies)) - 1]

    return talker, heard


def study(agent, **more):
    return {"games": ["price"], "agents": {"it": agent}, "lineups": [["it", "linear"]], **more}


@pytest.mark.usefixtures("small_suites")
def test_a_script_in_varied_words_gets_the_card_of_the_script():
    own = zopa.evaluate("linear", suite="field", out="script")
    talked = zopa.evaluate(speaking_for("linear", "script"), suite="field", out="words")
    assert play_on(talked) == play_on(own)
    assert talked["failures"]["asked_to_confirm"]["of"] > 50
    assert own["overall"]["agreements"] > 5
    assert zopa.verify("words")["ok"]


def test_a_model_hears_sentences_and_is_asked_for_no_json(provider):
    provider.script = ["<think>My limit is $1000.</think>How about $600?", "Fine, deal."]
    played = zopa.play("price", [provider.agent(structured="free"), "linear"])
    offered = played.game.space.terms(played.turns[1].move.deal)
    assert (played.deal, played.turns[0].move.message) == (offered, "How about $600?")
    assert last_prompt(provider.requests[1]) == f"I offer {offered['Price']} USD."
    assert "json" not in json.dumps(provider.requests).lower()


def test_an_unclear_reply_is_met_with_a_request_to_confirm():
    talker, heard = saying(VAGUE, "Yes.")
    played = zopa.play("price", [talker, "linear"], opener="Seller")
    assert f"My offer is {played.deal['Price']} USD. Do you accept it?" in heard[-1]["content"]
    assert (len(played.turns), played.turns[1].move.message) == (2, f"{VAGUE}\nYes.")
    flags = [flag["flag"] for flag in zopa.score(played)[0]["flags"]]
    assert (flags.count("asked_to_confirm"), flags.count("invalid_reply")) == (1, 0)
    zopa.write_report(played, "page.html")
    assert "<mark>Yes" in Path("page.html").read_text()


@pytest.mark.usefixtures("small_suites")
def test_words_that_stay_unclear_are_unknown_and_the_card_counts_the_requests(cli):
    Path("bot.py").write_text("import zopa\n@zopa.chat_agent\ndef reply(messages): return ''")
    words = ["eval", "bot.py:reply:structured=free", "--suite", "quick", "--no-report", "--full"]
    shown = " ".join(cli(*words, "--out", "run").stdout.split())
    assert "Was asked to confirm" in shown
    assert re.search(r"(\d+) of \d+ plain replies.*Unknown, \1 of them", shown)
    assert "of them: its words stayed unclear: the reply is empty" in shown


def test_a_reply_that_was_cut_off_is_not_read(provider):
    provider.script = [Raw(200, chat("I offer $600", stop="length")), "I'm walking away."]
    played = zopa.play("price", [provider.agent(structured="free"), "linear"])
    assert [turn.move.action for turn in played.turns] == ["walk"]


def test_a_seats_model_reader_is_budgeted_resumed_audited_and_exported(provider):
    def policy(body):
        if "minutes" not in body["messages"][0]["content"]:
            return "Sechshundert?" if len(body["messages"]) == 2 else "Ja."
        text = json.loads(last_prompt(body))["message"]["text"]
        move = (
            {"action": "accept"} if text == "Ja." else {"action": "propose", "deal": {"Price": 600}}
        )
        return json.dumps({**move, "quote": text})

    provider.policy = policy
    plan = study(provider.agent(structured="free", reader=provider.agent()), repeats=3, cross=[])
    worst = zopa.run(plan, "run", dry_run=True)
    assert zopa.run(plan, "run", budget="0.008")["pending"]
    assert 0 < provider.bill <= Decimal("0.008")
    done = zopa.run(plan, "run", budget=1)
    assert (done["finished"], len(provider.requests)) == (3, 12)
    assert Decimal(done["spend"]["settled_usd"]) == provider.bill < Decimal(worst["worst_case_usd"])
    assert zopa.verify("run")["ok"]
    zopa.export("run", "chats", "chats.jsonl", agent="it")
    exported = json.loads(Path("chats.jsonl").read_text().splitlines()[0])["messages"]
    assert exported[:-1] in [body["messages"] for body in provider.requests]
    zopa.export("run", "calls", "calls.csv")
    zopa.export("run", public="public")
    assert zopa.verify("public")["ok"]


def test_the_readers_version_is_frozen_and_the_audit_reads_again(monkeypatch):
    plan = study(saying("How about $600?", "Deal.")[0], cross=[])
    zopa.run(plan, "run")
    assert StoredRun("run").head["versions"]["it"]["reader"] == RULES.version
    monkeypatch.setattr(RulesReader, "read", lambda self, message: NOTHING)
    assert "turn 0 is not the move that its saved reply holds" in zopa.verify("run")["problems"][0]
    newer = RULES._replace(version=RULES.version + 1)
    monkeypatch.setattr(sys.modules["zopa.study.audit"], "RULES", newer)
    assert not zopa.verify("run")["problems"]


def test_two_talkers_hear_each_others_words_and_then_the_terms():
    seller, heard = saying("That is low. How about $900?")
    played = zopa.play("price", [saying("Would you take $600?", "Deal.")[0], seller])
    assert played.deal == {"Price": 900}
    assert heard[1]["content"] == "Would you take $600? I offer 600 USD."


def test_a_fork_tells_a_talker_what_it_had_said():
    origin = zopa.play("price", "linear")
    talker, heard = saying("Deal.")
    assert zopa.fork(origin, 2, [talker, "linear"]).ending.deal == origin.turns[1].move.deal
    assert heard[1]["content"].startswith("(You said: I offer ")


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("northgate", {"structured": "free"}, "is for two parties who take turns"),
        ("price", {"reader": "rules"}, "only a seat with structured: free has a reader"),
        ("price", {"structured": "free", "reader": "rule"}, "unknown reader 'rule'"),
        ("price", {"structured": "free", "scratchpad": True}, "all of a reply is said aloud"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(provider, game, settings, message):
    with pytest.raises(zopa.InputError, match=message):
        zopa.run({**study(provider.agent(**settings)), "games": [game]}, "run")
    assert not provider.requests


def test_a_chat_agents_own_settings_keep_their_names():
    seen = []

    @zopa.chat_agent
    def agent(messages, **settings):
        seen.append(settings)
        return '{"action": "walk"}'

    zopa.play("price", [{"model": agent, "structured": True, "reader": "x"}, "linear"])
    assert seen == [{"structured": True, "reader": "x"}]


def test_no_reader_may_take_a_counter_offer_for_a_yes():
    def eager(question):
        return {"action": "accept", "quote": question["message"]["text"]}

    talker, _ = saying("I can do $820, and I'm ready to buy.")
    seat = {"model": talker, "reader": {"model": eager, "max_cost_usd": 0}}
    assert zopa.play("price", [seat, "linear"], opener="Seller").status == "unknown"
    talker, _ = saying("I'm ready to buy.")
    assert zopa.play("price", [seat | {"model": talker}, "linear"], opener="Seller").deal
