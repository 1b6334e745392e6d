"""Tables of outcomes from elsewhere, and the span that bounds a missing outcome."""

import json
from pathlib import Path
from random import Random

import pytest
from builders import games, play_at_random
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.analysis.metrics import Metric
from zopa.referee import OUTCOME_KEYS, outcome
from zopa.store import Setting


@pytest.mark.parametrize("name", ["complete", "with-unknowns"])
def test_the_outcome_tables_give_their_expected_results(shared, cli, name):
    expected = json.loads((shared / "outcomes" / "expected.json").read_text())[name]
    options = "--weights", "tradeoff=0.5,narrow=0.5", "--by", "category,opener", "--json"
    found = cli("analyze", shared / "outcomes" / f"{name}.csv", "--interval=classic", *options).json
    for group in expected.pop("groups", ()):
        key = group.pop("key")
        (ours,) = [each for each in found["groups"] if each["key"] == key]
        for figure, value in group.items():
            assert ours[figure] == pytest.approx(value, abs=0.15 if figure == "interval" else 1e-9)
    for figure, value in expected.items():
        assert found[figure] == pytest.approx(value)


@given(games(), st.integers(0, 999))
def test_every_outcome_lies_within_the_span_given_to_a_missing_one(game, seed):
    setting = Setting(game, "f", "c", "original", None)
    scores = outcome(game, play_at_random(game, Random(seed)).ending)
    for key in {"agreement", *OUTCOME_KEYS} - {"surplus_exact"}:
        seen, missing = (
            Metric(key).observe(setting, scores, 1),
            Metric(key).observe(setting, None, 1),
        )
        assert seen is None or missing.low - 1e-9 <= seen.value <= missing.high + 1e-9, key


CLEAN = "family,value,low,high\nf1,1.5,-9,9\nf1,2,-9,9\nf2,,-9,9\nf3,-4,-9,9\n"


def analyzed(text):
    Path("t.csv").write_bytes(text.encode())
    return zopa.analyze("t.csv")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "Results, December\n\n" + CLEAN.upper().replace("\n", ",\n,,,,\n"),
        CLEAN.replace("f1,2", ' "F1", 2')
        .replace("f2,,", "f2,NA,")
        .replace("-4", "\N{MINUS SIGN}4"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved):
    assert analyzed(saved)["bounds"] == analyzed(CLEAN)["bounds"] == pytest.approx([-3.75, 2.25])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("family,value\nf1,1\nf2,\n", "line 3.*needs 'low' and 'high'"),
        ("family;value\nf1;1,234\n", "line 2.*ambiguous"),
        ("family;value\nf1;1.234\n", "line 2.*ambiguous"),
        ("family,value\nf1,1\nTotal,1\n", "line 3.*sums up"),
        ("family,value\nf1,1,5\n", "line 2: 3 cells under a header of 2"),
        ("family,value\nf1,high\n", "line 2.*expected a number"),
        (CLEAN.replace("-4", "-40"), "line 5.*out of order"),
        ("family,category,value\nf,a,1\nf,b,1\n", "line 3.*already in 'a'"),
        ("game,score\nf,1\n", "no header row"),
    ],
)
def test_a_table_that_is_unclear_gets_a_message_and_no_guess(text, message):
    with pytest.raises(zopa.InputError, match=f"t.csv.*{message}"):
        analyzed(text)
