import csv
import json
from decimal import Decimal
from itertools import cycle
from pathlib import Path

import pytest
from builders import haggle, study
from mock_provider import OUTPUT_TOKENS, Raw, chat

import zopa

PASS, WALK = '{"action": "none"}', '{"action": "walk"}'


def likely(agent, **keys):
    return Decimal(zopa.run(study(agent, 10, **keys), dry_run=True)["likely_usd"])


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_card_has_a_likely_cost_beside_its_worst(cli):
    dry = cli("eval", "openai:gpt-4.1-mini", "--dry-run", "--json").json
    assert 0.5 < float(dry["likely_usd"]) < 2 < 20 < float(dry["worst_case_usd"])
    assert (dry["pending"], dry["spent_usd"], dry["likely_from"]) == (200, "0", "typical")
    shown = cli("eval", "openai:gpt-4.1-mini", "--dry-run").stdout
    assert f"${dry['likely_usd']}" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_the_likely_cost_follows_the_prompt_and_the_effort_up_to_max_tokens(provider):
    def cost(max_tokens=8000, **settings):
        return likely(provider.agent(max_tokens=max_tokens, **settings))

    assert cost(scratchpad=False) < cost() < cost(reasoning="low") < cost(reasoning="high")
    assert cost(persona="Be firm. " * 500) > cost() * Decimal("1.2")
    assert cost() < cost(thinking_budget=1024) < cost(thinking_budget=4096)
    assert cost(100, reasoning="high") == cost(100, reasoning="low")


def test_an_own_agent_has_no_likely_cost_until_it_has_been_called():
    @zopa.chat_agent(max_cost_usd=0.5)
    def agent(messages):
        return zopa.Reply(PASS, cost_usd=0.1)

    plan, seen = study(agent, 10, concurrency=1), []
    assert zopa.run(plan, "run", dry_run=True)["likely_usd"] is None
    zopa.run(plan, "run", budget=1.4, progress=seen.append)
    dry = zopa.run(plan, "run", dry_run=True)
    assert seen[0]["projected_usd"] is None
    assert (dry["spent_usd"], dry["pending"], dry["worst_case_usd"]) == ("1", 5, "10")
    assert float(dry["likely_usd"]) == pytest.approx(1, rel=0.05)


def test_calls_without_a_price_or_a_bill_project_nothing(provider):
    assert zopa.run(study(provider.agent(price=None)), "a")["projected_usd"] is None
    provider.policy = lambda body: Raw(200, {**chat(PASS), "usage": None})
    assert zopa.run(study(provider.agent()), "b")["projected_usd"] is None
    zopa.export("b", out="b.jsonl")
    assert json.loads(Path("b.jsonl").read_text())["input_tokens"] is None


@pytest.mark.parametrize("concurrency", [1, 64])
def test_the_projection_holds_when_the_short_episodes_end_first(concurrency):
    """A third of the episodes end at once, one agent is 30 times as dear, and scripts join in."""

    def agent(cost):
        # In cycles, since random draws would fall to other episodes whenever the timing changed.
        leaving, sizes = cycle((True, False, False)), cycle((0.4, 1.9, 0.7, 1))

        @zopa.chat_agent(max_cost_usd=100)
        async def reply(messages):
            leaves = len(messages) == 2 and next(leaving)
            bill = round(cost * next(sizes), 6)
            return zopa.Reply(WALK if leaves else PASS, cost_usd=bill)

        return reply

    plan = {
        "games": [haggle(rounds=5)],
        "agents": {"cheap": agent(0.001), "dear": agent(0.03)},
        "lineups": [["cheap", "linear"], ["dear", "linear"], ["linear", "linear"]],
        "repeats": 45,
    }
    seen = []
    final = zopa.run(plan, "run", concurrency=concurrency, progress=seen.append)
    early = next(s for s in seen if (s["phase"], s["phase_done"]) == ("model", 20))
    assert 0.5 < float(early["projected_usd"]) / float(final["spend"]["settled_usd"]) < 2
    assert final["projected_usd"] == final["spend"]["settled_usd"]


@pytest.mark.parametrize(("reply", "calls_a_turn"), [(PASS, 1), ("not a move", 2)])
def test_a_resume_prices_only_what_is_left(provider, reply, calls_a_turn):
    provider.policy = lambda body: reply
    provider.script = [*[reply] * 13, Raw(401, "no")]
    plan = study(provider.agent(), 10, concurrency=1)
    whole = zopa.run(plan, "run", dry_run=True)
    stopped = zopa.run(plan, "run", budget=3)
    spent, before = provider.bill, files("run")
    dry = zopa.run(plan, "run", dry_run=True)
    assert files("run") == before
    assert (dry["assignments"], dry["pending"]) == (10, stopped["pending"])
    assert (Decimal(dry["spent_usd"]), dry["budget_usd"]) == (spent, "3")
    assert dry["worst_case_calls"] == whole["worst_case_calls"] - 13 * 2 // calls_a_turn
    seen = []
    zopa.run(plan, "run", progress=seen.append)
    rest = provider.bill - spent
    assert rest < Decimal(dry["worst_case_usd"]) < Decimal(whole["worst_case_usd"])
    assert float(dry["likely_usd"]) == pytest.approx(float(rest), rel=0.2)
    assert float(seen[0]["projected_usd"]) == pytest.approx(float(provider.bill), rel=0.2)
    done = zopa.run(plan, "run", dry_run=True)
    assert [done[key] for key in ("pending", "likely_usd", "worst_case_usd")] == [0, "0", "0"]


def test_a_dry_run_amends_and_retries_as_the_run_would_and_notes_a_refusal(provider, caplog):
    provider.script = [Raw(None)]
    zopa.run(study(provider.agent(), 2), "run")
    before, more = files("run"), study(provider.agent(), 5)
    assert zopa.run(study(provider.agent(max_tokens=7), 2), "run", dry_run=True)["pending"] == 2
    assert zopa.run(more, "run", dry_run=True)["pending"] == 5
    assert ("max_tokens was" in caplog.text, "--amend" in caplog.text) == (True, True)
    dry = zopa.run(more, "run", dry_run=True, amend="more", retry_unknown=True)
    assert (dry["assignments"], dry["pending"], files("run")) == (6, 4, before)
    assert Decimal(dry["reserved_usd"]) > 0


def test_a_card_finds_its_folder_for_a_dry_run(provider, small_suites):
    def interrupt(status):
        raise KeyboardInterrupt

    zopa.evaluate(provider.agent(), budget=2, progress=interrupt)
    dry = zopa.evaluate(provider.agent(), dry_run=True, limit=6)
    assert (dry["assignments"], dry["pending"], dry["budget_usd"]) == (6, 6, "2")


def test_the_episodes_table_counts_tokens(provider):
    provider.script = [Raw(200, chat(PASS, tokens=n)) for n in (100, 150)] + [Raw(401, "no")]
    plan = study(provider.agent(), 2, concurrency=1)
    zopa.run({**plan, "lineups": [*plan["lineups"], ["linear", "linear"]]}, "run")
    zopa.export("run", out="episodes.csv")
    rows = csv.DictReader(Path("episodes.csv").read_text(encoding="utf-8-sig").splitlines())
    counts = sorted((r["input_tokens"], r["output_tokens"], r["reasoning_tokens"]) for r in rows)
    assert counts == [("", "", ""), *[("0", "0", "0")] * 2, ("250", str(2 * OUTPUT_TOKENS), "0")]
