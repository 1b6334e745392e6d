from pathlib import Path

import pytest

import zopa
from zopa.library import load_game

DOMAIN = """\
type: CartesianOutcomeSpace
issues:
- {name: Boat, type: CategoricalIssue, values: ['no', Skiff, skiff]}
- {name: Days, type: ContiguousIssue, values: [2, 8]}
- {name: Crew, type: DiscreteCardinalIssue, values: [1, 5]}
- {name: Fee, type: ContinuousIssue, values: [0.0, 1.0]}
"""
HIRER = """\
type: ExpDiscountedUFun
discount: 0.75
reserved_value: -0.5
ufun:
  type: negmas.preferences.LinearAdditiveUtilityFunction
  reserved_value: 9
  bias: 0.25
  weights: [2, 0.5, 3, -1]
  values:
  - {type: TableFun, mapping: {skiff: 0.5, Skiff: 1.0, 'no': 0.0}}
  - {type: TriangularFun, start: 2, middle: 4, end: 8, bias: 0.1, scale: 2}
  - {type: AffineFun, slope: 0.5, bias: 1}
  - {type: IdentityFun}
"""
OWNER = """\
type: LinearAdditiveUtilityFunction
reserved_value: -.inf
weights: null
values:
  Fee: {type: LinearFun, slope: 4}
  Boat: {type: ConstFun, bias: -3}
  Crew: {type: TableFun, mapping: {1.0: 0, 5.0: 1}}
  Days: {type: TableFun, mapping: {2: 0, 3: 1, 4: 0, 5: 1, 6: 0, 7: 1, 8: 0}}
"""


def load(**changes):
    files = {"boats": DOMAIN, "hirer": HIRER, "owner": OWNER, "_stats": "{", **changes}
    for name, text in files.items():
        Path(f"{name}.yml").write_text(text)
    notes = zopa.import_game("negmas", ".", "game.yaml")["notes"]
    return load_game("game.yaml"), " ".join(notes)


def test_every_kind_of_issue_and_function_scores_by_its_formula():
    game, _ = load()
    assert (game.names, game.space.shape) == (("hirer", "owner"), (3, 7, 2, 101))
    for deal in range(0, game.space.size, 7):
        boat, days, crew, fee = game.space.terms(deal).values()
        peaked = 0.1 + 2 * min((days - 2) / 2, (8 - days) / 4)
        hirer = (
            0.25 + {"no": 0, "Skiff": 2, "skiff (2)": 1}[boat] + peaked / 2 + 1.5 * int(crew) + 3
        )
        owner = 4 * fee - 3 + (crew == "5") + days % 2
        scores = [float(sheet.score(deal)) for sheet in game.sheets]
        assert scores == pytest.approx([hirer - fee, owner])


def test_minus_infinity_becomes_a_threshold_below_every_deal():
    game, notes = load()
    assert [float(sheet.threshold) for sheet in game.sheets] == [-0.5, -3.1]
    assert "owner: its reserved value is minus infinity, so its threshold is -3.1" in notes


@pytest.mark.parametrize(
    ("given", "discount", "said"),
    [
        ("0.75", 0.75, "its discount of 0.75 applies in each round"),
        ("0.75\nfactor: relative_time", 0.75 ** (1 / 6), "spread over the game's 6 rounds"),
        ("0.75\nfactor: time", 1, "its discount of 0.75 by 'time' is dropped"),
        ("1.5", 1, "is dropped"),
        ("1.0", 1, None),
    ],
)
def test_an_exponential_discount_is_kept_where_a_game_can_hold_it(given, discount, said):
    game, notes = load(hirer=HIRER.replace("0.75", given))
    assert game.discounts == pytest.approx((discount, 1))
    assert said in notes if said else "discount" not in notes


def test_an_earlier_import_in_the_folder_is_no_domain():
    assert load() == load()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("skiff: 0.5, ", "", "line 10: .*no value for 'skiff' of Boat"),
        ("0.5, 3, -1", "0.5, 3", "line 8: .*each of the 4 issues, found 3"),
        ("IdentityFun", "LambdaFun", "line 13: .*unknown kind of value function 'LambdaFun'"),
        ("LinearAdditive", "HyperRectangle", "'HyperRectangleUtilityFunction' cannot be imported"),
        ("-0.5", ".nan", "line 3: reserved_value: expected a number"),
    ],
)
def test_a_profile_that_could_be_misread_is_refused_by_name(old, new, message):
    with pytest.raises(zopa.InputError, match=rf"hirer\.yml.*{message}"):
        load(hirer=HIRER.replace(old, new))


def test_a_folder_has_one_domain():
    with pytest.raises(zopa.InputError, match=r"several: boats\.yml, ships\.yml"):
        load(ships=DOMAIN)
