"""How often intervals hold the truth, by the benchmark's own functions on fewer draws."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


def benchmark(name):
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / name)))


intervals, gates = benchmark("intervals.py"), benchmark("compare.py")
POOLS = intervals.made_up(5000)


@pytest.mark.parametrize("name", POOLS)
def test_intervals_cover_at_every_size(name):
    pool, limits = POOLS[name], intervals.LIMITS.get(name, ())
    covered = [intervals.of_mean(pool, limits, sizes, 60) for sizes in ((8,), (30,), (8, 2))]
    covered.append(intervals.of_pair(pool, intervals.steady(pool), limits, 12, 60))
    assert sum(covered) / len(covered) >= 0.94


def test_equal_agents_seldom_differ():
    assert intervals.false_alarms(POOLS["normal"], 4, 60, 40) <= 0.05


@pytest.mark.parametrize("name", gates.HARMS)
def test_the_gate_passes_no_harm_and_seldom_a_harm_of_its_margin(name):
    rate = gates.pass_rate(gates.HARMS[name], *gates.RECIPES["field"], 100)
    assert rate >= 0.9 if name.startswith("unchanged") else rate <= 0.05
