"""Where the points went: the gap from a seat's ceiling to its share, split into its causes."""

from collections.abc import Container
from typing import Literal

import numpy as np

from zopa.game import Floats, Game
from zopa.referee import Scores
from zopa.referee.metrics.standard import as_share
from zopa.store import Result
from zopa.theory import geometry

LossKind = Literal["no_deal", "bad_deals", "missed_trades", "conceded", "delay"]

LOSS_TITLES: dict[LossKind, str] = {
    "no_deal": "No deal",
    "bad_deals": "Deals at a loss",
    "missed_trades": "Missed trades",
    "conceded": "Conceded",
    "delay": "Delay",
}


def ceiling_share(game: Game, seat: int, floor: float | None) -> float | None:
    """The share of the seat's best deal that gives its counterpart `floor` points.

    It is 1 where no floor is known, and None where the seat has nothing to gain.
    """
    if as_share(game, seat, 0) is None:
        return None
    return 1.0 if floor is None else _best_share(game, seat, np.full(len(game.parties), floor))


def split_loss(
    game: Game, seat: int, scores: Scores, walked: Container[int], floor: float | None
) -> dict[LossKind, float] | None:
    """Of a known outcome. The parts are shares, and add up to the ceiling minus the seat's share.

    A trade counts as missed from a share of 0 up to the ceiling, so that nothing counts twice.
    Trades and concessions are judged on the deal itself, before any discount.
    """
    ceiling, share = ceiling_share(game, seat, floor), (scores["share"] or {}).get(game.names[seat])
    if ceiling is None or share is None or not scores["surplus"]:
        return None
    parts = dict.fromkeys(LOSS_TITLES, 0.0)
    if scores["status"] != "agreement" or seat in walked:
        return {**parts, "no_deal": ceiling - share}
    gained = max(0.0, share)
    kept = max(0.0, as_share(game, seat, scores["surplus"][game.names[seat]]) or 0.0)
    reachable = _best_share(game, seat, np.array([scores["surplus"][name] for name in game.names]))
    missed = max(0.0, min(reachable, ceiling) - kept)
    parts["bad_deals"], parts["missed_trades"] = gained - share, missed
    return {**parts, "conceded": ceiling - kept - missed, "delay": kept - gained}


def points_lost(result: Result) -> float:
    """How far below its threshold the lineup's first agent ended; 0 unless it is known to have."""
    party, scores = result.setting.game.names[result.assignment.rotation], result.scores
    if not (result.known and scores and scores["surplus"]):
        return 0.0
    return -scores["surplus"][party] if party in (scores["below_threshold"] or ()) else 0.0


def _best_share(game: Game, seat: int, least: Floats) -> float:
    """Among the deals that give each other party at least so much; or else that of no deal."""
    frontier = geometry(game).frontier.x
    suits = frontier >= least - [sheet.tolerance for sheet in game.sheets]
    suits[:, seat] = True
    return as_share(game, seat, float(frontier[suits.all(axis=1), seat].max(initial=0))) or 0.0
