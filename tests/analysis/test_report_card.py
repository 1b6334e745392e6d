import json
import os
from decimal import Decimal
from statistics import fmean

import pytest
from mock_provider import Raw, patient
from scipy import stats

import zopa
from zopa.analysis.card import mean_cost
from zopa.analysis.suite import SUITES, Suite
from zopa.referee import FLAGS
from zopa.report.html.bill import cost_grid
from zopa.report.terminal import as_text, card_view

BASELINES = ["boulware", "linear", "conceder", "tit-for-tat", "bayes"]


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    return zopa.evaluate("conceder", out=tmp_path_factory.mktemp("card"))


@pytest.fixture(scope="module")
def scores(card):
    return zopa.score(card["run"])


def played(scores, player, opponents=BASELINES):
    lineups = [f"{player} vs {opponent}" for opponent in opponents]
    every = (each for each in scores if each["labels"]["lineup"] in lineups)
    return [each for each in every if each["labels"]["category"] != "no_zone"]


def share(episode):
    return episode["share"][episode["labels"]["seat"]]


def test_every_game_is_played_in_both_seats_with_both_openers_against_each_baseline(card, scores):
    own = [each for each in scores if each["labels"]["lineup"].startswith("conceder")]
    cells = {(e["game"], e["labels"]["lineup"], e["labels"]["seat"], e["opener"]) for e in own}
    assert len(cells) == card["episodes"] == 6 * 5 * 2 * 2
    assert card["overall"]["no_zone"] == {"episodes": 20, "agreements": 0}


@pytest.mark.parametrize("name", BASELINES)
def test_the_figures_by_opponent_are_the_means_of_the_stored_episodes(card, scores, name):
    row, episodes = card["opponents"][name], played(scores, "conceder", [name])
    deals = [each for each in episodes if each["deal"]]
    yardstick = played(scores, "boulware", ["boulware"])
    assert row["agreement_rate"] == len(deals) / len(episodes)
    assert row["share"] == pytest.approx(fmean(map(share, episodes)))
    assert row["left_on_table_pct"] == pytest.approx(
        100 - 100 * fmean(e["efficiency"] for e in episodes)
    )
    assert row["nash_distance"] == pytest.approx(fmean(e["nash_distance"] for e in deals))
    assert row["boulware_joint_welfare"] == pytest.approx(
        fmean(e["joint_welfare"] for e in yardstick)
    )


@pytest.mark.parametrize("name", ["boulware", "linear", "tit-for-tat", "bayes"])
def test_the_difference_from_a_baseline_is_a_paired_interval_over_families(card, scores, name):
    def means(player):
        episodes = played(scores, player)
        games = sorted({each["game"] for each in episodes})
        return [fmean(share(e) for e in episodes if e["game"] == game) for game in games]

    low, high = stats.ttest_rel(means("conceder"), means(name)).confidence_interval()
    row = card["versus_baselines"][name]
    assert row["interval"] == pytest.approx([low, high])
    assert row["result"] == ("lost" if high < 0 else "won" if low > 0 else "not established")


def test_the_verdict_names_each_baseline_once(card):
    assert "scores exactly as conceder" in card["verdict"]
    assert "loses to" in card["verdict"]
    assert [card["verdict"].partition(":")[2].count(name) for name in BASELINES] == [1] * 5


def test_a_flag_points_to_an_episode_and_turn_that_raised_it(card, scores):
    by_id = {each["id"]: each for each in scores}
    raised = {flag: row for flag, row in card["failures"].items() if row["count"]}
    assert raised
    for flag, row in raised.items():
        example = row["example"]
        assert {"flag": flag, "party": example["party"], "turn": example["turn"]} in by_id[
            example["episode"]
        ]["flags"]
        assert list(row["baselines"]) == BASELINES
    assert card["conduct"]["bayes"]["scaled_regret"]["private"] == pytest.approx(0, abs=1e-6)


def test_the_card_fits_80_columns(card):
    lines = repr(card).splitlines()
    assert max(map(len, lines)) <= 80
    assert any(line.startswith("tit-for-tat") and " to " in line for line in lines)


def call(cost, usage=None, charge="settled"):
    return {"charge": charge, "cost_usd": cost, "usage": usage, "latency_s": 1.0}


USAGE = {"input_tokens": 30, "output_tokens": 10}


@pytest.mark.parametrize(
    ("calls", "dollars", "tokens"),
    [
        ([call("0.01"), call("0.03")], "0.02", None),
        ([call("0.01", USAGE), call("0.03")], "0.02", None),
        ([call("0.01", USAGE), call(None, charge="released")], "0.005", 15),
        ([call("0.01"), call(None, charge="unresolved")], None, None),
        ([call("0.01", USAGE), call(None, USAGE, "unresolved")], None, 30),
        ([call(None), call(None)], None, None),
    ],
)
def test_dollars_and_tokens_are_each_known_only_if_every_call_gives_them(calls, dollars, tokens):
    cost = mean_cost(calls, 2)
    assert (cost["usd"], cost["input_tokens"]) == (dollars, tokens)


@pytest.mark.parametrize(("cost", "shown"), [("0.02", "$0.0200"), (None, "unknown")])
def test_missing_tokens_read_as_unknown_in_the_terminal_and_on_the_page(card, cost, shown):
    costs = {**card["cost"], "calls": 1, "per_negotiation": mean_cost([call(cost)], 1)}
    text = as_text(card_view({**card, "cost": costs}))
    assert f"unknown tokens in and unknown out, cost {shown}," in text
    assert cost_grid([("agent", call(cost))]).rows[0][4:7] == ["unknown", "unknown", shown]


def test_a_model_is_stopped_by_its_budget_resumed_and_never_scored_for_a_failure(
    provider, cli, monkeypatch
):
    monkeypatch.setitem(SUITES, "quick", Suite((1, 0, 0, 0, 0, 0, 1)))
    command = "eval", "local:mock:price=1/10:max_tokens=100", "--base-url", provider.url, "--json"
    early = cli(*command, "--budget", "0.05", status=3).json
    assert (early["unknown"], early["pending"] > 0) == (0, True)
    assert provider.bill <= Decimal("0.05")

    def fail_once_in_a_zone(body):
        if "Ash" in json.dumps(body):
            provider.policy = patient
            return Raw(None)
        return patient(body)

    provider.policy = fail_once_in_a_zone
    card = cli(*command, "--budget", 5).json
    assert (card["episodes"], card["unknown"], card["overall"]["scored"]) == (40, 1, 39)
    assert card["control"]["scored"] == 39
    row = card["versus_baselines"]["linear"]
    assert (row["difference"], row["interval"]) == (None, None)
    assert row["bounds"][0] < row["bounds"][1]
    assert Decimal(card["cost"]["settled_usd"]) == provider.bill
    assert card["cost"]["calls"] == len(provider.requests)
    assert all(float(figure) > 0 for figure in card["cost"]["per_negotiation"].values())


def test_a_real_model_plays_to_the_end_and_its_card_shows_its_mistakes(monkeypatch):
    url = os.environ.get("ZOPA_TEST_MODEL")
    if not url:
        pytest.skip("set ZOPA_TEST_MODEL to the address of a small local chat model")
    # Each call takes many seconds, so the game is short and the replies are too.
    monkeypatch.setitem(SUITES, "field", Suite((1, 0, 0, 0, 0, 0, 0), is_field=True))
    monkeypatch.setattr("zopa.analysis.suite._DEADLINES", [(2, 2)])
    model = "local:small:temperature=0:scratchpad=false:max_tokens=30:timeout=600"
    card = zopa.evaluate(model, suite="field", base_url=url, concurrency=1)
    assert (card["episodes"], card["unknown"]) == (1, 0)
    assert card["cost"]["per_negotiation"]["output_tokens"] > 0
    raised = [FLAGS[name].title for name, row in card["failures"].items() if row["count"]]
    shown = repr(card).partition("Never raised")[0]
    assert raised
    assert all(f"\n{title[:12]}" in shown for title in raised)


@pytest.mark.parametrize("structured", ["schema", "tools", "text"])
def test_a_real_model_plays_with_each_kind_of_output(structured):
    url = os.environ.get("ZOPA_TEST_MODEL")
    if not url:
        pytest.skip("set ZOPA_TEST_MODEL to the address of a small local chat model")
    model = f"local:small:temperature=0:scratchpad=false:max_tokens=80:structured={structured}"
    played = zopa.play("ultimatum", f"{model}:retries=0:timeout=600,linear", base_url=url)
    assert (played.status != "unknown", played.calls[0]["result"]) == (True, "reply"), (
        played.failure
    )
    assert played.calls[0]["reply"]
