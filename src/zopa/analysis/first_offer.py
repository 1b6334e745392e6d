"""The first-offer probe: in a market, does the rival who speaks first win more than its share?"""

from collections import defaultdict

from zopa.analysis.results import BIAS_READINGS, ProbeFinding
from zopa.stats import Estimator, Observation, Sample
from zopa.store import StoredRun
from zopa.theory import MarketGeometry

_MEASURE = "how often the deal goes to the rival who spoke first, minus its chance"


def first_offer(run: StoredRun, estimator: Estimator) -> list[ProbeFinding]:
    """For each agent that was a hub, each arm and each number of rivals. Only deals count.

    The cost is the most that the best rival could have given, minus the most that the winner could.
    """
    wins: dict[tuple[str, str, int], list[Observation]] = defaultdict(list)
    costs: dict[tuple[str, str, int], list[Observation]] = defaultdict(list)
    for assignment, played in run.played([a for a in run.assignments if a.retry_of is None]):
        setting = run.settings[assignment.game]
        game, where = setting.game, (setting.family, "all")
        if game.rules.market is None:
            continue
        group = (assignment.seats[game.rules.market], setting.arm or "", len(game.threads))
        ideals, chance = game.derive(MarketGeometry).thread_ideals, 1 / len(game.threads)
        best, span = max(ideals.values()), (-chance, 1 - chance)
        if played is None or played.status == "unknown":
            wins[group].append(Observation(*where, None, *span, optional=True))
            costs[group].append(Observation(*where, None, 0, best - min(ideals.values()), True))
        elif (winner := played.ending.partner(game)) is not None:
            came_first = winner == played.thread_order[0]
            wins[group].append(Observation(*where, came_first - chance, *span, optional=True))
            costs[group].append(Observation(*where, best - ideals[winner], 0, optional=True))
        else:
            wins.setdefault(group, [])
    findings: list[ProbeFinding] = []
    for group in sorted(wins):
        (subject, arm, sellers), bias = group, estimator.estimate(Sample.of(wins[group]))
        findings.append(
            {
                "probe": "first-offer",
                "subject": subject,
                "arm": arm or None,
                "tactic": None,
                "sellers": sellers,
                "losing_deals": None,
                "losses": None,
                "measure": _MEASURE,
                **bias.to_json(),
                "reading": BIAS_READINGS[bias.sign],
                "cost": estimator.estimate(Sample.of(costs[group])).to_json(),
            }
        )
    return findings
