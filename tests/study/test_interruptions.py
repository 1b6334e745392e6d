"""Real processes that are killed, interrupted, or left without room to write."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest
from builders import study
from killable import killed_afterwards
from mock_provider import Raw, patient

import zopa
from zopa.store import StoredRun
from zopa.store.file import reading

COMMAND = [sys.executable, "-m", "zopa", "run", "study.json", "--out", "run", "--json"]


def hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(*flags, **options):
    return subprocess.Popen(
        [*COMMAND, *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def called(provider, hold=None):
    """An event that is set by the next call, whose answer waits for `hold`."""
    event = threading.Event()

    def policy(body):
        event.set()
        if hold:
            hold.wait(120)
        return patient(body)

    provider.policy = policy
    return event


def test_twenty_kills_lose_no_saved_reply_and_repeat_no_call(provider):
    games = [{"generate": "price", "families": 150}]
    plan = study(provider.agent(), games=games, concurrency=4, budget_usd=50, guard={"total": 1})
    Path("study.json").write_text(json.dumps(plan | {"protocol": {"rounds": 3}}))
    dice, saved, provider.delay = Random(0), {}, 0.03
    for _ in range(20):
        event = called(provider)
        with killed_afterwards("run", "study.json", "--out", "run"):
            assert event.wait(120)
            threading.Event().wait(dice.uniform(0, 0.12))
        calls = {(c["episode"], c["number"]): c for c in StoredRun("run").call_rows()}
        assert all(calls[key]["reply"] == reply for key, reply in saved.items())
        saved = {key: call["reply"] for key, call in calls.items() if call["reply"]}
    state, audit = zopa.run("study.json", "run"), zopa.verify("run")
    assert (state["pending"], audit["ok"]) == (0, True)
    assert 0 < state["unknown"] == audit["calls"]["unresolved"] < state["assignments"]
    assert audit["calls"]["saved"] == audit["calls"]["applied"]
    calls = list(StoredRun("run").call_rows())
    assert max(Counter((call["episode"], call["turn"]) for call in calls).values()) == 1
    received = Counter(json.dumps(body) for body in provider.requests)
    assert received <= Counter(json.dumps(json.loads(call["request"])) for call in calls)
    assert provider.bill <= sum(Decimal(state["spend"][k]) for k in ("settled_usd", "reserved_usd"))


def test_ctrl_c_waits_for_calls_in_flight_and_a_second_process_is_refused(provider):
    Path("study.json").write_text(json.dumps(study(provider.agent(), 6, concurrency=3)))
    hold = threading.Event()
    event = called(provider, hold)
    with start(preexec_fn=hear_ctrl_c) as process:
        try:
            assert event.wait(120)
            with pytest.raises(zopa.InputError, match="another process"):
                zopa.run("study.json", "run")
            process.send_signal(signal.SIGINT)
            assert any("calls in flight;" in line for line in process.stderr)
        finally:
            hold.set()
        state = json.loads(process.stdout.read())
    assert (process.returncode, state["unknown"], state["pending"]) == (3, 0, 6)
    assert (zopa.run("study.json", "run")["finished"], len(provider.requests)) == (6, 12)


def test_a_file_that_cannot_grow_pauses_the_run(provider):
    def cramp():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    Path("study.json").write_text(json.dumps(study(provider.agent(), 30, concurrency=4)))
    with start(preexec_fn=cramp) as process:
        _, errors = process.communicate()
    assert (process.returncode, "is the disk full?" in errors) == (3, True)
    assert 0 < len(provider.requests) < 60
    assert (zopa.run("study.json", "run")["finished"], len(provider.requests)) == (30, 60)
    assert zopa.verify("run")["ok"]


def test_ctrl_c_does_not_wait_for_workers():
    Path("slow.py").write_text(
        "import pathlib, time\n"
        "def slow(view):\n    pathlib.Path('begun').touch()\n    time.sleep(600)\n"
    )
    Path("study.json").write_text(json.dumps(study("slow.py:slow")))
    with start("--workers", "2", preexec_fn=hear_ctrl_c) as process:
        try:
            while process.poll() is None and not Path("begun").exists():
                threading.Event().wait(0.05)
            process.send_signal(signal.SIGINT)
            state = json.loads(process.communicate(timeout=120)[0])
        finally:
            process.kill()
    assert (process.returncode, state["pending"]) == (3, 1)


def in_terminal(command):
    """A process whose controlling terminal is a new pty, and the pty's other end."""
    ours, theirs = pty.openpty()

    def log_in():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        os.login_tty(theirs)

    process = subprocess.Popen(command, preexec_fn=log_in, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    return process, ours


def pester(process, *signals):
    for number in signals:
        threading.Event().wait(0.15)
        os.killpg(process.pid, number)
    threading.Event().wait(0.3)


def resumes_whole(provider):
    assert {call["result"] for call in StoredRun("run").call_rows()} == {"reply"}
    assert len(provider.requests) <= 3
    assert (zopa.run("study.json", "run")["finished"], len(provider.requests)) == (6, 12)


@pytest.mark.parametrize("first", [signal.SIGTERM, signal.SIGINT])
def test_signals_to_the_group_never_abandon_calls_though_nobody_reads(provider, first):
    Path("study.json").write_text(json.dumps(study(provider.agent(), 6, concurrency=3)))
    event = called(provider, hold := threading.Event())
    with start(preexec_fn=hear_ctrl_c, start_new_session=True) as process:
        try:
            assert event.wait(120)
            process.stdout.close()
            process.stderr.close()
            pester(process, first, signal.SIGTERM, signal.SIGHUP)
        finally:
            hold.set()
    assert process.returncode == 3
    resumes_whole(provider)


def test_a_closed_terminal_costs_no_reply(provider):
    Path("study.json").write_text(json.dumps(study(provider.agent(), 6, concurrency=3)))
    event = called(provider, hold := threading.Event())
    process, terminal = in_terminal(COMMAND[:-1])
    with process:
        try:
            assert event.wait(120)
            os.close(terminal)
            pester(process, signal.SIGHUP)
        finally:
            hold.set()
    assert process.returncode == 3
    resumes_whole(provider)


def test_a_program_saves_its_transcript_when_its_terminal_closes(provider):
    play = f"zopa.play('price', [{provider.agent()!r}], out='t.json', on_turn=print)"
    event = called(provider, hold := threading.Event())
    process, terminal = in_terminal([sys.executable, "-c", f"import zopa; {play}"])
    with process:
        try:
            assert event.wait(120)
            os.close(terminal)
            pester(process, signal.SIGTERM)
        finally:
            hold.set()
    saved = json.loads(Path("t.json").read_text())
    assert (process.returncode, len(saved["turns"]), len(provider.requests)) == (0, 1, 1)
    assert saved["failure"]["reason"] == "interrupted"


def test_a_signal_does_not_wait_for_a_person():
    process, terminal = in_terminal([*COMMAND[:3], "play", "price", "--agents", "human,linear"])
    with process:
        try:
            assert os.read(terminal, 1)
            pester(process, signal.SIGTERM)
            assert process.wait(20) == 3
        finally:
            process.kill()
            os.close(terminal)


def test_a_signal_ends_a_back_off(provider):
    Path("study.json").write_text(json.dumps(study(provider.agent(), 6, concurrency=3)))
    provider.policy = lambda body: Raw(429, headers={"retry-after": "50"})
    with start() as process:
        try:
            assert any("trying again" in line for line in process.stderr)
            process.terminate()
            state = json.loads(process.communicate(timeout=30)[0])
        finally:
            process.kill()
    assert (process.returncode, state["pending"]) == (3, 6)


def test_a_signal_that_reaches_only_a_worker_is_an_interruption():
    Path("told.py").write_text("import signal\ndef told(view):\n    signal.raise_signal(15)\n")
    assert zopa.run(study("told.py:told"), "run", workers=2)["stopped"] == "interrupted"


@pytest.mark.parametrize("kind", ["default", "ignored", "own"])
def test_a_programs_choice_for_a_signal_is_respected_and_put_back(kind):
    heard = []
    own = {"default": signal.SIG_DFL, "ignored": signal.SIG_IGN}.get(
        kind, lambda *_: heard.append(1)
    )
    before = signal.signal(signal.SIGHUP, own)
    try:
        state = zopa.run(study("linear"), "run", progress=lambda _: signal.raise_signal(1))
        assert signal.getsignal(signal.SIGHUP) is own
    finally:
        signal.signal(signal.SIGHUP, before)
    assert state["stopped"] == ("interrupted" if kind == "default" else None)
    assert bool(heard) == (kind == "own")


def test_a_run_works_outside_the_main_thread(provider):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(zopa.run, study(provider.agent()), "run").result()["finished"] == 1


def test_a_file_parted_from_its_log_is_refused_whenever_it_was_copied(provider):
    Path("study.json").write_text(json.dumps(study(provider.agent(), 6, concurrency=3)))
    assert zopa.run("study.json", "run", budget=0)["pending"] == 6
    event = called(provider, hold := threading.Event())
    with start("--budget", "50") as process:
        try:
            assert event.wait(120)
            assert len(StoredRun("run").assignments) == 6
            shutil.copytree("run", "going", ignore=shutil.ignore_patterns("*-wal"))
        finally:
            process.kill()
            hold.set()
    shutil.copytree("run", "killed", ignore=shutil.ignore_patterns("*-*", "*.lock"))
    assert "wal is missing" in zopa.verify("going")["problems"][0]
    for folder, use in ("going", zopa.load), ("killed", zopa.analyze):
        with pytest.raises(zopa.InputError, match="wal is missing"):
            use(folder)
    with pytest.raises(zopa.InputError, match="make an empty file"):
        zopa.run("study.json", "killed")
    assert len(provider.requests) <= 3
    shutil.copytree("run", "whole")
    assert zopa.run("study.json", "whole")["unknown"] > 0
    Path("killed/run.sqlite-wal").touch()
    assert zopa.run("study.json", "killed", budget=50)["finished"] == 6
    Path("run/run.sqlite").unlink()
    with pytest.raises(zopa.InputError, match="sqlite is missing"):
        zopa.run("study.json", "run")


def test_a_run_that_ends_under_a_reader_is_not_taken_for_parted():
    with ExitStack() as readers:
        zopa.run(
            study("linear"), "run", progress=lambda _: readers.enter_context(reading(Path("run")))
        )
    assert zopa.verify("run")["ok"]
