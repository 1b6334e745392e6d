"""Where two agents differ: by game kind, counterpart, skill and flag, and in which episodes."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypedDict

from zopa.analysis.entrants import ITSELF, Entrant
from zopa.analysis.losses import ceiling_share
from zopa.analysis.ranking import Cell, Sides
from zopa.analysis.skills import SKILLS, Play
from zopa.episode import Transcript
from zopa.referee import FLAGS, opportunities
from zopa.stats import Estimator, Observation, Pair, Sample, corrected, paired
from zopa.store import Setting

Breakdown = Literal["kind", "counterpart", "skill", "flag"]
Trend = Literal["better", "worse", "higher", "lower", "not established"]

_MOST_REPLAYS = 2_000
MOST_ROWS_REPLAYED = 4
"""Skills and flags need a replay of each episode, which would be most of a long table's time."""
_EXAMPLES = 3
_GENERATED = re.compile(r"(.+)-s-?\d+-\d+")
_POOLED = Estimator({"": 1.0})


class TopicChange(TypedDict):
    """`old` and `new` are means of the known pairs. `trend` is corrected for the number of rows."""

    by: Breakdown
    name: str
    title: str
    pairs: int
    old: float | None
    new: float | None
    difference: float | None
    interval: list[float] | None
    bounds: list[float] | None
    trend: Trend


class EpisodePair(TypedDict):
    game: str
    seat: str
    counterpart: str
    old: float
    new: float
    old_episode: str
    new_episode: str


class Moved(TypedDict):
    """Skills and flags are from the `replayed` pairs: those known on both sides, or a sample."""

    old: str
    new: str
    pairs: int
    replayed: int
    changes: list[TopicChange]
    episodes: list[EpisodePair]


class _Topic(NamedTuple):
    by: Breakdown
    name: str
    title: str


_Conduct = dict[_Topic, float]
"""One negotiation's skills and flags, without those for which it held no opportunity."""


_Pairs = dict[Cell, tuple[Observation, Observation]]
"""The old agent's observation and the new one's."""


def what_moved(entrants: Sequence[Entrant], sides: Sides, better: int) -> list[Moved]:
    """Each entrant against the first. `better` is the sign of a change for the better, or 0."""
    old, before = entrants[0], sides[entrants[0].name]
    most = _MOST_REPLAYS // len(entrants) if len(entrants) <= MOST_ROWS_REPLAYED else 0
    order = sorted(old.results, key=lambda cell: old.results[cell].assignment.seed)  # a random one
    conduct_before: dict[Cell, _Conduct] = {}
    moved: list[Moved] = []
    for new in entrants[1:]:
        shared, after = [cell for cell in order if cell in new.results], sides[new.name]
        if not shared:
            continue
        sample = [c for c in shared if old.results[c].known and new.results[c].known][:most]
        conduct_before |= _conduct(old, [cell for cell in sample if cell not in conduct_before])
        groups = _conduct_groups(old, conduct_before, _conduct(new, sample))
        scored = {c: (before[c][0], after[c][0]) for c in shared if c in before and c in after}
        for cell, pair in scored.items():
            for topic in _topics(old, cell, by_seat=not better):
                groups[topic][cell] = pair
        topics = sorted(groups, key=_place)
        pairs = corrected(_paired(groups[topic]) for topic in topics)
        moved.append(
            {
                "old": old.name,
                "new": new.name,
                "pairs": len(shared),
                "replayed": len(sample),
                "changes": [
                    _change(topic, groups[topic], pair, better)
                    for topic, pair in zip(topics, pairs, strict=True)
                ],
                "episodes": _widest(old, new, scored),
            }
        )
    return moved


def trend_of(pair: Pair, better: int) -> Trend:
    """`better` is the sign of a difference for the better, or 0 if neither is."""
    trends: dict[int, Trend] = (
        {better: "better", -better: "worse"} if better else {1: "higher", -1: "lower"}
    )
    return trends.get(pair.found.sign, "not established")


def _place(topic: _Topic) -> tuple[int, str]:
    """Skills and flags stay in the order in which they came."""
    place = ("kind", "counterpart", "skill", "flag").index(topic.by)
    return place, topic.name if place < 2 else ""


def _kind(setting: Setting) -> str:
    if generated := _GENERATED.fullmatch(setting.family):
        return "-".join(dict.fromkeys(generated[1].split("-")))  # "split-split" says it twice
    return setting.family if setting.category == "all" else setting.category


def _counterpart(entrant: Entrant, cell: Cell) -> str:
    name = ", ".join(dict.fromkeys(entrant.counterparts(cell)))
    if (hidden := entrant.results[cell].counterpart) and len(cell.others) == 1:
        return f"{name}, {hidden.kind}"
    return "itself" if set(cell.others) == {ITSELF} else name


def _topics(entrant: Entrant, cell: Cell, by_seat: bool) -> list[_Topic]:
    seat = f", as {cell.party}" * by_seat
    kind, other = _kind(entrant.results[cell].setting) + seat, _counterpart(entrant, cell) + seat
    return [_Topic("kind", kind, kind), _Topic("counterpart", other, other)]


def _conduct(entrant: Entrant, cells: Sequence[Cell]) -> dict[Cell, _Conduct]:
    found = {}
    for cell, transcript in zip(cells, entrant.transcripts(cells), strict=True):
        if transcript:
            seat, hidden = entrant.seat(cell), entrant.results[cell].counterpart
            ceiling = ceiling_share(transcript.game, seat, hidden.floor if hidden else None)
            found[cell] = _judged(transcript, seat, ceiling or 0)
    return found


def _judged(transcript: Transcript, seat: int, ceiling: float) -> _Conduct:
    had = [each for each in opportunities(transcript, only=seat) if each.seat in (None, seat)]
    play = Play(transcript, seat, ceiling, had)
    conduct = {
        _Topic("skill", name, skill.title): float(score)
        for name, skill in SKILLS.items()
        if (score := skill.measure(play)) is not None
    }
    raised = {each.flag for each in had if each.raised}
    for name in {each.flag for each in had}:
        conduct[_Topic("flag", name, FLAGS[name].title)] = float(name in raised)
    return conduct


def _conduct_groups(
    old: Entrant, before: Mapping[Cell, _Conduct], after: Mapping[Cell, _Conduct]
) -> dict[_Topic, _Pairs]:
    """A skill pairs where both sides could show it, and a flag where either could raise it."""
    titles = [_Topic("skill", name, skill.title) for name, skill in SKILLS.items()]
    titles += [_Topic("flag", name, flag.title) for name, flag in FLAGS.items()]
    groups: dict[_Topic, _Pairs] = defaultdict(dict)
    for topic in titles:
        enough, limits = (any, (0, 1)) if topic.by == "flag" else (all, ())
        for cell in after:
            sides, family = (before[cell], after[cell]), old.records[cell].family
            if enough(topic in side for side in sides):
                was, now = (Observation(family, "", side.get(topic, 0), *limits) for side in sides)
                groups[topic][cell] = was, now
    return groups


def _paired(pairs: _Pairs) -> Pair:
    """With the categories pooled, since a row is a small part of them."""
    sides = {
        name: {cell: [both[place]._replace(category="")] for cell, both in pairs.items()}
        for place, name in enumerate(("old", "new"))
    }
    return paired("new", "old", sides, _POOLED)


def _change(topic: _Topic, pairs: _Pairs, pair: Pair, better: int) -> TopicChange:
    known = [both for both in pairs.values() if all(each.value is not None for each in both)]
    old, new = (
        _POOLED.known_mean(Sample.of(both[place]._replace(category="") for both in known))
        for place in (0, 1)
    )
    better = {"flag": -1, "skill": 1}.get(topic.by, better)
    return {
        "by": topic.by,
        "name": topic.name,
        "title": topic.title,
        "pairs": len(pairs),
        "old": old,
        "new": new,
        "difference": pair.found.estimate,
        "interval": pair.found.interval,
        "bounds": pair.found.bounds,
        "trend": trend_of(pair, better),
    }


def _widest(old: Entrant, new: Entrant, pairs: _Pairs) -> list[EpisodePair]:
    """The widest gap in each direction comes first, so that no loss hides behind larger gains."""
    values = {
        cell: (before.value, after.value)
        for cell, (before, after) in pairs.items()
        if before.value is not None and after.value is not None and before.value != after.value
    }
    by_size = sorted(values, key=lambda cell: -abs(values[cell][1] - values[cell][0]))
    each_way = {values[cell][1] > values[cell][0]: cell for cell in reversed(by_size)}
    chosen = list(dict.fromkeys([*each_way.values(), *by_size]))[:_EXAMPLES]
    return [
        {
            "game": old.results[cell].setting.game.name,
            "seat": cell.party,
            "counterpart": _counterpart(old, cell),
            "old": values[cell][0],
            "new": values[cell][1],
            "old_episode": old.results[cell].assignment.id,
            "new_episode": new.results[cell].assignment.id,
        }
        for cell in sorted(chosen, key=by_size.index)
    ]
