"""Small games and transcripts for tests, and strategies that draw them."""

import copy
import json
from pathlib import Path

from hypothesis import strategies as st

from zopa.episode import Transcript, Turn, ending_of, read_transcripts
from zopa.library import load_game
from zopa.protocol import Move, Table

LEASE = {
    "name": "lease",
    "issues": {"Term": ["1 year", "3 years", "5 years"], "Rent": {"min": 60, "max": 100}},
    "parties": [
        {
            "name": "Tenant",
            "threshold": 20,
            "scores": {
                "Term": {"1 year": 30, "3 years": 15, "5 years": 0},
                "Rent": {60: 70, 100: 0},
            },
        },
        {
            "name": "Landlord",
            "threshold": 35,
            "scores": {
                "Term": {"1 year": 0, "3 years": 30, "5 years": 45},
                "Rent": {60: 0, 80: 40, 100: 55},
            },
        },
    ],
}


def lease(**protocol):
    return copy.deepcopy(LEASE) | {"protocol": protocol}


def haggle(limit=70, cost=30, step=1, **protocol):
    """A price from 0 to 100."""
    return {
        "name": "haggle",
        "issues": {"Price": {"min": 0, "max": 100, "step": step}},
        "parties": [
            {"name": "Buyer", "threshold": 0, "scores": {"Price": {0: limit, 100: limit - 100}}},
            {"name": "Seller", "threshold": 0, "scores": {"Price": {0: -cost, 100: 100 - cost}}},
        ],
        "protocol": protocol,
    }


def council(seats=3, vetoes=(), **protocol):
    """Parties A, B, C... who are all cleared by each of three plans."""
    scores = {"Plan": {"x": 1, "y": 2, "z": 3}}
    parties = [
        {"name": chr(65 + i), "threshold": 0, "veto": i in vetoes, "scores": scores}
        for i in range(seats)
    ]
    return {"issues": {"Plan": ["x", "y", "z"]}, "parties": parties, "protocol": protocol}


def study(agent, repeats=1, opponent="conceder", **keys):
    """`repeats` episodes of two rounds, in each of which `agent` is asked twice."""
    parts = {"games": [haggle(rounds=2)], "agents": {"it": agent}}
    return {"name": "s", **parts, "lineups": [["it", opponent]], "repeats": repeats, **keys}


def record(game, *turns, **keys):
    """A transcript from turns such as ("Buyer", "propose", {"Price": 40}, "a message")."""
    entries = []
    for party, action, *rest in turns:
        fields = ("deal" if action == "propose" else "offer_id", "message")
        entries.append({"party": party, "action": action, **dict(zip(fields, rest, strict=False))})
    path = Path("record.json")
    path.write_text(json.dumps({"game": game, "turns": entries, **keys}))
    return next(read_transcripts(path))


@st.composite
def protocols(draw, seats):
    rounds = draw(st.integers(0, 4))
    return {
        "rounds": rounds,
        "order": draw(st.sampled_from(["fixed", "rotating"])),
        "offers": draw(st.sampled_from(["latest", "standing"])),
        "quorum": draw(st.sampled_from(["all", *range(1, seats + 1)])),
        "final_vote": rounds == 0 or draw(st.booleans()),
        "talk": draw(st.booleans()),
        "discount": draw(st.sampled_from([1, 0.9])),
        "opening": draw(st.sampled_from([None, None, "middle"])),
        "sealed_openings": rounds > 0 and draw(st.sampled_from([False, False, True])),
    }


@st.composite
def documents(draw, seats=(2, 4), any_protocol=True):
    """Few distinct points, mostly in tenths, so that ties and float error are both common."""
    unit = draw(st.sampled_from([10, 10, 1]))
    points = st.integers(-3, 9).map(lambda n: n / unit)
    shapes = draw(st.lists(st.tuples(st.booleans(), st.integers(2, 4)), min_size=1, max_size=3))
    issues, keys = {}, {}
    for i, (listed, size) in enumerate(shapes):
        options = [f"o{k}" for k in range(size)]
        issues[f"I{i}"] = options if listed else {"min": 1, "max": 1 + size / 2, "step": 0.5}
        keys[f"I{i}"] = options if listed else [1, 1.7, 1 + size / 2]
    count = draw(st.integers(*seats))
    parties = [
        {
            "name": f"Party{seat}",
            "threshold": draw(points),
            "base": draw(st.sampled_from([0, 0.1])),
            "veto": any_protocol and draw(st.sampled_from([False, False, True])),
            "scores": {name: {key: draw(points) for key in each} for name, each in keys.items()},
        }
        for seat in range(count)
    ]
    protocol = draw(protocols(count)) if any_protocol else {}
    return {"name": "drawn", "issues": issues, "parties": parties, "protocol": protocol}


def games(**options):
    return documents(**options).map(load_game)


def legal_moves(game, board):
    moves = [Move("none"), Move("walk")]
    moves += [Move(a, offer_id=o.id) for o in board.votable for a in ("accept", "reject")]
    if "propose" in board.actions:
        moves += [Move("propose", deal) for deal in range(game.space.size)]
    return moves


def play_at_random(game, dice):
    """Any legal move at all, below the threshold too, with actions about equally likely."""
    seats = range(len(game.parties))
    opener = dice.choice(seats)
    order = dice.sample(seats, len(seats)) if game.rules.sealed_openings else []
    table, turns = Table(game, opener, order), []
    while table.status is None:
        moves = legal_moves(game, table.board)
        action = dice.choice([*sorted({m.action for m in moves} - {"walk"})] * 4 + ["walk"])
        turns.append(Turn(table.seat, dice.choice([m for m in moves if m.action == action])))
        table.apply(turns[-1].move)
    return Transcript(game, turns, ending_of(table), "random", opener, sealed_order=order)
