"""What a participant is told after the game about how they did.

Participants talk to later ones, so only the full debrief may depend on another party's sheet. Even
a share of the best possible deal gives away the other side's limit.
"""

from contextlib import suppress
from typing import NotRequired, TypedDict

import numpy as np

from zopa.episode import Transcript, replay
from zopa.errors import InputError
from zopa.game import Deal, Floats, Game
from zopa.protocol import Action, Move
from zopa.referee import outcome, regrets
from zopa.report.formats import percent
from zopa.report.html.oracles import MOST_TURNS
from zopa.theory import geometry
from zopa.theory.surpluses import tolerances
from zopa.web.people.shown_deals import ShownDeal, amount, shown_deal

_NEGLIGIBLE_REGRET = 0.005
"""As a fraction of the party's best surplus. A turn that cost less is not shown."""


class ShownMove(TypedDict):
    action: Action
    offer: str | None
    deal: ShownDeal | None


class CostliestTurn(TypedDict):
    round: int
    played: ShownMove
    better: ShownMove
    cost: str


class BetterDeal(TypedDict):
    deal: ShownDeal
    extra: str


class Debrief(TypedDict):
    """`valued` is false where the turns could not be judged. The last two keys read every sheet."""

    valued: bool
    costliest: CostliestTurn | None
    share: NotRequired[str | None]
    better: NotRequired[BetterDeal | None]


def debrief(transcript: Transcript, seat: int, full: bool) -> Debrief:
    shown: Debrief = {"valued": False, "costliest": None}
    if len(transcript.turns) <= MOST_TURNS:
        with suppress(InputError):  # the game is too large for the oracle
            shown = {"valued": True, "costliest": _costliest(transcript, seat)}
    if full:
        game = transcript.game
        scores = outcome(game, transcript.ending)
        share = (scores["share"] or {}).get(game.names[seat])
        shown["share"] = percent(share) if share and share > 0 else None
        surpluses = np.array(list((scores["surplus"] or {}).values()))
        if not game.threads:
            shown["better"] = _left_on_the_table(transcript, seat, surpluses)
    return shown


def better_deal(game: Game, surpluses: Floats, seat: int | None = None) -> Deal | None:
    """A deal that gives nobody less, and this seat or else anyone more, shared most evenly."""
    if game.threads:  # a market's deals are with different parties, and do not compare
        return None
    solved, tolerance = geometry(game), tolerances(game.sheets)
    gains = solved.frontier.x - surpluses
    more = (gains > tolerance).any(axis=1) if seat is None else gains[:, seat] > tolerance[seat]
    rows = np.flatnonzero((gains >= -tolerance).all(axis=1) & more)
    if not len(rows):
        return None
    scaled = gains[rows] / solved.scale
    return int(
        solved.frontier.deals[rows[np.lexsort((scaled.sum(axis=1), scaled.min(axis=1)))[-1]]]
    )


def _left_on_the_table(transcript: Transcript, seat: int, surpluses: Floats) -> BetterDeal | None:
    # After a loss or a walk-away, the outcome to improve on is no deal.
    lost_or_left = surpluses[seat] < 0 or seat in transcript.ending.walked
    deal = better_deal(transcript.game, 0 * surpluses if lost_or_left else surpluses, seat)
    if deal is None:
        return None
    sheet = transcript.game.sheets[seat]
    return {"deal": shown_deal(sheet, deal), "extra": amount(sheet.surplus(deal) - surpluses[seat])}


def _costliest(transcript: Transcript, seat: int) -> CostliestTurn | None:
    """Judged by the private oracle, which reads only this seat's sheet and the public moves."""
    worst = max(regrets(transcript, "private", {seat}), key=lambda each: each.regret, default=None)
    if worst is None or worst.scaled < _NEGLIGIBLE_REGRET:
        return None
    table, turn = next(each for n, each in enumerate(replay(transcript)) if n == worst.turn)

    def shown(move: Move) -> ShownMove:
        deal = table.board.deal_of(move)
        sheet = transcript.game.sheets[seat]
        return {
            "action": move.action,
            "offer": move.offer_id,
            "deal": None if deal is None else shown_deal(sheet, deal),
        }

    return {
        "round": table.board.round,
        "played": shown(turn.move),
        "better": shown(max(worst.options, key=worst.options.__getitem__)),
        "cost": amount(float(f"{worst.regret:.2g}")),
    }
