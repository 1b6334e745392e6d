"""Games in which some of the parties' numbers are known only to lie within a range."""

import math
from dataclasses import replace
from fractions import Fraction
from random import Random

from zopa.document import Node
from zopa.game.game import Game, Range
from zopa.game.game_file import Pick, parse_game

_LEAST_STEPS = 1_000
_FINEST_STEP = Fraction(1, 10**60)  # a game file can hold no more decimals


class Template:
    """A game file before its ranges are drawn. Without ranges, every draw is the one game.

    `middle` is the game with every number at the middle of its range.
    """

    def __init__(self, node: Node, default_name: str = "game") -> None:
        self._node, self.has_ranges = node, False
        if isinstance(node.value, Game):
            self.middle = node.value
        else:
            self.middle = parse_game(node, default_name, self._note_range)

    def _note_range(self, between: Range, helps: bool) -> Fraction:
        self.has_ranges = True
        return (between.low + between.high) / 2

    def draw(self, seed: int, number: int = 1, training: bool = False) -> Game:
        """The game of one family. Draws for training come from families that no study has."""
        if not self.has_ranges:
            return self.middle
        label = f"{'training-' * training}s{seed}-{number:03}"
        family = f"{self.middle.family or self.middle.name}-{label}"
        rng = Random(family)
        game = self._with(lambda between, _: _uniform(rng, between))
        return replace(game, name=f"{game.name}-{label}", family=family)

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
