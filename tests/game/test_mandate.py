"""`zopa.Mandate`, which checks a live agent's deals."""

import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from builders import LEASE, documents
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.library import load_game

ORDER = """
issues:
  Price: {min: 80, max: 130, step: 10}
  Volume: {min: 100, max: 500, step: 100}
  Payment: [cash, credit]
forbidden:
  - {Payment: credit, Price: {max: 85}}
parties:
  - name: Buyer
    threshold: 1000
    scores: {Volume: {100: 12000, 500: 60000}}
    interactions:
      - {points: -1, per: [Price, Volume]}
      - {points: -9000, when: {Volume: {min: 450}}}
"""
DEAL = {"Price": 104.5, "Volume": 250, "Payment": "cash"}  # a surplus of 2875


@pytest.fixture
def order():
    Path("order.yaml").write_text(ORDER)
    return "order.yaml"


def test_numbers_between_the_steps_are_scored_exactly(order):
    assert zopa.Mandate(order, "buyer", at_least=2875).refusal(DEAL) is None
    assert zopa.Mandate(order, "Buyer", at_least="2875.001").refusal(DEAL) == (
        "Refused: the deal gives a surplus of 2875, and the mandate requires at least 2875.001."
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"Volume": 449.9}, None),
        ({"Volume": 450}, "surplus of -3025"),
        ({"Price": "$85.01", "Payment": "Credit"}, None),
        ({"Price": Decimal(85), "Payment": "credit"}, "the rules forbid"),
        ({"Price": 116}, None),
        ({"Price": 116.000001}, "surplus of -0.00025"),
        ({"Price": 79.99}, "out of range"),
        ({"Price": "1e999999999"}, "out of range"),
        *(({"Price": each}, "not a number") for each in (float("nan"), True, [90], "cheap", "")),
        ({"Price": None}, "lacks Price"),
        ({"Payment": "barter"}, "unknown Payment option"),
        ({"Penalty": 5}, "unknown issue 'Penalty'"),
        ({3: None}, "unknown issue"),
        ({"price": 130}, "twice"),
    ],
)
def test_whatever_cannot_be_read_or_falls_short_is_refused(order, change, cause):
    refusal = zopa.Mandate(order, "Buyer").refusal(DEAL | change)
    assert refusal is None if cause is None else cause in refusal


@pytest.mark.parametrize("terms", [None, {}, "Price: 90", [90, 100, "cash"], 7])
def test_what_is_no_deal_is_refused(order, terms):
    assert zopa.Mandate(order, "Buyer").refusal(terms).startswith("Refused: ")


def test_only_its_own_party_must_be_known():
    tenant, landlord = LEASE["parties"]
    game = LEASE | {"parties": [tenant, landlord | {"threshold": {"between": [30, 40]}}]}
    assert zopa.Mandate(game, "Tenant").refusal({"Term": "1 year", "Rent": 100}) is None
    with pytest.raises(zopa.InputError, match=r"parties\[1\]: its threshold is a range"):
        zopa.Mandate(game, "Landlord")
    with pytest.raises(zopa.InputError, match="unknown party 'Agent'"):
        zopa.Mandate(game, "Agent")
    with pytest.raises(zopa.InputError, match="at_least"):
        zopa.Mandate(game, "Tenant", float("nan"))
    assert zopa.Mandate("price", "Buyer").refusal({})


@given(documents(), st.sampled_from([0, 0.1, 0.3, -0.2, 2]))
def test_it_agrees_with_the_referee_on_every_deal(document, least):
    game, mandate = load_game(document), zopa.Mandate(document, "Party1", least)
    for deal in range(game.space.size):
        allowed = mandate.refusal(game.space.terms(deal)) is None
        assert allowed == (game.sheets[1].surplus(deal) >= least)


def test_it_imports_no_solver_client_or_server(order):
    program = (
        f"import sys, zopa; zopa.Mandate({order!r}, 'Buyer').refusal({DEAL}); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"scipy", "moocore", "httpx2", "pydantic", "rich", "jinja2", "zopa.theory"}
