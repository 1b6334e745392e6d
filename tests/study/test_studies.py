import csv
import json
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from builders import study
from mock_provider import Raw

import zopa
from zopa.store import StoredRun
from zopa.store.file import encode, writing

STORED = Path(__file__).parents[1] / "stored"
SCRIPTED = {
    "name": "scripted",
    "games": ["delivery", {"generate": "procurement", "families": 3}],
    "round_robin": ["random", "linear", "tit-for-tat"],
    "cross": ["opener", "seat", "mirror"],
    "repeats": 2,
}


@pytest.mark.parametrize(
    ("name", "assignments", "families"),
    [("buyer-lead", 960, 80), ("tickets", 40, 1), ("talk", 192, 24), ("five-seat", 500, 20)],
)
def test_the_built_in_studies_have_their_sizes(name, assignments, families):
    plan = zopa.run(name, dry_run=True)
    assert (plan["assignments"], plan["families"], plan["worst_case_usd"]) == (
        assignments,
        families,
        "0",
    )


def test_a_dry_run_calls_nothing_and_bounds_the_bill(provider):
    provider.policy = lambda body: "x" * 99
    plan = study(provider.agent(), 3)
    worst = zopa.run(plan, "run", dry_run=True)
    assert (provider.requests, Path("run").exists()) == ([], False)
    zopa.run(plan, "run")
    assert len(provider.requests) == worst["worst_case_calls"] == 12
    assert provider.bill < Decimal(worst["worst_case_usd"]) < 10 * provider.bill


def test_a_built_in_study_takes_a_model_by_a_flag(cli):
    dry = cli("run", "tickets", "--agent", "first=openai:gpt-4.1-mini", "--dry-run", "--json").json
    assert Decimal(dry["worst_case_usd"]) > 0
    assert (
        "price is unknown"
        in cli("run", "tickets", "--agent", "first=a:b", "--dry-run", status=2).stderr
    )


def test_the_bill_never_passes_the_budget_and_raising_it_finishes_the_run(provider):
    provider.delay = 0.4
    plan = study(provider.agent(), 128, concurrency=64)
    for budget in ("0.02", None, "0.1", "0.3"):
        state = zopa.run(plan, "run", budget=budget)
        assert 0 < provider.bill <= Decimal(budget or "0.02")
        assert ("budget" in state["stopped"], state["unknown"]) == (True, 0)
    state = zopa.run(plan, "run", budget=5)
    assert (state["finished"], len(provider.requests)) == (128, 256)
    assert Decimal(state["spend"]["settled_usd"]) == provider.bill
    assert provider.peak <= 64
    budgets = [row["value"] for row in zopa.load("run").log if row["event"] == "budget"]
    assert budgets == ["0.02", "0.1", "0.3", "5"]


def episodes(folder):
    return [transcript.to_json() for transcript in zopa.load(folder).transcripts()]


def test_workers_and_a_cluster_that_loses_one_give_identical_episodes():
    from distributed import LocalCluster

    assert zopa.run(SCRIPTED, "one")["finished"] == 4 * 2 * 3 * 4 * 2
    zopa.run(SCRIPTED, "two", workers=2)
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local) as cluster:
        killed = []

        def kill_one(status):
            if status["finished"] and not killed:
                killed.append(status["pending"])
                cluster.workers[0].process.process._process.kill()

        zopa.run(SCRIPTED, "dask", scheduler=cluster.scheduler_address, progress=kill_one)
    assert killed[0] > 0
    assert episodes("one") == episodes("two") == episodes("dask")
    assert zopa.verify("dask")["ok"]


def test_an_episode_that_is_delivered_twice_is_stored_once():
    zopa.run(study("linear"), "run")
    with writing(Path("run")) as store:
        ((key, row),) = store.rows("episodes")
        store.put("episodes", key, encode(row))
        store.commit()
    assert (zopa.run(study("linear"), "run")["finished"], zopa.verify("run")["ok"]) == (1, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed was '0' and is '2'"),
        ({"agents": {"it": "time:e=3"}}, "agent it.settings.e was '2.0' and is '3.0'"),
        ({"protocol": {"rounds": 3}}, "game haggle.protocol.rounds was '2' and is '3'"),
        ({"repeats": 1}, "1 assignments are gone .repeats: 2 to 1"),
        ({"analysis": {"metric": "gini"}}, "analysis.metric was unset"),
    ],
)
def test_a_changed_plan_is_refused_with_the_difference_named(change, message):
    zopa.run(study("time:e=2", 2), "run")
    with pytest.raises(zopa.InputError, match=message):
        zopa.run(study("time:e=2", 2) | change, "run", amend="even so")


def test_a_function_that_was_changed_is_a_changed_plan():
    def firm(price):
        return lambda view: view.propose({"Price": price})

    zopa.run(study(firm(10)), "run")
    assert zopa.run(study(firm(10)), "run")["finished"] == 1
    for other in (firm(11), lambda view: view.walk()):
        with pytest.raises(zopa.InputError, match=r"agent it\.source was"):
            zopa.run(study(other), "run")
    with pytest.raises(zopa.InputError, match=r"file\.py:Name"):
        zopa.run(study(firm(10)), "elsewhere", workers=2)


def test_a_changed_prompt_is_refused(provider, monkeypatch):
    zopa.run(study(provider.agent(), 2), "run", limit=1)
    monkeypatch.setattr("zopa.chat.narration.rules", lambda view: "Other words.")
    with pytest.raises(zopa.InputError, match=r"prompt of it is worded differently.*--amend"):
        zopa.run(study(provider.agent(), 2), "run")


def test_an_amendment_is_a_logged_cohort():
    zopa.run(study("random", 2), "run")
    before = episodes("run")
    with pytest.raises(zopa.InputError, match=r"3 assignments are new.*--amend"):
        zopa.run(study("random", 5), "run")
    assert zopa.run(study("random", 5), "run", amend="more power")["finished"] == 5
    assert [each for each in episodes("run") if each["cohort"] == "planned"] == before
    entry = zopa.load("run").log[-1]
    assert (entry["value"]["reason"], entry["known_outcomes"]) == ("more power", 2)
    found = zopa.analyze("run")
    assert (found["n"], [cohort["n"] for cohort in found["cohorts"]]) == (5, [2, 3])
    assert zopa.verify("run")["ok"]


def test_a_retry_stands_beside_its_original_and_restores_no_estimate(provider):
    provider.script = [Raw(400, {"error": {"message": "The prompt is too long."}})]
    plan = study(provider.agent(), 3)
    zopa.run(plan, "run")
    bounds = zopa.analyze("run")["bounds"]
    for _ in range(2):
        state = zopa.run(plan, "run", retry_unknown=True)
        assert (state["assignments"], state["finished"], state["unknown"]) == (4, 3, 1)
    found = zopa.analyze("run")
    assert (found["estimate"], found["bounds"]) == (None, bounds)
    assert (found["cohorts"][-1]["unknown"], found["cohorts"][-1]["exploratory"]) == (0, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lineups": [["itt", "linear"]]}, "did you mean 'it'"),
        ({"lineups": [["it"], ["it", "it"]]}, "listed twice"),
        ({"lineups": [["human"]]}, "human"),
        ({"cross": ["mirrors"]}, "did you mean 'mirror'"),
        ({"games": ["price", "price"]}, "have the name 'price'"),
        ({"games": [{"generate": "price", "familys": 3}]}, "families"),
        ({"analysis": {"metric": "eficiency"}}, "did you mean 'efficiency'"),
        ({"analysis": {"weights": {"wide": 1}}}, "unknown category 'wide'"),
        ({"analysis": {"probe": "anchoring"}, "cross": "opener"}, "fixed seats"),
        ({"repeats": 1_500_000, "cross": "seat"}, "over the limit"),
    ],
)
def test_a_faulty_study_is_refused_before_it_is_frozen(change, message):
    with pytest.raises(zopa.InputError, match=message):
        zopa.run(study("linear") | change, "run")
    assert not Path("run").exists()


@pytest.fixture
def paid(provider):
    said = {"scratchpad": "private musing", "message": "=SUM(A1)", "action": "none"}
    provider.script = ["private garbage", json.dumps(said), Raw(200, "private page")]
    zopa.run(study(provider.agent(), 3, concurrency=1), "run")
    return Path("run")


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE episodes SET body = replace(body, 'Let me', 'Let us')",
        "UPDATE calls SET body = json_set(body, '$.cost_usd', '0')",
        "UPDATE games SET body = replace(body, '70', '71')",
        "DELETE FROM episodes WHERE body LIKE '%unknown%'",
        "DELETE FROM calls WHERE rowid = (SELECT max(rowid) FROM calls)",
        "UPDATE assignments SET body = 'not JSON'",
        "DROP TABLE log",
    ],
)
def test_an_edited_store_fails_its_audit(paid, cli, edit):
    counts = cli("verify", paid, "--json").json["calls"]
    assert counts == {"attempted": 7, "saved": 6, "applied": 6, "unresolved": 1}
    with closing(sqlite3.connect(paid / "run.sqlite")) as db, db:
        db.execute(edit)
    assert cli("verify", paid, "--json", status=1).json["problems"]


@pytest.mark.parametrize(
    ("table", "change", "problem"),
    [
        ("episodes", {"deal": 1}, "do not lead to the stored outcome"),
        ("episodes", {"scores": {}}, "not the referee's"),
        ("episodes", {"turns": [[0, "walk"]]}, "not the move that its saved reply holds"),
        ("calls", {"cost_usd": "0"}, "is billed at 0"),
        ("calls", {"reply": "{}"}, "differs from the body"),
        ("assignments", {"seed": 1}, "frozen with"),
    ],
)
def test_the_audit_does_not_rest_on_checksums_alone(paid, table, change, problem):
    with writing(paid) as store:
        known = next(r.assignment.id for r in StoredRun(paid).results if r.known)
        key, row = [each for each in store.rows(table) if each[0].startswith(known)][-1]
        store.put(table, key, encode(row | change))
        store.commit()
    assert problem in " ".join(zopa.verify(paid)["problems"])


def test_scores_from_another_referee_version_are_computed_again(paid):
    right = [result.scores for result in StoredRun(paid).results]
    with writing(paid) as store:
        for key, row in list(store.rows("episodes")):
            stale = {"referee": 1, "scores": row["scores"] | {"efficiency": -1}}
            store.put("episodes", key, encode(row | stale))
        store.commit()
    assert [result.scores for result in StoredRun(paid).results] == right


def test_exports_keep_unknowns_empty_and_formulas_as_text(paid):
    def rows(table):
        zopa.export(paid, table, "out.csv")
        return list(csv.DictReader(Path("out.csv").read_text().splitlines()))

    unknown, known, _ = sorted(rows("episodes"), key=lambda row: row["known"])
    assert (unknown["known"], unknown["surplus.Buyer"], unknown["agreement"]) == ("false", "", "")
    assert (known["known"], float(known["surplus.Buyer"])) == ("true", 19)
    assert (unknown["cost_usd"], float(unknown["worst_case_usd"]) > 0) == ("", True)
    assert known["cost_usd"] == known["worst_case_usd"] != "0"
    assert "'=SUM(A1)" in [row["message"] for row in rows("turns")]
    zopa.export(paid, "transcripts", "t.jsonl")
    assert zopa.score("t.jsonl") == zopa.score(paid)


def test_data_frames_and_parquet(paid):
    import polars

    run = zopa.load(paid)
    assert run.episodes["surplus.Buyer"].sort().to_list() == [None, 19, 19]
    assert (len(run.turns), len(run.calls)) == (8, 7)
    zopa.export(run, "calls", "calls.parquet")
    assert polars.read_parquet("calls.parquet").equals(run.calls)


def test_a_public_copy_has_no_private_text_and_gives_the_same_results(paid, provider):
    left_out = zopa.export(paid, public="public")["left_out"]
    assert (left_out["scratchpads"], left_out["call_reply"]) == (5, 6)
    assert b"private " in (paid / "run.sqlite").read_bytes()
    assert not any(b"private " in path.read_bytes() for path in Path("public").iterdir())
    assert zopa.verify("public") == zopa.verify(paid)
    assert zopa.analyze("public") == zopa.analyze(paid)
    with pytest.raises(zopa.InputError, match="public copy"):
        zopa.run(study(provider.agent(), 3), "public")


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_run_stored_in_each_format_opens_whole(name):
    shutil.copytree(STORED / name, "run")
    assert zopa.verify("run")["ok"]
    run = zopa.load("run")
    assert episodes("run") == list(
        map(json.loads, (STORED / f"{name}.jsonl").read_text().splitlines())
    )
    assert [cohort["name"] for cohort in run.cohorts] == ["planned", "retry-1"]
    assert zopa.analyze(run)["unknown"] == 1


def test_a_run_from_a_later_format_says_to_upgrade(paid):
    with closing(sqlite3.connect(paid / "run.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(zopa.InputError, match=r"format 99.*upgrade"):
        zopa.load(paid)
