"""Where two agents differ: by game kind, counterpart, skill and flag, and in which episodes."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple, TypedDict

from zopa.analysis.entrants import ITSELF, Cell, Entrant
from zopa.analysis.skills import Play, SkillTally, ceiling_of, skills
from zopa.episode import Transcript
from zopa.referee import FLAGS, opportunities
from zopa.stats import Cells, Observation, covering_estimate, differences
from zopa.stats.unseen import Unseen, unseen_family
from zopa.stats.welch import ALPHA
from zopa.store import Setting
from zopa.theory import geometry

Breakdown = Literal["kind", "counterpart", "skill", "flag"]
Trend = Literal["better", "worse", "not established"]

_MOST_REPLAYS = 2_000
MOST_ROWS_REPLAYED = 4
"""Skills and flags need a replay of each episode, which would be most of a long table's time."""
_EXAMPLES = 3
_GENERATED = re.compile(r"(.+)-s-?\d+-\d+")
_POOLED = {"": 1.0}
_TRENDS: dict[int, Trend] = {1: "better", -1: "worse", 0: "not established"}


class Change(TypedDict):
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
    changes: list[Change]
    episodes: list[EpisodePair]


class _Topic(NamedTuple):
    by: Breakdown
    name: str
    title: str


_Conduct = dict[_Topic, float]
"""One negotiation's skills and flags, without those for which it held no opportunity."""


def what_moved(
    entrants: Sequence[Entrant],
    sides: Sequence[Cells],
    weights: Mapping[str, float],
    lower_is_better: bool,
) -> list[Moved]:
    """Each entrant against the first."""
    old, before = entrants[0], sides[0]
    most = _MOST_REPLAYS // len(entrants) if len(entrants) <= MOST_ROWS_REPLAYED else 0
    order = sorted(
        old.results, key=lambda cell: (cell.seed, cell)
    )  # a random one, and the same each time
    conduct_before: dict[Cell, _Conduct] = {}
    ceiling = cache(lambda cell: _ceiling(old, cell))
    topics = cache(lambda cell: _topics(old, cell))
    moved: list[Moved] = []
    for new, after in zip(entrants[1:], sides[1:], strict=True):
        shared = [cell for cell in order if cell in new.results]
        if not shared:
            continue
        sample = [c for c in shared if old.results[c].known and new.results[c].known][:most]
        ceilings = {cell: ceiling(cell) for cell in sample}
        conduct_before |= _conduct(old, {c: ceilings[c] for c in sample if c not in conduct_before})
        groups = _conduct_groups(old, conduct_before, _conduct(new, ceilings))
        scored = [c for c in shared if c in before and c in after]
        scored = [c for c in scored if weights.get(before[c][0].category)]
        for cell in scored:
            for topic in topics(cell):
                groups[topic].append((before[cell][0], after[cell][0]))
        alpha = ALPHA / max(1, len(groups))
        in_order = sorted(groups, key=_place)
        moved.append(
            {
                "old": old.name,
                "new": new.name,
                "pairs": len(shared),
                "replayed": len(sample),
                "changes": [_change(t, groups[t], alpha, lower_is_better) for t in in_order],
                "episodes": _widest(old, new, {c: (before[c][0], after[c][0]) for c in scored}),
            }
        )
    return moved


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
    if counterpart := entrant.results[cell].counterpart:
        return f"{name}, {counterpart.kind}"
    return "itself" if set(cell.counterparts) == {ITSELF} else name


def _topics(entrant: Entrant, cell: Cell) -> list[_Topic]:
    kind, counterpart = _kind(entrant.results[cell].setting), _counterpart(entrant, cell)
    return [_Topic("kind", kind, kind), _Topic("counterpart", counterpart, counterpart)]


def _ceiling(entrant: Entrant, cell: Cell) -> float:
    """Where the counterpart's floor is not known, the ceiling is the ideal."""
    if entrant.results[cell].counterpart:
        return ceiling_of(entrant.results[cell])
    ideals = geometry(entrant.results[cell].setting.game).ideal
    return ideals[cell.seat] if ideals else 0.0


def _conduct(entrant: Entrant, ceilings: Mapping[Cell, float]) -> dict[Cell, _Conduct]:
    played = entrant.run.played([entrant.results[cell].assignment for cell in ceilings])
    return {
        cell: _judged(transcript, cell.seat, ceilings[cell])
        for cell, (_, transcript) in zip(ceilings, played, strict=True)
        if transcript
    }


def _judged(transcript: Transcript, seat: int, ceiling: float) -> _Conduct:
    had = [each for each in opportunities(transcript) if each.seat in (None, seat)]
    tally = SkillTally()
    tally.add(Play(transcript, seat, ceiling, [each for each in had if each.seat == seat]))
    conduct = {
        _Topic("skill", name, skill["title"]): float(skill["score"])
        for name, skill in skills(tally, {}).items()
        if skill["score"] is not None
    }
    raised = {each.flag for each in had if each.raised}
    for name in {each.flag for each in had}:
        conduct[_Topic("flag", name, FLAGS[name].title)] = float(name in raised)
    return conduct


def _conduct_groups(
    old: Entrant, before: Mapping[Cell, _Conduct], after: Mapping[Cell, _Conduct]
) -> dict[_Topic, list[tuple[Observation, Observation]]]:
    """A skill pairs where both sides could show it, and a flag where either could raise it."""
    titles = [_Topic("skill", n, each["title"]) for n, each in skills(SkillTally(), {}).items()]
    titles += [_Topic("flag", name, flag.title) for name, flag in FLAGS.items()]
    groups = defaultdict(list)
    for topic in titles:
        enough = any if topic.by == "flag" else all
        for cell in after:
            sides = before[cell], after[cell]
            if enough((topic in sides[0], topic in sides[1])):
                family = old.results[cell].setting.family
                ours, theirs = (Observation(family, "", side.get(topic, 0.0)) for side in sides)
                groups[topic].append((ours, theirs))
    return groups


def _minus(new: Observation, old: Observation) -> Observation:
    if new.value is None or old.value is None:
        return differences({0: [new]}, {0: [old]})[0]._replace(category="")
    return Observation(new.family, "", new.value - old.value)


def _change(
    topic: _Topic,
    pairs: Sequence[tuple[Observation, Observation]],
    alpha: float,
    lower_is_better: bool,
) -> Change:
    def unseen() -> Unseen:
        return unseen_family(new for _, new in pairs).minus(unseen_family(old for old, _ in pairs))

    found = covering_estimate([_minus(new, old) for old, new in pairs], _POOLED, alpha, unseen)
    known = [(a, b) for a, b in pairs if a.value is not None and b.value is not None]
    sizes = Counter(old.family for old, _ in known)
    means = [
        sum((side.value or 0) / sizes[side.family] for side in sides) / len(sizes)
        for sides in zip(*known, strict=True)
    ]
    falls = topic.by == "flag" or (lower_is_better and topic.by != "skill")
    return {
        "by": topic.by,
        "name": topic.name,
        "title": topic.title,
        "pairs": len(pairs),
        "old": means[0] if known else None,
        "new": means[1] if known else None,
        "difference": found.estimate,
        "interval": found.interval,
        "bounds": found.bounds,
        "trend": _TRENDS[-found.sign if falls else found.sign],
    }


def _widest(
    old: Entrant, new: Entrant, pairs: Mapping[Cell, tuple[Observation, Observation]]
) -> list[EpisodePair]:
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
            "seat": old.results[cell].setting.game.names[cell.seat],
            "counterpart": _counterpart(old, cell),
            "old": values[cell][0],
            "new": values[cell][1],
            "old_episode": old.results[cell].assignment.id,
            "new_episode": new.results[cell].assignment.id,
        }
        for cell in sorted(chosen, key=by_size.index)
    ]
