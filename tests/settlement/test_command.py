"""The command: its JSON, sweeps, improvements, deals and the page."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import zopa
from zopa.settlement import improve
from zopa.settlement.scenario_file import load_scenario
from zopa.settlement.sweep import resized


def test_the_json_adds_up(cli):
    result = cli("settle", "five-party", "--runs", 200, "--reminders", 1, "--json").json
    assert (result["runs"], result["artifacts"], result["messages"]["clean"]) == (200, 14, 28)
    assert result["interval"][0] < result["settled_rate"] < result["interval"][1]
    for way in ("sent", "received"):
        by_party = sum(each[way] for each in result["messages"]["by_party"].values())
        assert by_party == pytest.approx(result["messages"]["mean"])


def test_a_missed_target_is_said_plainly(cli):
    text = cli("settle", "five-party", "--runs", 300, "--log").stdout
    assert "The target of 85% is missed" in text
    assert "attestation" in text


def test_the_same_seed_gives_the_same_output_in_another_process():
    command = [sys.executable, "-m", "zopa", "settle", "ten-party-stressed", "--runs=50", "--json"]
    other = subprocess.run(
        command, env=os.environ | {"PYTHONHASHSEED": "7"}, capture_output=True, check=True
    )
    assert json.loads(other.stdout) == zopa.settle("ten-party-stressed", runs=50)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a scenario"),
        (["five-party", "--runs", 0], "runs: must be at least 1"),
        (["five-party", "--runs", 10**9], "over the limit of 1,000,000"),
        (["five-party", "--reminders", -1], "reminders: must be at least 0"),
        (["five-party", "--target", 85], "not a rate from 0 to 1"),
        (["five-party", "--honor", "Regulater=1"], "did you mean 'Regulator'"),
        (["five-party", "--out", "five.yaml"], "ends in .html"),
        (["five-party", "--episode", "x"], "transcripts of a deal"),
        (["absent.yaml"], "absent.yaml: No such file"),
    ],
)
def test_bad_arguments(cli, arguments, message):
    assert message in cli("settle", *arguments, status=2).stderr


def test_a_sweep_finds_where_the_target_is_lost():
    result = zopa.settle("five-party", runs=10, sweep=True)
    sizes = result["sweep"]["sizes"]
    assert [row["parties"] for row in sizes] == list(range(3, 21))
    rates = [0.95 * 0.92, 0.95 * 0.92 * 0.9, 0.692208, 0.692208 * 0.92]
    assert [row["exact_rate"] for row in sizes[:4]] == pytest.approx(rates)
    assert result["sweep"]["first_missed"] == 4
    for n, row in enumerate(sizes, 3):
        assert row["messages"]["clean"] == 4 + 6 * (n - 1)
        assert row["messages"]["all_to_all"]["clean"] == 4 + 5 * (n - 1) + (n - 1) ** 2
    assert result["sweep"]["rule"] in " ".join(repr(result).split())


def test_resizing_keeps_the_slack_of_groups_and_rewires_waits(design):
    ten = load_scenario("ten-party")
    boards = [resized(ten, size).groups[-1] for size in (7, 8, 15)]
    assert [(each.need, len(each.members)) for each in boards] == [(1, 1), (1, 2), (3, 4)]
    chain = load_scenario(design({"A": {"after": "C"}}))
    assert resized(chain, 4).parties[2].after == ("AI",)


def ranked(result):
    return [row["changes"] for row in result["improve"]["ranked"]]


def test_improve_ranks_a_reminder_before_a_waived_check():
    result = zopa.settle("five-party", runs=50, improve=True)
    assert ranked(result) == [["1 reminder"], ["checkers: any 2 of 3"]]


def test_improve_combines_changes_that_fail_alone(design):
    board = [{"name": "board", "members": ["A", "B", "C"], "need": 3}]
    slow = design({"AI": {"latency": 20}}, groups=board, timeout=10, memory_limit=9)
    result = zopa.settle(slow, runs=30, improve=True)
    assert ranked(result) == [["grouped review", "timeout x2"]]
    assert result["improve"]["complete"]


def test_improve_says_when_it_stops_short(design, monkeypatch):
    monkeypatch.setattr(improve, "MAX_TRIALS", 2)
    result = zopa.settle(design({"AI": {"latency": 20}}, timeout=10), runs=30, improve=True)
    assert not result["improve"]["complete"]
    assert "stopped at its limit" in " ".join(repr(result).split())


@pytest.mark.parametrize(("honor", "finding"), [(0, "No change tried"), (1, "met as it stands")])
def test_improve_with_nothing_to_offer(design, honor, finding):
    result = zopa.settle(design({"AI": {"honor_rate": honor}}), runs=30, improve=True, out="a.html")
    assert ranked(result) == []
    assert finding in repr(result)
    assert finding in Path("a.html").read_text(encoding="utf-8")


@pytest.fixture
def deal():
    """At 900 the buyer gains 100 and the seller 200."""
    game = zopa.play("price").to_json()["game"]
    terms = dict.fromkeys(game["issues"], 900)
    Path("deal.json").write_text(json.dumps({"game": game, "outcome": {"deal": terms}}))
    return "deal.json"


def test_a_deal_is_discounted_by_the_chance_of_failure(cli, deal):
    found = cli("settle", deal, "--honor", "buyer=0.9,seller=0.5", "--runs", 50, "--json").json
    assert list(found["deal"]["expected_surplus"].values()) == pytest.approx([45, 90])


def test_a_deal_can_be_valued_under_a_scenario(deal):
    result = zopa.settle("five-party-stressed", deal=deal, runs=100, honor={"AI": 1})
    assert result["failures"]["breach"] == 0
    buyer = next(iter(result["deal"]["surplus"]))
    assert result["deal"]["expected_surplus"][buyer] == pytest.approx(result["settled"])
    assert result["deal"]["interval"][buyer] == pytest.approx([100 * x for x in result["interval"]])


def test_a_deal_needs_every_rate_and_an_agreement(cli, deal):
    assert "no rate for" in cli("settle", deal, "--honor", "buyer=0.9", status=2).stderr
    assert "needs a checker" in cli("settle", deal, "--honor", 1, "--sweep", status=2).stderr
    Path(deal).write_text(json.dumps({"game": "price", "outcome": {"deal": None}}))
    assert "no deal to settle" in cli("settle", deal, "--honor", 1, status=2).stderr


def test_names_stay_text_and_the_page_asks_for_nothing(design, deal):
    name = '"><img src=x>[/b]\x1b[31m'
    parties = {"C": {"party_id": name, "honor_rate": 0.5, "evidence_contributed": [name]}}
    groups = [{"name": f"{name}s", "members": ["A", "B"], "need": 2}]
    document = design(parties, scenario_id=name, description=name, notes=name, groups=groups)
    result = zopa.settle(document, runs=10, sweep=True, improve=True, deal=deal, out="page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page
    assert not re.search(r"<img|\x1b|https?://", page)
    assert page.count('<span class="who">') == 5 * len(result["example_seeds"])
    assert "[/b]" in repr(result)
    assert "\x1b" not in repr(result)


def test_the_headline_says_when_the_exact_rate_overrules_a_lucky_sample():
    shown = " ".join(repr(zopa.settle("five-party", runs=30, honor=0.999, target=1)).split())
    assert "met in this sample" in shown
    assert "By the exact rate, 99.50%, it is missed." in shown
