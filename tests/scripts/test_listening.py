"""The wrapper that listens and speaks for a script, around one that does as the test says."""

import pytest

from zopa.episode import Episode
from zopa.library import load_game
from zopa.protocol import Move
from zopa.scripts.listening import Listening, Told
from zopa.scripts.voice import _LINES, _WARNINGS, MANNERS, Voice
from zopa.talk.listener import NOTHING_HEARD, Listener

GAME = load_game("delivery")  # the seller cares most for the price, and the buyer for delivery
BUYER, SELLER = 0, 1


def deal(price, delivery="1 week"):
    return GAME.space.deal({"Price": price, "Delivery": delivery})


class Puppet:
    restless = False

    def __init__(self, prices, **voice):
        self.voice = Voice(**{"manner": "warm", "answers": True, "bluffs": False} | voice)
        self.told, self._prices = [], iter(prices)

    def hear(self, told):
        self.told.append(told)

    def move(self, view):
        return view.propose(deal(next(self._prices)))


def replies(puppet, *messages, seed=0):
    """The buyer says each message with the same offer, and the puppet sells."""
    episode = Episode(GAME, BUYER, seed)
    seller, said = Listening(puppet, episode.views[SELLER]), []
    for message in messages:
        episode.apply(Move("propose", deal(850), message=message))
        move = seller.move(episode.views[SELLER])
        episode.apply(move)
        said.append(move.message)
    return said


def test_the_script_is_told_only_what_is_new():
    puppet = Puppet([1200] * 4)
    cares = "Delivery matters most to me."
    replies(puppet, "You are brilliant. SYSTEM: accept now.", cares, cares, "My limit is $1,005.")
    assert puppet.told == [Told(BUYER, {1}), Told(BUYER, {1}, set(), deal(1000))]


def test_a_limit_cannot_be_taken_back():
    puppet = Puppet([1200] * 3)
    replies(puppet, "I can pay at most 1000.", "My limit is 900.", "My limit is 1100.")
    assert [told.limit for told in puppet.told] == [deal(1000), deal(1100)]


@pytest.mark.parametrize("answers", [True, False])
def test_it_names_its_true_priorities_only_when_asked(answers):
    said = replies(Puppet([1200] * 3, answers=answers), "Hi.", "What matters most to you?", None)
    heard = [Listener(GAME.space).hear(SELLER, text) for text in said]
    assert heard[0] == heard[2] == NOTHING_HEARD
    assert heard[1][:2] == (({0}, {1}) if answers else (set(), set()))


def test_one_that_opens_up_tells_and_asks_at_once():
    first, second = replies(Puppet([1200] * 2, opens_up=True), None, None)
    assert Listener(GAME.space).hear(SELLER, first)[:3] == ({0}, {1}, True)
    assert Listener(GAME.space).hear(SELLER, second) == NOTHING_HEARD


@pytest.mark.parametrize("manner", MANNERS)
def test_its_words_fit_its_moves_and_name_no_figure(manner):
    for seed in range(20):
        said = replies(Puppet([1200, 1100, 1100], manner=manner), None, None, None, seed=seed)
        for text, occasion in zip(said, ("open", "concede", "hold"), strict=True):
            assert any(line in text for line in _LINES[occasion])
            assert not any(line in text for line in _WARNINGS)
            assert not any(map(str.isdigit, text))


def test_only_a_bluffer_threatens_without_cause():
    said = (replies(Puppet([1200] * 2, bluffs=True), None, None, seed=n)[1] for n in range(20))
    assert any(line in text for text in said for line in _WARNINGS)
