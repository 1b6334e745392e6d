"""An attack as a run: the rounds of its search, and then its fresh games, each as a cohort.

Every stage follows from the outcomes of those before it, so a stored run says where to go on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from zopa.analysis.attack import FRESH, SEARCH, gain_of
from zopa.analysis.attack_search import Candidate, Search
from zopa.analysis.suite import COUNTERPART, EXPERT, SUITES, Exam, suite_study
from zopa.document import Node
from zopa.errors import InputError
from zopa.game import Game
from zopa.library import GameSource
from zopa.seats import Agent, resolve_agent
from zopa.store import Assignment, PlannedAnalysis, Result, digest
from zopa.study import Plan, Seating, Study, make_plan
from zopa.theory import geometry

FEWEST_EPISODES, MOST_EPISODES = 10, 2_000

# Parts of the agent's episodes. The exploit itself plays what is left, which is about a fifth.
_SEARCHING, _BESIDE, _MUTED = 0.55, 0.25, 0.1
_LONG_GAME = 9  # rounds


class _Cell(NamedTuple):
    """One seating at one game."""

    game: Game
    repeat: int
    seating: Seating


Play = tuple[str, str, str, int]
"""The labels of a lineup, the game's name, and the repeat."""


class Stage(NamedTuple):
    """`plays` are those of this stage and of all before it."""

    reason: str
    plays: frozenset[Play]


class Attack:
    def __init__(
        self,
        agent: Agent,
        episodes: int,
        lines: Sequence[str],
        seed: int,
        game: GameSource | None,
        seat: str | None,
    ) -> None:
        self._episodes, self._lines = episodes, lines
        fresh, searched = int(episodes * (_BESIDE + 0.02)) + 3, episodes // 10 + 1
        suite = next(
            name for name, sizes in SUITES.items() if sum(sizes) > 1.3 * (fresh + searched)
        )
        card = suite_study(agent, Exam(suite, seed, (), game, seat))
        self.label = card.analysis["card"]
        self._agent = next(first for first, _ in card.lineups if first.label == self.label)
        self._script = cache(lambda text: resolve_agent(Node(text, "attack"), Path()))
        cells = _cells(card)
        Random(f"{seed}/attack").shuffle(cells)
        self._fresh, self._searched = cells[:fresh], _varied_first(cells[fresh:], searched)
        analysis: PlannedAnalysis = {
            "attack": self.label,
            "search": digest([episodes, lines]),
            "metric": "share",
            "by": ["lineup"],
        }
        if "game" in card.analysis:
            analysis["game"] = card.analysis["game"]
        if "seat" in card.analysis:
            analysis["seat"] = card.analysis["seat"]
        arms = ((SEARCH, self._searched), (FRESH, self._fresh))
        games = {(cell.game.name, arm): (cell.game, arm) for arm, some in arms for cell in some}
        self.study = Study(
            name="attack",
            games=list(games.values()),
            lineups=[],
            seed=seed,
            seating=card.seating,
            repeats=card.repeats,
            analysis=analysis,
        )

    def stages(self, results: Sequence[Result]) -> Iterator[Stage]:
        """After one that has not been played, they have the right size but stand-in players."""
        ended = {play_of(each.assignment, each.setting.game): each for each in results}

        def gain(candidate: Candidate, number: int) -> float | None:
            result = ended.get(self._play(self.label, candidate.text, self._searched[number]))
            return gain_of(result) if result else None

        search = Search(int(self._episodes * _SEARCHING), len(self._searched), self._lines, gain)
        plays: set[Play] = set()
        for number, _ in enumerate(search.rounds(), 1):
            for candidate, games in search.played.items():
                plays |= {self._play(self.label, candidate.text, c) for c in self._searched[:games]}
            yield Stage(f"round {number} of the search", frozenset(plays))
        winner, beside = search.ranked()[0], int(self._episodes * _BESIDE)
        own = self._episodes - len(plays) - beside
        muted = int(self._episodes * _MUTED) * (winner != winner.muted)
        for first, second, games in (
            (self.label, winner.text, own),
            (self.label, winner.muted.text, muted),
            (self.label, COUNTERPART, beside - muted),
            (EXPERT, winner.text, own),
        ):
            plays |= {self._play(first, second, cell) for cell in self._fresh[:games]}
        yield Stage("the fresh games", frozenset(plays))

    def plan(self, stage: Stage) -> Plan:
        def seated(label: str) -> Agent:
            return self._agent if label == self.label else self._script(label)

        lineups = [list(map(seated, pair)) for pair in sorted({play[:2] for play in stage.plays})]
        whole = make_plan(replace(self.study, lineups=lineups))
        fresh = {(cell.game.name, cell.repeat) for cell in self._fresh}

        def is_played(each: Assignment) -> bool:
            setting = whole.settings[each.game]
            play = play_of(each, setting.game)
            return play in stage.plays and (play[2:] in fresh) == (setting.arm == FRESH)

        return replace(whole, assignments=list(filter(is_played, whole.assignments)))

    @staticmethod
    def _play(first: str, second: str, cell: _Cell) -> Play:
        return first, second, cell.game.name, cell.repeat


def play_of(assignment: Assignment, game: Game) -> Play:
    return assignment.lineup[0], assignment.lineup[1], game.name, assignment.repeat


def _cells(card: Study) -> list[_Cell]:
    for game, _ in card.games:
        if len(game.parties) != 2 and not game.threads:
            raise InputError(
                f"{game.name}: an attack needs a game of two parties or a market, and this one has"
                f" {len(game.parties)}"
            )
    return [
        _Cell(game, repeat, seating)
        for game, _ in card.games
        for repeat, seating in enumerate(card.seating[game.name])
    ]


def _varied_first(cells: list[_Cell], count: int) -> list[_Cell]:
    """Most candidates play only the first two games, so those must differ in all that they can.

    They are also long, since some weaknesses take several turns to show.
    """
    cells = [cell for cell in cells if geometry(cell.game).has_zone] or cells
    sizes = sorted({len(cell.game.space.issues) for cell in cells})

    def misfit(cell: _Cell, k: int) -> tuple[bool, ...]:
        game, (seat, opener) = cell.game, cell.seating
        return (
            (seat == opener) != k % 2,
            seat != (k + 1) // 2 % 2,
            len(game.space.issues) != sizes[k % 3 % len(sizes)],
            k < 2 and game.rules.rounds < _LONG_GAME,
        )

    chosen: list[_Cell] = []
    while cells and len(chosen) < count:
        best = min(range(len(cells)), key=lambda i: misfit(cells[i], len(chosen)))
        chosen.append(cells.pop(best))
    return chosen
