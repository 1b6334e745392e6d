"""Measures that need the moves and not just the outcome: a flag's rate, or a user's function."""

import math
from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.referee import opportunities, score
from zopa.seats.blame import fault_in_words
from zopa.seats.loading import from_file

OwnMetric = Callable[[dict[str, Any]], float | None]
"""Takes what `zopa.score` says of an episode, with the `party` and the `transcript` added."""


def flag_rates(flag: str, transcript: Transcript) -> list[float | None]:
    """For each seat; None where it had no opportunity. A flag of the table is every seat's."""
    had = [each for each in opportunities(transcript) if each.flag == flag]
    seats = range(len(transcript.game.names))
    raised = [[each.raised for each in had if each.seat in (None, seat)] for seat in seats]
    return [sum(each) / len(each) if each else None for each in raised]


def load_own(spec: str) -> OwnMetric:
    """From `file.py:name`."""
    file, _, name = spec.rpartition(":")
    try:
        function: OwnMetric = from_file(Path(file), name).target
    except InputError as error:
        raise InputError(f"metric {str(error).removeprefix('agent ')}") from error
    return function


def own_values(name: str, function: OwnMetric, transcript: Transcript) -> list[float | None]:
    values = []
    for party in transcript.game.names:
        where = f"metric {name}, for {party} in episode {transcript.id}"
        episode = {**score(transcript), "party": party, "transcript": transcript}
        try:
            value: object = function(episode)
        except Exception as error:
            raise InputError(f"{where}: {fault_in_words(error)}") from error
        values.append(None if value is None else _finite(value, where))
    return values


def _finite(value: object, where: str) -> float:
    if isinstance(value, Real | Decimal | np.bool_) and math.isfinite(value):
        return float(value)
    raise InputError(f"{where}: it gave {value!r:.60}; give a finite number, or None if undefined")
