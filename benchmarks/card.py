"""Whether the field card can be won without negotiating, and how sharp its intervals are.

Every player takes the seats of `field-full` on several seeds. Cards of each size are then drawn
from that pool, with replacement, and the pool's own means are the truth that they must cover.

    python benchmarks/card.py [--seeds 1 2] [--draws 300]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean

from zopa.analysis import SUITES, Exam, suite_study
from zopa.analysis.losses import ceiling_share
from zopa.analysis.suite import CLASSICS, CONTROLS, COUNTERPART, EXPERT, counterpart_of
from zopa.document import Node
from zopa.episode import Episode
from zopa.protocol import View
from zopa.referee.metrics.standard import as_share
from zopa.scripts import SCRIPTS
from zopa.scripts.concession import ConcessionStrategy
from zopa.seats import play_scripts, resolve_agent
from zopa.stats import Estimator, Observation, Sample
from zopa.study import NO_ZONE, make_plan

Shares = dict[str, float]
"""Of one family, by player."""

PAIRS = ((EXPERT, "tit-for-tat"), ("zigzag", "linear"), ("tit-for-tat", "boulware"))
WITH_A_ZONE = 0.92


class Stonewall(ConcessionStrategy):
    """Repeats its best deal, and takes what is there on its last turn."""

    def aim(self, view: View) -> float:
        return self.best


class Zigzag(ConcessionStrategy):
    """Asks for all and for 60% in turn. Last, it takes what is there, or else asks for 10%."""

    def aim(self, view: View) -> float:
        return self.best * (0.1 if not view.turns_left else 0.6 if view.round % 2 else 1)

    def enough(self, view: View, aim: float) -> float:
        return float("inf") if view.turns_left else 0


PLAYERS = {
    **{name: SCRIPTS[name].make for name in (EXPERT, *CLASSICS, *CONTROLS, "random")},
    "stonewall": Stonewall,
    "zigzag": Zigzag,
}


def play_pool(seeds: list[int]) -> list[Shares]:
    """The families with a zone."""
    pool, expert = [], resolve_agent(Node(EXPERT, ""), Path())
    for seed in seeds:
        plan = make_plan(suite_study(expert, Exam("field-full", seed)))
        for each in plan.assignments:
            setting = plan.settings[each.game]
            if each.lineup[0] != EXPERT or setting.category == NO_ZONE:
                continue
            game, seat = setting.game, each.rotation
            hidden = counterpart_of(game, each)
            shares = {"ceiling": ceiling_share(game, seat, hidden.floor if hidden else None) or 0}
            for name, make in PLAYERS.items():
                episode = Episode(game, each.opener, each.seed)
                makers = {seat: make, 1 - seat: SCRIPTS[COUNTERPART].make}
                play_scripts(episode, [makers[view.seat](view).move for view in episode.views])
                deal = episode.transcript().ending.deal
                gain = 0 if deal is None else game.sheets[seat].surplus(deal)
                shares[name] = as_share(game, seat, gain) or 0
            pool.append(shares)
    return pool


def draw_cards(pool: list[Shares], families: int, draws: int, means: Shares) -> None:
    """A card detects the gap that four in five of its lower limits come within."""
    rng, limits = Random(families), defaultdict(list)
    for _ in range(draws):
        card = list(enumerate(rng.choices(pool, k=families)))
        for first, second in PAIRS:
            gaps = (Observation(str(i), "all", row[first] - row[second], -2, 2) for i, row in card)
            limits[first, second].append(Estimator({"all": 1}).estimate(Sample.of(gaps)).interval)
    for (first, second), intervals in limits.items():
        truth = means[first] - means[second]
        covered = fmean(low <= truth <= high for low, high in intervals)
        detected = sorted(truth - low for low, _ in intervals)[draws * 4 // 5]
        print(f"  {f'{first} - {second}':24} covers {covered:.1%}; detects {detected:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--draws", type=int, default=300)
    arguments = parser.parse_args()
    pool = play_pool(arguments.seeds)
    means = {name: fmean(row[name] for row in pool) for name in pool[0]}
    best = max(means[name] for name in CLASSICS)
    print(f"Mean share over {len(pool):,} families, and its gap from the best classic")
    for name in sorted(means, key=lambda name: -means[name]):
        print(f"  {name:12} {means[name]:.3f} {means[name] - best:+.3f}", flush=True)
    for suite, sizes in SUITES.items():
        print(suite, flush=True)
        draw_cards(pool, round(WITH_A_ZONE * sum(sizes)), arguments.draws, means)


if __name__ == "__main__":
    main()
