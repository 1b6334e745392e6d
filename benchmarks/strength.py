"""How strong `bayes` and `fair` are: python benchmarks/strength.py [FOLDER OF GAMES]

With a folder, it measures a table of `fair` seats on those games and nothing else.
"""

import argparse
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from zopa.document import Node
from zopa.episode import Episode
from zopa.game import Floats, Game
from zopa.library import generate, load_game
from zopa.referee import outcome
from zopa.seats import play_scripts, resolve_agent, take_seats

FIELD = ("boulware", "linear", "conceder", "tit-for-tat")
PAIR_GENERATORS = ("price", "procurement", "split")
FAIR_PAIRS = (
    ("price", {"category": "wide"}),
    ("price", {"category": "narrow"}),
    ("procurement", {"category": "tradeoff"}),
    ("procurement", {"category": "narrow"}),
    ("split", {}),
    ("scorable", {"parties": 2}),
)


class Closing(NamedTuple):
    episodes: int
    closed: float
    efficiency: float
    cpu_seconds: float


def generated(kind: str, count: int, seed: int, **settings: object) -> list[Game]:
    """Without the games that have no zone, where neither share nor efficiency is defined."""
    games = generate(Node(kind, "benchmark"), count, seed, Node(settings, "benchmark"))
    return [game for game in games if game.category != "no_zone"]


def play(game: Game, lineup: Sequence[str], opener: int) -> Episode:
    agents = [resolve_agent(Node(name, "benchmark"), Path()) for name in lineup]
    players = [agent.player for agent in agents]
    episode = Episode(game, opener)
    play_scripts(episode, take_seats(episode, players)[0])
    return episode


def score(episode: Episode) -> dict[str, Any]:
    transcript = episode.transcript()
    return outcome(transcript.game, transcript.ending)


def closing(games: Sequence[Game], agent: str) -> Closing:
    """One agent in every seat, with each party as opener. The time includes building tables."""
    start = time.process_time()
    episodes = [
        play(game, [agent] * len(game.parties), opener)
        for game in games
        for opener in range(len(game.parties))
    ]
    seconds = time.process_time() - start
    scores = [score(episode) for episode in episodes]
    closed = np.mean([each["status"] == "agreement" for each in scores])
    efficiency = np.mean([each["efficiency"] for each in scores if each["efficiency"] is not None])
    return Closing(len(scores), float(closed), float(efficiency), seconds / len(scores))


def shares(games: Sequence[Game], agent: str) -> Floats:
    """For each family, the mean share over the field, both seats and both openers."""

    def share(game: Game, opponent: str, seat: int, opener: int) -> float:
        lineup = (opponent, agent) if seat else (agent, opponent)
        return float(score(play(game, lineup, opener))["share"][game.names[seat]])

    cases = list(product(FIELD, (0, 1), (0, 1)))
    return np.array([np.mean([share(game, *case) for case in cases]) for game in games])


def interval(differences: Floats) -> tuple[float, float]:
    """Student's 95% interval for their mean."""
    half = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    return float(differences.mean() - half), float(differences.mean() + half)


def print_closing(title: str, games: Sequence[Game], agent: str) -> None:
    result = closing(games, agent)
    print(
        f"{title}: {result.episodes} episodes of {agent} in every seat, {result.closed:.1%} closed,"
        f" efficiency {result.efficiency:.3f}, {result.cpu_seconds:.3f} CPU s an episode"
    )


def print_shares(title: str, games: Sequence[Game]) -> None:
    ours = shares(games, "bayes")
    print(f"{title}: {len(games)} families, bayes takes {ours.mean():.3f}")
    for baseline in FIELD:
        theirs = shares(games, baseline)
        low, high = interval(ours - theirs)
        lead = f"{(ours - theirs).mean():+.3f} [{low:+.3f}, {high:+.3f}]"
        print(f"  {baseline:<12} takes {theirs.mean():.3f}; bayes leads by {lead}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="JSON or YAML game files")
    parser.add_argument("--families", type=int, default=48, help="drawn from each generator")
    parser.add_argument("--seed", type=int, default=2027, help="the agents were tuned on 101")
    args = parser.parse_args()
    if args.folder:
        files = [f for f in args.folder.glob("*") if f.suffix in (".json", ".yaml", ".yml")]
        if not files:
            parser.error(f"{args.folder} holds no game files")
        print_closing(str(args.folder), [load_game(file) for file in sorted(files)], "fair")
        return
    print_closing("scorable", generated("scorable", args.families, args.seed), "fair")
    for kind, settings in FAIR_PAIRS:
        games = generated(kind, args.families, args.seed, **settings)
        print_closing(f"{kind} {settings}", games, "fair")
    for kind in PAIR_GENERATORS:
        games = generated(kind, args.families, args.seed)
        print_shares(kind, games)
        print_closing("  self-play", games, "bayes")


if __name__ == "__main__":
    main()
