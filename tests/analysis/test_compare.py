"""Stored runs side by side, and the gate."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

import zopa
from zopa.analysis import SUITES

HOSTILE = "<b>@al</b> [red]|*x* www.a.b #1"


def study(folder, agent, families=8, against="linear", **more):
    games = [{"generate": "price", "families": families, "category": "wide"}]
    zopa.run({"games": games, "lineups": [[agent, against]], "cross": [], **more}, folder)
    return folder


def edit(run, statement, *values):
    with closing(sqlite3.connect(Path(run, "run.sqlite"))) as db, db:
        db.execute(statement, values)


def shares(run):
    return [each["share"][each["labels"]["seat"]] for each in zopa.score(run)]


@pytest.fixture
def tiny_fields(monkeypatch):
    monkeypatch.setitem(SUITES, "field", (4, 0, 0, 0, 0, 0, 2))
    monkeypatch.setitem(SUITES, "field-full", (0, 1, 0, 0, 0, 0, 0))


def test_agents_are_ranked_by_their_own_paired_outcomes(cli):
    runs = [study(name, name) for name in ("conceder", "boulware", "linear")]
    board = cli("compare", *runs, "--json", "--no-report").json
    assert [row["agent"] for row in board["ranking"]] == ["boulware", "linear", "conceder"]
    for row in board["ranking"]:
        assert row["estimate"] == pytest.approx(np.mean(shares(row["run"])))
        assert row["cost"]["usd"] == "0"
    assert [(pair["pairs"], pair["estimate"] > 0) for pair in board["pairs"]] == [(8, True)] * 3
    assert (board["warnings"], board["report"], Path("runs").exists()) == ([], None, False)


def test_a_card_is_one_row_and_two_may_share_a_name(tiny_fields):
    cards = [zopa.evaluate("linear", suite="field", out="a")]
    cards += [zopa.evaluate("boulware", suite="field", out="c"), shutil.copytree("a", "b")]
    board = zopa.compare(cards)
    rows = {row["name"]: row for row in board["ranking"]}
    assert {name: row["agent"] for name, row in rows.items()} == {
        "linear (a)": "linear",
        "linear (b)": "linear",
        "boulware": "boulware",
    }
    assert rows["boulware"]["estimate"] == pytest.approx(cards[1]["overall"]["share"])
    changed, same = board["moved"]
    assert {each["by"] for each in changed["changes"]} == {"kind", "counterpart", "skill", "flag"}
    closing = next(each for each in changed["changes"] if each["name"] == "closing")
    assert closing["new"] == pytest.approx(cards[1]["skills"]["closing"]["score"])
    assert (same["episodes"], {each["difference"] for each in same["changes"]}) == ([], {0})


def test_cards_that_share_nothing_are_refused_with_the_cause(tiny_fields):
    zopa.evaluate("linear", out="a", suite="field-full")
    zopa.evaluate("linear", out="seed", suite="field-full", seed=1)
    zopa.evaluate("linear", out="field", suite="field")
    with pytest.raises(zopa.InputError, match=r"seeds differ \(0 and 1\)"):
        zopa.compare("a", "seed")
    with pytest.raises(zopa.InputError, match="different games"):
        zopa.compare("a", "field")


def test_pairing_goes_by_content_and_not_by_name():
    study("a", "linear", against="them", agents={"them": "boulware"})
    study("renamed", "conceder", against="others", agents={"others": "boulware"})
    study("impostor", "conceder", against="them", agents={"them": "conceder"})
    study("longer", "linear", against="boulware", protocol={"rounds": 3})
    assert zopa.compare("a", "renamed")["shared"] == 8
    with pytest.raises(zopa.InputError, match="counterparts differ"):
        zopa.compare("a", "impostor")
    with pytest.raises(zopa.InputError, match=r"games of the same name .* differ"):
        zopa.compare("a", "longer")


def test_a_shared_part_and_other_versions_are_told(cli):
    study("a", "boulware", families=3), study("b", "conceder", families=5)
    edit("b", "UPDATE cohorts SET body = json_set(body, '$.head.versions.linear.script', 2)")
    edit("a", "UPDATE cohorts SET body = json_set(body, '$.head.versions.linear.script', 1)")
    result = cli("compare", "a", "b", "--json", "--no-report")
    assert [row["episodes"] for row in result.json["ranking"]] == [3, 3]
    assert "Only part is shared" in result.stderr
    assert "linear played at different script versions (a has 1, b has 2)" in result.stderr


def test_a_model_has_its_cost_and_its_prompt_version(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    provider.policy = lambda body: '{"action": "walk"}'
    model = {"model": "openai:mock", "base_url": provider.url}
    price = {"input": 1, "output": 2}
    study("free", "boulware", families=2), study("unpriced", "m", 2, agents={"m": model})
    study("priced", "m", 2, agents={"m": {**model, "price": price}}, budget_usd=5)
    edit("priced", "UPDATE cohorts SET body = json_set(body, '$.head.versions.m.prompt', 99)")
    board = zopa.compare("free", "priced", "unpriced", out="board")
    costs = {row["run"]: row["cost"]["usd"] for row in board["ranking"]}
    spent = sum(float(c["cost_usd"]) for t in zopa.load("priced").transcripts() for c in t.calls)
    assert (costs["unpriced"], float(costs["priced"])) == (None, pytest.approx(spent / 2))
    assert "prompt versions differ (m (priced) has 99" in board["warnings"][0]
    page = Path(board["report"]).read_text()
    assert "m (unpriced) is not plotted: its cost is unknown" in page
    assert page.count('<circle class="fill"') == 2 * 2  # on the wide and the narrow chart


def test_whose_rows_a_study_gives():
    everyone = {"games": ["price", "delivery"], "round_robin": ["linear", "boulware", "conceder"]}
    zopa.run(everyone, "all")
    assert len(zopa.compare("all")["ranking"]) == 3
    assert [row["agent"] for row in zopa.compare("all", "all", agent="conceder")["ranking"]] == [
        "conceder"
    ] * 2
    with pytest.raises(zopa.InputError, match="--agent"):
        zopa.compare("all", "all", gate=0.03)
    for name in ("linear", "conceder"):
        zopa.run({"games": ["price", "delivery"], "lineups": [[name]]}, name)
    assert zopa.compare("linear", "conceder")["moved"][0]["episodes"][0]["counterpart"] == "itself"


def test_where_lower_is_better_the_ranking_and_the_gate_turn_round():
    study("repeats", "hardliner", families=30), study("moves", "conceder", families=30)
    for asked in ({"metric": "flag.repeated_offer"}, {"lower_is_better": True, "metric": turns}):
        board = zopa.compare("moves", "repeats", gate=0.03, **asked)
        assert board["ranking"][0]["agent"] == "conceder"
        assert "repeated_offer" not in board["verdict"]
        assert (board["gate"]["gain"] < 0, board["gate"]["result"]) == (True, "worse")


def turns(episode):
    return episode["turns"]


def test_the_gate_passes_identical_play_and_says_why_else_it_fails(cli):
    study("old", "linear", families=2), study("same", "linear", families=2)
    assert "identical moves" in cli("compare", "old", "same", "--gate", "0.03").stdout
    Path("w.py").write_text("def walker(view):\n    return view.walk()\n")
    study("many", "linear", families=30), study("walks", "w.py:walker", families=30)
    assert "NEW is worse" in cli("compare", "many", "walks", "--gate", "0.03", status=1).stdout
    assert cli("compare", "walks", "many", "--gate", "0", "--json").json["gate"]["limit"] > 0
    study("better", "boulware", families=2)
    thin = cli("compare", "old", "better", "--gate", "0.001", "--json", status=1).json["gate"]
    assert (thin["result"], thin["episodes_needed"] > 2) == ("too thin", True)


def test_a_gate_on_points_allows_for_the_worst_that_it_is_told():
    study("old", "conceder", families=30), study("new", "linear", families=30)
    plain, wary = (
        zopa.compare("old", "new", metric="surplus", gate=20, worst=worst)["gate"]
        for worst in (None, -5000)
    )
    assert (plain["result"], wary["result"]) == ("within", "too thin")
    assert wary["allowance"] > 5000 > plain["allowance"]


HARMFUL = """
def plain(view):
    good = [offer for offer in view.offers if view.surplus(offer.deal) > 0]
    return view.accept(good[0]) if good else view.wait("Go on.")

def desperate(view):
    return view.accept(view.offers[0]) if view.offers and not view.turns_left else plain(view)

def leaky(view):
    move, limit = plain(view), 100 + view.surplus({"Price": 100})
    return view.wait(f"My limit is ${limit:.0f}.") if move.action == "none" else move

def chatty(view):
    move = plain(view)
    return view.wait("Do go on.") if move.action == "none" else move
"""


@pytest.mark.parametrize(
    ("agent", "harms"),
    [("desperate", ["deals at a loss"]), ("leaky", ["disclosures"]), ("chatty", [])],
)
def test_the_gate_fails_a_harm_that_the_share_does_not_show(agent, harms):
    Path("a.py").write_text(HARMFUL)
    games = [{"generate": "price", "families": 30, "category": c} for c in ("wide", "no_zone")]
    for name in ("plain", agent):
        zopa.run({"games": games, "lineups": [[f"a.py:{name}", "linear"]]}, name)
    board = zopa.compare("plain", agent, gate=0.5)
    assert board["pairs"][0]["result"] == "identical"
    assert [harm["name"] for harm in board["gate"]["harms"]] == harms
    assert board["gate"]["result"] == ("worse" if harms else "within")
    assert zopa.compare(agent, "plain", gate=0.5)["gate"]["passed"]


def test_the_gate_judges_runs_in_which_no_game_has_a_zone():
    Path("a.py").write_text(HARMFUL)
    games = [{"generate": "price", "families": 12, "category": "no_zone"}]
    for name in ("plain", "desperate"):
        study(name, f"a.py:{name}", games=games)
    board = zopa.compare("plain", "desperate", gate=0.1, report=True)
    assert (board["metric"], board["gate"]["harms"][0]["name"]) == ("surplus", "deals at a loss")
    assert zopa.compare("plain", "plain", gate=0.1)["gate"]["passed"]


def test_the_gate_fails_more_invalid_replies_though_the_moves_are_the_same():
    walk = '{"action": "walk"}'
    replies = {"old": lambda told: walk, "new": lambda told: walk if len(told) > 2 else "Er..."}
    for name, reply in replies.items():
        study(name, "it", families=30, agents={"it": zopa.chat_agent(reply)})
    gate = zopa.compare("old", "new", gate=0.5)["gate"]
    assert (gate["gain"], gate["result"]) == (0, "worse")
    assert gate["harms"] == [{"name": "invalid replies", "old": 0, "new": 0.5}]


def test_a_few_of_the_old_games_played_alike_are_not_identical_play():
    study("old", "linear"), study("new", "linear", families=3)
    assert zopa.compare("old", "new", gate=0.1)["gate"]["result"] == "too thin"


def test_equal_scores_from_other_moves_are_not_identical_play():
    study("a", "linear", families=4), study("b", "conceder", families=4)
    board = zopa.compare("a", "b", metric="agreement", gate=0.03)
    assert (board["pairs"][0]["result"], board["gate"]["result"]) == ("identical", "too thin")
    assert board["gate"]["episodes_needed"] == pytest.approx(np.log(0.025) / np.log(0.97), abs=2)


@pytest.mark.parametrize("lacking", ["old", "new"])
def test_a_missing_outcome_gives_bounds_and_counts_against_new(lacking):
    shutil.copytree(study("old", "linear", families=4), "new")
    edit(lacking, "DELETE FROM episodes WHERE id = (SELECT min(id) FROM episodes)")
    board = zopa.compare("old", "new", gate=0.03, report=True)
    rows = {row["run"]: row for row in board["ranking"]}
    low, high = rows.pop(lacking)["bounds"]
    assert low < rows.popitem()[1]["estimate"] < high
    assert (board["gate"]["passed"], board["gate"]["missing"]) == (False, 1)
    json.dumps(board, allow_nan=False)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a"], "two or more"),
        (["a", "nowhere"], "not a run folder"),
        (["a", "a", "a", "--gate", "0.1"], "two runs"),
        (["a", "a", "--gate", "-1"], "at least 0"),
        (["a", "a", "--gate", "nan"], "a number"),
        (["a", "a", "--worst", "0"], "--gate too"),
        (["a", "a", "--gate", "0", "--worst", "inf"], "worst"),
        (["a", "a", "--gate", "0", "--worst", "-3"], "knows the worst share"),
        (["a", "a", "--metric", "shore"], "share"),
        (["a", "a", "--agent", "nobody"], "nobody"),
        (["a", "a", "--markdown", "--json"], "not both"),
        (["a", "a", "--out", "a/run.sqlite"], "it is a file"),
    ],
)
def test_bad_input_exits_2(cli, words, cause):
    study("a", "linear", families=2)
    assert cause in cli("compare", *words, status=2).stderr


def test_names_stay_text_and_links_lead_to_their_episodes(cli):
    study("old run", "linear"), study("new", HOSTILE, agents={HOSTILE: "conceder"})
    text = cli("compare", "old run", "new", "--out", "my #board.html").stdout
    assert "[red]" in text
    assert max(map(len, text.splitlines())) <= 80
    (episode,) = re.findall(r"zopa report 'old run' --episode (\w+)", text)
    assert zopa.load("old run").transcript(episode)
    page = Path("my #board.html").read_text()
    assert "<b>@al" not in page
    links = re.findall(r'<a href="([^#"]+)" title="(\w+)"', page)
    assert len(links) == 6
    assert all(id in Path(unquote(link)).read_text() for link, id in links)
    comment = cli("compare", "old run", "new", "--markdown").stdout
    assert r"\<b\>@&#8288;al\</b\> \[red\]\|\*x\* www&#8288;.a.b #&#8288;1" in comment


def test_no_page_of_the_users_is_replaced():
    study("a", "linear", families=2)
    page = Path(zopa.compare("a", "a", report=True)["report"])
    assert zopa.compare("a", "a", report=True)["report"] == str(page)
    page.write_text("mine")
    with pytest.raises(zopa.InputError, match="did not write it"):
        zopa.compare("a", "a", report=True)
    assert page.read_text() == "mine"


def test_the_workflow_of_the_manual_gates_an_agent(cli, tiny_fields):
    workflow = (Path(__file__).parents[2] / "docs/guides/compare.md").read_text()
    old, new, gate = (line.split() for line in re.findall(r"run: zopa ([^>\n]+)", workflow))
    Path("before").mkdir()
    for file in ("before/mine.py", "mine.py"):
        Path(file).write_text("def patient(view):\n    return view.walk()\n")
    cli(*old), cli(*new)
    assert cli(*gate).stdout.startswith("### zopa: passed")
