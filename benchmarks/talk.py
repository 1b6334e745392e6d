"""The speed of importing chats, the card of an agent that only talks, and a model as reader.

uv run python benchmarks/talk.py speed
uv run python benchmarks/talk.py card SUITE SCRIPT
uv run python benchmarks/talk.py model READER URL CHATS LOG...
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import zopa
from zopa.game import game_document
from zopa.library import load_game

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from talkers import LEADS, OFFERS, TAILS, play_on, speaking_for

SHORT = 3  # messages; a local model takes many seconds for each
CHATTER = "It has been kept indoors and runs well, though the cover shows some wear. "


def write_log(path: Path, chats: int, messages: int, padding: int) -> None:
    """Each chat has a game of its own, and no message is likely to recur."""
    rng, game = Random(0), game_document(load_game("price"))
    with path.open("w") as file:
        for number in range(chats):
            offers = (
                rng.choice(OFFERS).format(f"${rng.randint(500, 1200)}") for _ in range(messages - 1)
            )
            texts = [rng.choice(LEADS) + CHATTER * padding + o + rng.choice(TAILS) for o in offers]
            said = [
                {"party": ("Buyer", "Seller")[turn % 2], "text": text}
                for turn, text in enumerate([*texts, "Okay, it's a deal."])
            ]
            record = {"id": number, "game": {**game, "name": f"ad-{number}"}, "messages": said}
            file.write(json.dumps(record) + "\n")


def speed(folder: Path) -> None:
    for chats, messages, padding in (
        (10_000, 20, 0),
        (1, 2, 1_000),
        (1, 2, 10_000),
        (1, 2_000, 1),
        (1, 20_000, 1),
    ):
        write_log(log := folder / "log.jsonl", chats, messages, padding)
        out, start = folder / f"{chats}-{messages}-{padding}.jsonl", time.process_time()
        read = zopa.import_chat(log, out)["read"]
        seconds, size = time.process_time() - start, log.stat().st_size / 1e6
        print(f"{chats:,} chats of {messages:,}, {size:.1f} MB: {seconds:.2f} CPU s, {read:,} read")


def card(folder: Path, suite: str, script: str) -> None:
    own = zopa.evaluate(script, suite=suite, out=folder / "own")
    talked = zopa.evaluate(speaking_for(script, folder / "own"), suite=suite, out=folder / "talked")
    expected, found = play_on(own), play_on(talked)
    print("negotiations:", talked["episodes"], "unknown:", talked["unknown_reasons"])
    print("parts that differ:", [key for key in expected if expected[key] != found[key]])
    for flag, row in talked["failures"].items():
        if flag not in found["failures"]:
            print(f"{flag}: {row['count']} of {row['of']}")


def model(_: Path, reader: str, url: str, chats: str, *logs: str) -> None:
    """The logs' records have `expected`. The answers are kept, so the sample can grow later."""
    lines = [line for log in logs for line in Path(log).read_text().splitlines()]
    lines = [line for line in lines if len(json.loads(line)["messages"]) <= SHORT]
    Random(0).shuffle(lines)
    (folder := Path("runs", "model-reader")).mkdir(parents=True, exist_ok=True)
    (log := folder / "sample.jsonl").write_text("\n".join(lines[: int(chats)]))
    for name, each in (("model", reader), ("rules", "rules")):
        out = folder / f"{name}.jsonl"
        summary = zopa.import_chat(log, out, reader=each, base_url=url, concurrency=1)
        print(name, dict(Counter(map(verdict, zopa.score(out)))), summary["reasons"])


def verdict(scores: dict) -> str:
    if not scores["known"]:
        return "unknown"
    return "right" if scores["deal"] == scores["labels"]["expected"]["deal"] else "wrong"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        {"speed": speed, "card": card, "model": model}[sys.argv[1]](Path(scratch), *sys.argv[2:])
