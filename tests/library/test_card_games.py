import json
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import zopa
from zopa.document import Node
from zopa.episode import Episode
from zopa.library import card_games, load_game, parse_games
from zopa.protocol import PrivateView


def contract(low=95, high=115, cost=100, name="contract"):
    """The buyer would pay 110."""
    return {
        "name": name,
        "issues": {"Price": {"min": low, "max": high}},
        "parties": [
            {"name": "Buyer", "threshold": -110, "scores": {"Price": {low: -low, high: -high}}},
            {"name": "Seller", "threshold": cost, "scores": {"Price": {low: low, high: high}}},
        ],
    }


def anchors(source, count=12):
    return [[party.anchor for party in game.parties] for game in card_games(source, count, 0).games]


@pytest.mark.parametrize("cost", [100, 113, {"between": [96, 114]}])
def test_values_that_nobody_would_accept_move_no_anchor(cost):
    assert anchors(contract(cost=cost)) == anchors(contract(50, 200, cost))
    assert all(anchor > 0 for each in anchors(contract(cost=cost)) for anchor in each)


def test_an_anchor_is_half_as_much_again_as_the_zone():
    assert anchors(contract(50, 200)) == anchors(contract(100, 110)) == [[15, 15]]


def test_an_anchor_covers_the_most_lenient_draw_and_tells_nothing_of_the_real_one():
    games = card_games(contract(50, 200, {"between": [80, 130]}), 30, 0).games
    assert {game.parties[0].anchor for game in games} == {30}
    assert len({game.parties[1].anchor for game in games}) > 20


def test_with_a_quorum_a_deal_need_not_clear_everyone():
    def party(name, *points):
        return {
            "name": name,
            "threshold": 0,
            "scores": {"Plan": dict(zip("xyz", points, strict=True))},
        }

    parties = [party("A", 2, 10, 90), party("B", 1, 1, -1), party("C", 1, -1, -1)]
    game = {"issues": {"Plan": list("xyz")}, "parties": parties}
    assert anchors(game)[0][0] == 3
    assert anchors(game | {"protocol": {"quorum": 2}})[0][0] == 15


def test_a_game_without_ranges_is_given_once():
    games, is_fixed = card_games("northgate", 50, 0)
    assert (len(games), is_fixed) == (1, True)
    assert all(party.anchor > 0 for party in games[0].parties)


def test_a_generator_s_categories_stand_together():
    games, is_fixed = card_games("procurement", 16, 0)
    assert (len({game.family for game in games}), is_fixed) == (16, False)
    assert [game.category for game in games] == sorted(game.category for game in games)
    assert len(card_games("scorable:parties=3", 1, 0).games[0].parties) == 3


def test_a_folder_s_files_count_alike_with_ranges_or_without():
    Path("mine").mkdir()
    for name, cost in {"a": 100, "b": {"between": [96, 104]}}.items():
        Path(f"mine/{name}.json").write_text(json.dumps(contract(cost=cost, name=name)))
    games, is_fixed = card_games("mine", 10, 0)
    families = defaultdict(set)
    for game in games:
        families[game.name[0]].add(game.family or game.name)
    assert Counter(name[0] for name in {game.name for game in games}) == {"a": 5, "b": 5}
    assert (len(families["a"]), len(families["b"]), is_fixed) == (5, 5, False)


def test_a_user_s_agent_is_not_shown_an_anchor():
    view = Episode(card_games(contract(50, 200), 1, 0).games[0]).views[0]
    shown = PrivateView(view).current()
    assert (view.anchor, shown.anchor, shown.known[0].anchor) == (15, 60, None)


def test_a_generator_can_be_named_wherever_a_game_can():
    drawn = zopa.generate("market", 20, seed=4, sellers=2)
    assert load_game("market:sellers=2", 4) == drawn[0]
    for entry in ("market:sellers=2", {"generate": "market:sellers=2", "families": 20}):
        assert parse_games(Node(entry, "games"), Path(), 4) == drawn
