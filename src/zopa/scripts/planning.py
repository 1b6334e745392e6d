"""Negotiators that play the move which an oracle values most."""

from functools import partial

from zopa.game import Game
from zopa.opponents import PrivateOracle, bayesian_model
from zopa.protocol import Move, View
from zopa.scripts.script import Script
from zopa.theory import Valuation, hindsight, own_surplus, table_welfare


class BeliefPlayer:
    """`bayes` and `fair`, which know their own sheet and the public moves."""

    def __init__(self, view: View, fair: bool = False) -> None:
        self._model, self._fair = bayesian_model(view), fair

    def move(self, view: View) -> Move:
        return _best_move(view, PrivateOracle(self._model, self._fair))


class OraclePlayer:
    """`oracle` and `fair-oracle`, the reference players, which are built with every sheet."""

    def __init__(self, game: Game, fair: bool = False) -> None:
        self._game, self._worth = game, table_welfare if fair else own_surplus

    def move(self, view: View) -> Move:
        return _best_move(view, hindsight(self._game, view.board, view.seat, self._worth))


def _best_move(view: View, valuation: Valuation) -> Move:
    """Of moves worth the same, the most forthcoming; and never one below the threshold."""
    if view.sheet.best < 0:
        return view.walk()
    options = {move: value for move, value in valuation.options().items() if _sensible(view, move)}
    enough = max(options.values()) - view.sheet.tolerance
    best = [move for move, value in options.items() if value >= enough]
    accepts = [m for m in best if m.action == "accept" and _worth_joining(view, valuation, m)]
    return next(iter(accepts), None) or next((m for m in best if m.action != "accept"), best[0])


def _sensible(view: View, move: Move) -> bool:
    if move.action == "accept" and move.offer_id:
        offer = view.board.live[move.offer_id]
        is_news = view.seat not in offer.supporters or view.board.phase != "open"
        return is_news and view.sheet.clears(offer.deal)
    return move.deal is None or view.sheet.clears(move.deal)


def _worth_joining(view: View, valuation: Valuation, accept: Move) -> bool:
    """Support that is not expected to matter is withheld: it would only invite a worse deal."""
    supporters = view.board.live[accept.offer_id or ""].supporters | {view.seat}
    matters = valuation.value(accept) != valuation.waiting or view.board.passes(supporters)
    return matters or view.board.phase == "vote"


BAYES = Script("bayes", "Learns the others' sheets, and plays for itself", BeliefPlayer, version=2)
ORACLE = Script("oracle", "Reference: reads every sheet, for itself", OraclePlayer, sees_all=True)
FAIR_ORACLE = Script(
    "fair-oracle",
    "Reference: reads every sheet, for the table",
    partial(OraclePlayer, fair=True),
    sees_all=True,
)
