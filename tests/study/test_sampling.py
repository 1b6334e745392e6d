import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from builders import study
from mock_provider import Raw

import zopa
from zopa.api.studies import load_study
from zopa.store import StoredRun
from zopa.study import make_plan
from zopa.study.sampling import draw_sample

STUDY = {
    "games": [{"generate": kind, "families": 12} for kind in ("price", "split")],
    "lineups": [["linear", "boulware"], ["conceder", "boulware"]],
    "cross": ["opener"],
}


def ids(folder):
    return {each.id for each in StoredRun(folder).assignments}


def test_a_limit_plays_a_sample_that_is_paired_and_spread():
    status = zopa.run(STUDY, "run", limit=20)
    counts = [status[key] for key in ("assignments", "sample", "finished", "pending", "stopped")]
    assert counts == [96, 20, 20, 76, None]
    run = StoredRun("run")
    assert (len(run.planned), run.is_sample) == (96, True)
    assert [each.known for each in run.results] == [True] * 20
    assert set(Counter(each.setting.family for each in run.results).values()) == {2}
    assert set(Counter(each.seed for each in run.assignments).values()) == {2}
    assert 8 <= sum("split" in each.setting.family for each in run.results) <= 12
    assert zopa.verify("run")["ok"]
    assert zopa.export("run", out="episodes.csv")["rows"] == 20


def test_every_assignment_is_as_likely_to_be_drawn():
    games = ["delivery", "price", {"generate": "split", "families": 3}]
    plan = make_plan(load_study({**STUDY, "games": games, "lineups": [["linear"]]}, {}, None))
    drawn = Counter()
    for seed in range(400):
        seeded = replace(plan, study=replace(plan.study, seed=seed))
        sample = draw_sample(seeded, plan.assignments, 3)
        drawn.update(plan.settings[a.game].family for a in plan.assignments if a.id in sample)
    assert list(drawn.values()) == pytest.approx([400 * 3 / 5] * 5, rel=0.15)


def test_a_sample_only_grows():
    zopa.run(STUDY, "run", limit=6)
    first = ids("run")
    assert zopa.run(STUDY, "run", limit=10, dry_run=True)["pending"] == 4
    zopa.run(STUDY, "run", limit=10)
    zopa.run(STUDY, "run", limit=2)
    zopa.run(STUDY, "other", limit=10)
    assert first < ids("run") == ids("other")
    assert "sample" not in zopa.run(STUDY, "run")
    zopa.run(STUDY, "run", limit=2)
    assert len(ids("run")) == 96


def test_a_limit_cannot_hide_what_an_earlier_start_left_unplayed(provider):
    provider.script = [Raw(401, "no")]
    plan = study(provider.agent(), 6, concurrency=1)
    zopa.run(plan, "run")
    assert zopa.run(plan, "run", limit=2)["finished"] == 2
    assert len(ids("run")) == 6


def test_unknown_episodes_and_their_retries_stay_in_the_sample(provider):
    provider.script = [Raw(None)]
    plan = study(provider.agent(), 6, concurrency=1)
    zopa.run(plan, "run", limit=2)
    zopa.run(plan, "run", limit=2, retry_unknown=True)
    assert sorted(each.known for each in StoredRun("run").results) == [False, True, True]


def test_every_agents_card_has_the_same_sample_and_the_baselines_play_only_that(small_suites):
    def games(agent):
        zopa.evaluate(agent, suite="field", out=agent, limit=5)
        run = StoredRun(agent)
        assert sum(1 for _ in run.played(run.planned) if _[1]) == len(run.assignments)
        (count,) = set(Counter(each.lineup[0] for each in run.assignments).values())
        return count, {(each.game, each.seed) for each in run.assignments}

    count, played = games("hardliner")
    assert (count, len(played)) == (5, 5)
    assert games("random") == (count, played)


def test_the_command_says_that_it_played_a_sample(cli):
    Path("s.json").write_text(json.dumps(STUDY))
    assert "random sample of 4" in cli("run", "s.json", "--limit", 4).stdout
    assert "limit" in cli("run", "s.json", "--limit", 0, status=2).stderr
