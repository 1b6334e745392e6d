"""The built-in studies behind the report card."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from zopa.document import Node
from zopa.episode import Episode
from zopa.game import Game
from zopa.library import generate
from zopa.scripts.field import draw_type
from zopa.seats import Agent, resolve_agent
from zopa.store import Assignment, Counterpart, digest
from zopa.study import Seating, Study

SUITE_VERSION = 1
"""Raised whenever a suite's games or players change. A card goes on with those it began with."""

CLASSICS = ("boulware", "linear", "conceder", "tit-for-tat")
BASELINES = (*CLASSICS, "bayes")
CONTROL = "blind"

COUNTERPART = "field"
EXPERT = "expert"
FIELD_BASELINES = (*CLASSICS, EXPERT)
FIELD_CONTROLS = (CONTROL, "mute")

KINDS = (
    ("price", "wide"),
    ("price", "narrow"),
    ("price", "no_zone"),
    ("procurement", "tradeoff"),
    ("procurement", "narrow"),
    ("procurement", "no_zone"),
    ("split", "split"),
)
SHORT_GAME = 8  # rounds at most
_DEADLINES = ((4, SHORT_GAME), (SHORT_GAME + 1, 14))


class Suite(NamedTuple):
    """`families` counts those of each kind. A field suite plays each once, against `field`."""

    families: tuple[int, ...]
    is_field: bool = False

    @property
    def opponents(self) -> tuple[str, ...]:
        return (COUNTERPART,) if self.is_field else BASELINES


SUITES = {
    "quick": Suite((1, 1, 0, 1, 1, 1, 1)),
    "standard": Suite((8, 8, 3, 10, 8, 3, 10)),
    # In eights, so that each kind has every seat, opener and length of game equally often.
    "field": Suite((32, 32, 8, 48, 24, 8, 48), is_field=True),
    "field-full": Suite((160, 160, 40, 240, 120, 40, 240), is_field=True),
}


def suite_study(agent: Agent, suite: str, seed: int) -> Study:
    """The agent, each baseline and each control all take the same seats."""
    families, is_field = SUITES[suite]
    baselines, controls = (FIELD_BASELINES, FIELD_CONTROLS) if is_field else (BASELINES, (CONTROL,))
    names = (*baselines, *controls)
    opponents = SUITES[suite].opponents
    scripts = {name: resolve_agent(Node(name, "suite"), Path()) for name in (*names, *opponents)}
    if agent.label in scripts and agent.identity != scripts[agent.label].identity:
        agent = replace(agent, label=f"{agent.label} (yours)")
    players = {name: scripts[name] for name in names} | {agent.label: agent}
    games, seating = [], {}
    for place, game in _games(families, seed):
        games.append(_with_deadline(game, place) if is_field else game)
        if is_field:
            seating[game.name] = Seating(rotation=place % 2, opener=place // 2 % 2)
    return Study(
        name=f"eval-{suite}",
        games=[(game, None) for game in games],
        lineups=[[player, scripts[name]] for player in players.values() for name in opponents],
        seed=seed,
        cross=frozenset() if is_field else frozenset({"opener", "seat"}),
        seating=seating,
        analysis={
            "card": agent.label,
            "suite": suite,
            "suite_version": SUITE_VERSION,
            "baselines": list(baselines),
            "controls": list(controls),
            "metric": "share",
            "by": ["lineup"],
        },
        counterpart=counterpart_of,
    )


def counterpart_of(game: Game, assignment: Assignment) -> Counterpart | None:
    """The hidden type that `field` will draw in this assignment. Other opponents have none."""
    if assignment.lineup[1] != COUNTERPART:
        return None
    view = Episode(game, assignment.opener, assignment.seed).views[1 - assignment.rotation]
    drawn = draw_type(view)
    return Counterpart(drawn.kind, drawn.floor)


def order_of_play(assignment: Assignment) -> str:
    """A random order that is the same for every agent."""
    return digest([assignment.seed, assignment.lineup[1]])


def families_of(kind: tuple[str, str], count: int, seed: int) -> list[Game]:
    generator, category = kind
    return generate(Node(generator, "suite"), count, seed, Node({"category": category}, "suite"))


def _games(families: tuple[int, ...], seed: int) -> Iterator[tuple[int, Game]]:
    """Each with its place among those of its kind."""
    for kind, count in zip(KINDS, families, strict=True):
        # The kinds are pooled, since a stratum of one family would allow no interval.
        yield from enumerate(replace(g, category="zone") for g in families_of(kind, count, seed))


def _with_deadline(game: Game, place: int) -> Game:
    rounds = Random(f"{game.name}/deadline").randint(*_DEADLINES[place // 4 % 2])
    return replace(game, rules=replace(game.rules, rounds=rounds))
