"""Episodes as an analysis needs them, whether they come from a run, transcripts or a table."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, cast

from zopa.analysis.metrics import EpisodeMetric, Metric
from zopa.analysis.results import Label
from zopa.document import fold, spellings, tidy
from zopa.episode import Transcript, is_unread
from zopa.referee import outcome
from zopa.stats import Observation
from zopa.store import Result, Setting, StoredRun, digest, labels
from zopa.study import category_of

UNNAMED = "unnamed"
REPEAT = "\nrepeat "
"""Begins the name of a repeat that stands in for a family, as no family's own name can."""

Observer = Callable[[Metric, int], Observation | None]
"""Gives a metric from one seat, or None where it is undefined."""


class Record(NamedTuple):
    """One episode. `seat` is that of the lineup's first agent, and `labels` are what to group by.

    `game` tells games apart, arms included, and `repeat` counts the plays of one game by the same
    agents. `family` is the unit that is taken to be independent.
    """

    labels: Mapping[str, Label]
    game: Hashable
    parties: Sequence[str]
    agents: Sequence[str]
    seat: int
    repeat: Label
    family: str
    category: str
    status: str
    observer: Observer

    @property
    def is_missing(self) -> bool:
        return self.status in ("unknown", "pending")

    @property
    def is_retry(self) -> bool:
        """A retry never stands in for its original, or failures would be played until they pass."""
        return bool(self.labels.get("retry_of"))

    def observe(self, metric: Metric, seat: int | None = None) -> Observation | None:
        """The episode's figure; or, given a `seat`, that seat's own."""
        if seat is not None and not metric.is_of(self.parties[seat]):
            return None
        seen = self.observer(metric, self.seat if seat is None else seat)
        if seen and seen.family != self.family:
            seen = seen._replace(family=self.family)
        return seen.negated() if seen and seat == 1 and metric.key == "surplus_gap" else seen


def run_records(run: StoredRun, results: Sequence[Result] | None = None) -> list[Record]:
    """Of all its assignments, or of these `results`."""
    results = run.results if results is None else results

    @cache
    def values(metric: EpisodeMetric) -> dict[str, Sequence[float | None]]:
        known = run.played([each.assignment for each in results if each.known])
        return {each.id: metric.read(transcript) for each, transcript in known if transcript}

    def observer(result: Result, metric: Metric, seat: int) -> Observation | None:
        scores, name = result.scores if result.known else None, result.assignment.id
        return metric.observe(result.setting, scores, seat, lambda each: values(each)[name])

    records = []
    for result in results:
        each, setting, names = result.assignment, result.setting, result.setting.game.names
        key = {**labels(each, setting), "opener": names[each.opener], "game": setting.game.name}
        game = (each.game, "earlier") if run.met_earlier_version(each) else each.game
        table = (game, names, each.seats, each.rotation, each.repeat)
        where = (setting.family, setting.category, result.status)
        records.append(
            Record(cast(dict[str, Label], key), *table, *where, partial(observer, result))
        )
    if "card" not in run.head["analysis"]:
        return by_repeat_if_one_family(records)
    if any(each.repeat for each in run.planned):
        # A card repeats only games that have no ranges, and draws each play's counterpart anew.
        return [each._replace(family=f"{REPEAT}{each.repeat} {each.family}") for each in records]
    return records


def transcript_records(transcripts: Sequence[Transcript]) -> list[Record]:
    """Without a `repeat` label, plays of one game are numbered in an order that looks random."""
    transcripts = _respelled(transcripts)
    plays, records = Counter[Hashable](), {}
    for place in sorted(range(len(transcripts)), key=lambda i: _shuffle_key(transcripts[i])):
        transcript = transcripts[place]
        (setting, seat, key), game = labelled(transcript), transcript.game
        sheets = tuple((sheet.best, sheet.scale) for sheet in game.sheets)
        which = (key["family"], game.name, setting.orientation, setting.arm, game.rules, sheets)
        agents = agents_of(transcript)
        plays[table := (which, *agents, transcript.opener)] += 1
        repeat = key.get("repeat", plays[table] - 1)
        where = (setting.family, setting.category, transcript.status)
        observer = _transcript_observer(transcript, setting)
        records[place] = Record(key, which, game.names, agents, seat, repeat, *where, observer)
    return by_repeat_if_one_family([records[place] for place in range(len(transcripts))])


def _transcript_observer(transcript: Transcript, setting: Setting) -> Observer:
    scores = None if transcript.status == "unknown" else outcome(setting.game, transcript.ending)
    read = cache(lambda metric: metric.read(transcript))
    return lambda metric, seat: metric.observe(setting, scores, seat, read)


def _shuffle_key(transcript: Transcript) -> str:
    moves = [turn.move for turn in transcript.turns]
    return digest([transcript.id, str(transcript.labels.get("seed")), moves, transcript.deal])


def by_repeat_if_one_family(records: list[Record]) -> list[Record]:
    """With one family, its repeats are the independent units; or else each episode is one."""
    if len({each.family for each in records}) != 1:
        return records

    def unit(each: Record) -> str:
        if "repeat" in each.labels:
            return f"{REPEAT}{each.repeat}"
        return REPEAT + repr((each.repeat, each.agents, each.labels["opener"], each.game))

    return [each._replace(family=unit(each)) for each in records]


class Labelled(NamedTuple):
    """`seat` is whose `share` is meant, and `labels` has everything that one can group by."""

    setting: Setting
    seat: int
    labels: dict[str, Label]


def agents_of(transcript: Transcript) -> list[str]:
    return [label or UNNAMED for label in transcript.seats or [None] * len(transcript.game.names)]


def labelled(transcript: Transcript) -> Labelled:
    """Where a transcript stands, by its own labels or else by its game."""
    game = transcript.game
    plain = ((k, v) for k, v in transcript.labels.items() if isinstance(v, str | int | float))
    given = {fold(key): value for key, value in plain if value != ""}
    category = category_of(game, given.get("category", game.category))
    lineup, first = _lineup(agents_of(transcript), pooled="seat" not in given)
    key: dict[str, Label] = {
        "family": game.family or game.name,
        "game": game.name,
        "opener": game.names[transcript.opener],
        "lineup": lineup,
        **given,
        "category": category,
    }
    family = str(key["family"])
    is_chat = is_unread(transcript) or any(turn.reading for turn in transcript.turns)
    if is_chat and "family" not in given and not game.family:
        family = _shuffle_key(transcript)  # a log's chats are independent, whatever their games
    arm = str(key["arm"]) if "arm" in key else None
    setting = Setting(game, family, category, str(key.get("orientation", "original")), arm)
    seats = {fold(tidy(name)): seat for seat, name in enumerate(game.names)}
    return Labelled(setting, seats.get(fold(tidy(str(key.get("seat", "")))), first), key)


def _lineup(agents: Sequence[str], pooled: bool) -> tuple[str, int]:
    """Its name, and its first agent's seat. One agent among copies of another may sit anywhere."""
    *others, (usual, count) = reversed(Counter(agents).most_common())
    if not pooled or count < max(2, len(agents) - 1) or len(agents) == 2:
        return " vs ".join(agents), 0
    names = [*(name for name, _ in others), f"{usual} \N{MULTIPLICATION SIGN}{count}"]
    return " vs ".join(names), agents.index(others[0][0]) if others else 0


def _respelled(transcripts: Sequence[Transcript]) -> list[Transcript]:
    """With one spelling for each family and category, since a stray one would count by itself."""

    def texts(transcript: Transcript, name: str) -> dict[str, str]:
        pairs = transcript.labels.items()
        return {k: v for k, v in pairs if isinstance(v, str) and fold(k) == name}

    found = list(transcripts)
    for name in ("family", "category"):
        usual = spellings(text for each in found for text in texts(each, name).values())
        for place, each in enumerate(found):
            if changes := {k: usual[v] for k, v in texts(each, name).items() if usual[v] != v}:
                found[place] = replace(each, labels={**each.labels, **changes})
    return found
