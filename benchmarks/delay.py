"""What `expert` gains by heeding a discount: python benchmarks/delay.py

benchmarks/RESULTS.md gives the method and the results.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from zopa.document import Node
from zopa.episode import Episode
from zopa.library import generate
from zopa.referee import outcome
from zopa.seats import play_scripts, resolve_agent, take_seats
from zopa.theory import geometry


def share(game, number, opponent, discount, told):
    """The seats are `told` a discount, and the deal is scored with the true one."""
    played, scored = (
        replace(game, rules=replace(game.rules, rounds=4 + number % 11, discount=each))
        for each in (told, discount)
    )
    seat, episode = number // 2 % 2, Episode(played, number // 4 % 2, number)
    names = ["expert" if each == seat else opponent for each in range(2)]
    players = [resolve_agent(Node(name, ""), Path()).player for name in names]
    play_scripts(episode, take_seats(episode, players)[0])
    return outcome(scored, episode.transcript().ending)["share"][game.names[seat]]


if __name__ == "__main__":
    kinds = (Node(kind, "") for kind in ("price", "procurement"))
    drawn = [game for kind in kinds for game in generate(kind, 60, 902, Node({}, ""))]
    games = [game for game in drawn if min(geometry(game).ideal or [0]) > 0]
    for opponent, discount in product(("expert", "field", "linear"), (0.9, 0.7)):
        unaware, aware = (
            np.array([share(game, n, opponent, discount, told) for n, game in enumerate(games)])
            for told in (1, discount)
        )
        error = (aware - unaware).std(ddof=1) / len(games) ** 0.5
        figures = " | ".join(f"{each:.3f}" for each in (unaware.mean(), aware.mean(), error))
        print(f"| `{opponent}` | {discount} | {figures} |")
