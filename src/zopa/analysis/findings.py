"""What episodes show, wherever they come from: the estimate, groups, ranking and comparisons."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from zopa.analysis.episode_metrics import OwnMetric
from zopa.analysis.factors import factors_of, level_pairs
from zopa.analysis.metrics import Metric
from zopa.analysis.outcomes import EpisodePrice, Outcomes, Planner, category_weights, grouping
from zopa.analysis.ranking import (
    Correction,
    Sides,
    agent_pairs,
    head_to_head,
    rank,
    rivals,
    sides_of,
)
from zopa.analysis.records import REPEAT, Record
from zopa.analysis.results import (
    CohortEstimate,
    Comparison,
    Contrast,
    Details,
    Direction,
    Findings,
    Group,
    Label,
)
from zopa.stats import Estimator, Observation, Pair, corrected, pair_up
from zopa.store import PlannedAnalysis, StoredRun
from zopa.study.grids import grid_place

_RANKED_BY_DEFAULT = Metric("share")
_DIRECTIONS: dict[int, Direction] = {1: "higher", -1: "lower", 0: "not established"}

_Contrasted = dict[str, dict[Hashable, list[Observation]]]


@dataclass(frozen=True)
class Request:
    """What is left as None is taken from the run's plan."""

    metric: str | OwnMetric | None = None
    weights: Mapping[str, float] | None = None
    by: Sequence[str] | None = None
    gap: float | None = None
    classic: bool = False

    def estimator(self, categories: Iterable[str]) -> Estimator:
        return Estimator(category_weights(self.weights, categories), self.classic)


def correction_of(plan: PlannedAnalysis) -> Correction:
    """A card's comparisons with its baselines are corrected together, and no others with them."""

    def key(pair: Pair) -> Hashable:
        others = {pair.first, pair.second} - {plan.get("card")}
        if len(others) == 2:
            return None
        return "baselines" if others and others <= set(plan["baselines"]) else frozenset(others)

    return key


def headline(
    metric: str, outcomes: Outcomes, groups: list[Group], estimator: Estimator, planner: Planner
) -> Findings:
    is_weighted = outcomes.every.is_among(estimator.weights)
    return {
        "metric": metric,
        "method": "classic" if estimator.classic else "gaffke",
        **outcomes.counts(),
        **estimator.estimate(outcomes.sample).to_json(),
        "weighted": outcomes.counts(is_weighted),
        "left_out": outcomes.left_out(estimator),
        "gap": planner.gap,
        **planner.plan(outcomes.sample, estimator.weights),  # type: ignore[typeddict-item]
        "exploratory": None,
        "groups": groups,
        "retries_left_out": 0,
        "summary": [],
    }


class Analysis:
    """What every source of episodes shows. On a card, `own` are the episodes of its agent."""

    def __init__(
        self,
        every: Sequence[Record],
        metric: Metric,
        request: Request,
        price: EpisodePrice | None,
        plan: PlannedAnalysis,
    ) -> None:
        self._every, self._metric, self._request, self._plan = every, metric, request, plan
        self._records = [each for each in every if not each.is_retry]
        self.own = self._of_the_card(self._records)
        self.estimator = request.estimator(each.category for each in self._records)
        self._planner = Planner(request.gap, len(self.own), price)
        self._factors = [name for name in factors_in(every) if name in (request.by or ())]

    def findings(self) -> Findings:
        outcomes = Outcomes.of([(each, None) for each in self.own], self._metric)
        found = headline(self._metric.name, outcomes, self._groups(), self.estimator, self._planner)
        leaders = {each.agents[each.seat] for each in self.own}
        details: Details = {
            "lineups": len({each.labels["lineup"] for each in self.own}),
            "agent": leaders.pop() if len(leaders) == 1 else None,
            "retries_left_out": len(self._every) - len(self._records),
            **self._comparisons(),
        }
        found = {**found, **details}
        by_repeat = found["families"] > 1 and self.own[0].family.startswith(REPEAT)
        games = len({each.labels["family"] for each in self.own})
        if not by_repeat:
            return found
        variants = Counter(
            (each.labels.get("arm"), each.labels.get("orientation"))
            for each in {each.game: each for each in self.own}.values()
        )
        return {**_of_repeats(found, games), "games": max(variants.values())}

    def cohorts(self, names: Sequence[str], run: StoredRun) -> list[CohortEstimate]:
        """Each cohort apart; and, if there are retries, everything with them standing in."""
        if len(names) == 1:
            return []
        own = self._of_the_card(self._every)
        parts = {name: [each for each in own if each.labels["cohort"] == name] for name in names}
        if retries := {e.labels["retry_of"]: e for e in own if e.is_retry and not e.is_missing}:
            pairs = zip(run.assignments, self._every, strict=True)
            replaced = (retries.get(a.id, record) for a, record in pairs if not record.is_retry)
            parts["with retries standing in"] = self._of_the_card(replaced)
        return [
            {
                "name": name,
                **Outcomes.of([(each, None) for each in part], self._metric).figures(
                    self.estimator
                ),
                "exploratory": any(each.is_retry for each in part),
            }
            for name, part in parts.items()
        ]

    def _of_the_card(self, records: Iterable[Record]) -> list[Record]:
        agent = self._plan.get("card")
        return [each for each in records if agent in (None, each.agents[each.seat])]

    def _groups(self) -> list[Group]:
        """By `agent`, an episode counts once for each seat, unless a label has that name.

        By a grid's setting, it counts once for each seat whose agent has that setting varied.
        """
        if not (by := self._request.by):
            return []
        records = self._every if "cohort" in by else self._records
        if not {"lineup", "agent"} & set(by):
            records = self._of_the_card(records)
        seats: list[tuple[Record, int | None]] = []
        keys: list[Mapping[str, Label]] = []
        for each in records:
            if not self._factors and ("agent" not in by or "agent" in each.labels):
                seats.append((each, None))
                keys.append(each.labels)
                continue
            for seat in [each.seat] if "card" in self._plan else range(len(each.agents)):
                levels = grid_place(agent := each.agents[seat]).levels
                if all(name in levels for name in self._factors):
                    seats.append((each, seat))
                    keys.append(
                        {**each.labels, "agent": agent, "seat": each.parties[seat], **levels}
                    )
        groups = grouping({name: key.get(name) for name in by} for key in keys)
        return Outcomes.of(seats, self._metric).groups(groups, self.estimator)

    def _comparisons(self) -> Details:
        """Agents are ranked by their share, unless a metric was asked for or planned."""
        by = self._metric if self._request.metric else _RANKED_BY_DEFAULT
        sides, pairs = self._agent_pairs(by)
        leads = Counter(each.agents[each.seat] for each in self._records)
        ranked = rivals(pairs, leads)
        of_rivals = {name: cells for name, cells in sides.items() if name in ranked}
        ranking = rank(of_rivals, pairs, by, self.estimator, by.lower_is_better)
        if by != self._metric:
            sides, pairs = self._agent_pairs(self._metric)
        details: Details = {
            "comparisons": [
                *self._levels(sides),
                *(self._comparison(pair, "agents") for pair in pairs),
                *self._lineups_and_arms(),
            ]
        }
        if not ranking.rows:
            return details
        details["ranking"] = [
            {
                "agent": row.name,
                "seat": row.party,
                "ranks": row.ranks,
                "n": len(row.sample),
                "unknown": int(row.sample.is_missing.sum()),
                **row.found.to_json(),
            }
            for row in ranking.rows
        ]
        details["pairs"] = [self._comparison(pair, "agents") for pair in ranking.pairs]
        lower = by.lower_is_better
        details["ranked_by"] = {"metric": by.name, "lower_is_better": lower, "basis": ranking.basis}
        return details

    def _levels(self, sides: Sides) -> Iterator[Comparison]:
        for factor in self._factors:
            for pair in level_pairs(sides, factor, self._metric, self.estimator):
                yield {**self._comparison(pair, "levels"), "factor": factor}

    def _agent_pairs(self, metric: Metric) -> tuple[Sides, list[Pair]]:
        sides = self._sides(metric)
        return sides, agent_pairs(sides, metric, self.estimator, correction_of(self._plan))

    def _sides(self, metric: Metric) -> Sides:
        # The counterparts of a card, and the conditions of a pressure study, are no rivals.
        leaders_only = "card" in self._plan or self._plan.get("probe") == "pressure"
        records = (each for each in self._records if each.category in self.estimator.weights)
        return head_to_head(sides_of(records, metric, leaders_only), metric)

    def _lineups_and_arms(self) -> list[Comparison]:
        """Self-play lineups with each other, and arms within a lineup, corrected together."""
        arms: dict[str, _Contrasted] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
        self_play: _Contrasted = defaultdict(lambda: defaultdict(list))
        for each in self._records:
            key, is_self_play = each.labels, len(set(each.agents)) == 1
            if (is_self_play or key.get("arm")) and (seen := each.observe(self._metric)):
                lineup, cell = str(key["lineup"]), (each.seat, key["opener"], each.repeat)
                game = key["family"], key.get("game")
                arms[lineup][str(key.get("arm") or "")][game, cell].append(seen)
                if is_self_play:
                    self_play[lineup][each.game, cell].append(seen)
        pairs = pair_up(dict(sorted(self_play.items())), self.estimator)
        for lineup, sides in sorted(arms.items()):
            pairs += pair_up(dict(sorted(sides.items(), reverse=True)), self.estimator, lineup)
        return [self._comparison(p, "arms" if p.within else "lineups") for p in corrected(pairs)]

    def _comparison(self, pair: Pair, of: Contrast) -> Comparison:
        found: Comparison = {
            "of": of,
            "first": pair.first,
            "second": pair.second,
            "pairs": len(pair.differences),
            **pair.found.to_json(),
            "reading": "identical" if pair.identical else _DIRECTIONS[pair.found.sign],
            **self._planner.plan(pair.differences, self.estimator.weights),  # type: ignore[typeddict-item]
        }
        if pair.within:
            found["lineup" if of == "arms" else "seat"] = pair.within
        return found


def _of_repeats(found: Findings, games: int) -> Findings:
    """Repeats stood in for families, and must not be counted as such."""
    pairs, repeats = (*found["comparisons"], *found.get("pairs", ())), found["families"]
    for each in (found, *pairs, *found["groups"], *found["left_out"], *found.get("ranking", ())):
        each["families"] = min(games, each["families"])
    for planned in (found, *pairs):
        planned["families_needed"] = None
    return {**found, "repeats": repeats}


def factors_in(records: Iterable[Record]) -> list[str]:
    return factors_of(sorted({agent for each in records for agent in each.agents}))
