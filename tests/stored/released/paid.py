"""Paid runs as each release left them, and what that release said of them.

`python paid.py 1` wrote the files *-1.*, with commit ae36a84's `src` and `tests` in PYTHONPATH, and
`python paid.py 2` those of f83cff9. Do not make them again with later code.
"""

import hashlib
import json
import lzma
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from mock_provider import Provider, Raw, last_prompt

import zopa

HERE = Path(__file__).resolve().parent
MODEL = "openai-chat:gpt-4o-mini"
PERSONA = "You are SECRET-PERSONA, a tough buyer."
BOT = "bots.py:bot:max_cost_usd=0:api_key=SECRET-KEY:patience=3"

BOTS = """
import json, os, time, zopa

@zopa.chat_agent
def bot(messages, api_key=None, patience=1):
    if os.environ.get("OUTAGE") and len(messages) > 4:
        time.sleep(2)
        raise zopa.Stopped("outage")
    return json.dumps({"scratchpad": "SECRET-NOTE", "message": "Hm.", "action": "none"})

async def waiter(view):
    return view.wait()
"""


def contract(name, seats, **protocol):
    party = {"threshold": 20, "base": 1, "scores": {"Price": {10: 0, 15: 30, 20: 40}}}
    buyer = {
        "threshold": 20,
        "role": "You buy pumps.",
        "scores": {"Price": {10: 60, 20: 0}, "Term": {"short": 9, 'long; "very"': 0}},
    }
    return {
        "name": name,
        "description": "Pumps.",
        "issues": {
            "Price": {"min": 10, "max": 20, "step": 0.5, "unit": "USD"},
            "Term": ["short", 'long; "very"'],
        },
        "parties": [{"name": "Buyer", **buyer}]
        + [{"name": f"Seller {n}", "veto": n == 1, **party} for n in range(1, seats)],
        "protocol": {"rounds": 4, **protocol},
    }


def study(format, repeats):
    """Every kind of seat and rule that the release has."""
    games = [contract("plain", 2), contract("turns", 2, order="rotating", offers="standing")]
    agents = {"model": {"model": MODEL, "persona": PERSONA}}
    if format == 1:
        rules = {"sealed_openings": True, "final_vote": True, "quorum": 2, "opening": "middle"}
        games[1] = contract("three", 3, information="full", **rules)
        lineups = [["model", "bayes"], [MODEL, "model"]]
    else:
        Path("bots.py").write_text(BOTS)
        games[1]["forbidden"] = [{"Term": "short", "Price": {"min": 19}}]
        games[1]["parties"][0]["interactions"] = [
            {"points": 0.1, "per": ["Price"], "when": {"Term": ["short"], "Price": {"max": 15}}}
        ]
        agents["talker"] = {"model": MODEL, "structured": "free"}
        lineups = [["model", "field"], ["talker", "field"], ["model", "bots.py:waiter"]]
    keys = {"cross": ["seat"], "repeats": repeats, "concurrency": 32}
    return {"name": "paid", "games": games, "agents": agents, "lineups": lineups, **keys}


def policy(body):
    """Its first reply is invalid, and the first release took its second for a pass."""
    said = sum(message["role"] == "assistant" for message in body["messages"])
    if os.environ.get("OUTAGE") and said >= 3:
        return Raw(401, {"error": {"message": "key revoked"}}, delay=2)
    if "plain English" in body["messages"][0]["content"]:
        return f"I offer Price {10 + said} USD and Term short."
    if not said:
        return "Let me see."
    move = {"scratchpad": "SECRET-NOTE", "message": f'Try "{said}"\nthen.', "action": "propose"}
    if said == 1 or "final vote, on" in last_prompt(body):
        del move["action"]
    return json.dumps(move | {"deal": {"Price": 10 + said / 2, "Term": "short"}})


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def moves(folder):
    keys = ("party", "action", "deal", "offer_id", "message", "scratchpad", "invalid")
    records = (transcript.to_json() for transcript in zopa.load(folder).transcripts())
    return {
        r["id"]: [digest([turn.get(key) for key in keys]) for turn in r["turns"]] for r in records
    }


def facts(folder, chats):
    """Digests of what must stay the same, by episode."""
    transcripts = list(zopa.load(folder).transcripts())
    found = {
        "moves": moves(folder),
        "calls": {each.id: digest(each.calls) for each in transcripts},
        "surplus": {each.id: zopa.score(each)[0]["surplus"] for each in transcripts},
    }
    if chats:
        zopa.export(folder, "chats", "chats.jsonl")
        every = map(json.loads, Path("chats.jsonl").read_text().splitlines())
        found["chats"] = {
            f"{about['episode']}/{about['party']}": list(map(digest, chat["messages"]))
            for chat in every
            if (about := chat["metadata"])["agent"] in ("model", "talker", BOT)
        }
    return found


def _keep(name, format, **more):
    packed = lzma.compress(Path(name, "run.sqlite").read_bytes())
    (HERE / f"{name}-{format}.sqlite.xz").write_bytes(packed)
    known = json.dumps(facts(name, chats=format > 1) | more, separators=(",", ":"))
    (HERE / f"{name}-{format}.json").write_text(known + "\n")


def _make_paid(format):
    zopa.run(study(format, 1), "paid")
    zopa.export("paid", public="public")
    _keep("public", format)
    shutil.copytree("paid", "whole")
    zopa.run(study(format, 2), "whole", amend="more")
    os.environ["OUTAGE"] = "1"
    assert zopa.run(study(format, 2), "paid", amend="more")["stopped"]
    del os.environ["OUTAGE"]
    _keep("paid", format, whole=moves("whole"))


def _make_people():
    from participant import Participant

    people = {"questions": {"why": "Why?"}}
    plan = {"name": "people", "games": ["price"], "lineups": [["human", BOT]], "people": people}
    with zopa.serve(plan, "people") as serving:
        person = Participant(serving.links[0]).ready()
        person.move("propose", deal=["500"], message="SECRET-WORDS").move("walk").closing()
        person.send("answers", {"why": "SECRET-ANSWER"})
    _keep("people", 2)


def _make_field():
    from zopa.analysis.suite import SUITES, Suite

    SUITES["field"] = Suite((2, 0, 1, 2, 0, 0, 1), is_field=True)
    card = zopa.evaluate(MODEL, suite="field", out="field", limit=4)
    _keep("field", 2, ceiling=card["ceiling"]["share"])


if __name__ == "__main__":
    provider = Provider()
    provider.policy = policy
    os.environ.update(OPENAI_BASE_URL=provider.url, OPENAI_API_KEY="dummy")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        _make_paid(int(sys.argv[1]))
        if sys.argv[1] == "2":
            _make_people()
            _make_field()
    provider.stop()
