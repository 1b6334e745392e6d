import copy
import json
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest
from builders import haggle

import zopa
from zopa.chat import narration
from zopa.document import Node
from zopa.episode import Episode
from zopa.errors import InputError
from zopa.game import game_document, mirror, parse_game
from zopa.interop import SCHEMAS
from zopa.library import load_game, load_template, parse_games


def between(low, high):
    return {"between": [low, high]}


def uncertain(low=20, high=120):
    """The buyer would pay 70, and the seller's cost is drawn."""
    game = haggle(cost=0)
    game["parties"][1]["threshold"] = between(low, high)
    return game


EVERYWHERE = {
    "issues": {"Price": {"min": 1, "max": 9}, "Pay": ["now", "later"]},
    "parties": [
        {"name": "A", "threshold": 0, "interactions": [{"points": -1, "per": "Price"}], "base": 10},
        {
            "name": "B",
            "threshold": between(1, 2),
            "base": between(3, 4),
            "cap": between(500, 600),
            "scores": {
                "Price": {1: 0, 9: between(7, 8)},
                "Pay": {"now": between(9, 10), "later": 0},
            },
            "interactions": [
                {"points": between(-0.05, -0.02), "per": "Price", "when": {"Pay": "later"}}
            ],
        },
    ],
}


def test_every_number_on_a_party_is_drawn_within_its_range():
    template = load_template(EVERYWHERE)
    sheets = [template.draw(0, number).sheets[1] for number in range(60)]
    drawn = [
        (
            s.threshold,
            s.base,
            s.points[0].values[1],
            s.points[1].values[0],
            s.interactions[0].points,
        )
        for s in sheets
    ]
    drawn = [(*numbers, sheet.cap) for numbers, sheet in zip(drawn, sheets, strict=True)]
    ranges = template.middle.parties[1].ranges
    for (_, low, high), values in zip(ranges, zip(*drawn, strict=True), strict=True):
        assert low <= min(values) < low + (high - low) / 5
        assert high - (high - low) / 5 < max(values) <= high
        assert len(set(values)) > 50


def test_a_draw_is_stored_whole():
    game = load_game(EVERYWHERE, seed=4)
    document = json.loads(json.dumps(game_document(game)))
    assert parse_game(Node(document, "")) == game == load_game(EVERYWHERE, seed=4)
    schema = json.loads((SCHEMAS / "game.schema.json").read_text())
    jsonschema.validate(document, schema)
    jsonschema.validate(json.loads(json.dumps(EVERYWHERE)), schema)


def test_the_other_side_is_told_the_ranges_and_nothing_of_the_draw():
    first, second = (Episode(load_game(EVERYWHERE, seed)).views for seed in (1, 2))
    assert narration.sheets(first[0]) == narration.sheets(second[0])
    assert narration.sheets(first[1]) != narration.sheets(second[1])
    told = narration.sheets(first[0])
    assert "- B's points per unit of Price if Pay is 'later': between -0.05 and -0.02" in told
    assert first[0].ranges[1][0] == ("threshold", 1, 2)


def test_a_mirror_states_no_ranges():
    assert mirror(load_game(uncertain(), 0)).common_knowledge is None


def test_solve_says_how_often_there_is_a_zone():
    assert zopa.solve(uncertain())["draws"]["zone_rate"] == pytest.approx(0.5, abs=0.1)
    assert zopa.solve(uncertain(71, 90))["draws"]["with_zone"] == 0
    assert "draws" not in zopa.solve(haggle())


def test_each_family_of_a_study_draws_its_own_values():
    bare = parse_games(Node(uncertain(), ""), Path(), 0)
    counted = parse_games(Node({"generate": uncertain(), "families": 30}, ""), Path(), 0)
    assert bare == counted[:20]
    assert len({game.family for game in counted}) == 30
    assert len({game.sheets[1].threshold for game in counted}) > 25


def test_generate_writes_the_draws():
    Path("mine.json").write_text(json.dumps(uncertain()))
    games = zopa.generate("mine.json", 3, out="draws")
    assert parse_games(Node("draws", ""), Path(), 0) == games


def test_training_draws_afresh_and_never_a_study_s_family():
    env = zopa.Env(uncertain(), "linear")
    games = [env.reset(seed)[1]["transcript"].game for seed in (0, 1, 0)]
    assert games[0] == games[2]
    assert games[0].sheets[1] != games[1].sheets[1]
    assert games[0].family != load_game(uncertain(), 0).family


def test_a_record_cannot_be_scored_against_ranges():
    with pytest.raises(InputError, match="has ranges"):
        zopa.score([{"game": uncertain(), "outcome": {"deal": {"Price": 60}}}])


def test_a_range_of_one_value_is_that_value():
    assert load_game(uncertain(0.1, 0.1), 0).sheets[1].threshold == Fraction(1, 10)


@pytest.mark.parametrize(
    ("threshold", "cause"),
    [
        (between(9, 1), r"between: the lowest value comes first: write \[1, 9\]"),
        ({"between": [1, 2, 3]}, "expected the lowest and the highest value"),
        ({"between": 5}, "expected the lowest and the highest value"),
        (between(1, "lots"), "expected a number"),
        ({"betwen": [1, 2]}, "between"),
    ],
)
def test_a_bad_range_is_refused_with_its_place(threshold, cause):
    game = haggle()
    game["parties"][1]["threshold"] = threshold
    with pytest.raises(InputError, match=rf"parties\[1\].threshold.*{cause}"):
        load_game(game, 0)


def test_a_party_needs_scores_or_interactions():
    game = copy.deepcopy(EVERYWHERE)
    del game["parties"][0]["interactions"]
    with pytest.raises(InputError, match="'scores' is missing"):
        load_game(game, 0)


def test_the_seed_of_a_single_game_draws_it():
    games = [zopa.play(uncertain(), seed=seed).game for seed in (0, 1, 0)]
    assert games[0] == games[2] != games[1]


def test_a_study_can_be_run_on_one_s_own_game_and_seat():
    zopa.run("pressure", "run", game=uncertain(), seat="seller")
    played = list(zopa.load("run").transcripts())
    assert len(played) == 6 * len({each.game.family for each in played}) == 240
    assert {each.seats[1] for each in played} == {"subject"}
