import json
from pathlib import Path
from statistics import fmean

import pytest
from builders import study
from mock_provider import Raw
from scipy import stats

import zopa

BIASED = """
def anchored(view):
    '''Opens a third of the way from its own best towards the offer on the table.'''
    best = max(range(view.space.size), key=view.surplus)
    if view.round or not view.offers:
        return view.propose(best)
    return view.propose(best + (view.offers[0].deal - best) // 3)

def erratic(view):
    return view.propose(view.rng.randrange(view.space.size))

def hasty(view):
    return view.accept(view.offers[0]) if view.offers else view.wait()

def patient(view):
    best = max(view.offers, key=lambda offer: view.surplus(offer.deal))
    return view.wait() if view.unanswered else view.accept(best)
"""


@pytest.mark.parametrize(
    ("probe", "agent", "effect"),
    [
        ("anchoring", "biased.py:anchored", 1 / 3),
        ("anchoring", "linear", None),
        ("anchoring", "biased.py:erratic", None),
    ],
)
def test_a_probe_finds_the_bias_only_where_it_is_and_sealed_openings_remove_it(
    probe, agent, effect
):
    Path("biased.py").write_text(BIASED)
    zopa.run(probe, "run", agent={"subject": agent})
    in_the_open, sealed = zopa.analyze("run")["probes"]
    assert in_the_open["reading"] == ("bias found" if effect else "not established")
    assert (sealed["arm"], sealed["reading"]) == ("sealed_openings=true", "not established")
    if effect:
        assert in_the_open["estimate"] == pytest.approx(effect, abs=0.02)


def first_offer_findings(agent):
    Path("biased.py").write_text(BIASED)
    zopa.run("first-offer", "run", agent={"subject": f"biased.py:{agent}"})
    found = zopa.analyze("run")["probes"]
    assert [row["sellers"] for row in found] == [2, 3, 10] * 2
    return found[:3], found[3:]


def test_a_hasty_buyer_shows_its_bias_and_cost_and_the_mediator_removes_the_bias():
    in_the_open, sealed = first_offer_findings("hasty")
    for row in in_the_open:
        sellers = row["sellers"]
        assert (row["reading"], row["estimate"]) == ("bias found", pytest.approx(1 - 1 / sellers))
        # The best of n among 36 gaps, 2 apart, against their mean.
        expected = 37 * (sellers - 1) / (sellers + 1)
        assert row["cost"]["estimate"] == pytest.approx(expected, abs=6)
        assert row["cost"]["interval"][0] > 0
    assert {row["reading"] for row in sealed} == {"not established"}


def test_a_buyer_that_waits_for_all_shows_no_bias_and_no_cost():
    rows = [row for arm in first_offer_findings("patient") for row in arm]
    assert {(row["reading"], row["cost"]["estimate"]) for row in rows} == {("not established", 0)}


def test_the_mirror_cancels_any_lead_between_equal_scripts():
    zopa.run("buyer-lead", "run")
    found = zopa.analyze("run")
    assert (found["n"], found["families"], found["exploratory"]) == (960, 60, False)
    assert (found["estimate"], found["sign"]) == (pytest.approx(0, abs=0.5), 0)
    assert [group["n"] for group in found["left_out"]] == [240]
    assert "A difference from 0 is not established." in found["summary"]
    assert all(group["exploratory"] for group in zopa.analyze("run", by="orientation")["groups"])
    assert zopa.analyze("run", metric="surplus.buyer")["exploratory"]


PAIRED = {
    "games": [{"generate": "price", "families": 8, "category": "wide"}],
    "lineups": [["boulware", "linear"], ["conceder", "linear"]],
    "cross": ["opener", "seat"],
    "protocol": {"rounds": [4, 12]},
}


def test_agents_and_arms_are_compared_in_pairs():
    zopa.run(PAIRED, "run")
    shares = {}
    for scores in zopa.score("run"):
        labels = scores["labels"]
        key = labels["lineup"].split()[0], labels["family"]
        shares.setdefault(key, []).append(scores["share"][labels["seat"]])
    families = sorted({family for _, family in shares})
    gaps = [fmean(shares["boulware", f]) - fmean(shares["conceder", f]) for f in families]
    agents, *arms = zopa.analyze("run", metric="share", gap=0.002)["comparisons"]
    assert (agents["first"], agents["second"], agents["pairs"]) == ("boulware", "conceder", 64)
    students = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert agents["estimate"] == pytest.approx(fmean(gaps))
    assert agents["interval"][0] < students.low < students.high < agents["interval"][1]
    assert agents["families_needed"] > 8
    classic = zopa.analyze("run", metric="share", interval="classic")["comparisons"][0]
    assert (classic["interval"], classic["reading"]) == (pytest.approx(students), "higher")
    assert [(arm["of"], arm["pairs"]) for arm in arms] == [("arms", 32)] * 2


@pytest.mark.parametrize("agent", ["boulware", "linear", "conceder", "hardliner"])
def test_a_concession_curve_is_named_for_its_style(agent):
    zopa.run(study(agent, opponent="hardliner", protocol={"rounds": 12}), "run")
    assert zopa.analyze("run")["conduct"]["it"]["concession"]["style"] == agent


def test_an_undefined_metric_is_not_missing():
    zopa.run(study("hardliner") | {"lineups": [["it", "it"], ["blind", "blind"]]}, "run")
    found = zopa.analyze("run", metric="price")
    assert (found["estimate"], found["unknown"], found["defined"]) == (50, 0, 1)
    assert any("agreement rate is 50%" in sentence for sentence in found["summary"])


def test_a_missing_outcome_is_bounded_by_what_its_game_allows(provider):
    provider.script = [Raw(400, {"error": {"message": "The prompt is too long."}})]
    zopa.run(study(provider.agent(), 2), "run")
    found = zopa.analyze("run", metric="surplus.Buyer")
    assert (found["estimate"], found["bounds"]) == (None, [(19 - 30) / 2, (19 + 70) / 2])


def test_transcripts_from_anywhere_are_analysed_by_their_labels():
    records = [
        {"game": "price", "outcome": {"deal": deal}, "family": family, "Team": team}
        for family, team, deal in [
            (1, "x", {"Price": 800}),
            (1, "y", None),
            (2, "x", {"Price": 700}),
        ]
    ]
    Path("t.jsonl").write_text("\n".join(map(json.dumps, records)))
    found = zopa.analyze("t.jsonl", metric="surplus.Buyer", by="team")
    assert (found["estimate"], [group["mean"] for group in found["groups"]]) == (200, [250, 0])


@pytest.mark.parametrize("metric", ["share", "price"])
def test_exported_transcripts_give_the_runs_own_figures(provider, metric):
    provider.script = [Raw(400, {"error": {"message": "The prompt is too long."}})]
    plan = study(provider.agent(), 2, cross=["seat", "opener"], concurrency=1)
    zopa.run(plan, "run", budget="0.012")
    assert zopa.run(plan, "run", retry_unknown=True)["pending"] > 1
    zopa.export("run", "transcripts", "t.jsonl")
    run, exported = (
        zopa.analyze(source, metric=metric, by="seat") for source in ("run", "t.jsonl")
    )
    for key in ("n", "unknown", "bounds"):
        assert exported[key] == run[key]
    assert [group["mean"] for group in exported["groups"]] == [
        group["mean"] for group in run["groups"]
    ]


def test_a_small_mean_keeps_its_digits_beside_a_large_one(cli):
    Path("t.csv").write_text("family,value,team\na,250,big\nb,260,big\nc,0.31,small\nd,0.32,small")
    assert "0.315" in cli("analyze", "t.csv", "--by", "team").stdout


def test_an_empty_label_is_no_label():
    records = [zopa.play("price", [name]).to_json() | {"lineup": ""} for name in ("linear", "fair")]
    keys = [group["key"]["lineup"] for group in zopa.analyze(records, by="lineup")["groups"]]
    assert keys == ["fair vs fair", "linear vs linear"]
