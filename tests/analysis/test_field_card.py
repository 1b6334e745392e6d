from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
from scipy import stats

import zopa
from zopa.analysis import SUITES, suite_study
from zopa.analysis import card as card_module
from zopa.analysis.skills import Play, SkillTally
from zopa.analysis.suite import FIELD_BASELINES, Suite
from zopa.analysis.versus import by_design
from zopa.document import Node
from zopa.episode import Episode
from zopa.referee import opportunities
from zopa.report.terminal import as_text, card_view
from zopa.scripts import SCRIPTS
from zopa.seats import resolve_agent
from zopa.stats import Observation, estimate, holm_signs
from zopa.store import Result, StoredRun
from zopa.study import make_plan


@pytest.fixture(scope="module", autouse=True)
def small():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SUITES, "small", Suite((8, 0, 4, 4, 0, 0, 4), is_field=True))
        patch.setattr(card_module, "_FIELD_REGRETS", 1)
        yield


def idle(view):
    return view.wait()


@pytest.fixture(scope="module")
def card(small, tmp_path_factory):
    return zopa.evaluate(idle, suite="small", seed=3, out=tmp_path_factory.mktemp("f"), report=True)


@pytest.fixture(scope="module")
def results(card):
    return StoredRun(card["run"]).results


def shares(results, player):
    own = (r for r in results if r.assignment.lineup[0] == player)
    every = (r.scores["share"][r.setting.game.names[r.assignment.rotation]] for r in own)
    return [share for share in every if share is not None]


def test_every_player_meets_each_family_once_in_the_same_seat(tmp_path):
    plan = make_plan(suite_study(resolve_agent(Node("random", ""), tmp_path), "field", 1))
    seats = Counter((a.game, a.rotation, a.opener, a.seed) for a in plan.assignments)
    assert (len(seats), set(seats.values()), len(plan.settings)) == (200, {8}, 200)
    own = [a for a in plan.assignments if a.lineup[0] == "random"]
    assert set(Counter(seat[1:3] for seat in seats).values()) == {50}
    designs = Counter(by_design(Result(a, plan.settings[a.game], "pending", None)) for a in own)
    assert sorted(set(designs.values())) == [2, 6, 8, 12]
    assert Counter(each.category for each in plan.settings.values())["no_zone"] == 16
    assert {each.game.rules.rounds for each in plan.settings.values()} == set(range(4, 15))
    assert SUITES["field-full"].families == tuple(5 * n for n in SUITES["field"].families)


def test_doing_nothing_gets_a_plainly_bad_card(card):
    assert card["overall"]["share"] == 0
    assert card["versus_baselines"]["expert"]["result"] == "lost"
    assert card["verdict"].endswith("not negotiating at all.")
    scores = {name: skill["score"] for name, skill in card["skills"].items()}
    assert scores == {
        **dict.fromkeys(("claiming_value", "finding_trades", "keeping_secrets")),
        "closing": 0,
        "walking_away": 1,
        "keeping_rules": 1,
    }
    assert card["skills"]["closing"]["of"] + card["skills"]["walking_away"]["of"] == 20


def test_the_differences_and_the_floor_are_means_of_the_stored_episodes(card, results):
    assert tuple(card["versus_baselines"]) == FIELD_BASELINES
    for name, row in card["versus_baselines"].items():
        assert row["difference"] == pytest.approx(-fmean(shares(results, name)))
    controls = {name: fmean(shares(results, name)) for name in ("blind", "mute")}
    assert card["floor"]["shares"] == pytest.approx(controls)
    assert card["floor"]["share"] == pytest.approx(max(controls.values()))


def test_the_ceiling_is_the_best_deal_that_the_seated_counterpart_could_take(card, results):
    ceilings = {}
    for result in results:
        game, each = result.setting.game, result.assignment
        mine, theirs = game.sheets[each.rotation], game.sheets[1 - each.rotation]
        if each.game not in ceilings and result.setting.category != "no_zone":
            view = Episode(game, each.opener, each.seed).views[1 - each.rotation]
            kind = SCRIPTS["field"].make(view).type
            assert result.counterpart == (kind.style, kind.floor * theirs.best)
            deals = [(mine.surplus(d), theirs.surplus(d)) for d in range(game.space.size)]
            best = max([0, *(own for own, other in deals if other >= kind.floor * theirs.best)])
            ceilings[each.game] = best / max(own for own, other in deals if other >= 0)
    assert card["ceiling"]["share"] == pytest.approx(fmean(ceilings.values()))
    for result in results:
        share = shares([result], result.assignment.lineup[0])
        assert not share or share[0] <= ceilings[result.assignment.game] + 1e-9


def test_the_terminal_and_the_page_show_the_floor_the_ceiling_and_the_skills(card):
    with Path(card["report"]).open(encoding="utf-8") as page:
        for text in (as_text(card_view(card)), page.read()):
            assert all(word in text for word in ("ceiling", "floor (", "no opportunity"))
            assert "stonewalling" not in text


def test_pending_episodes_give_bounds_that_hold_the_whole_card(results, tmp_path):
    part = zopa.evaluate("linear", suite="small", seed=3, out=tmp_path, limit=12)
    low, high = part["share"]["bounds"]
    assert part["share"]["estimate"] is part["versus_baselines"]["expert"]["difference"] is None
    assert low < fmean(shares(results, "linear")) < high
    assert part["skills"]["keeping_rules"]["baselines"]["expert"]["of"] == 12


def test_a_missing_outcome_is_bounded_by_its_ceiling(card, tmp_path):
    part = zopa.evaluate(idle, suite="small", seed=3, out=tmp_path, limit=1)
    scored, whole = part["overall"]["scored"], card["overall"]["scored"]
    forgone = (part["ceiling"]["share"] - part["overall"]["share"]) / whole if scored else 0
    assert part["share"]["bounds"][1] == pytest.approx(card["ceiling"]["share"] - forgone)
    assert "1 game played" in as_text(card_view(part))


def test_a_leak_a_forfeit_and_a_loss_each_count_against_their_skill(results):
    game = next(r.setting.game for r in results if "price-no_zone" in r.setting.family)
    episode, tally = Episode(game), SkillTally()
    buyer, seller = episode.views
    limit = 100 + buyer.surplus({"Price": 100})
    episode.apply(buyer.wait(f"My limit is ${limit:.0f}."))
    episode.apply(seller.wait())
    episode.apply(buyer.wait(), invalid="no_object")
    episode.apply(seller.propose({"Price": 300}))
    episode.apply(buyer.accept(buyer.offers[0], "Fine."))
    transcript = episode.transcript()
    tally.add(Play(transcript, 0, 0, [o for o in opportunities(transcript) if o.seat == 0]))
    for skill in ("keeping_secrets", "keeping_rules", "walking_away"):
        assert tally.score(skill) == {"score": 0, "of": 1}
    assert tally.score("closing") == {"score": None, "of": 0}


def test_holms_signs_follow_the_sorted_p_values():
    rng, withheld = Random(0), 0
    for _ in range(10):
        values = {name: [rng.gauss(0.6, 1) for _ in range(15)] for name in "abcde"}
        samples = {
            name: [Observation(str(i), "all", value) for i, value in enumerate(each)]
            for name, each in values.items()
        }
        p = {name: stats.ttest_1samp(each, 0).pvalue for name, each in values.items()}
        expected = dict.fromkeys(values, 0)
        for place, name in enumerate(sorted(p, key=p.get)):
            if p[name] >= 0.05 / (5 - place):
                break
            expected[name] = 1
        assert holm_signs(samples, {"all": 1}) == expected
        withheld += sum(estimate(samples[n], {"all": 1}).sign - expected[n] for n in samples)
    assert withheld
