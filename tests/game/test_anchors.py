from dataclasses import replace

from zopa.document import Node
from zopa.episode import Episode
from zopa.game import game_document, mirror, parse_game, with_rules
from zopa.library import load_game


def anchored():
    game = load_game("price")
    buyer, seller = game.parties
    return replace(game, parties=(replace(buyer, anchor=1000 / 3), seller))


def anchors(game):
    return [party.anchor for party in game.parties]


def test_an_anchor_is_stored_with_its_game():
    assert parse_game(Node(game_document(anchored()), "")) == anchored()


def test_an_anchor_follows_its_sheet_into_the_mirror():
    assert anchors(mirror(anchored())) == [None, 1000 / 3]


def test_an_anchor_outlasts_a_change_of_rules():
    changed = with_rules(anchored(), {"rounds": Node(3, "")}, Node({}, ""))
    assert anchors(changed) == [1000 / 3, None]


def test_a_seat_with_no_anchor_aims_from_its_best():
    assert [view.anchor for view in Episode(anchored()).views] == [1000 / 3, 500]
