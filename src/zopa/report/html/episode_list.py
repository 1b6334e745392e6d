"""The rows behind a study's list and charts. Labels travel as places in a list of their values."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import TypedDict

import numpy as np

from zopa.analysis.metrics import Metric, outcome_metric
from zopa.game import Game
from zopa.referee import ADDED_METRICS, Scores
from zopa.report.html.collection import Collection, ListedEpisode
from zopa.report.html.deal_map import position, thinned_frontier
from zopa.report.html.glossary import metric_meaning
from zopa.report.html.wording import STATUSES, agreed_terms, metric_name, metric_unit, surpluses
from zopa.theory import geometry
from zopa.theory.surpluses import closable

LABELS = ("lineup", "game", "status", "category", "arm", "seat", "opener", "orientation", "cohort")
_CHARTED = (
    *("efficiency", "agreement", "joint_welfare", "worst_off", "nash_welfare", "gini"),
    *("pareto_distance", "nash_distance", "surplus_gap"),
    *(each.name for each in ADDED_METRICS if each.span),
)
_MOST_FRONTIERS = 40
_FRONTIER_POINTS = 250


class DrawnFrontier(TypedDict):
    """A point is `[across, up, whether it can close]`."""

    game: str
    parties: Sequence[str]
    points: list[list[float]]


def episode_list(
    collection: Collection, places: Sequence[int], paged: Container[int]
) -> dict[str, object]:
    """A row is `[id, page, outcome, *labels]`.

    `page` is 0 for none, 1 if it is named as the id, or else its name. `outcome` is a place in
    `outcomes`, which episodes that end alike share, or null if it is not known.
    """
    entries = [collection.entries[place] for place in places]
    metrics = _metrics(collection)
    values: dict[str, dict[str, int]] = {label: {} for label in LABELS}
    outcomes = _OutcomeRows(metrics)
    rows = []
    for place, entry in zip(places, entries, strict=True):
        name = collection.page_name(place) if place in paged else 0
        codes = (
            seen.setdefault(value, len(seen))
            for seen, value in zip(values.values(), _labels(entry), strict=True)
        )
        rows.append([entry.id, 1 if name == entry.id else name, outcomes.place(entry), *codes])
    return {
        "labels": {label: list(seen) for label, seen in values.items()},
        "metrics": [
            {
                "key": key,
                "name": metric_name(key),
                "unit": metric_unit(key),
                "meaning": metric_meaning(collection, key),
            }
            for key in (metric.name for metric in metrics)
        ],
        "statuses": STATUSES,
        "outcomes": outcomes.rows,
        "facts": list(outcomes.facts),
        "rows": rows,
        "origins": [[i, e.origin, e.parting] for i, e in enumerate(entries) if e.origin],
        "frontiers": _frontiers(entries),
    }


class _OutcomeRows:
    """A row is `[across, up, parties, facts, *metrics]`, to six digits.

    Its facts are its terms and surpluses, as places among the `facts`: each a label and a text.
    """

    def __init__(self, metrics: Sequence[Metric]) -> None:
        self._metrics = metrics
        self._places: dict[tuple[object, ...], int] = {}
        self.rows: list[list[object]] = []
        self.facts: dict[tuple[str, str], int] = {}

    def place(self, entry: ListedEpisode) -> int | None:
        if entry.scores is None:
            return None
        scores = entry.scores
        terms, surplus = (scores["deal"] or {}).values(), list((scores["surplus"] or {}).values())
        added = (str(scores.get(each.name)) for each in ADDED_METRICS)
        key = (id(entry.setting.game), entry.seat, *terms, *surplus, *added)
        if key not in self._places:
            self._places[key] = len(self.rows)
            self.rows.append(self._row(entry, scores, surplus))
        return self._places[key]

    def _row(self, entry: ListedEpisode, scores: Scores, surplus: list[float]) -> list[object]:
        x, game = np.array(surplus), entry.setting.game
        said = {**agreed_terms(game, scores), **surpluses(scores)}
        facts = [self.facts.setdefault(fact, len(self.facts)) for fact in said.items()]
        seen = (metric.observe(entry.setting, entry.scores, entry.seat) for metric in self._metrics)
        figures = (each and each.value for each in seen)
        return [*position(game, x).round(3).tolist(), len(x), facts, *map(_short, figures)]


def _short(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.6g}")


def _metrics(collection: Collection) -> list[Metric]:
    games = {id(entry.setting.game): entry.setting.game for entry in collection.entries}
    planned = outcome_metric(collection.findings["metric"], games.values())
    return list(dict.fromkeys([planned, *map(Metric, _CHARTED)]))


def _labels(entry: ListedEpisode) -> tuple[str, ...]:
    setting, names = entry.setting, entry.setting.game.names
    about = (entry.lineup, setting.game.name, entry.status, setting.category, setting.arm or "")
    return (*about, names[entry.seat], names[entry.opener], setting.orientation, entry.cohort)


def _frontiers(entries: Sequence[ListedEpisode]) -> list[DrawnFrontier]:
    """The frontiers of the most played games, except where different games share a name."""
    games: dict[str, dict[int, Game]] = defaultdict(dict)
    for entry in entries:
        games[entry.setting.game.name][id(entry.setting.game)] = entry.setting.game
    found = []
    plays = Counter(sorted(entry.setting.game.name for entry in entries))  # ties go by name
    for name, _ in plays.most_common(_MOST_FRONTIERS):
        first, *others = games[name].values()
        if all(other.parties == first.parties for other in others):
            found.append(_frontier(first))
    return sorted(found, key=lambda each: each["game"])


def _frontier(game: Game) -> DrawnFrontier:
    x = geometry(game).frontier.x[thinned_frontier(game, _FRONTIER_POINTS)]
    places = np.column_stack([position(game, x).round(3), closable(game, x)])
    return {"game": game.name, "parties": game.names, "points": places.tolist()}
