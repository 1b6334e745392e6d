"""Users' async agents and chat agents: journaled, budgeted and guarded like a model."""

import asyncio
import json
import threading
from collections import Counter
from decimal import Decimal
from functools import partial, wraps
from pathlib import Path
from random import Random

import pytest
from builders import games, haggle, study
from hypothesis import given
from hypothesis import strategies as st
from killable import killed_afterwards
from mock_provider import patient

import zopa
from zopa.store import StoredRun

PASS = '{"action": "none"}'


def wanderer(view):
    """Any legal move, with words that a careless reader would trip on."""
    said = view.rng.choice([None, 'a "quote" </think> {"action": "walk"}', "<think> é\n"])
    moves = [view.wait(said), *(view.reject(offer, said) for offer in view.offers)]
    moves += [view.accept(offer, said) for offer in view.offers]
    if "propose" in view.actions:
        moves += [view.propose(view.rng.randrange(view.space.size), said)] * 3
    return view.rng.choice(moves)


async def async_wanderer(view):
    return wanderer(view)


def moves(transcript):
    return [(turn.seat, turn.move) for turn in transcript.turns]


@given(games(), st.integers(0, 99))
def test_an_async_agent_plays_as_its_plain_twin_does(game, seed):
    played = zopa.play(
        game, [async_wanderer, wanderer, async_wanderer][: len(game.names)], seed=seed
    )
    assert moves(played) == moves(zopa.play(game, [wanderer], seed=seed))


class Impatient:
    def __init__(self, patience=2):
        self.left = patience

    async def move(self, view):
        self.left -= 1
        return view.wait() if self.left else view.walk()


class Callable(Impatient):
    async def __call__(self, view):
        return await self.move(view)


@pytest.mark.parametrize(
    "agent",
    [
        Impatient,
        Impatient(),
        Impatient().move,
        partial(Impatient, 2),
        Callable().__call__,
        {"model": Impatient, "patience": 2, "timeout": 60},
    ],
)
def test_each_seat_has_its_own_async_agent_however_it_is_given(agent):
    played = zopa.play("price", [agent])
    assert [turn.move.action for turn in played.turns] == ["none", "none", "walk"]
    assert [call["cost_usd"] for call in played.calls] == [None] * 3


def meeting(parties):
    """Lets callers on only once so many are waiting."""
    barrier = threading.Barrier(parties)
    return lambda: barrier.wait(60)


@pytest.mark.parametrize("kind", ["async", "chat", "async chat"])
def test_remote_agents_run_at_the_studys_concurrency_and_no_higher(kind):
    meet, inside = meeting(12), Counter()

    def reply(messages):
        meet()
        return PASS

    async def counted(messages):
        inside["now"] += 1
        inside["most"] = max(inside["most"], inside["now"])
        await asyncio.to_thread(meet)
        inside["now"] -= 1
        return PASS

    async def agent(view):
        await counted(None)
        return view.wait()

    agents = {
        "async": agent,
        "chat": zopa.chat_agent(reply),
        "async chat": zopa.chat_agent(counted),
    }
    state = zopa.run(study(agents[kind], 24, "hardliner", concurrency=12), "run")
    assert (state["finished"], state["spend"]["settled_usd"]) == (24, None)
    assert inside["most"] == (0 if kind == "chat" else 12)
    assert zopa.verify("run")["ok"]


async def raises(view):
    raise ConnectionError("the service is down")


async def hangs(view):
    await asyncio.sleep(600)


async def cancels(view):
    raise asyncio.CancelledError


async def illegal(view):
    return view.accept("P9")


async def wordy(view):
    return "accept"


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        (raises, r"ConnectionError: the service is down \(.*test_remote_agents.py, line"),
        ({"model": hangs, "timeout": 0.05}, "no answer in 0.05 s"),
        (cancels, "cancelled"),
        (illegal, "not a live offer"),
        (wordy, "not a move"),
        (zopa.chat_agent(lambda messages: 1 / 0), "ZeroDivisionError"),
        (zopa.chat_agent(lambda messages: next(iter(()))), "StopIteration"),
        (zopa.chat_agent(lambda messages: None), "not text or a zopa.Reply"),
        (zopa.chat_agent(lambda messages: zopa.Reply(PASS, -1)), "from 0 up"),
        (zopa.chat_agent(timeout=0.05)(lambda m: threading.Event().wait(5)), "no answer in"),
        (zopa.chat_agent(timeout=0.05)(hangs), "no answer in"),
    ],
)
def test_a_fault_makes_its_episode_unknown_and_counts_toward_the_guard(agent, reason):
    plan = study(agent, 5, concurrency=1, guard={"consecutive": 2})
    state = zopa.run(plan, "run")
    assert (state["unknown"], state["pending"]) == (2, 3)
    with pytest.raises(zopa.Stopped, match=f"2 episodes in a row have failed.*{reason}"):
        raise zopa.Stopped(state["stopped"])
    assert (zopa.verify("run")["ok"], zopa.analyze("run")["estimate"]) == (True, None)


def test_a_key_in_an_agents_error_is_not_kept(monkeypatch):
    monkeypatch.setenv("MINE_API_KEY", "dummy-0123456789")

    async def leaky(view):
        raise ValueError("bad key dummy-0123456789")

    zopa.run(study(leaky), "run")
    stored = Path("run/run.sqlite").read_bytes()
    assert (b"bad key [key]" in stored, b"0123456789" in stored) == (True, False)


def test_a_resumed_agent_is_asked_nothing_twice_and_draws_the_same_numbers():
    asked, stops = [], [zopa.Stopped("out of credit")]

    async def agent(view):
        if view.round == 3 and stops:
            raise stops.pop()
        asked.append(view.round)
        return view.propose(view.rng.randrange(view.space.size))

    plan = study(agent, opponent="hardliner", games=[haggle(rounds=5)])
    assert zopa.run(plan, "run")["pending"] == 1
    assert (zopa.run(plan, "run")["finished"], asked) == (1, [0, 1, 2, 3, 4])
    zopa.run(plan, "whole")
    resumed, whole = (next(zopa.load(name).transcripts()) for name in ("run", "whole"))
    assert (moves(resumed), zopa.verify("run")["ok"]) == (moves(whole), True)


def test_a_chat_agent_is_told_exactly_what_a_model_is(provider):
    heard, script = [], ["oops", "oops again", "oops"]

    @zopa.chat_agent
    def agent(messages):
        heard.append(json.loads(json.dumps(messages)))
        body = {"messages": messages.copy()}
        messages[0]["content"] = messages.pop()["role"]  # its own to spoil
        return script[len(heard) - 1] if len(heard) <= len(script) else patient(body)

    provider.script = list(script)
    as_model = zopa.play("delivery", [provider.agent(persona="Terse."), "linear"])
    as_chat = zopa.play("delivery", [{"model": agent, "persona": "Terse."}, "linear"])
    assert heard == [body["messages"] for body in provider.requests]
    assert [turn[:4] for turn in as_chat.turns] == [turn[:4] for turn in as_model.turns]
    assert as_chat.turns[0].invalid == "no_object"


def costing(cost, **limits):
    return zopa.chat_agent(**limits)(lambda messages: zopa.Reply(PASS, cost_usd=cost))


@pytest.mark.parametrize(
    ("agent", "settled", "reserved", "episode"),
    [
        (costing(0.01), "0.02", "0", "0.02"),
        (costing(0.1 + 0.2, max_cost_usd=0.3), "0.6", "0", "0.6"),
        (costing(None), None, None, None),
        (costing(None, max_cost_usd=0.02), "0", "0.04", None),
        (costing(None, max_cost_usd=0), "0", "0", "0"),
    ],
)
def test_a_cost_that_is_not_reported_is_unknown(agent, settled, reserved, episode):
    spend = zopa.run(study(agent, opponent="hardliner"), "run")["spend"]
    assert (spend["settled_usd"], spend["reserved_usd"]) == (settled, reserved)
    assert zopa.load("run").episodes["cost_usd"].to_list() == [episode]
    assert zopa.verify("run")["spend"] == spend


@pytest.mark.parametrize("cost", ["0.01", None])
def test_a_chat_agent_keeps_a_budget_across_resumes(cost):
    calls = []

    @zopa.chat_agent(max_cost_usd=0.02)
    async def agent(messages):
        calls.append(messages)
        await asyncio.sleep(0.001)
        return zopa.Reply(PASS, cost)

    plan = study(agent, 20, "hardliner", concurrency=16)
    assert zopa.run(plan, dry_run=True)["worst_case_usd"] == "1.6"
    for budget in ("0.05", "0.2"):
        assert "budget" in zopa.run(plan, "run", budget=budget)["stopped"]
        assert 0 <= Decimal(budget) - len(calls) * Decimal(cost or "0.02") < Decimal("0.02")
    assert (zopa.run(plan, "run", budget=1)["finished"], len(calls)) == (20, 40)


@pytest.mark.parametrize("agent", [costing(0.01), async_wanderer])
def test_a_budget_needs_max_cost_usd(agent):
    with pytest.raises(zopa.InputError, match="max_cost_usd"):
        zopa.run(study(agent), "run", budget=1)
    assert not Path("run").exists()
    assert zopa.run(study({"model": agent, "max_cost_usd": 0.01}), "run", budget=1)["finished"] == 1


def test_a_call_that_passes_max_cost_usd_stops_a_budgeted_run():
    state = zopa.run(study(costing(0.05, max_cost_usd=0.02), 9, concurrency=1), "run", budget=1)
    assert ("max_cost_usd" in state["stopped"], state["spend"]["settled_usd"]) == (True, "0.05")


def test_after_an_overrun_a_resume_reserves_more_and_the_limit_may_be_raised():
    Path("dear.py").write_text(LOGGING_AGENTS.replace("0.01)", "0.05)"))
    plan = study("dear.py:talker", 9, "hardliner", budget_usd=0.5)
    assert zopa.run(plan, "run")["spend"]["settled_usd"] == "0.05"
    assert zopa.run(plan, "run")["spend"]["settled_usd"] == "0.45"
    raised = {"it": "dear.py:talker:max_cost_usd=0.05:timeout=9"}
    assert zopa.run(plan, "run", agent=raised, budget=2)["finished"] == 9


def test_a_budget_is_not_laid_over_calls_of_unknown_cost():
    agent = costing(None)
    zopa.run(study(agent), "run")
    capped = study(zopa.chat_agent(max_cost_usd=1)(agent.function), 2)
    assert "earlier calls is unknown" in zopa.run(capped, "run", amend="more", budget=9)["stopped"]


@pytest.mark.parametrize("end", [SystemExit(1), KeyboardInterrupt()])
def test_an_agent_that_exits_stops_the_run_and_keeps_its_reservation(end):
    async def leave():
        raise end

    @zopa.chat_agent(max_cost_usd=1)
    async def agent(messages):
        await asyncio.gather(leave())

    state = zopa.run(study(agent, 3), "run", budget=9)
    assert (state["unknown"], state["pending"], state["spend"]["reserved_usd"]) == (1, 2, "1")
    assert zopa.play("price", [Impatient]).status == "walked"


def test_a_chat_agent_may_lie_beneath_another_decorator():
    inner = zopa.chat_agent(lambda messages: '{"action": "walk"}')
    assert zopa.play("price", [wraps(inner)(lambda messages: inner(messages))]).status == "walked"


def test_a_method_can_be_a_chat_agent_and_can_still_be_called():
    class Bot:
        lock = threading.Lock()

        @zopa.chat_agent
        def reply(self, messages, action="none"):
            return json.dumps({"action": action})

    assert Bot().reply([]) == PASS
    assert zopa.play("price", [{"model": Bot().reply, "action": "walk"}]).status == "walked"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: zopa.chat_agent(0.02), "by name"),
        (lambda: zopa.chat_agent(timeout=0), "timeout: must be at least"),
        (lambda: zopa.chat_agent(max_cost_usd="lots"), "max_cost_usd: expected a number"),
        (lambda: zopa.play("price", [zopa.chat_agent(lambda: PASS)]), "too many positional"),
        (lambda: zopa.play("price", [{"model": Impatient, "patiense": 1}]), "patiense"),
        (lambda: zopa.play("price", [lambda view: raises(view)]), "async def"),
    ],
)
def test_a_faulty_agent_gets_one_message(make, message):
    with pytest.raises(zopa.InputError, match=message):
        make()


@pytest.mark.parametrize("partner", ["linear", "model"])
def test_a_slow_script_stalls_no_call_and_stays_on_the_callers_thread(provider, partner):
    """Its first move ends only when every episode without it has made all of its calls."""
    threads, done = [], threading.Event()
    provider.policy = lambda body: (len(provider.requests) >= 6 and done.set()) or PASS

    def slow(view):
        threads.append(threading.current_thread())
        assert done.wait(60)
        return view.wait()

    agents = {"model": provider.agent(), "slow": slow}
    lineups = [["slow", partner], ["model", "hardliner"]]
    state = zopa.run(study(None, 3, concurrency=6) | {"agents": agents, "lineups": lineups}, "run")
    assert (state["finished"], set(threads)) == (6, {threading.current_thread()})


def test_ctrl_c_in_a_plain_agent_stops_the_run_and_loses_no_reply(provider):
    stops = [KeyboardInterrupt()]

    def plain(view):
        if stops:
            raise stops.pop()
        return view.wait()

    plan = study(None, 4) | {"agents": {"m": provider.agent(), "p": plain}, "lineups": [["m", "p"]]}
    assert zopa.run(plan, "run")["stopped"] == "interrupted"
    assert (zopa.run(plan, "run")["finished"], len(provider.requests)) == (4, 8)


def test_an_async_agent_that_blocks_stalls_no_call(provider):
    done = threading.Event()
    provider.policy = lambda body: (len(provider.requests) == 2 and done.set()) or PASS

    async def blocking(view):
        assert done.wait(60)
        return view.wait()

    agents = {"model": provider.agent(), "it": blocking}
    lineups = [["it", "hardliner"], ["model", "hardliner"]]
    assert zopa.run(study(None) | {"agents": agents, "lineups": lineups}, "run")["finished"] == 2


def test_a_plain_agents_exception_stops_the_command_and_loses_no_reply(provider):
    faults = [ValueError("a bug")]

    def plain(view):
        if faults:
            raise faults.pop()
        return view.wait()

    plan = study(None, 4) | {"agents": {"m": provider.agent(), "p": plain}, "lineups": [["m", "p"]]}
    with pytest.raises(zopa.InputError, match="ValueError: a bug"):
        zopa.run(plan, "run")
    assert (zopa.run(plan, "run")["finished"], len(provider.requests)) == (4, 8)


LOGGING_AGENTS = """
import asyncio, hashlib, os, time
import zopa

def note(request):
    with open("asked.log", "a") as log:
        log.write(hashlib.sha256(repr(request).encode()).hexdigest() + "\\n")

async def viewer(view):
    note((view.sheet, view.round))
    await asyncio.sleep(0.03)
    return view.wait()

@zopa.chat_agent(max_cost_usd=0.02)
def talker(messages):
    note(messages)
    time.sleep(0.03)
    return zopa.Reply('{"action": "none"}', 0.01)
"""


def test_over_twenty_kills_no_request_is_made_again():
    Path("mine.py").write_text(LOGGING_AGENTS)
    many = [haggle(limit=limit, rounds=4) | {"name": f"g{limit}"} for limit in range(31, 151)]
    lineups = [["mine.py:viewer", "hardliner"], ["mine.py:talker", "hardliner"]]
    plan = {"games": many, "lineups": lineups, "concurrency": 3, "guard": {"total": 1}}
    Path("study.json").write_text(json.dumps(plan))
    log, rng, saved = Path("asked.log"), Random(0), {}
    log.touch()
    for _ in range(20):
        goal = log.stat().st_size + 65 * rng.randint(1, 12)
        with killed_afterwards("run", "study.json", "--out", "run") as process:
            while log.stat().st_size < goal and process.is_alive():
                threading.Event().wait(0.01)
        calls = {(c["episode"], c["number"]): c["reply"] for c in StoredRun("run").call_rows()}
        assert calls.items() >= saved.items()
        saved = {key: reply for key, reply in calls.items() if reply}
    state = zopa.run("study.json", "run", concurrency=32)
    assert (state["pending"], zopa.verify("run")["ok"]) == (0, True)
    assert 0 < state["unknown"] <= 20 * 3
    assert max(Counter(log.read_text().split()).values()) == 1


def test_a_remote_agents_card_is_not_paid_twice_and_shows_its_cost(cli, small_suites):
    Path("mine.py").write_text(LOGGING_AGENTS)
    first = cli("eval", "mine.py:talker", "--limit", 2, "--no-report", "--json").json
    asked = Path("asked.log").read_text()
    again = zopa.evaluate("mine.py:talker", limit=2, out=first["run"])
    assert (again["run"], Path("asked.log").read_text()) == (first["run"], asked)
    cost, calls = first["cost"], len(asked.split())
    assert Decimal(cost["settled_usd"]) == 2 * Decimal(cost["per_negotiation"]["usd"])
    assert (Decimal(cost["settled_usd"]), cost["calls"]) == (calls * Decimal("0.01"), calls)


@pytest.mark.parametrize("kind", ["plain", "async"])
def test_a_reply_just_after_the_timeout_is_saved_with_its_cost(kind):
    def plain(messages):
        threading.Event().wait(0.3)
        return zopa.Reply(PASS, "0.25")

    async def waiting(messages):
        return await asyncio.to_thread(plain, messages)

    late = zopa.chat_agent(max_cost_usd=1, timeout=0.05)(plain if kind == "plain" else waiting)
    state = zopa.run(study(late), "run", budget=5)
    (call,) = next(zopa.load("run").transcripts()).calls
    assert (state["unknown"], call["reply"], zopa.verify("run")["ok"]) == (1, PASS, True)
    assert (state["spend"]["settled_usd"], state["spend"]["reserved_usd"]) == ("0.25", "0")
