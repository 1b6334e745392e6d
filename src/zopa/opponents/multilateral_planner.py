"""What one turn's moves are expected to bring at a table of three or more."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from zopa.game import Deal, Floats
from zopa.opponents.model import Forecast
from zopa.opponents.multilateral import MultilateralModel
from zopa.opponents.voting import pass_probability, social_value
from zopa.theory.oracle import ends_round

_WILLING = 0.8  # the chance that a party joins an offer that clears it, while there is still time
_PROSPECT = 0.7  # the worth of playing on, as a part of what naming the last offer would bring


class MultilateralPlanner(ABC):
    """Values a shortlist of deals: the common menu, the recent offers and this seat's trades."""

    def __init__(self, model: MultilateralModel) -> None:
        view, self._beliefs = model.view, model.beliefs
        self._board, self._seat, self._sheet = view.board, view.seat, view.sheet
        own = model.own_deals | {deal: view.sheet.surplus(deal) for deal in model.beliefs.recent}
        self._deals, self._own = list(own), np.array(list(own.values()))
        self._places = {deal: place for place, deal in enumerate(own)}
        self._forecast = model.beliefs.forecast(self._deals[len(model.beliefs.prior.menu) :])
        # The final vote counts, since any live offer may become its ballot.
        self._voters = view.board.yet_to_move(view.round, view.seat)
        self._delay = view.decay if ends_round(view.board, view.seat) else 1.0

    @property
    @abstractmethod
    def waiting(self) -> float: ...

    @abstractmethod
    def _worth(self, own: Floats, forecast: Forecast, supporters: frozenset[int]) -> Floats:
        """The value of leaving each of these deals on offer with these supporters."""

    def best_proposal(self) -> Deal:
        values = self._worth(self._own, self._forecast, frozenset((self._seat,)))
        values[[self._places[deal] for deal in self._supported if deal in self._places]] = -1
        values[self._own < min(self._own.max(), 0)] = -np.inf
        return self._deals[int(values.argmax())]

    def proposing(self, deal: Deal) -> float:
        if deal in self._supported:
            return self.waiting
        return self.voting(deal, frozenset((self._seat,)))

    def voting(self, deal: Deal, supporters: frozenset[int]) -> float:
        if deal in self._places:
            place = self._places[deal]
            forecast = Forecast(*(each[:, place : place + 1] for each in self._forecast))
        else:
            forecast = self._beliefs.forecast_on([deal])
        return float(self._worth(np.array([self._sheet.surplus(deal)]), forecast, supporters)[0])

    @cached_property
    def _supported(self) -> set[Deal]:
        """The standing offers that this seat supports. Proposing one again would split the vote."""
        board = self._board
        if board.rules.offers != "standing" or board.phase != "open":
            return set()
        return {offer.deal for offer in board.votable if self._seat in offer.supporters}

    def _chance(self, forecast: Forecast, supporters: frozenset[int], willing: float) -> Floats:
        votes = {s: willing * forecast.accepts[s] for s in self._voters if s not in supporters}
        return pass_probability(self._board, votes, supporters, forecast.accepts.shape[1])


class SurplusPlanner(MultilateralPlanner):
    """A move is worth its deal if that passes, and what may come later if it does not."""

    @property
    def waiting(self) -> float:
        return self._delay * self._later

    def _worth(self, own: Floats, forecast: Forecast, supporters: frozenset[int]) -> Floats:
        if self._board.passes(supporters):
            return own
        last = self._board.round >= self._board.last_round
        chance = self._chance(forecast, supporters, 1 if last else _WILLING)
        return self._delay * (self._later + chance * (own - self._later))

    @cached_property
    def _later(self) -> float:
        board = self._board
        if board.round >= board.last_round:
            return 0.0
        others = sorted(board.present - {self._seat})
        votes = {seat: self._forecast.accepts[seat] for seat in others}
        chance = pass_probability(board, votes, {self._seat}, len(self._own))
        return _PROSPECT * max(float((chance * self._own).max()), 0)


class WelfarePlanner(MultilateralPlanner):
    """Values only rank the moves. Any deal that clears oneself and may pass beats waiting."""

    @property
    def waiting(self) -> float:
        return 0.0

    def _worth(self, own: Floats, forecast: Forecast, supporters: frozenset[int]) -> Floats:
        chance = self._chance(forecast, supporters, 1)
        if not self._board.passes(supporters):
            chance *= self._delay
        scale = self._sheet.scale
        score = np.maximum(own, 0) / scale + social_value(self._board, self._seat, forecast, chance)
        appeal = scale * np.exp(score / len(self._board.present) - 1) * (chance > 0)
        return np.where(own >= 0, appeal, own * chance)
