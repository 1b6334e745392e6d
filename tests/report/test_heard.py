"""The marks of what the listener heard, on an episode's page."""

import re

from zopa.episode import Episode
from zopa.library import load_game
from zopa.protocol import Move
from zopa.report.html.episode import episode_page


def test_each_thing_that_was_heard_is_marked_at_its_turn():
    episode = Episode(load_game("delivery"))
    for message in ("Delivery matters most. What about you?", "Hello.", "My limit is $1,050."):
        episode.apply(Move("propose", 0, message=message))
    episode.apply(Move("walk"))
    turns = episode_page(episode.transcript(), oracles=()).split('<article id="turn-')[1:]
    assert [re.findall(r"Heard: <mark>(.*?)</mark>", turn) for turn in turns] == [
        ["top priority Delivery; a question about priorities"],
        [],
        ["a limit of 1050 on Price"],
        [],
    ]
