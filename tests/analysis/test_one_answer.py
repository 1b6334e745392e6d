"""The card, `analyze`, `compare`, the page and its JSON give the same figures for the same run."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

import zopa
from zopa.analysis import SUITES, report_card
from zopa.report.formats import span
from zopa.store import StoredRun

FIGURES = ("estimate", "interval", "bounds", "population_bounds", "known_mean")


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SUITES, "field", (12, 0, 2, 0, 0, 0, 10))
        patch.setattr("zopa.analysis.card._REGRET_SAMPLE", 1)
        folder = tmp_path_factory.mktemp("cards")
        yield [zopa.evaluate(name, out=folder / name)["run"] for name in ("random", "linear")]


def figures(row):
    return [pytest.approx(row[key], abs=1e-9) if row[key] else row[key] for key in FIGURES]


def gap(rows, first, second):
    """Its figures as `first` minus `second`, whichever way round the pair is given."""
    (row,) = [each for each in rows if {each["first"], each["second"]} == {first, second}]
    if row["first"] == first:
        return row
    turned = {k: row[k] and [-row[k][1], -row[k][0]] for k in FIGURES[1:4]}
    return {**{k: row[k] and -row[k] for k in FIGURES[::4]}, **turned, "sign": -row["sign"]}


def lose(run, count, dice):
    own = StoredRun(run, baselines=False).assignments
    with closing(sqlite3.connect(Path(run, "run.sqlite"))) as db, db:
        for each in dice.sample(own, count):
            db.execute("DELETE FROM episodes WHERE id = ?", [each.id])


@pytest.mark.parametrize(("seed", "missing"), [(0, 0), (1, 2), (2, 7)])
def test_every_view_of_a_card_agrees(cards, seed, missing):
    run, dice = shutil.copytree(cards[0], "run"), Random(seed)
    lose(run, missing, dice)
    card, found = report_card(StoredRun(run)), zopa.analyze(run)
    board = zopa.compare(dice.sample([run, cards[1]], 2))
    zopa.write_report(run, "site", pages=0)
    page = Path("site/index.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r"<script[^>]*application/json[^>]*>(.*?)</script>", page, re.S)[1])
    share = card["share"]
    assert bool(share["bounds"]) == bool(missing)
    for other in (
        found,
        data["findings"]["analysis"],
        data["findings"]["card"]["share"],
        *(row for row in (*found["ranking"], *board["ranking"]) if row["agent"] == "random"),
        *(group for group in found["groups"] if group["key"]["lineup"] == "random vs field"),
    ):
        assert figures(other) == [share[key] for key in FIGURES]
    assert span(share["bounds"] or share["interval"]) in page
    for name, row in card["versus_baselines"].items():
        ours = [row[key] for key in ("difference", *FIGURES[1:4], "known_difference")]
        theirs = gap(found["pairs"], "random", name)
        assert figures(theirs) == ours
        assert row["result"] == {1: "won", -1: "lost", 0: "not established"}[theirs["sign"]]
        if name == "linear":
            assert figures(gap(board["pairs"], "random", name)) == ours


@pytest.mark.parametrize("seed", range(3))
def test_transcripts_in_any_order_give_the_runs_own_figures(cards, seed):
    zopa.export(cards[0], "transcripts", "t.jsonl")
    lines = Path("t.jsonl").read_text().splitlines()
    Random(seed).shuffle(lines)
    Path("t.jsonl").write_text("\n".join(lines))
    run, file = (zopa.analyze(each, metric="share", by="lineup") for each in (cards[0], "t.jsonl"))
    assert [figures(group) for group in file["groups"]] == [
        [group[key] for key in FIGURES] for group in run["groups"]
    ]


@pytest.mark.parametrize("seed", range(2))
def test_imported_chats_each_count_once_in_any_order(shared, cli, seed):
    lines = (shared / "logs" / "deal-rate.jsonl").read_text().splitlines()
    Random(seed).shuffle(lines)
    Path("log.jsonl").write_text("\n".join(lines))
    cli("import", "chat", "log.jsonl", "--out", "t.jsonl")
    assert zopa.analyze("t.jsonl", metric="agreement")["estimate"] == pytest.approx(0.4)


def test_a_price_is_compared_within_a_seat():
    games = [{"generate": "price", "families": 40, "category": "wide"}]
    for name in ("boulware", "conceder"):
        zopa.run({"games": games, "lineups": [[name, "linear"]], "cross": ["seat"]}, name)
    pairs = zopa.compare("boulware", "conceder", metric="Price")["pairs"]
    dearer = {(pair["seat"], pair["first"], pair["result"]) for pair in pairs}
    assert dearer == {("Buyer", "conceder", "higher"), ("Seller", "boulware", "higher")}
    with pytest.raises(zopa.InputError, match="opposite ways"):
        zopa.compare("boulware", "conceder", metric="Price", gate=5)
