"""Splits drawn games into those for training and those held out, by their numbers alone.

Other seeds would not be enough, since a generator with few games to give draws some twice.
"""

from collections.abc import Iterator
from zlib import crc32

from zopa.analysis.held_out import is_on_a_card
from zopa.document import to_decimal
from zopa.game import Game, GamePool, game_document

_HELD_OUT_ONE_IN = 4


def _is_held_out(game: Game) -> bool:
    numbers = list(_numbers(game_document(game)["parties"]))
    return crc32(repr(numbers).encode()) % _HELD_OUT_ONE_IN == 0


def _numbers(value: object) -> Iterator[object]:
    """Names are left out, so that the same sheets under other labels stay on the same side."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _numbers(each)
    elif to_decimal(value) is not None:
        yield value


def _for_training(game: Game) -> bool:
    return not _is_held_out(game) and not is_on_a_card(game)


def _for_testing(game: Game) -> bool:
    return _is_held_out(game) and not is_on_a_card(game)


TRAINING = GamePool("training", _for_training)
HELD_OUT = GamePool("held-out", _for_testing)
