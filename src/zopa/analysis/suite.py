"""The built-in studies behind the report card."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from zopa.document import Node
from zopa.episode import Episode
from zopa.errors import InputError
from zopa.game import Game, parse_seat
from zopa.library import GameSource, card_games, generate
from zopa.scripts.temperaments import draw_type
from zopa.seats import Agent, resolve_agent
from zopa.store import Assignment, Counterpart, PlannedAnalysis
from zopa.study import Seating, Study

SUITE_VERSION = 2
"""Raised whenever a suite's games or players change. A card goes on with those it began with."""

COUNTERPART = "field"
EXPERT = "expert"
CLASSICS = ("boulware", "linear", "conceder", "tit-for-tat")
BASELINES = (*CLASSICS, EXPERT)
CONTROLS = ("blind", "mute")

KINDS = (
    ("price", "wide"),
    ("price", "narrow"),
    ("price", "no_zone"),
    ("procurement", "tradeoff"),
    ("procurement", "narrow"),
    ("procurement", "no_zone"),
    ("split", "split"),
)
_DEADLINES = ((4, 8), (9, 14))

SUITES = {
    "quick": (8, 8, 2, 12, 6, 2, 12),
    # In eights, so that each kind has every seat, opener and length of game equally often.
    "field": (32, 32, 8, 48, 24, 8, 48),
    "field-full": (160, 160, 40, 240, 120, 40, 240),
}
"""How many families of each kind a suite has. Each suite's games are among the next one's."""


def suite_name(given: object) -> str:
    if str(given).lower() == "standard":
        raise InputError(
            "there is no suite 'standard' any more; for its counterparts, give --against"
            " boulware,linear,conceder,tit-for-tat,bayes; to go on with a stored card, give --out"
            " and no suite"
        )
    return Node(given, "").choice(SUITES, "suite")


class Exam(NamedTuple):
    """What a card is played on. `suite` gives the games, or with `game` only their number."""

    suite: str
    seed: int = 0
    against: Sequence[Agent] = ()
    game: GameSource | None = None
    seat: str | None = None


def suite_study(agent: Agent, exam: Exam) -> Study:
    """The agent, each baseline and each control take the same seats, against each counterpart."""
    names = (*BASELINES, *CONTROLS, COUNTERPART)
    cast = {name: resolve_agent(Node(name, "suite"), Path()) for name in names}
    players = dict.fromkeys([*BASELINES, *CONTROLS, label := _join(cast, agent, "yours").label])
    rivals = list(dict.fromkeys(_join(cast, each, "rival").label for each in exam.against))
    analysis: PlannedAnalysis = {
        "card": label,
        "suite": exam.suite,
        "suite_version": SUITE_VERSION,
        "baselines": list(BASELINES),
        "controls": list(CONTROLS),
        "metric": "share",
        "by": ["lineup"],
    }
    if rivals:
        analysis["against"] = rivals
    seated = list(_built_in_games(exam) if exam.game is None else _own_games(exam, exam.game))
    first, seatings = seated[0]
    if exam.game is not None:
        analysis["game"] = Path(exam.game).name if isinstance(exam.game, str | Path) else first.name
    if exam.seat is not None:
        analysis["seat"] = first.names[seatings[0].rotation]
    return Study(
        name=f"eval-{exam.suite}",
        # The kinds of game are pooled, so that each negotiation weighs the same.
        games=[(replace(game, category="zone"), None) for game, _ in seated],
        lineups=[[cast[one], cast[other]] for one in players for other in rivals or [COUNTERPART]],
        seed=exam.seed,
        seating={game.name: seatings for game, seatings in seated},
        repeats=len(seatings),
        analysis=analysis,
        counterpart=counterpart_of,
    )


def _join(cast: dict[str, Agent], agent: Agent, mark: str) -> Agent:
    """Adds an agent to the cast, with a mark on its label if another has that label."""
    while agent.label in cast and cast[agent.label].identity != agent.identity:
        agent = replace(agent, label=f"{agent.label} ({mark})")
    return cast.setdefault(agent.label, agent)


def counterpart_of(game: Game, assignment: Assignment) -> Counterpart | None:
    """The hidden types that `field` will draw in this assignment. Other agents have none."""
    if assignment.lineup[1] != COUNTERPART:
        return None
    return field_against(assignment.rotation, game, assignment.opener, assignment.seed)


def field_against(own_seat: int, game: Game, opener: int, seed: int) -> Counterpart:
    """What `field` draws in the other seats. With several, no one floor says what can close."""
    views = Episode(game, opener, seed).views
    drawn = [draw_type(view) for seat, view in enumerate(views) if seat != own_seat]
    kinds = ", ".join(sorted({each.kind for each in drawn}))
    return Counterpart(kinds, drawn[0].floor if len(drawn) == 1 else None)


def families_of(kind: tuple[str, str], count: int, seed: int) -> list[Game]:
    generator, category = kind
    return generate(Node(generator, "suite"), count, seed, Node({"category": category}, "suite"))


def _built_in_games(exam: Exam) -> Iterator[tuple[Game, list[Seating]]]:
    if exam.seat is not None:
        raise InputError("seat: the suite's games have different parties, so give --game too")
    for kind, count in zip(KINDS, SUITES[exam.suite], strict=True):
        for place, game in enumerate(families_of(kind, count, exam.seed)):
            rounds = Random(f"{game.name}/deadline").randint(*_DEADLINES[place // 4 % 2])
            yield replace(game, rules=replace(game.rules, rounds=rounds)), [_in_turn(game, place)]


def _own_games(exam: Exam, source: GameSource) -> Iterator[tuple[Game, list[Seating]]]:
    """Games without ranges are repeated, until there are about as many plays as the suite has."""
    size = sum(SUITES[exam.suite])
    games = card_games(source, size, exam.seed).games
    repeats = round(size / len(games))
    for number, game in enumerate(games):
        places = range(number * repeats, (number + 1) * repeats)
        yield game, [_in_turn(game, place, exam.seat) for place in places]


def _in_turn(game: Game, place: int, party: str | None = None) -> Seating:
    """The agent takes each seat in turn, unless it is the `party`, and each seat opens in turn."""
    seats = len(game.parties)
    if party is None:
        return Seating(rotation=place % seats, opener=place // seats % seats)
    return Seating(rotation=parse_seat(Node(party, game.name, "seat"), game), opener=place % seats)
