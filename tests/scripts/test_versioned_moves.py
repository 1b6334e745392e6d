"""A script's version labels its runs, so its moves may change only together with its version.

After such a change, run this file to record the new digests.
"""

import hashlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

import zopa
from zopa.library import load_game
from zopa.scripts import SCRIPTS

STORED = Path(__file__).parents[1] / "stored" / "script-moves.json"
NAMES = [
    *("boulware", "linear", "conceder", "time:e=0.5", "tit-for-tat", "blind", "hardliner"),
    *("random", "anchor", "bayes", "fair", "oracle", "fair-oracle"),
]


def drawn(parties, seed, issues=2, veto=None, **protocol):
    """Unrelated sheets over a price and some listed issues."""
    rng, options = Random(seed), ["a", "b", "c"]
    listed = {f"I{i}": options for i in range(issues)}

    def party(seat):
        scores = {issue: {o: rng.randint(0, 40) for o in options} for issue in listed}
        scores["Price"] = dict(zip((0, 6), rng.sample([0, rng.randint(20, 60)], 2), strict=True))
        threshold = rng.randint(10, 25) * (issues + 1)
        return {"name": f"P{seat}", "threshold": threshold, "veto": seat == veto, "scores": scores}

    return {
        "name": "drawn",
        "issues": {"Price": {"min": 0, "max": 6}, **listed},
        "parties": [party(seat) for seat in range(parties)],
        "protocol": protocol,
    }


def with_a_walker(game):
    game["parties"][-1]["threshold"] = 1_000
    return game


GAMES = {
    "price": "price",
    "too many deals to list": drawn(2, 0, issues=11, rounds=2),
    "sealed": drawn(2, 1, rounds=4, sealed_openings=True, offers="standing"),
    "discounted": drawn(2, 2, rounds=5, opening="middle", discount=0.9, breakdown_risk=0.05),
    "final vote": drawn(2, 3, rounds=3, order="rotating", final_vote=True),
    "three": drawn(3, 4, rounds=4),
    "three, sealed": drawn(3, 5, rounds=3, sealed_openings=True, quorum=2, final_vote=True),
    "four, one walks": with_a_walker(drawn(4, 6, veto=1, rounds=3, offers="standing")),
    "five, quorum and veto": drawn(5, 7, veto=0, rounds=3, quorum=4, order="rotating"),
    "five, standing": drawn(5, 8, rounds=3, offers="standing", order="rotating", final_vote=True),
}


def digest(game, script):
    """Of the script against itself, and in two mixed tables with other openers and seeds."""
    rng, seats = Random(script), len(game.parties)
    lineups = [[script] * seats]
    for seat in (0, seats - 1):
        lineups.append([script if s == seat else rng.choice(NAMES[:8]) for s in range(seats)])
    played = []
    for number, lineup in enumerate(lineups):
        opener = game.names[rng.randrange(seats)]
        transcript = zopa.play(game, lineup, opener=opener, seed=number)
        moves = [(t.seat, t.move.action, t.move.deal, t.move.offer_id) for t in transcript.turns]
        played.append([moves, transcript.status])
    return hashlib.sha256(json.dumps(played).encode()).hexdigest()[:12]


def digests(source, each=map):
    game = load_game(source)
    labels = [f"{name}, version {SCRIPTS[name.partition(':')[0]].version}" for name in NAMES]
    return dict(zip(labels, each(lambda script: digest(game, script), NAMES), strict=True))


@pytest.mark.parametrize("name", GAMES)
def test_every_script_makes_the_moves_of_its_version(name):
    assert digests(GAMES[name]) == json.loads(STORED.read_text())[name]


@pytest.mark.parametrize("name", ["sealed", "four, one walks"])
def test_threads_that_share_a_game_make_the_same_moves(name):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(NAMES)) as pool:
            found = digests(GAMES[name], pool.map)
    finally:
        sys.setswitchinterval(interval)
    assert found == json.loads(STORED.read_text())[name]


if __name__ == "__main__":
    recorded = {name: digests(source) for name, source in GAMES.items()}
    STORED.write_text(json.dumps(recorded, indent=1) + "\n")
