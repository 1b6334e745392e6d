"""On a card, scripts aim from an anchor, so that their play does not hang on an issue's range."""

from dataclasses import replace

import pytest
from builders import games
from hypothesis import given, settings
from hypothesis import strategies as st

import zopa
from zopa.episode import Episode
from zopa.library import card_games
from zopa.scripts.temperaments import draw_type

AIMING = ["boulware", "linear", "tit-for-tat", "hardliner", "random", "blind", "expert", "field"]


def anchored(low, high):
    """The zone is 100 to 110, so each anchor is 15."""
    sides = {
        "Buyer": {low: 110 - low, high: 110 - high},
        "Seller": {low: low - 100, high: high - 100},
    }
    parties = [{"name": name, "threshold": 0, "scores": {"Price": s}} for name, s in sides.items()]
    game = {"issues": {"Price": {"min": low, "max": high}}, "parties": parties}
    return card_games(game, 1, 0).games[0]


@pytest.mark.parametrize("agent", [*AIMING, "conceder", "mute"])
def test_prices_that_nobody_would_accept_change_no_deal(agent):
    narrow, wide = anchored(95, 115), anchored(50, 200)
    for seed in range(8):
        first, second = (zopa.play(game, [agent, "field"], seed=seed) for game in (narrow, wide))
        assert (first.deal, len(first.turns)) == (second.deal, len(second.turns))


@settings(max_examples=40)
@given(games(), st.sampled_from(AIMING), st.floats(0.2, 1.5), st.integers(0, 99))
def test_no_script_asks_for_more_than_its_anchor_unless_nothing_less_clears_it(
    game, agent, part, seed
):
    sheet, anchor = game.sheets[0], max(part * game.sheets[0].best, 0.1)
    game = replace(game, parties=(replace(game.parties[0], anchor=anchor), *game.parties[1:]))
    floor = draw_type(Episode(game, 0, seed).views[0]).floor * (agent == "field")
    worths = map(sheet.surplus, filter(game.space.allows, range(game.space.size)))
    least = min((worth for worth in worths if worth >= floor), default=0)
    played = zopa.play(game, [agent, "hardliner"], seed=seed)
    offered = {turn.move.deal for turn in played.turns if turn.seat != 0}
    for turn in played.turns:
        if turn.seat == 0 and turn.move.action == "propose" and turn.move.deal not in offered:
            assert floor - 1e-6 <= sheet.surplus(turn.move.deal) <= max(anchor, least) + 1e-6


@pytest.mark.parametrize("agent", ["expert", "linear", "tit-for-tat"])
def test_a_script_keeps_a_volume_that_both_sides_want(agent):
    def party(name, sign, per_unit):
        worths = [
            {"points": sign, "per": ["Price", "Volume"]},
            {"points": per_unit, "per": ["Volume"]},
        ]
        return {"name": name, "threshold": 0, "interactions": worths}

    issues = {"Price": {"min": 50, "max": 200}, "Volume": {"min": 1, "max": 5}}
    document = {"issues": issues, "parties": [party("Buyer", -1, 110), party("Seller", 1, -100)]}
    game = card_games(document, 1, 0).games[0]
    for opener in game.names:
        assert zopa.play(game, [agent, "linear"], opener=opener).deal["Volume"] == 5
