"""How quickly `zopa serve` answers many people at once, and whether it loses anything.

uv run python benchmarks/people.py [--people 200] [--think 2] [COUNTERPART...]

Each simulated person does what the page does: joins by the open link, loads the page, follows the
events, tries three deals in the builder, moves, answers a question and asks for the debrief. All
begin their games at the same moment, with the host's page open.
 A move is answered when the page is sent the board with the
script's reply on it or, against a person, with the move itself.
"""

import argparse
import asyncio
import json
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import quantiles
from urllib.parse import urlsplit

import zopa

ROUNDS = 6


class Line:
    """One connection. A full HTTP client would take more of the CPU than the server does."""

    def __init__(self, address):
        self._address, self._reader, self._writer, self._path = address, None, None, None

    async def start(self, path, body=None):
        if self._reader is None or self._reader.at_eof():
            self._reader, self._writer = await asyncio.open_connection(*self._address, limit=2**22)
        self._path, data = path, b"" if body is None else json.dumps(body).encode()
        head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        self._writer.write(f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data)
        answer = (await self._reader.readuntil(b"\r\n\r\n")).decode().lower()
        assert answer.startswith("http/1.1 200"), answer
        return answer

    async def ask(self, path, body=None):
        try:
            head = await self.start(path, body)
        except (asyncio.IncompleteReadError, ConnectionError):  # it was closed while idle
            self._reader = None
            head = await self.start(path, body)
        length = head.partition("content-length: ")[2].split()[0]
        return await self._reader.readexactly(int(length))

    async def scene(self, holds):
        while line := await self._reader.readline():
            if line.startswith(b"event: again"):
                self._writer.close()
                self._reader = None
                await self.start(self._path)
            elif line.startswith(b"data:") and holds(scene := json.loads(line[5:])):
                return scene
        raise ConnectionError("the server hung up")


def has_the_move(scene):
    return "closing" in scene or scene.get("play", {}).get("yours")


async def person(number, door, think, against_people, start, waits):
    """Gives the messages that went with their moves."""
    rng, address, said = Random(number), (door.hostname, door.port), []
    line, events = Line(address), Line(address)
    joining = {"key": f"{number:016}", "agree": True}
    joined = json.loads(await line.ask(f"{door.path}/join?participant={number}", joining))
    seat = f"/seat/{joined['seat']}"
    await line.ask(seat)
    await events.start(f"{seat}/events")
    await start.wait()
    await line.ask(f"{seat}/ready", {})
    scene = await events.scene(lambda scene: "play" in scene)
    if against_people:  # the waiting room gives way to the seat's page
        await line.ask(seat)
    if not has_the_move(scene):
        scene = await events.scene(has_the_move)
    while "closing" not in scene:
        play = scene["play"]
        for _ in range(3):
            await asyncio.sleep(rng.uniform(0, 2 * think / 3))
            deal = [rng.randrange(800, 1000, 10), rng.randrange(2)]
            await line.ask(f"{seat}/score", {"deal": deal})
        said.append(f"person {number}, turn {play['turn']}")
        move = {"turn": play["turn"], "action": "propose", "deal": deal, "message": said[-1]}
        if play["last_turn"] and play["offers"]:
            move |= {"action": "accept", "offer": play["offers"][0]["id"]}
        sent = time.perf_counter()
        await line.ask(f"{seat}/move", move)
        saved = time.perf_counter() - sent
        scene = await events.scene(
            lambda s, turn=play["turn"]: (
                s["play"]["turn"] > turn and (against_people or has_the_move(s))
            )
        )
        waits.append((saved, time.perf_counter() - sent))
        if not has_the_move(scene):
            scene = await events.scene(has_the_move)
    await line.ask(f"{seat}/answers", {"number": str(number)})
    await line.ask(f"{seat}/debrief")
    return said


async def watch(host_url):
    """Follows the room as the host's page does."""
    link = urlsplit(host_url)
    events = Line((link.hostname, link.port))
    await events.start(f"{link.path}/events")
    await events.scene(lambda room: False)


async def crowd(links, people, think, against_people):
    url, host = links["url"], asyncio.create_task(watch(links["host_url"]))
    start, waits = asyncio.Barrier(people), []
    everyone = (
        person(n, urlsplit(url), think, against_people, start, waits) for n in range(people)
    )
    said = await asyncio.gather(*everyone)
    assert host.cancel(), "the host's page was cut off"
    return said, waits


def lost(run, said):
    """Moves and answers that the server took, and that are not in the record as they were made."""
    zopa.export(run, "people", run / "people.jsonl")
    rows = map(json.loads, (run / "people.jsonl").read_text().splitlines())
    by_person = {int(row["participant"]): row for row in rows}
    episodes, missing = {each.id: each for each in zopa.load(run).transcripts()}, 0
    for number, messages in enumerate(said):
        row = by_person[number]
        episode = episodes[row["episode"]]
        seat = episode.game.names.index(row["party"])
        missing += messages != [turn.move.message for turn in episode.turns if turn.seat == seat]
        missing += row["answer.number"] != str(number)
    return missing


def measure(counterpart, people, think, folder):
    against_people = counterpart == "human"
    study = {
        "games": ["delivery"],
        "lineups": [["human", counterpart]],
        "repeats": people // (1 + against_people),
        "protocol": {"rounds": ROUNDS},
        "people": {"questions": {"number": "Who are you?"}},
    }
    (folder / "study.json").write_text(json.dumps(study))
    words = ["serve", "study.json", "--out", "run", "--links", "open", "--json", "--no-report"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with subprocess.Popen(
        [sys.executable, "-m", "zopa", *words],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            links = json.loads(server.stdout.readline())
            said, waits = asyncio.run(crowd(links, people, think, against_people))
        finally:
            server.send_signal(signal.SIGKILL)  # so that only what was on the disk is counted
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    saved, answered = (
        quantiles(each, n=100, method="inclusive") for each in zip(*waits, strict=True)
    )
    print(
        f"{counterpart:10} {len(waits):5} moves; saved: median {saved[49]:.3f} s, 95%"
        f" {saved[94]:.3f} s; answered: median {answered[49]:.3f} s, 95% {answered[94]:.3f} s;"
        f" lost {lost(folder / 'run', said)}; audit {zopa.verify(folder / 'run')['ok']};"
        f" server {sum(after[:2]) - sum(before[:2]):.1f} CPU s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("counterparts", nargs="*", default=["human", "boulware", "expert"])
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--think", type=float, default=2, help="mean seconds over a move")
    given = parser.parse_args()
    for name in given.counterparts:
        with tempfile.TemporaryDirectory() as temporary:
            measure(name, given.people, given.think, Path(temporary))
