"""What every opponent model and every shortlist must do."""

import numpy as np
import pytest
from builders import haggle

import zopa
from zopa.episode import replay
from zopa.library import load_game
from zopa.opponents import BilateralModel, KalmanModel, MultilateralModel, RegressionModel
from zopa.opponents.shortlist import points, shortlist
from zopa.protocol import View

MODELS = [BilateralModel, KalmanModel, MultilateralModel, RegressionModel]
PRICES = np.array([[5], [45], [95]])


def follow(kind, every_turn):
    """The buyer's model of a seller who concedes from 100."""
    played, model = zopa.play(haggle(rounds=5), ["hardliner", "linear"]), None
    for table, _ in replay(played):
        model = model or kind(View(played.game, 0, table.board))
        if every_turn:
            model.update()
    model.update()
    return model.forecast(1, PRICES)


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_learns_that_a_seller_wants_a_high_price(kind):
    accepts, gain = follow(kind, every_turn=True)
    assert 0 <= accepts[0] < 0.5 < accepts[1] <= accepts[2] + 1e-9 < 1.001
    assert 0 <= gain[1] < gain[2] <= 1.2


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_that_catches_up_at_the_end_forecasts_the_same(kind):
    assert np.array_equal(follow(kind, every_turn=False), follow(kind, every_turn=True))


@pytest.mark.parametrize("name", ["delivery", "tickets", "catering"])
def test_a_shortlist_has_legal_deals_that_clear_the_sheet_from_the_best_down(name):
    sheet, other = load_game(name).sheets[:2]
    rows, surplus = shortlist(sheet, lambda r: points(other, r), np.random.default_rng(0))
    deals = [sheet.space.number(row) for row in rows]
    assert all(sheet.space.allows(deal) and sheet.clears(deal) for deal in deals)
    assert surplus == pytest.approx(sorted(map(sheet.surplus, deals), reverse=True))
    assert surplus[0] == pytest.approx(sheet.best)
