"""The oracles' values, arranged for the page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zopa.episode import Transcript, replay
from zopa.errors import InputError
from zopa.referee.regret import Option, OracleReport, oracle_report
from zopa.theory.hindsight import AwaitedOffer, hindsight

MOST_TURNS = 500
"""An oracle looks ahead from every turn, so its work grows with the square of their number."""

_MOST_BETTER = 5
_NEGLIGIBLE = 0.001  # of the mover's best surplus; the page's four digits could not show less


class Advice(NamedTuple):
    """A move that is worth more than the one played, and how many others are worth the same."""

    move: Option
    equals: int


class ValuedTurn(NamedTuple):
    """One turn. `better` has the best few, from the top, and is empty where there is no regret.

    `awaited` is the offer that making no move would bring, if the oracle names one. A turn of an
    imported chat in which no move was made is not `valued`.
    """

    played: float
    regret: float
    better: list[Advice]
    awaited: AwaitedOffer | None
    valued: bool


class OracleValues(NamedTuple):
    name: str
    version: int
    note: str
    turns: list[ValuedTurn]


def oracle_values(
    transcript: Transcript, oracles: Sequence[str]
) -> tuple[list[OracleValues], list[str]]:
    """Each oracle's values, and the reasons why any oracle could give none."""
    if len(transcript.turns) > MOST_TURNS:
        return [], [f"Regret is left out beyond {MOST_TURNS} turns; zopa score --oracle gives it."]
    found, refusals = [], []
    for oracle in oracles if transcript.turns else ():
        try:
            found.append(_arranged(transcript, oracle_report(transcript, oracle)))
        except InputError as error:
            refusals.append(f"The {oracle} oracle has no values: {error}")
    return found, refusals


def _arranged(transcript: Transcript, report: OracleReport) -> OracleValues:
    turns, about = [], report["oracle"]
    for (table, turn), values, regret in zip(
        replay(transcript), report["values"], report["regret"], strict=True
    ):
        tolerance = _NEGLIGIBLE * transcript.game.sheets[turn.seat].scale
        better = [
            each for each in values["options"] if each["value"] - values["played"] > tolerance
        ]
        advice = list(_advice(better, tolerance))[:_MOST_BETTER]
        foresees = advice and about["name"] == "hindsight"
        awaited = hindsight(transcript.game, table.board, turn.seat).awaited if foresees else None
        turns.append(ValuedTurn(values["played"], regret, advice, awaited, bool(values["options"])))
    return OracleValues(about["name"], about["version"], about["note"], turns)


def _advice(options: Sequence[Option], tolerance: float) -> Iterator[Advice]:
    """One move for each value. A deal that gains no more than waiting is not worth advising."""
    while options:
        least = max(each["value"] for each in options) - tolerance
        equal = [each for each in options if each["value"] >= least]
        yield Advice(min(equal, key=lambda each: each["action"] != "none"), len(equal) - 1)
        options = [each for each in options if each["value"] < least]
