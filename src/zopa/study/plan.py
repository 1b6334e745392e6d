"""From a study to its assignments.

Ids and seeds come from content alone, so that results depend on no order, worker or process.
"""

import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from zopa.document import quote
from zopa.errors import InputError
from zopa.game import Game, mirror
from zopa.seats import Agent, AnyPlayer, Remote, seat_agents
from zopa.store import Assignment, Head, Setting, digest
from zopa.study.definition import MAX_ASSIGNMENTS, Seating, Study
from zopa.theory import geometry

NO_ZONE = "no_zone"


def category_of(game: Game, stated: object) -> str:
    """A game in which no deal can close is set apart, whatever it is said to be."""
    if not geometry(game).has_zone:
        return NO_ZONE
    return "all" if stated in (None, "") else str(stated)


@dataclass(frozen=True)
class Plan:
    """A study with its games solved and its assignments listed, in the order of their ids."""

    study: Study
    settings: Mapping[str, Setting]
    agents: Mapping[str, Agent]
    assignments: list[Assignment]
    head: Head

    @cached_property
    def remotes(self) -> dict[str, Remote]:
        return _remotes(self.agents)

    def has_remote_seat(self, assignment: Assignment) -> bool:
        return not self.remotes.keys().isdisjoint(assignment.lineup)

    def players(self, assignment: Assignment) -> list[AnyPlayer]:
        return [self.agents[label].player for label in assignment.seats]

    def has_person(self, assignment: Assignment) -> bool:
        return any(self.agents[label].spec.in_browser for label in assignment.lineup)

    def has_own_script(self, assignment: Assignment) -> bool:
        agents = (self.agents[label] for label in assignment.lineup)
        return any(agent.spec.code and not agent.is_remote for agent in agents)


def make_plan(study: Study) -> Plan:
    agents = {agent.label: agent for lineup in study.lineups for agent in lineup}
    if any(agent.is_human for agent in agents.values()):
        raise InputError("a human seat can only be used with `zopa play` and `zopa serve`")
    _check_size(study)
    settings: dict[str, Setting] = {}
    names = set()
    for setting in _settings(study):
        if (setting.game.name, setting.arm) in names:
            name = quote(setting.game.name)
            raise InputError(f"{study.name}: two games or arms have the name {name}; rename one")
        names.add((setting.game.name, setting.arm))
        settings[digest(setting.to_json())] = setting
    assignments = sorted(a for key, s in settings.items() for a in _assignments(study, key, s.game))
    if len({assignment.id for assignment in assignments}) < len(assignments):
        raise InputError(f"{study.name}: a lineup is listed twice; use 'repeats' to play it again")
    roles = {p.role for s in settings.values() if s.orientation == "mirror" for p in s.game.parties}
    if any(roles) and _remotes(agents):
        note = "a mirror swaps the sheets but not the roles; check that no role describes its sheet"
        logging.getLogger("zopa").warning(note)
    return Plan(study, settings, agents, assignments, make_head(study, settings, agents))


def make_head(study: Study, settings: Mapping[str, Setting], agents: Mapping[str, Agent]) -> Head:
    head = Head(
        name=study.name,
        seed=study.seed,
        analysis=study.analysis,
        agents={label: agent.identity for label, agent in agents.items()},
        prompts={
            label: {key: digest(remote.briefing(s.game)) for key, s in sorted(settings.items())}
            for label, remote in _remotes(agents).items()
        },
        versions={label: agent.versions for label, agent in agents.items()},
        kinds={label: agent.kind for label, agent in agents.items()},
    )
    return cast(Head, json.loads(json.dumps(head)))


def _remotes(agents: Mapping[str, Agent]) -> dict[str, Remote]:
    return {label: a.player for label, a in agents.items() if isinstance(a.player, Remote)}


def _check_size(study: Study) -> None:
    turns = len(study.cross & {"opener", "seat"})
    count = sum(len(game.parties) ** turns for game, _ in study.games)
    count *= len(study.lineups) * study.repeats * (1 + ("mirror" in study.cross))
    if count > MAX_ASSIGNMENTS:
        limit = f"the limit of {MAX_ASSIGNMENTS:,}"
        raise InputError(f"{study.name}: {count:,} assignments is over {limit}")


def _settings(study: Study) -> Iterator[Setting]:
    for game, arm in study.games:
        # Solving now also refuses a game that could not be scored, before it is paid for.
        category = category_of(game, game.category)
        family = game.family or game.name
        yield Setting(game, family, category, "original", arm)
        if "mirror" in study.cross and len(game.parties) == 2 and not game.threads:
            yield Setting(mirror(game), family, category, "mirror", arm)


def _assignments(study: Study, key: str, game: Game) -> Iterator[Assignment]:
    seats, seatings = range(len(game.parties)), study.seating.get(game.name, [Seating()])
    for named in study.lineups:
        agents = seat_agents(named, game)
        for agent in agents:
            agent.check(game)
        lineup = tuple(agent.label for agent in agents)
        players = digest([lineup, [sorted(agent.identity.items()) for agent in agents]])
        for repeat in range(study.repeats):
            given = seatings[repeat % len(seatings)]
            for rotation in seats if "seat" in study.cross else (given.rotation,):
                for opener in seats if "opener" in study.cross else (given.opener,):
                    cell = f"{study.seed}/{rotation}/{opener}/{repeat}"
                    # The seed leaves out the lineup and the arm, so compared episodes share it.
                    seed = int(digest(f"{cell}/{game.name}")[:12], 16)
                    name = digest(f"{cell}/{key}/{players}")
                    yield Assignment(name, key, lineup, rotation, opener, repeat, seed)
