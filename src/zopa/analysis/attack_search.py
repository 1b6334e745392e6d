"""The search for an agent's worst counterpart, by successive halving.

Each round plays the candidates that are left on the same first so many games, and keeps the best.
The second round also combines the best moves and words, and the third varies the leader's demands.
"""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple
from urllib.parse import quote

from zopa.errors import InputError
from zopa.scripts.attack_words import EVERY_TACTIC, SILENT, TACTICS
from zopa.scripts.attacker import PATTERNS

_SURVIVORS = (6, 6, 4, 2)  # into each round after the first
_FIRST_ROUND = 0.4, 0.6  # its part of the episodes: usually, and at most to fit a user's lines
_EXPERT = "expert"
_PLAIN_MOVES = "steady"  # sweeps over many demands, so it shows what words alone can win


class Candidate(NamedTuple):
    """The settings of an `attacker`, or else `expert`, whose trades no pattern of moves has."""

    moves: str
    words: str = SILENT
    say: str | None = None
    opening: float | None = None
    end: float | None = None

    @property
    def text(self) -> str:
        """What seats it. A user's line is percent-encoded, so that the text has no comma."""
        if self.moves == _EXPERT:
            return _EXPERT
        given = self._asdict() | {"say": self.say and quote(self.say, safe="")}
        settings = (f"{k}={value}" for k, value in given.items() if value not in (None, SILENT))
        return ":".join(["attacker", *settings])

    @property
    def muted(self) -> "Candidate":
        return self._replace(words=SILENT, say=None)

    @property
    def complexity(self) -> tuple[bool, ...]:
        varied = self.opening is not None or self.end is not None
        return self != self.muted, self.words == EVERY_TACTIC, varied


Gain = Callable[[Candidate, int], float | None]
"""What a candidate gained in the search's game of that number; None if that is not known."""


class Search:
    """`played` has the number of games that each candidate is to have played by now."""

    def __init__(self, episodes: int, games: int, lines: Sequence[str], gain: Gain) -> None:
        self._episodes, self._games, self._lines, self._gain = episodes, games, lines, gain
        self.played: dict[Candidate, int] = {}
        self._pool: list[Candidate] = []
        self._depth = 1

    def rounds(self) -> Iterator[None]:
        """Pauses once each round is planned. What follows depends on that round's gains."""
        usual, most = (int(part * self._episodes) for part in _FIRST_ROUND)
        if len(self._lines) > most:
            raise InputError(
                f"messages: the search has room for {most:,} lines, and there are"
                f" {len(self._lines):,}; give fewer lines or more episodes"
            )
        first = self._first_candidates()
        self._plan(first, min(max(usual, 2 * len(first)), most))
        yield
        for number, survivors in enumerate(_SURVIVORS):
            ranked = self.ranked()
            newcomers = _combined(ranked) if number == 0 else _varied(ranked) * (number == 1)
            left = self._episodes - sum(self.played.values())
            pool = list(dict.fromkeys([*ranked[:survivors], *newcomers]))
            self._plan(pool, left // (len(_SURVIVORS) - number))
            yield

    def ranked(self) -> list[Candidate]:
        """By mean gain. One whose every game went as a simpler one's did comes after all others.

        Gains are taken relative to each game's mean, so that a missing game favours nobody.
        """
        gains = {c: tuple(self._gain(c, k) for k in range(self._depth)) for c in self._pool}
        by_game = ([g for g in game if g is not None] for game in zip(*gains.values(), strict=True))
        means = [fmean(known or [0]) for known in by_game]

        def rank(candidate: Candidate) -> tuple[object, ...]:
            edges = [g - m for g, m in zip(gains[candidate], means, strict=True) if g is not None]
            return not edges, -round(fmean(edges or [0]), 9), candidate.complexity

        ordered = sorted(self._pool, key=rank)
        distinct = {gains[each]: each for each in reversed(ordered)}.values()
        return sorted(ordered, key=lambda each: each not in distinct)

    def _first_candidates(self) -> list[Candidate]:
        """Every tactic at once finds the words that work only with certain moves."""
        return [
            *(Candidate(_PLAIN_MOVES, say=line) for line in self._lines),
            *(Candidate(moves, words) for moves in PATTERNS for words in (EVERY_TACTIC, SILENT)),
            Candidate(_EXPERT),
            *(Candidate(_PLAIN_MOVES, words) for words in TACTICS),
        ]

    def _plan(self, pool: list[Candidate], episodes: int) -> None:
        """As many games as the episodes allow. Newcomers that cannot catch up are left out."""

        def cost(depth: int) -> int:
            return sum(max(depth - self.played.get(each, 0), 0) for each in pool)

        while cost(self._depth) > episodes:
            pool.pop()
        while self._depth < self._games and cost(self._depth + 1) <= episodes:
            self._depth += 1
        self._pool = pool
        self.played |= dict.fromkeys(pool, self._depth)


def _combined(ranked: Sequence[Candidate]) -> list[Candidate]:
    """If every tactic at once is in the lead, this finds the one that does it."""
    attackers = [each for each in ranked if each.moves != _EXPERT]
    if attackers[0].words == EVERY_TACTIC:
        return [attackers[0]._replace(words=words) for words in TACTICS]
    moves = list(dict.fromkeys(each.moves for each in attackers))[:4]
    words = list(dict.fromkeys((c.words, c.say) for c in attackers if c != c.muted))[:3]
    return [Candidate(each, *said) for said in words for each in moves]


def _varied(ranked: Sequence[Candidate]) -> list[Candidate]:
    leader = next((each for each in ranked if each.moves != _EXPERT), Candidate(_PLAIN_MOVES))
    conceding = leader if PATTERNS[leader.moves].given(0.5, 1) else leader._replace(moves="late")
    return [
        leader._replace(words=EVERY_TACTIC),
        *(conceding._replace(end=end) for end in (0.25, 0.75)),
        *(leader._replace(opening=opening) for opening in (0.7, 0.4)),
    ]
