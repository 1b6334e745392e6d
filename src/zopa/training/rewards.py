"""What a finished episode pays one seat."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from zopa import referee
from zopa.analysis.metrics import Metric, outcome_metric
from zopa.document import Node, quote
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.game import Game
from zopa.store import Setting
from zopa.study import category_of

Reward = Callable[[Transcript, int], float]

FORFEIT_COST = 0.05
"""Taken off the default reward for each forfeited turn, which would otherwise be a free pass."""


def find_reward(reward: str | Callable[[dict[str, Any]], float], games: Sequence[Game]) -> Reward:
    if callable(reward):
        return partial(_own_reward, reward)
    metric = outcome_metric(Node(reward, "reward").name(), games)
    if metric.needs_deal:
        raise InputError(f"reward: without a deal, {metric.name} has no value; give a function")
    return partial(_share_reward if metric.name == "share" else _metric_reward, metric)


def _own_reward(
    reward: Callable[[dict[str, Any]], float], transcript: Transcript, seat: int
) -> float:
    party = transcript.game.names[seat]
    given = reward({**referee.score(transcript), "party": party, "transcript": transcript})
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(given):  # one NaN would spread to every weight of the model in training
            return float(given)
    raise InputError(
        f"reward: the function returned {quote(given)} for {party} in episode {transcript.id};"
        " a reward must be a finite number"
    )


def _share_reward(share: Metric, transcript: Transcript, seat: int) -> float:
    forfeits = sum(turn.seat == seat and turn.invalid is not None for turn in transcript.turns)
    return _metric_reward(share, transcript, seat) - FORFEIT_COST * forfeits


def _metric_reward(metric: Metric, transcript: Transcript, seat: int) -> float:
    """Where the metric is undefined, as a share is with no zone, the scaled payoff stands in.

    So no deal is worth 0 there, and a deal at a loss as little as -1.
    """
    game, scores = transcript.game, referee.outcome(transcript.game, transcript.ending)
    setting = Setting(game, game.name, category_of(game, None), "original", None)
    seen = metric.observe(setting, scores, seat)
    if seen and seen.value is not None:
        return -seen.value if seat == 1 and metric.key == "surplus_gap" else seen.value
    payoffs = scores["payoff"]
    assert payoffs is not None
    return max(-1.0, min(1.0, payoffs[game.names[seat]] / game.sheets[seat].scale))
