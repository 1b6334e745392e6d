import json
from pathlib import Path

import pytest

import zopa
from zopa.library import load_game

LINE = {"lowValue": 2, "lowUtility": 1, "highValue": 5, "highUtility": 0.4}
PROFILE = {
    "issueUtilities": {
        "hours": {"NumberValueSetUtilities": LINE},
        "car": {"discreteutils": {"valueUtilities": {"yes": 1, "no": 0.5}}},
    },
    "issueWeights": {"car": 0.25, "hours": 0.75},
    "domain": {
        "issuesValues": {
            "car": {"values": ["no", "yes", "shared"]},
            "hours": {"range": {"low": 0, "high": 7.5, "step": 1}},
        }
    },
    "reservationBid": {"issuevalues": {"hours": 4}},
}


def load(old="", new=""):
    text = json.dumps({"LinearAdditiveUtilitySpace": PROFILE})
    Path("a.json").write_text(text)
    Path("b.json").write_text(text.replace(old, new))
    Path("specials.json").write_text('{"size": 24, "nash": {"bid": {}}}')
    zopa.import_game("geniusweb", ".", "game.yaml")
    return load_game("game.yaml")


def test_utilities_are_weighted_and_zero_outside_what_is_given():
    game = load('{"low": 0, "high": 7.5, "step": 1}', '["0", "7", "1"]')
    hours = [0, 0, 1, 0.8, 0.6, 0.4, 0, 0]
    want = [0.25 * car + 0.75 * each for car in (0.5, 1, 0) for each in hours]
    assert game.names == ("a", "b")
    for sheet in game.sheets:
        assert [float(sheet.score(d)) for d in range(game.space.size)] == pytest.approx(want)
        assert float(sheet.threshold) == 0.45


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("LinearAdditive", "SumOfGroups", "nonlinear"),
        ('"shared"', '"pooled"', "differs from the domain in a.json"),
        ('"yes": 1', '"yse": 1', "did you mean 'yes'"),
        ('"car": 0.25, ', "", "issueWeights: 'car' is missing"),
        ('"hours": 4', '"hours": 9', "reservationBid: '9' is out of range"),
        ('"step": 1', '"step": 0', "holds no value"),
    ],
)
def test_refusals_name_the_file(old, new, message):
    with pytest.raises(zopa.InputError, match=rf"b\.json.*{message}"):
        load(old, new)


def test_an_import_never_replaces_its_input():
    load()
    with pytest.raises(zopa.InputError, match="its own input"):
        zopa.import_game("geniusweb", ".", "a.json")
