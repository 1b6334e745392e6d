import json
from pathlib import Path

import pytest
from builders import haggle

import zopa
from zopa.api.studies import load_study


def haggler(view, persona="warm", slack=0):
    """A firm one keeps 8 points more than a warm one, whatever its slack."""
    keeps = {"warm": 10, "firm": 18}[persona] - slack
    deals = ({"Price": price} for price in range(101))
    return view.propose(next(deal for deal in deals if view.surplus(deal) == keeps))


def yielder(view):
    return view.accept(view.offers[-1]) if view.offers else view.wait()


def plan(lineups=(("a", "b"),), **settings):
    agents = {"a": {"model": haggler, **settings}, "b": yielder}
    games = [haggle(rounds=2) | {"name": f"g{n}"} for n in range(40)]
    return {"games": games, "agents": agents, "lineups": lineups, "cross": ["seat"]}


GRID = plan(persona={"each": ["warm", "firm"]}, slack={"each": [0, 3]})


def effects(found):
    return [row for row in found["comparisons"] if "factor" in row]


def labels(agent, **keys):
    study = {"games": "price", "agents": {"a": agent}, **(keys or {"lineups": [["a", "linear"]]})}
    return [[each.label for each in lineup] for lineup in load_study(study, {}, None).lineups]


def test_a_factors_planted_effect_is_found_from_the_run_and_its_exports(cli):
    assert zopa.run(GRID, "run")["assignments"] == 40 * 2 * 4
    found = zopa.analyze("run", by="persona")
    (effect,) = effects(found)
    assert (found["metric"], effect["first"], effect["second"]) == ("share", "firm", "warm")
    assert (effect["estimate"], effect["pairs"]) == (pytest.approx(8 / 40), 40 * 2 * 2)
    assert effect["reading"] == "higher"
    assert [(g["key"], g["n"]) for g in found["groups"]] == [
        ({"persona": name}, 160) for name in ("firm", "warm")
    ]
    zopa.export("run", out="e.csv")
    zopa.export("run", "transcripts", "t.jsonl")
    for source in ("e.csv", "t.jsonl"):
        assert effects(zopa.analyze(source, by="persona"))[0]["estimate"] == pytest.approx(0.2)
    by_seat = effects(zopa.analyze("run", by="slack", metric="Price"))
    assert {row["seat"]: row["estimate"] for row in by_seat} == pytest.approx(
        {"Buyer": -3, "Seller": 3}
    )
    assert "persona=firm minus persona=warm" in cli("analyze", "run", "--by", "persona").stdout


def test_a_grid_is_compared_in_self_play_and_can_be_the_planned_grouping():
    agents = {"a": {"model": "time", "e": {"each": [0.2, 2]}}}
    study = {"games": {"generate": "split", "families": 4}, "agents": agents}
    study |= {"lineups": [["a", "a"]], "analysis": {"metric": "efficiency", "by": "e"}}
    assert zopa.run(study, "run")["assignments"] == 8
    assert effects(zopa.analyze("run"))[0]["pairs"] == 8
    with pytest.raises(zopa.InputError, match="unknown grouping 'tone'"):
        zopa.run({**study, "analysis": {"by": "tone"}}, "other")


def test_what_a_grid_makes(provider):
    speech = "You are a patient buyer, who never hurries."
    long = labels(provider.agent(persona={"each": [speech, None]}))
    assert [lineup[0] for lineup in long] == ["a (persona=#1)", "a (persona=none)"]
    assert labels(provider.agent(persona={"each": {"calm": speech}}))[0][0] == "a (persona=calm)"
    models = {"model": {"each": ["linear", "boulware", "conceder"]}}
    assert len(labels(models, round_robin=["a"])) == 3
    assert labels({"each": ["linear"]}) == [["a (model=linear)", "linear"]]


def test_each_value_reaches_its_model(provider):
    agent = provider.agent(persona={"each": ["Be warm.", "Be firm."]})
    zopa.run({"games": [haggle()], "agents": {"a": agent}, "lineups": [["a", "linear"]]}, "run")
    sent = [json.dumps(request) for request in provider.requests]
    assert {("warm." in each, "firm." in each) for each in sent} == {(True, False), (False, True)}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"each": []}, "empty"),
        ({"each": [1, 1]}, "listed twice"),
        ({"each": 1}, "a list"),
        ({"each": [1], "also": [2]}, "unknown key"),
        ({"each": [1, "fast"]}, "a.e: .*fast"),
        ({"each": {"a, b": 1}}, "no comma"),
        ({"each": list(range(1, 1002))}, "limit of 1,000"),
    ],
)
def test_a_bad_grid_is_refused_with_its_place(setting, cause):
    with pytest.raises(zopa.InputError, match=cause):
        labels({"model": "time", "e": setting})


def test_a_public_copy_keeps_the_grid_and_not_the_personas(provider):
    grid = {"persona": {"each": ["Zebra.", "Yak."]}, "max_tokens": {"each": [100, 200]}}
    agents = {"a": provider.agent(**grid)}
    zopa.run({"games": [haggle()], "agents": agents, "lineups": [["a", "linear"]]}, "run")
    zopa.export("run", public="public")
    assert b"Zebra" not in Path("public/run.sqlite").read_bytes()
    (effect,) = effects(zopa.analyze("public", by="persona"))
    assert (effect["first"], effect["second"], effect["pairs"]) == ("withheld 1", "withheld 2", 2)
