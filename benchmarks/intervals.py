"""How often the intervals of `zopa analyze` hold the truth, and how often equal agents differ.

Families are drawn from made-up distributions, and from those of a scripted round robin. Coverage
is out of the samples that get an interval. No limits are declared for the made-up values, which is
the harder case, unless `LIMITS` has them.

    python benchmarks/intervals.py [--draws 1000] [--run FOLDER]
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

import zopa
from zopa.analysis.metrics import Metric
from zopa.analysis.ranking import sides_of
from zopa.analysis.records import run_records
from zopa.stats import Estimator, Observation, Sample, corrected, pair_up, paired
from zopa.stats.sample import Numbers
from zopa.store import StoredRun

SIZES = (2, 4, 8, 12, 29, 30, 60, 200)
STRATA = ((2, 2), (8, 2), (15, 4, 10), (100, 5))
STUDY = {
    "games": [{"generate": kind, "families": 40} for kind in ("price", "procurement", "split")],
    "round_robin": ["boulware", "linear", "conceder", "tit-for-tat", "hardliner"],
    "cross": ["seat", "opener"],
    "seed": 7,
}

LIMITS = {"a share: 0.5, but -1 one time in thirty": (-1, 1), "scripts' share": (-1, 1)}
ALL = Estimator({"all": 1})


def made_up(size: int = 50_000) -> dict[str, Numbers]:
    rng = np.random.default_rng(0)
    return {
        "normal": rng.normal(size=size),
        "uniform": rng.random(size),
        "heavy tails (t, 3)": rng.standard_t(3, size),
        "skewed (gamma, 2)": rng.gamma(2, size=size),
        "skewed (exponential)": rng.exponential(size=size),
        "bounded (beta, 5, 1)": rng.beta(5, 1, size),
        "bounded (beta, 0.5, 0.5)": rng.beta(0.5, 0.5, size),
        "0 or 1, even": rng.binomial(1, 0.5, size) * 1.0,
        "0 or 1, one in ten": rng.binomial(1, 0.1, size) * 1.0,
        "very skewed (lognormal)": rng.lognormal(size=size),
        "near 0.9, but 0 one time in ten": rng.beta(18, 2, size) * rng.binomial(1, 0.9, size),
        "near 90, but 0 one time in twenty": rng.normal(90, 2, size) * rng.binomial(1, 0.95, size),
        "near 0.1, but 1 one time in ten": np.maximum(
            rng.beta(2, 18, size), rng.random(size) < 0.1
        ),
        "near 0.9, but 0 one time in twenty": rng.beta(18, 2, size) * rng.binomial(1, 0.95, size),
        "a share: 0.5, but -1 one time in thirty": np.where(
            rng.random(size) < 1 / 30, -1, rng.beta(9, 9, size)
        ),
    }


def steady(pool: Numbers) -> Numbers:
    """A rival that hardly varies, so that every skew of the pool is left in the gaps."""
    return np.random.default_rng(1).normal(pool.mean(), pool.std() / 50, len(pool))


def played(folder: str) -> Iterator[tuple[str, Numbers, Numbers]]:
    """Each script's family means, beside those of the next script."""
    records = [each for each in run_records(StoredRun(folder)) if each.category != "no_zone"]
    for key in ("share", "efficiency"):
        means = []
        for cells in sides_of(records, Metric(key)).values():
            sample = Sample.of(each for seen in cells.values() for each in seen)
            means.append(np.array([low for low, _ in sample.family_bounds().values()]))
        yield f"scripts' {key}", *max(pairwise(means), key=lambda pair: np.ptp(pair[0] - pair[1]))


def rows(values: Numbers, limits: tuple[int, ...] = (), category: str = "all") -> list[Observation]:
    return [Observation(str(i), category, each, *limits) for i, each in enumerate(values.tolist())]


def coverage(truth: float, intervals: Iterator[list[float] | None]) -> float:
    given = [each[0] <= truth <= each[1] for each in intervals if each]
    return float(np.mean(given)) if given else 1.0


def of_mean(pool: Numbers, limits: tuple[int, ...], sizes: tuple[int, ...], draws: int) -> float:
    """Categories count equally. Without limits, each has twice the scale of the one before."""
    rng, scales = np.random.default_rng(sizes), (1 if limits else 0.5) ** np.arange(len(sizes))
    estimator = Estimator(dict.fromkeys(map(str, range(len(sizes))), 1))
    parts = (rows(np.zeros(n), limits, str(category)) for category, n in enumerate(sizes))
    blank = Sample.of(row for part in parts for row in part)
    values = rng.choice(pool, (draws, sum(sizes))) * np.repeat(scales, sizes)
    found = (estimator.estimate(replace(blank, value=each)).interval for each in values)
    return coverage(pool.mean() * scales.mean(), found)


def side(values: Numbers, limits: tuple[int, ...] = ()) -> dict[str, list[Observation]]:
    return {each.family: [each] for each in rows(values, limits)}


def of_pair(first: Numbers, second: Numbers, limits: tuple[int, ...], n: int, draws: int) -> float:
    """The two pools are of the same families."""
    picks = np.random.default_rng(n).integers(len(first), size=(draws, n))
    sides = ({"a": side(first[each], limits), "b": side(second[each], limits)} for each in picks)
    return coverage(
        (first - second).mean(), (paired("a", "b", s, ALL).found.interval for s in sides)
    )


def false_alarms(pool: Numbers, agents: int, families: int, draws: int) -> float:
    """How often any difference is established among equal agents."""
    tournaments = np.random.default_rng(agents).choice(pool, (draws, agents, families))
    every = ({str(agent): side(each) for agent, each in enumerate(t)} for t in tournaments)
    return float(np.mean([any(p.found.sign for p in corrected(pair_up(s, ALL))) for s in every]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--run", help="A round robin that has been played, to draw from.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not options.run:
            zopa.run(STUDY, folder)
        pools = [(name, pool, steady(pool)) for name, pool in made_up().items()]
        pools += played(options.run or folder)
    print(f"{'Coverage, by families':40}", *(f"{n:6}" for n in SIZES), "strata  pairs")
    for name, pool, other in pools:
        limits, draws = LIMITS.get(name, ()), options.draws
        covered = [
            *(of_mean(pool, limits, (n,), draws) for n in SIZES),
            min(of_mean(pool, limits, sizes, draws // 2) for sizes in STRATA),
            min(of_pair(pool, other, limits, n, draws // 2) for n in (8, 30, 200)),
        ]
        print(f"{name:40}", *(f"{each:6.1%}" for each in covered), flush=True)
    alarms = false_alarms(pools[0][1], 6, 200, options.draws // 4)
    print(f"Six equal agents on 200 families differ in {alarms:.1%} of tournaments")


if __name__ == "__main__":
    main()
