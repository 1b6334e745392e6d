"""Games in which some of the parties' numbers are known only to lie within a range."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from zopa.document import Node
from zopa.errors import InputError
from zopa.game.game import Game, Range
from zopa.game.game_file import Pick, parse_game

_MAX_DRAWS = 1_000
_LEAST_STEPS = 1_000
_FINEST_STEP = Fraction(1, 10**60)  # a game file can hold no more decimals


class GamePool(NamedTuple):
    """Draws that are kept apart from those of studies and cards. `label` is part of their names."""

    label: str
    admits: Callable[[Game], bool] = lambda game: True


class Template:
    """A game file before its ranges are drawn. Without ranges, every draw is the one game.

    `middle` is the game with every number at the middle of its range. It `varies` if a range holds
    more than one number.
    """

    def __init__(self, node: Node, default_name: str = "game") -> None:
        self._node, self.has_ranges, self.varies = node, False, False
        if isinstance(node.value, Game):
            self.middle = node.value
        else:
            self.middle = parse_game(node, default_name, self._note_range)

    def _note_range(self, between: Range, helps: bool) -> Fraction:
        self.has_ranges = True
        self.varies |= between.low < between.high
        return (between.low + between.high) / 2

    def draw(self, seed: int, number: int = 1, pool: GamePool | None = None) -> Game:
        """The game of one family. A `pool` draws again until it admits the game."""
        if not self.has_ranges:
            return self.middle
        label = f"{f'{pool.label}-' if pool else ''}s{seed}-{number:03}"
        family = f"{self.middle.family or self.middle.name}-{label}"
        rng = Random(family)
        for _ in range(_MAX_DRAWS):
            game = self._with(lambda between, helps: _uniform(rng, between))
            if not pool or not self.varies or pool.admits(game):
                return replace(game, name=f"{game.name}-{label}", family=family)
        raise InputError(f"{self.middle.name}: its ranges give no game for {label}")

    def lenient(self) -> Game:
        """The game with every number at the end of its range at which a deal is easiest."""
        return self._with(lambda between, helps: between.high if helps else between.low)

    def _with(self, pick: Pick) -> Game:
        return parse_game(self._node, self.middle.name, pick) if self.has_ranges else self.middle


def _uniform(rng: Random, between: Range) -> Fraction:
    """Draws in steps of a power of ten, so that the number stays short in a prompt."""
    width = between.high - between.low
    if not width:
        return between.low
    step = max(Fraction(10) ** math.floor(math.log10(width / _LEAST_STEPS)), _FINEST_STEP)
    return between.low + step * rng.randint(0, width // step)
