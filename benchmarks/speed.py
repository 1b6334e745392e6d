"""zopa beside its peers, on the same seeded games, in one run.

uv run --group peers python benchmarks/speed.py [PART...]
The parts are: episodes frontier large scaling calls deployed agents env cards commands
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count, pairwise, product
from pathlib import Path
from random import Random

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import moocore
import numpy as np
from mock_provider import Provider
from shop import KEY, Shop

import zopa
from zopa.document import Node
from zopa.episode import Episode
from zopa.library import load_game
from zopa.referee import outcome
from zopa.seats import play_scripts, resolve_agent, take_seats
from zopa.theory import Geometry

ROUNDS = 20
GAMES = 10


def random_game(seed, parties, issues, options, rounds=ROUNDS):
    """Each party's threshold is 30% of its best score."""
    dice, names = Random(seed), [f"o{k}" for k in range(options)]
    sheets = [
        {f"i{i}": {name: dice.randint(0, 1000) for name in names} for i in range(issues)}
        for _ in range(parties)
    ]
    best = [sum(max(points.values()) for points in sheet.values()) for sheet in sheets]
    return {
        "name": f"random-{seed}",
        "issues": {f"i{i}": names for i in range(issues)},
        "parties": [
            {"name": f"p{seat}", "threshold": best[seat] * 3 // 10, "scores": sheet}
            for seat, sheet in enumerate(sheets)
        ],
        "protocol": {"rounds": rounds},
    }


def cpu_seconds(jobs):
    """A job's CPU time: the best of seven samples, after a pass that warms each side's tables."""

    def sample(at_least):
        start, done = time.process_time(), 0
        while not done or time.process_time() - start < at_least:
            for job in jobs:
                job()
            done += len(jobs)
        return (time.process_time() - start) / done

    sample(0)
    return min(sample(0.3) for _ in range(7))


def command(*words):
    """CPU seconds, wall seconds and peak megabytes of a whole `zopa` process, on Linux."""
    # The peak that the kernel reports to a parent would include the parent's own.
    code = "import atexit, sys, zopa.cli; "
    code += "atexit.register(lambda: print(open('/proc/self/status').read(), file=sys.stderr)); "
    before, start = os.times(), time.perf_counter()
    child = [sys.executable, "-c", code + "zopa.cli.main()", *map(str, words)]
    status = subprocess.run(child, capture_output=True, text=True, check=True).stderr
    wall, after = time.perf_counter() - start, os.times()
    peak = int(status.rpartition("VmHWM:")[2].split()[0]) / 1024
    return sum(after[2:4]) - sum(before[2:4]), wall, peak


def our_episode(document, names=("boulware", "linear")):
    game = load_game(document)
    players = [resolve_agent(Node(name, "benchmark"), Path()).player for name in names]

    def play():
        episode = Episode(game)
        play_scripts(episode, take_seats(episode, players)[0])
        return outcome(game, episode.transcript().ending)

    return play


def negmas_episode(document):
    import negmas
    from negmas.sao import BoulwareTBNegotiator, LinearTBNegotiator

    issues = [negmas.make_issue(options, name) for name, options in document["issues"].items()]
    space = negmas.make_os(issues)
    utilities = [
        negmas.LinearAdditiveUtilityFunction(
            list(party["scores"].values()), outcome_space=space, reserved_value=party["threshold"]
        )
        for party in document["parties"]
    ]

    def play():
        session = negmas.SAOMechanism(outcome_space=space, n_steps=ROUNDS)
        for kind, utility in zip(
            (BoulwareTBNegotiator, LinearTBNegotiator), utilities, strict=True
        ):
            session.add(kind(), ufun=utility)
        deal = session.run().agreement
        return [utility(deal) for utility in utilities]

    return play


def stored_run(episodes, export=False):
    games = [random_game(seed, 2, 4, 4) for seed in range(GAMES)]
    study = {"games": games, "lineups": [["boulware", "linear"]], "repeats": episodes // GAMES}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.json").write_text(json.dumps(study))
        played = command("run", Path(folder, "s.json"), "--out", run := Path(folder, "run"))
        return command("export", run, "--out", Path(folder, "e.csv")) if export else played


def compare(work, ours, theirs):
    print(f"{work:<42}{ours * 1e3:>9.3f} ms, peer {theirs * 1e3:>8.1f} ms: {theirs / ours:>5.0f}x")


def episodes():
    peers = {}
    for options in (4, 10):
        games = [random_game(seed, 2, 4, options) for seed in range(GAMES)]
        peers[options] = cpu_seconds([negmas_episode(game) for game in games])
        ours = cpu_seconds([our_episode(game) for game in games])
        compare(f"An episode on {options**4:,} deals", ours, peers[options])
    compare("One of 20,000 stored by `zopa run`", stored_run(20_000)[0] / 20_000, peers[4])


def our_points(document):
    game = load_game(document)

    def solve():
        solved = Geometry(game)
        return solved.nash, solved.kalai_smorodinsky

    return solve


def listed_points(document):
    """The plain way: numpy lists every deal, and moocore filters them."""
    parties = document["parties"]
    tables = [
        np.array([list(p["scores"][i].values()) for p in parties]).T for i in document["issues"]
    ]

    def solve():
        x = -np.array([[party["threshold"] for party in parties]], dtype=float)
        for table in tables:
            x = (x[:, None] + table[None]).reshape(-1, len(parties))
        deals = np.flatnonzero(moocore.is_nondominated(x, maximise=True, keep_weakly=True))
        deals = deals[(x[deals] >= 0).all(axis=1)]
        good = x[deals]
        return deals[good.prod(axis=1).argmax()], deals[(good / good.max(0)).min(axis=1).argmax()]

    return solve


def frontier():
    for parties in (2, 5):
        games = [random_game(seed, parties, 6, 10) for seed in range(3)]
        ours, theirs = ([side(game) for game in games] for side in (our_points, listed_points))
        assert [solve() for solve in ours] == [solve() for solve in theirs]
        compare(f"Frontier of 1e6 deals, {parties} parties", cpu_seconds(ours), cpu_seconds(theirs))
    for parties, issues in ((2, 30), (3, 12)):
        jobs = [our_points(random_game(seed, parties, issues, 10)) for seed in range(3)]
        print(f"Frontier of 1e{issues} deals, {parties} parties: {cpu_seconds(jobs):.3f} s")


def rectangles(seed, count):
    """Thirty issues of ten values, on which each party gains from random boxes, as in GENIUS."""
    dice, names = Random(seed), [f"i{i}" for i in range(30)]

    def box():
        ends = {name: sorted(dice.choices(range(10), k=2)) for name in dice.sample(names, 4)}
        kept = list(ends.items())[: dice.randint(1, 4)]
        return {name: {"min": low, "max": high} for name, (low, high) in kept}

    def party(name):
        boxes = [{"points": dice.randint(1, 100), "when": box()} for _ in range(count)]
        return {"name": name, "threshold": 0, "scores": {}, "interactions": boxes}

    issues = {name: {"min": 0, "max": 9} for name in names}
    return {"issues": issues, "parties": [party("a"), party("b")]}


def large():
    def once(label, job):
        start, note = time.process_time(), ""
        try:
            job()
        except zopa.InputError:
            note = ", refused"
        print(f"{label}: {time.process_time() - start:.2f} s{note}", flush=True)

    for seed in range(3):
        crowd = load_game(random_game(seed, 10, 10, 5))
        once("Solving 10 parties, 5 ** 10 deals", partial(zopa.solve, crowd))
        once("Its whole frontier", partial(Geometry, crowd))
    once("Solving 20 parties", partial(zopa.solve, random_game(0, 20, 10, 5)))
    for rounds in (1_000, 2_000, 4_000):
        game = random_game(0, 2, 4, 4) | {"protocol": {"rounds": rounds, "offers": "standing"}}
        scoring = partial(zopa.score, zopa.play(game, "hardliner"), oracle="hindsight")
        once(f"Hindsight regret of {rounds:,} rounds", scoring)
    boxes = load_game(rectangles(0, 40))
    once("A first episode on 80 boxes", partial(zopa.play, boxes))
    once("Solving it", partial(zopa.solve, boxes))
    for seed, each in [*product(range(10), [69]), *product(range(3), [150])]:
        once(f"Solving {2 * each} boxes", partial(zopa.solve, rectangles(seed, each)))


def scaling():
    for size in (20_000, 200_000):
        cpu, _, memory = stored_run(size)
        print(f"`zopa run` of {size:,} episodes: {cpu:.1f} s, {memory:.0f} MB")
    print(f"`zopa export` of 20,000 episodes: {stored_run(20_000, export=True)[0]:.1f} s")
    tables = (["hardliner"] * 2, ["boulware"] * 5)
    for names, offers in product(tables, ("latest", "standing")):
        times = []
        for rounds in (100, 1_000, 10_000):
            protocol = {"rounds": rounds, "offers": offers}
            game = random_game(0, len(names), 4, 4) | {"protocol": protocol}
            times.append(cpu_seconds([our_episode(game, names)]) / rounds)
        shown = ", ".join(f"{each * 1e6:.0f}" for each in times)
        table = f"{len(names)} {names[0]}s, {offers} offers"
        print(f"Microseconds a round at 100, 1,000 and 10,000 rounds, {table}: {shown}")


def calls():
    provider, arrivals = Provider(), []
    provider.policy = lambda body: arrivals.append(time.perf_counter()) or '{"action": "none"}'
    provider.delay = 0.5
    study = {"games": ["price"], "agents": {"m": provider.agent()}, "lineups": [["m", "hardliner"]]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.json").write_text(json.dumps(study | {"repeats": 320, "concurrency": 64}))
        command("run", Path(folder, "s.json"), "--out", Path(folder, "run"), "--no-report")
    rate = len(arrivals) / (arrivals[-1] - arrivals[0] + provider.delay)
    print(f"Model calls, 64 at once with 0.5 s latency: {rate:.0f} a second, {rate / 128:.0%}")

    provider.delay, provider.requests = 0, []
    provider.policy = lambda body: json.dumps({"message": "We need more. " * 20, "action": "none"})
    zopa.play("northgate", [provider.agent(persona=f"Seat {seat}.") for seat in range(5)])
    seats = {}
    for body in provider.requests:
        seats.setdefault(body["messages"][0]["content"], []).append(json.dumps(body["messages"]))
    pairs = [pair for sent in seats.values() for pair in pairwise(sent)]
    repeated = sum(len(old) for old, new in pairs if new.startswith(old[:-1]))
    total = sum(len(text) for sent in seats.values() for text in sent)
    print(
        f"Five-seat input that repeats the seat's last request as a prefix: {repeated / total:.0%}"
    )


def deployed():
    os.environ["SHOP_TOKEN"] = KEY
    shop, arrivals = Shop(), []
    shop.answer = lambda body: arrivals.append(time.perf_counter()) or time.sleep(0.5)
    shop.say = lambda heard: f"I can do ${990 - 10 * len(heard)}."
    study = {"games": ["price"], "agents": {"s": shop.settings()}, "lineups": [["hardliner", "s"]]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.json").write_text(json.dumps(study | {"repeats": 320, "concurrency": 64}))
        cpu, *_ = command(
            "run", Path(folder, "s.json"), "--out", Path(folder, "run"), "--no-report"
        )
    rate = len(arrivals) / (arrivals[-1] - arrivals[0] + 0.5)
    print(
        f"Calls to a deployed agent, 64 at once with 0.5 s latency: {rate:.0f} a second,"
        f" {rate / 128:.0%}; {len(arrivals):,} calls in {cpu:.1f} CPU s"
    )


def agents():
    moves = []

    async def slow(view):
        await asyncio.sleep(0.5)
        moves.append(view.round)
        return view.wait()

    study = {"games": ["price"], "agents": {"it": slow}, "lineups": [["it", "hardliner"]]}
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        zopa.run(study | {"repeats": 64, "concurrency": 32}, folder)
        wall = time.perf_counter() - start
    serial = 0.5 * len(moves)
    print(f"64 episodes of an async agent, 32 at once: {wall:.1f} s, of {serial:.0f} s in turn")


def env():
    for feedback in (True, False):
        games = zopa.Env([{"generate": "procurement", "families": 20}], feedback=feedback)
        print(f"Env against field, {feedback=}: {steps_a_second(games):,.0f} steps a CPU second")


def steps_a_second(games):
    """Resets are included."""
    proposal = {"Price": 120, "Delivery": "express", "Support": "basic", "Payment": "upfront"}
    reply = json.dumps(
        {"scratchpad": "Hold.", "message": "No.", "action": "propose", "deal": proposal}
    )

    def episode(seed):
        games.reset(seed=seed)
        return next(steps for steps in count(1) if games.step(reply)[2])

    steps = sum(map(episode, range(500)))
    seconds = 500 * cpu_seconds([partial(episode, seed) for seed in range(500)])
    return steps / seconds


def cards(runs=3):
    """`linear` is one of the baselines, so its card has one player less than another script's."""

    def card(words):
        with tempfile.TemporaryDirectory() as folder:
            return command("eval", *words.split(), "--out", Path(folder) / "run")

    asked = ["linear", "time:e=0.5", "time:e=0.5 --no-report", "time:e=0.5 --suite quick"]
    # In turn, so that the machine's drift falls on all alike.
    rounds = [[card(words) for words in asked] for _ in range(runs)]
    for words, found in zip(asked, zip(*rounds, strict=True), strict=True):
        cpu, _, peak = zip(*found, strict=True)
        spread = f"{statistics.median(cpu):.1f} CPU s ({min(cpu):.1f} to {max(cpu):.1f})"
        print(f"`zopa eval {words}`: {spread}, {max(peak):.0f} MB")


def commands():
    for words in (["--help"], ["solve", "tickets"]):
        print(f"`zopa {' '.join(words)}`: {min(command(*words)[1] for _ in range(5)):.2f} s")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (
            episodes,
            frontier,
            large,
            scaling,
            calls,
            deployed,
            agents,
            env,
            cards,
            commands,
        )
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
