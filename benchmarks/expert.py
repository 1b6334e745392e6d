"""How strong `expert` is: python benchmarks/expert.py {populations,itself,anac}

benchmarks/RESULTS.md gives the method and the results.
"""

import argparse
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import stats

from zopa.document import Node
from zopa.episode import Episode
from zopa.game import Deal, Floats, Game
from zopa.library import generate, load_game
from zopa.protocol import Move, View
from zopa.referee.metrics.standard import as_share
from zopa.scripts.bids import bids
from zopa.seats import Scripted, play_scripts, resolve_agent, take_seats
from zopa.theory import geometry

CLASSICS = ("boulware", "linear", "conceder", "tit-for-tat")
GENERATORS = ("price", "procurement", "split")
ANAC = ("HardHeaded", "CUHKAgent", "Atlas3Agent", "AgentGG", "PonPokoAgent", "MICROAgent")


@cache
def named(name: str) -> Scripted:
    player = resolve_agent(Node(name, "benchmark"), Path()).player
    assert isinstance(player, Scripted)
    return player


def ideal(game: Game, seat: int) -> float:
    return (geometry(game).ideal or (0, 0))[seat]


def with_rounds(game: Game, rounds: int) -> Game:
    return replace(game, rules=replace(game.rules, rounds=rounds))


def generated(kind: str, count: int, seed: int) -> list[Game]:
    """Without the games that have no zone, where share is not defined."""
    if kind == "tastes":
        return [tastes(Random(f"{seed}/{k}")) for k in range(count)]
    games = generate(Node(kind, "benchmark"), count, seed, Node({}, "benchmark"))
    return [game for game in games if game.category != "no_zone"]


def tastes(rng: Random) -> Game:
    """Like a competition's domain: listed issues, with weights and values drawn for each side."""
    issues = {f"I{i}": list("abcde"[: rng.randint(3, 5)]) for i in range(rng.randint(3, 5))}

    def party(name: str) -> dict[str, object]:
        weights = {issue: rng.randint(2, 20) for issue in issues}
        scores = {i: {o: weights[i] * rng.randint(0, 10) for o in issues[i]} for i in issues}
        best = sum(max(each.values()) for each in scores.values())
        return {"name": name, "threshold": int(best * rng.choice((0, 0.3))), "scores": scores}

    return load_game({"issues": issues, "parties": [party("A"), party("B")]})


def play(game: Game, players: Sequence[Scripted], opener: int, seed: int) -> Deal | None:
    episode = Episode(game, opener, seed)
    play_scripts(episode, take_seats(episode, players)[0])
    return episode.table.deal


def share(game: Game, deal: Deal | None, seat: int) -> float:
    return 0.0 if deal is None else as_share(game, seat, game.sheets[seat].surplus(deal)) or 0.0


class Temperament(NamedTuple):
    """Surpluses are fractions of the counterpart's best."""

    floor: float
    opening: float
    power: float
    reciprocity: float = 0.0
    noise: float = 0.0
    whim: float = 0.0  # the chance of walking on any turn
    least_step: float = -math.inf  # a smaller concession, as a part of the gap, is a slight
    patience: int = 0  # the slights in a row at which it may walk
    caves: bool = False
    trades: bool = False


def log_uniform(rng: Random, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def guarded(rng: Random, zone: float) -> Temperament:
    """Keeps up to half of its best, and may leave at any time."""
    floor, opening = rng.uniform(0, 0.5), rng.uniform(0.7, 1)
    return Temperament(
        floor, opening, log_uniform(rng, 0.5, 4), whim=rng.uniform(0, 0.06), trades=True
    )


def touchy(rng: Random, zone: float) -> Temperament:
    """Keeps up to half of the zone, returns concessions, and walks away from small ones."""
    return Temperament(
        floor=zone * rng.uniform(0, 0.5),
        opening=rng.uniform(0.5 + zone / 2, 1),
        power=log_uniform(rng, 1, 6),
        reciprocity=rng.uniform(0.3, 1),
        least_step=rng.uniform(0.01, 0.08),
        patience=rng.randint(2, 3),
        trades=rng.random() < 0.5,
    )


def erratic(rng: Random, zone: float) -> Temperament:
    """Noisy. A third are hardliners, and half take any gain on their last turn."""
    hard = rng.random() < 1 / 3
    floor = zone * (rng.uniform(0.5, 0.9) if hard else rng.uniform(0, 0.4))
    return Temperament(
        floor=floor,
        opening=floor if hard else rng.uniform(zone, 1),
        power=log_uniform(rng, 0.3, 8),
        noise=rng.uniform(0.02, 0.12),
        least_step=0.001,
        patience=rng.randint(3, 8),
        caves=rng.random() < 0.5,
    )


def tough(rng: Random, zone: float) -> Temperament:
    """Like a competition's agents: stays near its best until the very end, and never walks."""
    floor, power = rng.uniform(0, 0.6) * zone, log_uniform(rng, 4, 40)
    return Temperament(floor, 1, power, noise=0.03, trades=True, caves=rng.random() < 0.3)


class Counterpart:
    """`zone` is its ideal as a fraction of its best, which no ordinary seat could know."""

    def __init__(self, draw: Callable[[Random, float], Temperament], game: Game, view: View):
        self.kind = draw(view.rng, ideal(game, view.seat) / view.sheet.best)
        self.offered: list[float] = []
        self.aim, self.slights = 1.0, 0

    def __call__(self, view: View) -> Move:
        kind, sheet, rng, offered = self.kind, view.sheet, view.rng, self.offered
        offer = next((each for each in view.offers if each.proposer != view.seat), None)
        if offer:
            worth = sheet.surplus(offer.deal) / sheet.best
            slight = bool(offered) and worth - max(offered) < kind.least_step * (self.aim - worth)
            self.slights = self.slights + 1 if slight else 0
            offered.append(worth)
        clock = view.board.elapsed(view.seat, view.round)
        own_pace = (kind.opening - kind.floor) * clock**kind.power * (1 - kind.reciprocity / 2)
        returned = kind.reciprocity * max(offered[-1] - offered[0], 0) if offered else 0
        aim = kind.opening - own_pace - returned + rng.gauss(0, kind.noise)
        self.aim = min(max(aim, kind.floor), 1)
        enough = self.aim if view.turns_left else 0 if kind.caves else kind.floor
        if offer and offered[-1] >= enough:
            return view.accept(offer)
        if rng.random() < kind.whim + 0.6 * (0 < kind.patience <= self.slights):
            return view.walk()
        return view.propose(self._deal(view, {1 - view.seat: offer.deal} if offer else {}))

    def _deal(self, view: View, targets: dict[int, Deal]) -> Deal:
        """One who trades takes, of several deals near its aim, the nearest to the last offer."""
        sheet, space = view.sheet, view.space
        margins = (0, 0.02, 0.04, 0.06, 0.08) if self.kind.trades and targets else (0,)
        deals = [bids(sheet).cheapest((self.aim + m) * sheet.best, targets) for m in margins]
        wanted = space.indices(next(iter(targets.values()), 0))

        def distance(deal: Deal) -> float:
            pairs = zip(space.indices(deal), wanted, space.shape, strict=True)
            return sum(abs(a - b) / size for a, b, size in pairs)

        return min(deals, key=distance)


def populations() -> dict[str, list[Scripted]]:
    drawn = {
        f.__name__: [Scripted({}, partial(Counterpart, f))]
        for f in (guarded, touchy, erratic, tough)
    }
    return {"field": [named("field")], **drawn, "classics": [named(name) for name in CLASSICS]}


class Case(NamedTuple):
    game: Game
    seat: int
    opener: int
    seed: int


def cases(families: int, seed: int) -> list[Case]:
    """Four for each game, with both seats and both openers, at a deadline of 4 to 14 rounds."""
    rng = Random(seed)
    games = [game for kind in GENERATORS for game in generated(kind, families, seed)]
    timed = [with_rounds(game, rng.randint(4, 14)) for game in games]
    return [Case(*each, rng.getrandbits(32)) for each in product(timed, (0, 1), (0, 1))]


def shares(agent: Scripted, opponents: Sequence[Scripted], tests: Sequence[Case]) -> Floats:
    """The agent's mean share in each game."""
    found = []
    for game, seat, opener, seed in tests:
        opponent = opponents[seed % len(opponents)]
        deal = play(game, (opponent, agent) if seat else (agent, opponent), opener, seed)
        found.append(share(game, deal, seat))
    return np.asarray(np.reshape(found, (-1, 4)).mean(axis=1))


def lead(ours: Floats, theirs: Floats) -> str:
    """The mean difference, and half of Student's 95% interval over games."""
    half = stats.t.ppf(0.975, len(ours) - 1) * stats.sem(ours - theirs)
    return f"{(ours - theirs).mean():+.3f} ± {half:.3f}"


def print_populations(args: argparse.Namespace) -> None:
    tests = cases(args.families, args.seed)
    print(f"Mean share over {len(tests)} episodes in {len(tests) // 4} games")
    for title, opponents in populations().items():
        classics = {name: shares(named(name), opponents, tests) for name in CLASSICS}
        start = time.process_time()
        ours = shares(named("expert"), opponents, tests)
        milliseconds = (time.process_time() - start) / len(tests) * 1000
        print(
            f"{title:<9} expert {ours.mean():.3f},",
            *(f"{name} {each.mean():.3f}," for name, each in classics.items()),
            f"lead over the best {lead(ours, max(classics.values(), key=np.mean))},",
            f"{milliseconds:.1f} CPU ms an episode",
        )


def print_itself(args: argparse.Namespace) -> None:
    pair, deadlines = [named("expert")] * 2, (2, 4, 6, 10, 14, 40)
    print("Games with a zone that close, at", *deadlines, "rounds")
    for kind in GENERATORS:
        games = generated(kind, args.families, args.seed)
        for category in dict.fromkeys(game.category for game in games):
            chosen = list(product((game for game in games if game.category == category), (0, 1)))
            closed = (
                np.mean([play(with_rounds(g, n), pair, o, 0) is not None for g, o in chosen])
                for n in deadlines
            )
            print(f"{kind} {category} ({len(chosen)}):", *(f"{each:.0%}" for each in closed))


def round_robin(games: Sequence[Game], names: Sequence[str], seed: int) -> dict[str, float]:
    """Each pair meets twice in each game, and swaps seats. Each of the two opens once."""
    found: defaultdict[str, list[float]] = defaultdict(list)
    for (k, game), pair in product(enumerate(games), combinations(names, 2)):
        for lineup in (pair, pair[::-1]):
            deal = play(game, [named(name) for name in lineup], k % 2, seed + k)
            for seat, name in enumerate(lineup):
                found[name].append(share(game, deal, seat))
    return {name: float(np.mean(each)) for name, each in found.items()}


def print_anac(args: argparse.Namespace) -> None:
    games = [load_game(file) for file in args.games]
    games = games or [g for kind in GENERATORS for g in generated(kind, args.families, args.seed)]
    names = ["expert", "boulware", *(f"negmas:{name}" for name in args.agents)]
    for rounds in (10, 40):
        means = round_robin([with_rounds(game, rounds) for game in games], names, args.seed)
        ranked = sorted(means, key=means.__getitem__, reverse=True)
        print(f"{len(games)} games, {rounds} rounds:", *(f"{n} {means[n]:.3f}," for n in ranked))


def main() -> None:
    measures = {
        "populations": print_populations,
        "itself": print_itself,
        "anac": print_anac,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("games", nargs="*", type=Path, help="for anac: two-party game files")
    parser.add_argument("--agents", nargs="+", default=ANAC, help="for anac")
    parser.add_argument("--families", type=int, default=64, help="drawn from each generator")
    parser.add_argument("--seed", type=int, default=3031, help="expert was tuned on 101")
    args = parser.parse_args()
    measures[args.measure](args)


if __name__ == "__main__":
    main()
