"""Scoring a market, in which a deal binds the hub and one rival."""

from dataclasses import replace

from zopa.episode import Ending
from zopa.game import Game
from zopa.referee.metric import MetricDefinition, Outcome, Span

_OF_THE_WHOLE_MARKET = ("agreement", "efficiency", "below_threshold")


def with_markets(metric: MetricDefinition) -> MetricDefinition:
    """In a market, a figure for the table describes the pair that made the deal.

    Over all parties, the zeros of those who were left out would swamp it.
    """
    compute, span = metric.compute, metric.span
    if metric.by_party or metric.name in _OF_THE_WHOLE_MARKET or not (compute and span):
        return metric

    def of_the_pair(outcome: Outcome) -> object:
        game, ending = outcome.game, outcome.ending
        if game.threads:
            partner = ending.partner(game)
            pair = game.threads[min(game.threads) if partner is None else partner]
            outcome = Outcome(pair, Ending(ending.status, ending.deal, round=ending.round))
        return compute(outcome)

    def over_threads(game: Game, seat: int) -> Span | None:
        spans = [each for table in game.threads.values() or [game] if (each := span(table, seat))]
        return (min(low for low, _ in spans), max(high for _, high in spans)) if spans else None

    return replace(metric, compute=of_the_pair, span=over_threads)
