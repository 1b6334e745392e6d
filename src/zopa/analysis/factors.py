"""The effect of one setting that a study's grid varies, on the same pairing as that of agents."""

from collections import defaultdict
from collections.abc import Iterable

from zopa.analysis.metrics import Metric
from zopa.analysis.ranking import Sides, agent_pairs
from zopa.stats import Estimator, Pair
from zopa.study.grids import grid_place


def factors_of(agents: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for agent in agents for name in grid_place(agent).levels))


def level_pairs(sides: Sides, factor: str, metric: Metric, estimator: Estimator) -> list[Pair]:
    """Compares every two levels, in negotiations that are alike in all else.

    The agent's other settings count as part of the cell. In self-play, its copies change with it.
    """
    levels: Sides = defaultdict(dict)
    for label, cells in sides.items():
        agent, settings = grid_place(label)
        if factor in settings:
            rest = repr((agent, sorted(each for each in settings.items() if each[0] != factor)))
            for cell, seen in cells.items():
                others = ("" if other == label else other for other in cell.others)
                levels[settings[factor]][cell._replace(others=(*others, rest))] = seen
    return agent_pairs(dict(levels), metric, estimator)
