"""How often the rules reader is right, wrong and unsure, on talks whose outcome was recorded.

uv run python benchmarks/readers.py DATA

DATA holds chats/*.jsonl, where each chat has an `expected` deal, and casino/casino.json. Each set
is cut in two by a hash of the id. The rules were written on the first half.
"""

import hashlib
import json
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import zopa
from zopa.document import Node
from zopa.episode import read_transcripts
from zopa.game import parse_game
from zopa.game.writing import game_document
from zopa.interop.casino import read_casino
from zopa.talk import ChatSetting, Message
from zopa.talk.rules import read_chat

UNKNOWN = "unknown"
FORMAL = ("Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away")
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def half(chat):
    return ("first", "second")[hashlib.sha256(chat["id"].encode()).digest()[0] % 2]


def casino_chats(path):
    """The dialogues without their formal moves. None is left out."""
    dialogues = json.loads(path.read_text(encoding="utf-8"))
    for dialogue, played in zip(dialogues, read_casino(path).transcripts, strict=True):
        said = (line for line in dialogue["chat_logs"] if line["text"] not in FORMAL)
        yield {
            "id": str(dialogue["dialogue_id"]),
            "game": game_document(played.game),
            "messages": [{"party": line["id"], "text": line["text"]} for line in said],
            "expected": {"deal": played.deal},
        }


def by_rules(chats):
    """Through the import, which is not shown the answers."""
    with tempfile.TemporaryDirectory() as folder:
        log, out = Path(folder, "log.jsonl"), Path(folder, "out.jsonl")
        bare = ({key: chat[key] for key in ("id", "game", "messages")} for chat in chats)
        log.write_text("\n".join(map(json.dumps, bare)), encoding="utf-8")
        zopa.import_chat(log, out)
        return [UNKNOWN if each.status == UNKNOWN else each.deal for each in read_transcripts(out)]


def last_number(chat):
    numbers = NUMBER.findall(" ".join(message["text"] for message in chat["messages"]))
    return {"Price": float(numbers[-1].replace(",", ""))} if numbers else None


def tally(chats, outcomes):
    """Any outcome but the recorded one is wrong. Unknowns are also counted among the deals."""
    counts = Counter()
    for chat, outcome in zip(chats, outcomes, strict=True):
        expected = chat["expected"]
        counts[
            UNKNOWN if outcome == UNKNOWN else "right" if outcome == expected["deal"] else "wrong"
        ] += 1
        counts["deals"] += expected["deal"] is not None
        counts["unknown deals"] += outcome == UNKNOWN and expected["deal"] is not None
    return counts


def show(name, chats, outcomes):
    counts, size = tally(chats, outcomes), len(chats)
    cells = (f"{counts[k]:4} {counts[k] / size:6.1%}" for k in ("right", "wrong", UNKNOWN))
    print(f"{name:32}{size:5}", *cells, f"{counts['unknown deals']} of {counts['deals']}", sep="  ")


def microseconds(chats):
    """For a message, in CPU time: the better of two passes."""
    logs = []
    for chat in chats:
        setting = ChatSetting.of(parse_game(Node(chat["game"], "game")))
        said = [Message(setting.names.index(m["party"]), m["text"]) for m in chat["messages"]]
        logs.append((setting, said))
    passes = []
    for _ in range(2):
        start = time.process_time()
        for setting, said in logs:
            read_chat(setting, said)
        passes.append(time.process_time() - start)
    return 1e6 * min(passes) / sum(len(said) for _, said in logs)


def main(data):
    sets = {
        path.stem: [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for path in sorted(data.glob("chats/*.jsonl"))
    }
    sets["casino"] = list(casino_chats(data / "casino" / "casino.json"))
    print(f"{'':32}chats  {'right':>11}  {'wrong':>11}  {UNKNOWN:>11}  unknown deals")
    for name, chats in sets.items():
        for part in ("first", "second"):
            some = [chat for chat in chats if half(chat) == part]
            show(f"{name}, {part} half", some, by_rules(some))
        show("  always no deal", chats, [None] * len(chats))
        if "Price" in chats[0]["game"]["issues"]:
            show("  the last number", chats, map(last_number, chats))
        print(f"  {microseconds(chats):.0f} microseconds a message")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
