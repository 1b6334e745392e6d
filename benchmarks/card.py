"""Whether the field card can be won without negotiating, and how sharp its intervals are.

Every player takes the seats of `field-full` on several seeds. Cards of each size are then drawn
from that pool, with replacement, and the pool's own means are the truth that they must cover.

    python benchmarks/card.py [--seeds 1 2] [--draws 300]
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from statistics import NormalDist, fmean

from zopa.analysis import suite_study
from zopa.analysis.skills import ceiling_of
from zopa.analysis.suite import CLASSICS, COUNTERPART, EXPERT, FIELD_CONTROLS, counterpart_of
from zopa.analysis.versus import by_design
from zopa.document import Node
from zopa.episode import Episode
from zopa.protocol import View
from zopa.scripts import SCRIPTS
from zopa.scripts.concession import Aspirant
from zopa.seats import play_scripts, resolve_agent
from zopa.stats import Observation, estimate
from zopa.store import Result
from zopa.study import NO_ZONE, make_plan
from zopa.theory import geometry

Shares = dict[str, float]
"""Of one family, by player."""

PAIRS = ((EXPERT, "tit-for-tat"), ("zigzag", "linear"), ("tit-for-tat", "boulware"))
Z = NormalDist().inv_cdf


class Stonewall(Aspirant):
    """Repeats its best deal, and takes what is there on its last turn."""

    def aim(self, view: View) -> float:
        return self.best


class Zigzag(Aspirant):
    """Asks for all and for 60% in turn. Last, it takes what is there, or else asks for 10%."""

    def aim(self, view: View) -> float:
        return self.best * (0.1 if not view.turns_left else 0.6 if view.round % 2 else 1)

    def enough(self, view: View, aim: float) -> float:
        return float("inf") if view.turns_left else 0


PLAYERS = {
    **{name: SCRIPTS[name].make for name in (EXPERT, *CLASSICS, *FIELD_CONTROLS, "random")},
    "stonewall": Stonewall,
    "zigzag": Zigzag,
}


def play_pool(seeds: list[int]) -> dict[str, list[Shares]]:
    """The families with a zone, by the strata of the card's intervals."""
    pool = defaultdict(list)
    for seed in seeds:
        plan = make_plan(suite_study(resolve_agent(Node(EXPERT, ""), Path()), "field-full", seed))
        for each in plan.assignments:
            setting = plan.settings[each.game]
            if each.lineup[0] != EXPERT or setting.category == NO_ZONE:
                continue
            game, seat = setting.game, each.rotation
            planned = Result(each, setting, "pending", None, counterpart_of(game, each))
            gains = {"ceiling": ceiling_of(planned)}
            for name, make in PLAYERS.items():
                episode = Episode(game, each.opener, each.seed)
                makers = {seat: make, 1 - seat: SCRIPTS[COUNTERPART].make}
                play_scripts(episode, [makers[view.seat](view).move for view in episode.views])
                deal = episode.transcript().ending.deal
                gains[name] = 0 if deal is None else game.sheets[seat].surplus(deal)
            ideals = geometry(game).ideal
            assert ideals
            stratum = by_design(planned)
            pool[stratum].append({name: gain / ideals[seat] for name, gain in gains.items()})
    return pool


def draw_cards(pool: dict[str, list[Shares]], part: int, draws: int, means: Shares) -> None:
    """Each card has one in `part` of the pool's families."""
    rng, sizes = Random(part), {stratum: len(rows) // part for stratum, rows in pool.items()}
    covered: Counter[tuple[str, str]] = Counter()
    errors = defaultdict(list)
    for _ in range(draws):
        card = [(name, row) for name, n in sizes.items() for row in rng.choices(pool[name], k=n)]
        for pair in PAIRS:
            first, second = pair
            gaps = [
                Observation(str(family), stratum, row[first] - row[second])
                for family, (stratum, row) in enumerate(card)
            ]
            low, high = estimate(gaps, sizes).interval or (0, 0)
            covered[pair] += low <= means[first] - means[second] <= high
            errors[pair].append((high - low) / 2 / Z(0.975))
    for pair in PAIRS:
        plain, strict = (fmean(errors[pair]) * (Z(level) + Z(0.8)) for level in (0.975, 0.995))
        print(
            f"  {' - '.join(pair):24} covers {covered[pair] / draws:.1%}; detects {plain:.3f},"
            f" or {strict:.3f} at Holm's strictest step"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--draws", type=int, default=300)
    arguments = parser.parse_args()
    pool = play_pool(arguments.seeds)
    rows = [row for stratum in pool.values() for row in stratum]
    means = {name: fmean(row[name] for row in rows) for name in rows[0]}
    best = max(means[name] for name in CLASSICS)
    print(f"Mean share over {len(rows):,} families, and its gap from the best classic")
    for name in sorted(means, key=lambda name: -means[name]):
        print(f"  {name:12} {means[name]:.3f} {means[name] - best:+.3f}", flush=True)
    for suite, part in (("field", 5), ("field-full", 1)):
        print(suite, flush=True)
        draw_cards(pool, part * len(arguments.seeds), arguments.draws, means)


if __name__ == "__main__":
    main()
