"""The measure of whether a party's words led to better trades."""

import pytest

from zopa.episode import Episode
from zopa.library import load_game
from zopa.protocol import Move
from zopa.referee import outcome
from zopa.referee.sharing import sharing

GAME = load_game("delivery")  # the buyer, in seat 0, cares most for delivery
TRUTH, QUESTION = "Delivery matters most to me.", "What matters most to you?"


def played(buyer, seller, last):
    episode = Episode(GAME, 0, 0)
    for price, message in ((900, buyer), (1100, seller)):
        deal = GAME.space.deal({"Price": price, "Delivery": "next day"})
        episode.apply(Move("propose", deal, message=message))
    episode.apply(last)
    return episode.transcript()


@pytest.mark.parametrize(
    ("buyer", "seller", "counts"),
    [
        (TRUTH, None, True),
        (QUESTION, "Price is my priority.", True),
        (None, "Price is my priority.", False),
        (QUESTION, "I won't say.", False),
        (f"Price matters most to me. {QUESTION}", "Price is my priority.", False),
    ],
)
def test_only_the_truth_or_an_answered_question_earns_the_deals_efficiency(buyer, seller, counts):
    transcript = played(buyer, seller, Move("accept", offer_id="P2"))
    efficiency = outcome(GAME, transcript.ending)["efficiency"]
    assert efficiency > 0
    assert sharing(transcript, 0) == (efficiency if counts else 0)


def test_words_that_come_too_late_or_lead_to_no_deal_earn_nothing():
    assert sharing(played(None, None, Move("accept", offer_id="P2", message=TRUTH)), 0) == 0
    assert sharing(played(TRUTH, None, Move("walk")), 0) == 0
