"""What real services send, each with the outcome that is right for it."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pytest
from mock_provider import Raw, last_prompt

import zopa
from zopa.store import StoredRun
from zopa.study.budget import Budget

CASES = Path(__file__).parents[3] / "shared" / "data" / "wire" / "cases.jsonl"
LINES = CASES.read_text().splitlines() if CASES.exists() else []
KEY = "dummy/Vb7Qm2Xs9Lp4+Rt6Hn3Kd8Wz5="
GAME = {
    "issues": {"Site": ["North Yard", "River Flats", "Old Mill"], "Price": {"min": 60, "max": 100}},
    "parties": [
        {"name": "A", "threshold": 0, "scores": {"Price": {60: 0, 100: 1}}},
        {"name": "B", "threshold": 0, "scores": {"Price": {60: 1, 100: 0}}},
    ],
    "protocol": {"rounds": 1},
}


def among(value, allowed):
    return value in (allowed if isinstance(allowed, list) else [allowed])


def kind_of(transcript):
    if transcript is None:
        return "pending"
    return (
        "unknown" if transcript.failure else "invalid" if transcript.turns[0].invalid else "played"
    )


def play(case, provider, monkeypatch, capture):
    agent, waits = dict(case["agent"]), []
    prefix = agent["model"].partition(":")[0].removesuffix("-chat")
    monkeypatch.setenv(f"{prefix.upper()}_API_KEY", KEY)
    if prefix in ("openai", "anthropic"):
        monkeypatch.setenv(f"{prefix.upper()}_BASE_URL", provider.url)
    else:
        agent["base_url"] = provider.url
    answers = [Raw(r["status"], r["body"], r.get("headers")) for r in case["responses"]]
    provider.script, provider.policy = answers, lambda body, last=answers[-1]: last

    async def noted(self, pause):
        waits.append(pause.seconds)

    monkeypatch.setattr(Budget, "back_off", noted)
    plan = {"games": [GAME], "agents": {"it": agent}, "lineups": [["it", "hardliner"]]}
    Path("s.json").write_text(json.dumps(plan | {"concurrency": 1} | case.get("study", {})))
    return capture("run", "s.json", "--out", "run", "--json", "--no-report"), waits


def checks(result, waits, provider):
    run, sent = StoredRun("run"), provider.requests
    played = list(run.transcripts())
    said = result.output + " ".join(t.failure["reason"] for t in played if t.failure)
    kinds = [kind_of(transcript) for _, transcript in run.played()]
    moves = [t.to_json()["turns"][0] for t in played if t.turns]
    spend = json.loads(result.stdout)["spend"]
    zopa.export("run", "calls", "run/calls.csv")
    kept = said + "".join(path.read_text(errors="replace") for path in Path("run").iterdir())
    return {
        "episode": lambda right: all(among(kind, right) for kind in kinds),
        "move": lambda right: moves and all(move.items() >= right.items() for move in moves),
        "exit": lambda right: result.exit_code == right,
        "requests_at_most": lambda right: 1 <= len(sent) <= right,
        "waits_s": lambda right: waits[0] >= right,
        "request_has": lambda right: sent[0].items() >= right.items(),
        "feedback": lambda right: (
            len(sent[-1]["messages"]) > len(sent[0]["messages"])
            and re.search(right, last_prompt(sent[-1]), re.IGNORECASE)
        ),
        "settled_usd": lambda right: Decimal(spend["settled_usd"]) == Decimal(str(right)),
        "charge": lambda right: among(next(run.call_rows())["charge"], right),
        "says": lambda right: re.search(right, said, re.IGNORECASE),
        "never_says": lambda right: not re.search(right, kept, re.IGNORECASE),
    }


@pytest.mark.parametrize(
    "line", LINES or [None], ids=lambda line: line and json.loads(line)["name"]
)
def test_each_case_ends_as_labelled(line, shared, provider, monkeypatch, cli):
    case = json.loads(line)
    result, waits = play(case, provider, monkeypatch, lambda *words: cli(*words, status=None))
    holds = checks(result, waits, provider)
    rights = case["right"] if isinstance(case["right"], list) else [case["right"]]
    broken = [[key for key, value in right.items() if not holds[key](value)] for right in rights]
    assert [] in broken, result.output
    assert zopa.verify("run")["problems"] == []
