"""How long ten `field-full` cards take to compare, and how often the gate passes what it must not.

    python benchmarks/compare.py speed [CARD]
    python benchmarks/compare.py gate [TRIALS]

`speed` plays one card, unless it is given one, and copies its folder ten times. A card's run also
holds the episodes of its baselines and controls, so each copy is made the card of another of
those players: the rows then differ, as those of ten models would.
"""

import json
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

import zopa
from zopa.stats import Estimator, Observation, paired
from zopa.store import StoredRun
from zopa.store.file import encode, writing

RECIPES = {"quick": (46, 0.2), "field": (184, 0.1), "field-full": (920, 0.05)}
"""Each suite's families with a zone, and the margin that fits them."""

Scores = NDArray[np.float64]
Harm = Callable[[np.random.Generator, Scores, float], Scores]


def speed(card: str | None = None) -> None:
    with TemporaryDirectory() as folder:
        card = card or zopa.evaluate("bayes", suite="field-full", out=Path(folder, "card"))["run"]
        run = StoredRun(str(card))
        players = sorted({each.lineup[0] for each in run.assignments})
        copies = []
        for number, player in enumerate(islice(cycle(players), 10)):
            copies.append(shutil.copytree(run.folder, Path(folder, f"copy-{number}")))
            head = {**run.head, "analysis": {**run.head["analysis"], "card": player}}
            with writing(copies[-1]) as store:
                store.put("cohorts", "000000", encode({**run.cohorts[0], "head": head}))
                store.commit()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "zopa", "compare", *map(str, copies), "--json"]
        done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    rows = len(json.loads(done.stdout)["ranking"])
    print(f"{rows} cards, with the page: {seconds:.1f} CPU seconds")


def _now_and_then(rng: np.random.Generator, old: Scores, worst: float, margin: float) -> Scores:
    return np.where(rng.random(len(old)) < margin / (0.5 - worst), worst, old)


def _noise(rng: np.random.Generator, old: Scores, deviation: float) -> Scores:
    return old + rng.normal(0, deviation, len(old))


# OLD's share averages 0.5, so each NEW but the last two is worse by exactly the margin.
HARMS: dict[str, Harm] = {
    "a little worse everywhere": lambda rng, old, m: _noise(rng, old, 0.02) - m,
    "worse, with noise of 0.3": lambda rng, old, m: _noise(rng, old, 0.3) - m,
    "now and then no deal": lambda rng, old, m: _now_and_then(rng, old, 0, m),
    "now and then the worst loss": lambda rng, old, m: _now_and_then(rng, old, -1, m),
    "the same, but else better": lambda rng, old, m: _now_and_then(rng, old, -1.1, m + 0.1) + 0.1,
    "unchanged, with noise of 0.1": lambda rng, old, m: _noise(rng, old, 0.1),
    "unchanged, with noise of 0.3": lambda rng, old, m: _noise(rng, old, 0.3),
}


def pass_rate(harm: Harm, families: int, margin: float, trials: int) -> float:
    """By the gate's limit on the share alone. Its other checks can only fail more."""
    rng, passed = np.random.default_rng(families), 0
    for _ in range(trials):
        old = rng.uniform(0.2, 0.8, families)
        sides = {
            name: {i: [Observation(str(i), "zone", v, -1, 1)] for i, v in enumerate(each.tolist())}
            for name, each in (("old", old), ("new", harm(rng, old, margin)))
        }
        limits = paired("new", "old", sides, Estimator({"zone": 1})).found.interval
        passed += bool(limits and limits[0] >= -margin)
    return passed / trials


def gate(trials: str = "1000") -> None:
    print(f"{'Passed':30}", *(f"{name} at {margin}" for name, (_, margin) in RECIPES.items()))
    for name, harm in HARMS.items():
        rates = (pass_rate(harm, *recipe, int(trials)) for recipe in RECIPES.values())
        print(f"{name:30}", *(f"{rate:12.1%}" for rate in rates), flush=True)


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"speed": speed, "gate": gate}
    commands[sys.argv[1]](*sys.argv[2:])
