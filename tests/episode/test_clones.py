from random import Random

from builders import games, legal_moves
from hypothesis import given, settings
from hypothesis import strategies as st

from zopa.episode import Episode


def step(episode, dice):
    episode.apply(dice.choice(list(legal_moves(episode.game, episode.table.board))))


def finish(episode, seed):
    dice = Random(seed)
    while not episode.over:
        step(episode, dice)
    return episode.transcript(), episode.views[0].new_events(), episode.views[0].rng.random()


@settings(max_examples=40)
@given(games(), st.integers(0, 99), st.integers(0, 6))
def test_a_clone_plays_on_like_its_original_and_leaves_it_alone(game, seed, turns):
    episode, dice = Episode(game, seed=seed), Random(seed)
    while len(episode.turns) < turns and not episode.over:
        step(episode, dice)
    episode.views[0].new_events()
    expected = finish(episode.clone(), 1)
    finish(episode.clone(), 2)
    assert finish(episode, 1) == expected


@settings(max_examples=40)
@given(games(), st.integers(0, 99))
def test_each_reader_of_a_view_is_given_every_event_once(game, seed):
    episode, dice = Episode(game), Random(seed)
    view, read = episode.views[0], {None: [], "wrapper": []}
    while not episode.over:
        step(episode, dice)
        for reader, events in read.items():
            if episode.over or dice.random() < 0.5:
                events += view.new_events(reader)
    assert read == {None: view.history, "wrapper": view.history}
