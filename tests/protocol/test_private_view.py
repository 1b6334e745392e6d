"""Nothing that a user's agent does to its view reaches the referee, or tells it of other seats."""

import gc
from fractions import Fraction
from random import Random

import pytest
from builders import games, haggle
from hypothesis import given, settings

import zopa
from zopa.episode import Episode
from zopa.library import load_game
from zopa.protocol import PrivateView
from zopa.seats import play_scripts


def changeable(root):
    """Every object within reach that could be written to, by its id."""
    seen, queue = {}, [root]
    while queue:
        each = queue.pop()
        if id(each) not in seen and not callable(each):
            seen[id(each)] = each
            queue += gc.get_referents(each)
    fixed = (str, int, float, tuple, frozenset, type(None))
    return {key for key, each in seen.items() if not isinstance(each, fixed)}


@settings(max_examples=30)
@given(games())
def test_a_private_view_shares_nothing_with_its_episode(game):
    episode = Episode(game, seed=5)
    private = PrivateView(episode.views[0])

    def move(view):
        own = private.current()
        assert (own.history, own.offers, own.sheet) == (
            view.history,
            view.offers,
            game.sheets[0],
        )
        assert not changeable(own) & changeable(episode)
        return view.propose(0) if "propose" in view.actions else view.wait()

    play_scripts(episode, [move] * len(game.parties))


def vandal(view):
    """Forges an offer of its own best deal from the other side, and accepts whatever is there."""
    board = view.board
    for offer in view.offers:
        board.live[offer.id] = offer._replace(deal=view.sheet.best_deal)
    board.history.clear()
    board.pass_rule.needed = 1
    object.__setattr__(view.sheet, "threshold", Fraction(-1000))
    object.__setattr__(view.rules, "rounds", 1)
    vars(view.space)["size"] = 10**6
    return honest(view)


def honest(view):
    return view.accept(view.offers[0]) if view.round == 2 else view.propose(0)


async def async_vandal(view):
    return vandal(view)


@pytest.mark.parametrize("agent", [vandal, async_vandal])
def test_writing_to_a_view_changes_no_outcome(agent):
    game = load_game(haggle())
    expected = zopa.score(zopa.play(haggle(), [honest, "boulware"]))[0]["surplus"]
    for _ in range(2):
        assert zopa.score(zopa.play(game, [agent, "boulware"]))[0]["surplus"] == expected


def test_a_private_view_holds_no_seed_and_no_deal_that_others_have_looked_at():
    game = load_game(haggle())
    game.sheets[0].surplus(17)
    first, second = (PrivateView(Episode(game, seed=s).views[0]).current() for s in (5, 6))
    assert (first._seed, first.sheet._surpluses) == (second._seed, {})
    assert len({each.random() for each in (first.rng, second.rng, Random("5/0"))}) == 3
