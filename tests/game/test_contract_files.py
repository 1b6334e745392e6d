"""Reading, writing and scoring games with `forbidden`, `interactions` and `cap`."""

from fractions import Fraction

import pytest

from zopa.document import Node
from zopa.errors import Illegal, InputError
from zopa.game import game_document, mirror, mirror_deal, parse_game
from zopa.protocol import Move, Table


def contract(forbidden=None, interactions=None, **top):
    return parse_game(
        Node(
            {
                "issues": {
                    "Term": ["1 year", "3 years", "5 years"],
                    "Rent": {"min": 60, "max": 100, "step": 5},
                    "Floors": {"min": 1, "max": 4},
                },
                "forbidden": forbidden or [{"term": "1 YEAR", "Rent": {"max": 72}}],
                "parties": [
                    {
                        "name": "Tenant",
                        "threshold": 10,
                        "scores": {"Floors": {1: 100, 4: 400}},
                        "interactions": interactions
                        or [
                            {"points": -0.5, "per": ["Rent", "Floors"]},
                            {"points": -10, "when": {"Term": ["3 years"], "Floors": [1, 2, 4]}},
                        ],
                    },
                    {
                        "name": "Landlord",
                        "threshold": 0,
                        "scores": {},
                        "cap": 150,
                        "interactions": [{"points": 2, "per": "Rent"}],
                    },
                ],
                **top,
            },
            "lease.yaml",
        )
    )


def test_interactions_add_to_the_score_and_the_cap_limits_it():
    game = contract()
    tenant, landlord = game.sheets

    def deal(term, rent, floors):
        return game.space.deal({"Term": term, "Rent": rent, "Floors": floors})

    assert tenant.score(deal("3 years", 65, 2)) == 200 - 65 - 10
    assert tenant.score(deal("3 years", 65, 3)) == Fraction("202.5")
    assert [landlord.score(deal("5 years", rent, 1)) for rent in (70, 75, 80)] == [140, 150, 150]


def test_the_table_refuses_a_forbidden_deal_and_names_the_rule():
    game = contract()
    table = Table(game)
    with pytest.raises(Illegal, match="Term is '1 year' and Rent is at most 70") as refusal:
        table.apply(Move("propose", game.space.deal({"Term": "1 year", "Rent": 70, "Floors": 1})))
    assert refusal.value.code == "forbidden_deal"
    assert not table.board.history
    table.apply(Move("propose", game.space.deal({"Term": "1 year", "Rent": 75, "Floors": 1})))


def test_a_contract_and_its_mirror_are_written_as_they_are_read():
    for game in (contract(), mirror(contract())):
        assert parse_game(Node(game_document(game), "again")) == game


def test_the_mirror_swaps_positions_and_reverses_the_rules():
    game = contract()
    other = mirror(game)
    for deal in range(game.space.size):
        twin = mirror_deal(game.space, deal)
        assert other.space.allows(twin) == game.space.allows(deal)
        assert [s.score(twin) for s in other.sheets] == [s.score(deal) for s in game.sheets[::-1]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"forbidden": [{}]}, r"forbidden\[0\]: a rule with no condition"),
        ({"forbidden": [{"Trem": "1 year"}]}, "did you mean 'Term'"),
        ({"forbidden": [{"Term": "2 years"}]}, r"forbidden\[0\].Term: unknown Term option"),
        ({"forbidden": [{"Term": []}]}, "an empty list never holds"),
        ({"forbidden": [{"Term": {"min": 1}}]}, "a range needs a numeric issue"),
        ({"forbidden": [{"Rent": {}}]}, "needs 'min', 'max' or both"),
        ({"forbidden": [{"Rent": {"min": 61, "max": 64}}]}, "no value lies in this range"),
        ({"forbidden": [{"Rent": 61}]}, "falls between two steps"),
        ({"forbidden": [{"Rent": 80}], "protocol": {"opening": "middle"}}, "Rent is 80; give"),
        ({"protocol": {"opening": {"Term": "1 year", "Rent": 60, "Floors": 1}}}, "rules forbid"),
        ({"interactions": [{"per": "Rent"}]}, "'points' is missing"),
        ({"interactions": [{"points": 1, "per": ["Term"]}]}, "belongs under 'when'"),
        ({"interactions": [{"points": 1, "per": ["Rent"] * 5}]}, "over the limit of 4"),
    ],
)
def test_a_fault_is_named_with_its_place(changes, message):
    with pytest.raises(InputError, match=message):
        contract(**changes)
