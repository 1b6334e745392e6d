"""The oracles' values, arranged for the page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from zopa import referee
from zopa.episode import Transcript
from zopa.errors import InputError

MOST_TURNS = 500
"""An oracle looks ahead from every turn, so its work grows with the square of their number."""

_MOST_OPTIONS = 6


class Judged(NamedTuple):
    """One turn. `options` are the best few, from the top, and `others` counts the rest."""

    played: float
    regret: float
    scaled: float
    options: list[Mapping[str, Any]]
    others: int


class Opinion(NamedTuple):
    name: str
    version: int
    note: str
    turns: list[Judged]


def opinions(transcript: Transcript, oracles: Sequence[str]) -> tuple[list[Opinion], list[str]]:
    """Also says why an oracle has none to give. The rest of the page does not depend on them."""
    if len(transcript.turns) > MOST_TURNS:
        return [], [f"Regret is left out beyond {MOST_TURNS} turns; zopa score --oracle gives it."]
    found, refusals = [], []
    for oracle in oracles if transcript.turns else ():
        try:
            found.append(_opinion(referee.score(transcript, oracle)))
        except InputError as error:
            refusals.append(f"The {oracle} oracle has no values: {error}")
    return found, refusals


def _opinion(scores: Mapping[str, Any]) -> Opinion:
    turns = []
    columns = zip(scores["values"], scores["regret"], scores["scaled_regret"], strict=True)
    for values, regret, scaled in columns:
        ranked = sorted(values["options"], key=lambda option: -option["value"])
        best, others = ranked[:_MOST_OPTIONS], len(ranked[_MOST_OPTIONS:])
        turns.append(Judged(values["played"], regret, scaled, best, others))
    about = scores["oracle"]
    return Opinion(about["name"], about["version"], about["note"], turns)
