import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zopa.chat import is_strict_json, read_reply
from zopa.errors import Illegal
from zopa.library import load_game
from zopa.protocol import Move, Table, View

GAME = load_game(
    {
        "issues": {
            "Site": ["North Yard", "River Flats", "Old Mill"],
            "Term": ["1 year", "3 years", "5 years"],
            "Price": {"min": 60, "max": 100, "step": 0.01},
        },
        "parties": [{"name": name, "threshold": 0, "scores": {}} for name in "AB"],
        "protocol": {"offers": "standing"},
    }
)
ACCEPT = '{"action": "accept", "offer_id": "P1"}'


def read(text):
    table = Table(GAME)
    table.apply(Move("propose", 0))
    table.apply(Move("propose", 1))
    try:
        move = read_reply(text, View(GAME, 0, table.board)).move
    except Illegal as fault:
        return {"invalid": fault.code}
    deal = {} if move.deal is None else {"deal": GAME.space.terms(move.deal)}
    return {"action": move.action, **deal, **({"offer_id": move.offer_id} if move.offer_id else {})}


def test_every_labelled_reply_reads_as_labelled(shared):
    cases = list(map(json.loads, (shared / "replies" / "cases.jsonl").read_text().splitlines()))
    assert cases
    for case in cases:
        assert read(case["reply"]) == case["expect"], case["name"]
        assert is_strict_json(case["reply"]) == case["strict_json"], case["name"]


def priced(price):
    deal = f'{{"Site": "Old Mill", "Term": "1 year", "Price": {price}}}'
    return f'{{"action": "propose", "deal": {deal}}}'


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (f"I frown :-{{ and say {ACCEPT}", "accept"),
        (f'Perhaps {{"action": "wal</think>{ACCEPT}', "accept"),
        (f'{ACCEPT} <think> or {{"action": "walk"}}', "accept"),
        ('{"Action": "ACCEPT", "Offer_ID": "p1", "deal": {"Price": null}}', "accept"),
        ('{"action": "accept", "offer_id": "P1", "deal": {"Price": "60.00"}}', "accept"),
        ('{"action": "accept", "offer_id": "P1", "deal": "at 70"}', "conflicting_deal"),
        ('{"action": null, "message": "\\ud83d"}', "none"),
        ('{"action": "accept"}', "unknown_offer"),
        ('{"action": ["accept"]}', "unknown_action"),
        (f'{{"move": {ACCEPT}}}', "no_object"),
        (f"<think>{ACCEPT}", "no_object"),
        (f'{ACCEPT} No, wait: {{"action": "propose", "deal": {{', "bad_json"),
        ('{"action": "walk",}', "bad_json"),
        ('{action: "walk"}', "bad_json"),
        ('{"action": "propose", "deal": {"Price": 61, "price": 62}}', "bad_json"),
        ('{"message": ' * 5000, "bad_json"),
        (priced("NaN"), "bad_json"),
        (priced("8.25e1"), "propose"),
        (priced("1e999999999"), "out_of_range"),
        (priced("9" * 5000), "out_of_range"),
        (priced("82.500000000000000001"), "too_precise"),
        (priced('"82,50"'), "not_a_number"),
        (priced("null"), "incomplete_deal"),
    ],
    ids=lambda value: value[:30],
)
def test_wrapping_is_tolerated_and_nothing_is_guessed(text, result):
    assert next(iter(read(text).values())) == result


TERMS = {"Site": "Old Mill", "Term": "1 year", "Price": 61}


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ({"action": "propose", "deal": json.dumps(TERMS)}, "propose"),
        ({"action": "propose", "deal": '{"Price": 61, "price": 2}'}, "bad_json"),
        ({"action": "propose", "deal": "Old Mill at 61"}, "incomplete_deal"),
        ({"action": "accept", "offer_id": "P1", "deal": "null"}, "accept"),
        ({"deal": TERMS}, "no_action"),
        ({"action": " ", "deal": json.dumps(TERMS)}, "no_action"),
        ({"action": None, "offer_id": "P1"}, "no_action"),
        ({"message": "Hello", "deal": {"Price": None}, "offer_id": ""}, "none"),
        ({"action": "none", "deal": TERMS}, "none"),
    ],
)
def test_deals_in_strings_and_without_actions(reply, result):
    assert next(iter(read(json.dumps(reply)).values())) == result


@given(st.text(), st.text(alphabet="ab {}[]\"'\n<>/think`"))
def test_whatever_is_said_inside_strings_or_thought_is_only_text(message, thought):
    reply = json.dumps({"message": message + thought, "action": "accept", "offer_id": "P1"})
    assert read(f"<think>{thought}</think>```json\n{reply}\n```") == json.loads(ACCEPT)
