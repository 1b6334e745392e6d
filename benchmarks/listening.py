"""What the listener hears from people, and what words are worth against `field`.

    python benchmarks/listening.py casino CASINO.json [--half 0|1] [--show]

CaSiNo's dialogues fall into halves by whether their id is even. The listener was written on half 0,
and `--show`, which prints the mistakes, should be used only there.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from zopa.interop.casino import read_casino
from zopa.talk.listener import Listener


def on_casino(path, half, show=False):
    """Every message in which a top priority is heard counts. Two issues at once count as wrong."""
    counts = Counter()
    dialogues = json.loads(path.read_text(encoding="utf-8"))
    for dialogue, played in zip(dialogues, read_casino(path).transcripts, strict=True):
        if dialogue["dialogue_id"] % 2 != half:
            continue
        game, listener = played.game, Listener(played.game.space)
        names = [issue.name for issue in game.space.issues]
        ranks = [dialogue["participant_info"][party]["value2issue"] for party in game.names]
        for line in dialogue["chat_logs"]:
            seat = game.names.index(line["id"])
            heard = listener.hear(seat, line["text"])
            for rank, issues, key in (("High", heard.most, ""), ("Low", heard.least, "least ")):
                right = issues == {names.index(ranks[seat][rank])}
                counts[f"{key}heard"] += bool(issues)
                counts[f"{key}right"] += right
                if show and issues and not right:
                    said = [names[issue] for issue in issues]
                    print(f"{rank} is {ranks[seat][rank]}, heard {said}: {line['text']}")
        for seat, rank in enumerate(ranks):
            most = listener.priorities(seat).most
            counts["speakers"] += 1
            counts["speakers heard"] += bool(most)
            counts["speakers right"] += most == {names.index(rank["High"])}
    return counts


def casino(options):
    counts = on_casino(options.file, options.half, options.show)
    for title, part, whole in (
        ("Top priorities heard that are right", "right", "heard"),
        ("Speakers from whom one is heard", "speakers heard", "speakers"),
        ("Of those, right at the end", "speakers right", "speakers heard"),
        ("Lowest priorities heard that are right", "least right", "least heard"),
    ):
        print(f"{title}: {counts[part]} of {counts[whole]}, {counts[part] / counts[whole]:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    people = commands.add_parser("casino")
    people.add_argument("file", type=Path)
    people.add_argument("--half", type=int, choices=(0, 1), default=1)
    people.add_argument("--show", action="store_true")
    people.set_defaults(run=casino)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
