"""Whether the card's population rewards good play: python benchmarks/population.py MEASURE

`shares` scores plain rules against each temperament, `schedule` searches for the best fixed one,
`ranking` compares the card's order of ten agents with other populations', and `ranges` widens an
issue's range. benchmarks/RESULTS.md gives the results.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

import expert
import numpy as np
from scipy import stats
from strangers import Stranger

from zopa.document import Node
from zopa.episode import Episode
from zopa.game import Floats, Game
from zopa.library import generate
from zopa.library.sources import card_games
from zopa.opponents import given_anchor
from zopa.protocol import Move, View
from zopa.scripts import SCRIPTS
from zopa.scripts.bids import bids
from zopa.scripts.concession import ConcessionStrategy, TimeDependent
from zopa.scripts.temperaments import KINDS, draw_type
from zopa.seats import play_scripts
from zopa.theory import geometry

CLASSICS = ("boulware", "linear", "conceder", "tit-for-tat")
# The card's games with a zone, in its proportions.
MIX = (
    ("price", "wide", 4),
    ("price", "narrow", 4),
    ("procurement", "tradeoff", 6),
    ("procurement", "narrow", 3),
    ("split", "split", 6),
)

Maker = Callable[[View], Any]
"""Makes a player for one episode."""
Opponent = Callable[[Game, View], Callable[[View], Move]]


class Case(NamedTuple):
    game: Game
    seat: int
    opener: int
    seed: int


class Stonewall(ConcessionStrategy):
    """Repeats its opening, and takes what is there on its last turn."""

    def aim(self, view: View) -> float:
        return self.anchor


class Sham(ConcessionStrategy):
    """Creeps from its opening to half of it, and accepts nothing until its last turn."""

    def aim(self, view: View) -> float:
        return self.anchor * (1 - view.board.elapsed(view.seat, view.round) / 2)

    def enough(self, view: View, aim: float) -> float:
        return np.inf if view.turns_left else 0


class FirstOffer(TimeDependent):
    """Concedes evenly, and takes the first offer that clears it."""

    def enough(self, view: View, aim: float) -> float:
        return 0


PLAYERS: dict[str, Maker] = {
    **{name: SCRIPTS[name].make for name in ("expert", *CLASSICS, "random", "mute", "blind")},
    "stonewall": Stonewall,
    "sham": Sham,
    "first-offer": FirstOffer,
}


def seat_of(make: Maker) -> Opponent:
    return lambda game, view: make(view).move


FIELD = seat_of(SCRIPTS["field"].make)


def contract(price: tuple[int, int], extras: bool = False, volume: bool = False) -> dict[str, Any]:
    """A buyer who would pay about 110, and a seller whose cost is 97 to 103."""
    low, high = price
    issues: dict[str, Any] = {"Price": {"min": low, "max": high}}
    per = ["Price", "Volume"] if volume else ["Price"]
    worths = [[{"points": -1, "per": per}], [{"points": 1, "per": per}]]
    if volume:
        issues["Volume"] = {"min": 1, "max": 5}
    units = {"per": ["Volume"]} if volume else {}
    worths[0].append({"points": 110, **units})
    worths[1].append({"points": {"between": [-103, -97]}, **units})
    terms = {"Delivery": (6, [-3, -1]), "Support": (2, [-7, -3]), "Payment": (4, [-6, -2])}
    for name, (worth, cost) in terms.items() if extras else ():
        issues[name] = ["basic", "premium"]
        worths[0].append({"points": worth, "when": {name: "premium"}, **units})
        worths[1].append({"points": {"between": cost}, "when": {name: "premium"}, **units})
    parties = [
        {"name": name, "threshold": 0, "interactions": each}
        for name, each in zip(("Buyer", "Seller"), worths, strict=True)
    ]
    return {"name": "contract", "issues": issues, "parties": parties, "protocol": {"rounds": 8}}


def seated(games: Sequence[Game], count: int, seed: int) -> list[Case]:
    """Seats and openers take turns. Games without a zone have no share, and are left out."""
    rng, seats = Random(seed), len(games[0].parties)
    cases = [
        Case(games[k % len(games)], rng.randrange(seats), rng.randrange(seats), rng.getrandbits(32))
        for k in range(count)
    ]
    return [case for case in cases if ideal(case) > 0]


def card_cases(count: int, seed: int) -> list[Case]:
    rng, games = Random(seed), []
    for name, category, part in MIX:
        settings = Node({"category": category}, "")
        games += generate(Node(name, ""), max(count * part // 92, 1), seed, settings)
    timed = [replace(g, rules=replace(g.rules, rounds=rng.randint(4, 14))) for g in games]
    return seated(timed, 4 * len(timed), seed)


def own_cases(source: Any, count: int, seed: int) -> list[Case]:
    return seated(card_games(source, count // 8, seed).games, count, seed)


def chosen_cases(args: argparse.Namespace, seed: int) -> list[Case]:
    return own_cases(args.game, args.count, seed) if args.game else card_cases(args.count, seed)


def ideal(case: Case) -> float:
    ideals = geometry(case.game).ideal
    return ideals[case.seat] if ideals else 0


def shares(agent: Maker, other: Opponent, cases: Sequence[Case]) -> Floats:
    found = []
    for case in cases:
        episode = Episode(case.game, case.opener, case.seed)
        seats = (seat_of(agent) if view.seat == case.seat else other for view in episode.views)
        play_scripts(
            episode, [sit(case.game, v) for sit, v in zip(seats, episode.views, strict=True)]
        )
        deal = episode.table.deal
        found.append(0 if deal is None else case.game.sheets[case.seat].surplus(deal) / ideal(case))
    return np.clip(found, -1, 1)


def print_shares(args: argparse.Namespace) -> None:
    cases = chosen_cases(args, args.seed)
    views = (Episode(c.game, c.opener, c.seed).views[c.seat - 1] for c in cases)
    kinds = np.array([draw_type(view).kind for view in views])
    print(f"{len(cases):<5} games", *(f"{name:>10}" for name in ("all", *KINDS)))
    for name, player in PLAYERS.items():
        found = shares(player, FIELD, cases)
        means = [found.mean(), *(found[kinds == kind].mean() for kind in KINDS)]
        print(f"{name:<11}", *(f"{mean:10.3f}" for mean in means), flush=True)
    ours, sham = (shares(PLAYERS[n], seat_of(PLAYERS["expert"]), cases) for n in ("expert", "sham"))
    print(f"From expert, expert takes {ours.mean():.3f} and the sham {sham.mean():.3f}")


class Schedule(NamedTuple):
    """What it asks and takes depends on the clock alone. Every field lies between 0 and 1."""

    opening: float
    end: float
    pace: float  # 0.5 is linear, 1 is very late
    zigzag: float  # the part by which every other ask is lower
    takes: float  # the part of its ask that it would accept; at 1, it accepts nothing early
    last_ask: float  # if the other side has the last word
    last_ask_before_ours: float  # if it has the last word itself
    last_takes: float  # in place of making its last offer; after that it takes any gain

    def move(self, view: View) -> Move:
        board, sheet = view.board, view.sheet
        clock, last = board.elapsed(view.seat, view.round), board.last_offer_round(view.seat)
        ask = self.opening + (self.end - self.opening) * clock ** (10 ** (2 * self.pace - 1))
        ask *= 1 - self.zigzag * (view.round % 2)
        enough = ask * self.takes if self.takes < 1 else np.inf
        if view.round >= last:
            ask = self.last_ask if last == board.last_round else self.last_ask_before_ours
            enough = 0 if view.round > last else ask if view.turns_left else self.last_takes
        theirs = [offer for offer in view.offers if offer.proposer != view.seat]
        if theirs and sheet.surplus(theirs[0].deal) >= enough * view.anchor:
            return view.accept(theirs[0])
        targets = {1 - view.seat: theirs[0].deal} if theirs else {}
        return Move("propose", bids(sheet, given_anchor(view)).cheapest(ask * view.anchor, targets))


def best_schedule(cases: Sequence[Case], trials: int) -> Schedule:
    """Climbs from the best of a few familiar shapes."""
    rng = Random(0)

    @cache
    def score(schedule: Schedule) -> float:
        return float(shares(lambda view: schedule, FIELD, cases).mean())

    shapes = product((0.3, 0.55), (0.4, 0.6), (0.1, 0.25))
    best = max(
        (Schedule(1, end, pace, 0, 1, last, last, 0) for end, pace, last in shapes), key=score
    )
    for _ in range(trials):
        moved = (each + rng.gauss(0, 0.12) * (rng.random() < 0.3) for each in best)
        best = max(best, Schedule(*(round(min(max(v, 0), 1), 2) for v in moved)), key=score)
    return best


def print_schedule(args: argparse.Namespace) -> None:
    schedule = best_schedule(chosen_cases(args, args.seed + 1)[::2], args.trials)
    cases = chosen_cases(args, args.seed)
    ours, theirs = (shares(each, FIELD, cases) for each in (PLAYERS["expert"], lambda _: schedule))
    print(schedule)
    print(f"On other games it takes {theirs.mean():.3f}, and expert {ours.mean():.3f}:", end=" ")
    print(expert.lead(ours, theirs))


def print_ranking(args: argparse.Namespace) -> None:
    cases = chosen_cases(args, args.seed)
    agents = {name: PLAYERS[name] for name in PLAYERS if name not in ("blind", "mute")}
    agents["fair"] = SCRIPTS["fair"].make
    mixed = (expert.guarded, expert.touchy, expert.erratic, expert.tough)
    scripts = [seat_of(SCRIPTS[n].make) for n in ("expert", "boulware", "tit-for-tat", "hardliner")]
    populations: dict[str, Opponent] = {
        "field": FIELD,
        "four others": lambda game, view: expert.Counterpart(view.rng.choice(mixed), game, view),
        "scripts": lambda game, view: view.rng.choice(scripts)(game, view),
        "strangers": seat_of(lambda view: Stranger()),
    }
    print(" " * 11, *(f"{name:>11}" for name in agents), "        tau")
    card: list[float] = []
    for title, other in populations.items():
        means = [shares(agent, other, cases).mean() for agent in agents.values()]
        card = card or means
        tau = stats.kendalltau(card, means).statistic
        print(f"{title:<11}", *(f"{each:11.3f}" for each in (*means, tau)), flush=True)


def print_ranges(args: argparse.Namespace) -> None:
    """The narrow range of each contract holds every price that both sides could accept."""
    contracts = {
        "price": ((95, 115), {}),
        "extras": ((90, 125), {"extras": True}),
        "volume": ((90, 125), {"extras": True, "volume": True}),
    }
    print(" " * 7, *(f"{name:>11}" for name in PLAYERS))
    for title, (narrow, terms) in contracts.items():
        tests = [
            own_cases(contract(p, **terms), args.count, args.seed) for p in (narrow, (50, 200))
        ]
        means = np.array(
            [[shares(each, FIELD, c).mean() for each in PLAYERS.values()] for c in tests]
        )
        print(f"{title:<7}", *(f"{each:11.3f}" for each in means[0]))
        print("widened", *(f"{each:+11.3f}" for each in means[1] - means[0]), flush=True)


def main() -> None:
    measures = {
        "shares": print_shares,
        "schedule": print_schedule,
        "ranking": print_ranking,
        "ranges": print_ranges,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--game", help="as for zopa eval; by default, the card's own games")
    parser.add_argument("--count", type=int, default=1840, help="negotiations for each player")
    parser.add_argument("--seed", type=int, default=6007, help="the tuning used seeds below 1000")
    parser.add_argument("--trials", type=int, default=100, help="schedules to try")
    args = parser.parse_args()
    measures[args.measure](args)


if __name__ == "__main__":
    main()
