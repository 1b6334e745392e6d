"""Regret: how much less each move was worth than the best one, as an oracle values them."""

from collections.abc import Container, Iterator
from typing import NamedTuple, NotRequired, TypedDict

from zopa.episode import Transcript, replay
from zopa.errors import InputError
from zopa.game import Game, Terms
from zopa.opponents import BilateralModel, MultilateralModel, PrivateOracle, bayesian_model
from zopa.protocol import Move, View
from zopa.theory import OfferMatrix, hindsight, is_subgame_perfect

ORACLES = {"hindsight": 2, "private": 3}
"""Each oracle's version, which is increased whenever its values change."""


class Regret(NamedTuple):
    """One turn, in the mover's points. `scaled` divides the regret by the mover's best surplus."""

    turn: int
    seat: int
    played: float
    regret: float
    scaled: float
    options: dict[Move, float]


class OracleNote(TypedDict):
    name: str
    version: int
    exact: bool
    note: str


class Option(TypedDict):
    action: str
    deal: NotRequired[Terms]
    offer_id: NotRequired[str]
    value: float


class TurnValues(TypedDict):
    played: float
    options: list[Option]


class OracleReport(TypedDict, total=False):
    """What an oracle adds to an episode's scores. Each list has an entry for each turn."""

    oracle: OracleNote
    regret: list[float]
    scaled_regret: list[float]
    values: list[TurnValues]


def regrets(
    transcript: Transcript, oracle: str, seats: Container[int] | None = None
) -> Iterator[Regret]:
    """In an imported chat, a turn without a move has no options and no regret.

    It is small talk, an unclear message or a pass that the import added, and so was no choice.
    """
    game = transcript.game
    if game.threads:
        raise InputError(
            f"{game.name} is a market, and the oracles value moves at a single table only"
        )
    beliefs: dict[int, BilateralModel | MultilateralModel] = {}
    matrix, is_imported = None, any(turn.reading for turn in transcript.turns)
    for number, (table, turn) in enumerate(replay(transcript)):
        seat, sheet = turn.seat, game.sheets[turn.seat]
        if seats is not None and seat not in seats:
            continue
        if oracle == "private" and seat not in beliefs:
            beliefs[seat] = bayesian_model(View(game, seat, table.board))
        valuation = PrivateOracle(beliefs[seat]) if beliefs else hindsight(game, table.board, seat)
        if is_imported and turn.move.action == "none":
            yield Regret(number, seat, valuation.value(turn.move), 0.0, 0.0, {})
            continue
        matrix = matrix or OfferMatrix(game, table.board, len(transcript.turns) + 1)
        options, played = valuation.options(matrix), valuation.value(turn.move)
        gap = max(options.values()) - played
        regret = gap if gap > sheet.tolerance else 0.0
        yield Regret(number, seat, played, regret, regret / sheet.scale, options)


def oracle_report(transcript: Transcript, oracle: str) -> OracleReport:
    game, turns = transcript.game, list(regrets(transcript, oracle))
    exact, note = _exactness(game, oracle)
    return {
        "oracle": {"name": oracle, "version": ORACLES[oracle], "exact": exact, "note": note},
        "regret": [turn.regret for turn in turns],
        "scaled_regret": [turn.scaled for turn in turns],
        "values": [
            {"played": turn.played, "options": [_option(game, *o) for o in turn.options.items()]}
            for turn in turns
        ],
    }


def _exactness(game: Game, oracle: str) -> tuple[bool, str]:
    if oracle == "private":
        return False, "An estimate from the mover's own sheet and the public moves alone."
    exact = is_subgame_perfect(game)
    note = "The exact subgame-perfect value." if exact else "A model of play, not an exact value."
    if game.rules.information == "private":
        note += (
            " It reads every sheet, so it is a diagnostic, not a loss the seat could have avoided."
        )
    return exact, note


def _option(game: Game, move: Move, value: float) -> Option:
    if move.deal is not None:
        return {"action": move.action, "deal": game.space.terms(move.deal), "value": value}
    if move.offer_id is not None:
        return {"action": move.action, "offer_id": move.offer_id, "value": value}
    return {"action": move.action, "value": value}
