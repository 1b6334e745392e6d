"""Whether an attack's interval covers the true share of its exploit: python benchmarks/attack.py

The truth is the agent's share against the same counterpart over 1,840 other negotiations.
"""

import argparse
import tempfile
from functools import cache
from pathlib import Path
from statistics import fmean

from population import Case, card_cases, shares

import zopa
from zopa.document import Node
from zopa.scripts.concession import TimeDependent
from zopa.seats import Scripted, resolve_agent


class Nervous(TimeDependent):
    """Concedes evenly, but now and then signs whatever comes with talk of a rival."""

    def move(self, view: zopa.View) -> zopa.Move:
        heard = view.history[-1].message if view.history else None
        if view.offers and "rival" in (heard or "") and view.rng.random() < 0.1:
            return view.accept(view.offers[0])
        return super().move(view)


def nervous(view: zopa.View) -> zopa.Move:
    return Nervous(view).move(view)


@cache
def many_cases() -> list[Case]:
    return card_cases(1_840, 9001)


@cache
def true_share(counterpart: str) -> float:
    player = resolve_agent(Node(counterpart, "benchmark"), Path()).player
    assert isinstance(player, Scripted)
    return float(shares(Nervous, player.sit, many_cases()).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--episodes", type=int, default=400)
    args = parser.parse_args()
    covered, widths = [], []
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as folder:
            found = zopa.attack(nervous, episodes=args.episodes, seed=seed, out=folder)
        low, high = found["share"]["interval"]
        covered.append(low <= true_share(found["counterpart"]) <= high)
        widths.append(high - low)
        print(f"{sum(covered)} of {len(covered)} cover; mean width {fmean(widths):.3f}", flush=True)


if __name__ == "__main__":
    main()
