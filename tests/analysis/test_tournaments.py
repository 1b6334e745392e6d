"""`analyze` on several agents, on any measure, and on what a run exports."""

import csv
from pathlib import Path
from statistics import fmean

import pytest
from builders import study
from mock_provider import Raw

import zopa
from zopa.referee import METRICS

GAMES = [{"generate": "price", "families": 8, "category": "wide"}]
MORE_GAMES = [{**GAMES[0], "families": 60}]
ROUND_ROBIN = {
    "games": MORE_GAMES,
    "agents": {"twin": "boulware"},
    "round_robin": ["conceder", "boulware", "linear", "twin"],
    "cross": ["seat"],
}


@pytest.fixture(scope="module")
def robin(tmp_path_factory):
    zopa.run(ROUND_ROBIN, folder := tmp_path_factory.mktemp("robin") / "run")
    return folder


def figures(found, key="estimate"):
    return {row["agent"]: row[key] for row in found["ranking"]}


def test_a_round_robin_is_ranked_by_each_agents_own_share(robin, cli):
    shares = {}
    for scores in zopa.score(robin):
        for party, agent in scores["seats"].items():
            shares.setdefault(agent, []).append(scores["share"][party])
    means = pytest.approx({agent: fmean(values) for agent, values in shares.items()})
    found = zopa.analyze(robin)
    assert figures(found) == means
    ranks = {"boulware": [1, 2], "twin": [1, 2], "linear": [3, 4], "conceder": [3, 4]}
    assert list(figures(found, "ranks").items()) == list(ranks.items())
    readings = ["identical", *["higher"] * 4, "not established"]
    assert [pair["reading"] for pair in found["pairs"]] == readings
    groups = zopa.analyze(robin, metric="share", by="agent")["groups"]
    assert {group["key"]["agent"]: group["mean"] for group in groups} == means
    shown = cli("analyze", robin).stdout
    assert shown.startswith("Ranking by share")
    assert "efficiency" not in shown
    assert "repeated_offer" not in shown


def test_equal_agents_are_equal_though_one_always_had_the_better_seat():
    agents = dict.fromkeys("abc", "linear")
    zopa.run({"games": GAMES, "agents": agents, "round_robin": [*agents]}, "run")
    own = [group["mean"] for group in zopa.analyze("run", metric="share", by="agent")["groups"]]
    assert abs(own[0] - own[2]) > 0.001
    found = zopa.analyze("run")
    assert list(figures(found).values()) == pytest.approx([fmean(own)] * 3)
    assert list(figures(found, "ranks").values()) == [[1, 3]] * 3


def test_two_agents_that_swap_seats_are_paired_with_each_other():
    plan = {"games": MORE_GAMES, "round_robin": ["conceder", "boulware"], "cross": ["seat"]}
    zopa.run(plan, "run")
    assert figures(zopa.analyze("run"), "ranks") == {"boulware": [1, 1], "conceder": [2, 2]}


@pytest.mark.parametrize("file", ["t.jsonl", "e.csv", "e.jsonl", "e.parquet"])
def test_what_a_run_exports_gives_the_runs_ranking(robin, file):
    zopa.export(robin, "transcripts" if file == "t.jsonl" else "episodes", file)
    for metric in (None, "surplus_gap"):
        ours, theirs = (zopa.analyze(each, metric=metric) for each in (robin, file))
        assert [theirs[key] for key in ("ranking", "pairs")] == [ours["ranking"], ours["pairs"]]


def test_a_table_gives_the_runs_bounds_and_an_older_one_says_that_it_cannot(provider):
    provider.script = [Raw(400, {"error": {"message": "The prompt is too long."}})]
    plan = study(provider.agent(), 2, cross=["seat", "opener"], concurrency=1)
    assert zopa.run(plan, "run", budget="0.012")["pending"]
    zopa.export("run", "episodes", "e.csv")
    keys = ("n", "unknown", "defined", "bounds", "population_bounds", "ranking")
    for metric in ("price", "share.seller", *(name for name, m in METRICS.items() if m.span)):
        run, table = (zopa.analyze(source, metric=metric) for source in ("run", "e.csv"))
        assert run["bounds"], metric
        assert [*map(table.get, keys)] == [*map(run.get, keys)], metric
    rows = [row[:-1] for row in csv.reader(Path("e.csv").read_text().splitlines())]
    with Path("old.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    old = zopa.analyze("old.csv", metric="surplus")
    assert (old["unknown"], old["estimate"], old["bounds"]) == (run["unknown"], None, None)
    assert "no bounds" in old["summary"][0]
    agreed = [zopa.analyze(source, metric="agreement")["bounds"] for source in ("run", "old.csv")]
    assert agreed[0] == agreed[1]


def test_a_retyped_category_is_the_same_category(robin):
    zopa.export(robin, "episodes", "e.csv")
    Path("typed.csv").write_text(Path("e.csv").read_text().replace(",wide,", ",WIDE,", 1))
    assert figures(zopa.analyze("typed.csv")) == figures(zopa.analyze(robin))


def test_any_other_column_of_an_exported_table_is_a_measure(robin):
    zopa.export(robin, "episodes", "e.csv")
    turns = fmean(scores["turns"] for scores in zopa.score(robin))
    assert zopa.analyze("e.csv", metric="turns")["estimate"] == pytest.approx(turns)


def test_a_flag_and_a_function_measure_the_seat(robin):
    def hasty(episode):
        raised = [(each["flag"], each["party"]) for each in episode["flags"]]
        return ("accepted_first_offer", episode["party"]) in raised

    Path("m.py").write_text("def own(episode):\n    return episode['share'][episode['party']]\n")
    assert figures(zopa.analyze(robin, metric="m.py:own")) == figures(zopa.analyze(robin))
    plays = [zopa.play("price", pair) for pair in (["conceder", "blind"], ["linear", "linear"])]
    rates = [
        [g["mean"] for g in zopa.analyze(plays, metric=metric, by="agent")["groups"]]
        for metric in (hasty, "flag.accepted_first_offer")
    ]
    assert rates[0] == rates[1]
    repeated = zopa.analyze(robin, metric="flag.repeated_offer")
    assert (order := list(figures(repeated).values())) == sorted(order)
    assert order[-1] > order[0]


@pytest.mark.parametrize(
    ("body", "message"),
    [("episode['nope']", r"KeyError: 'nope' \(m.py, line 2\)"), ("'3'", "give a finite number")],
)
def test_a_faulty_function_gets_one_message(robin, body, message):
    Path("m.py").write_text(f"def own(episode):\n    return {body}\n")
    with pytest.raises(zopa.InputError, match=f"metric m.py:own, for Buyer in episode .*{message}"):
        zopa.analyze(robin, metric="m.py:own")


def test_a_planned_share_is_ranked_and_never_pooled():
    lineups = [["linear", "boulware"], ["conceder", "boulware"]]
    plan = {"games": [{**GAMES[0], "families": 3}], "lineups": lineups}
    zopa.run(plan | {"analysis": {"metric": "share"}}, "run")
    found = zopa.analyze("run")
    assert found["summary"][0].startswith("Neither agent is shown")
    assert "first agent" not in repr(found)


def test_a_plan_cannot_name_code_to_run():
    with pytest.raises(zopa.InputError, match="unknown metric"):
        zopa.run(ROUND_ROBIN | {"analysis": {"metric": "m.py:own"}}, "run")


def test_a_function_has_no_bounds_for_an_unknown_episode(provider):
    provider.script = [Raw(400, {"error": {"message": "The prompt is too long."}})]
    zopa.run(study(provider.agent(), 2), "run")
    found = zopa.analyze("run", metric=lambda episode: 1, by="lineup")
    assert (found["unknown"], found["estimate"], found["bounds"]) == (1, None, None)
    assert (found["groups"][0]["mean"], "no bounds" in found["summary"][0]) == (1, True)
    assert zopa.analyze("run", metric=lambda episode: None)["defined"] == 0


def test_one_game_gets_an_interval_over_its_repeats():
    Path("a.py").write_text(
        "def dice(view):\n    return view.propose(view.rng.randrange(view.space.size))\n"
    )
    zopa.run({"games": ["price"], "lineups": [["a.py:dice", "linear"]], "repeats": 12}, "run")
    found = zopa.analyze("run", metric="share")
    assert (found["families"], found["repeats"]) == (1, 12)
    assert found["interval"][0] < found["estimate"] < found["interval"][1]
    assert any("that game only" in each for each in found["summary"])


def test_a_gap_is_priced_from_the_runs_own_cost(provider):
    status = zopa.run({**study(provider.agent()), "games": GAMES}, "run")
    zopa.export("run", "episodes", "e.csv")
    found = zopa.analyze("run", metric="share", gap=0.02)
    needed, each = found["needed"], float(status["spend"]["settled_usd"]) / 8
    assert needed["families"][0] < found["families_needed"] < needed["families"][1]
    assert needed["episodes"] == needed["families"]
    assert each > 0
    assert [*map(float, needed["usd"])] == pytest.approx([n * each for n in needed["episodes"]])
    assert zopa.analyze("e.csv", metric="share", gap=0.02)["needed"] == needed
    Path("t.csv").write_text("family,value\na,1\nb,2\nc,4")
    assert "at an unknown cost" in " ".join(zopa.analyze("t.csv", gap=1)["summary"])
