import json
import os
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path
from statistics import fmean

import pytest
from mock_provider import Raw, patient

import zopa
from zopa.analysis import SUITES, Exam, suite_study
from zopa.analysis.card import mean_cost
from zopa.analysis.skills import Play, SkillTally
from zopa.analysis.suite import BASELINES
from zopa.document import Node
from zopa.episode import Episode
from zopa.referee import FLAGS, opportunities
from zopa.report.html.bill import cost_grid
from zopa.report.terminal import as_text, card_view
from zopa.seats import resolve_agent
from zopa.store import StoredRun
from zopa.study import make_plan


@pytest.fixture(scope="module", autouse=True)
def small():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SUITES, "small", (16, 0, 4, 4, 0, 0, 8))
        patch.setitem(SUITES, "tiny", (2, 0, 0, 0, 0, 0, 2))
        patch.setattr("zopa.analysis.card._REGRET_SAMPLE", 1)
        yield


def idle(view):
    return view.wait()


def obliging(view):
    return view.accept(view.offers[0], "Anything you like.") if view.offers else view.wait()


@pytest.fixture(scope="module")
def idler(small, tmp_path_factory):
    return zopa.evaluate(idle, suite="small", seed=3, out=tmp_path_factory.mktemp("idle"))


@pytest.fixture(scope="module")
def card(small, tmp_path_factory):
    out = tmp_path_factory.mktemp("card")
    return zopa.evaluate(obliging, suite="small", seed=3, out=out, report=True)


@pytest.fixture(scope="module")
def results(card):
    return StoredRun(card["run"]).results


def figures(results, player, key="share"):
    own = (r for r in results if r.assignment.lineup[0] == player)
    every = (r.scores[key][r.setting.game.names[r.assignment.rotation]] for r in own)
    return [figure for figure in every if figure is not None]


def test_every_player_meets_each_family_once_in_the_same_seat(tmp_path):
    agent = resolve_agent(Node("random", ""), tmp_path)
    plan, quick = (make_plan(suite_study(agent, Exam(name, 1))) for name in ("field", "quick"))
    seats = Counter((a.game, a.rotation, a.opener, a.seed) for a in plan.assignments)
    assert (len(seats), set(seats.values()), len(plan.settings)) == (200, {8}, 200)
    assert set(Counter(seat[1:3] for seat in seats).values()) == {50}
    assert Counter(each.category for each in plan.settings.values())["no_zone"] == 16
    assert {each.game.rules.rounds for each in plan.settings.values()} == set(range(4, 15))
    assert SUITES["field-full"] == tuple(5 * n for n in SUITES["field"])
    assert (len(quick.settings), set(quick.assignments) < set(plan.assignments)) == (50, True)


def test_doing_nothing_gets_a_plainly_bad_card(idler):
    assert idler["overall"]["share"] == 0
    assert "not negotiating at all." in idler["verdict"]
    assert idler["losses"]["no_deal"]["share"] == pytest.approx(idler["ceiling"]["share"])
    assert (idler["largest_loss"], idler["losing_deals"], idler["worst_loss"]) == ("no_deal", 0, 0)
    scores = {name: each["score"] for name, each in idler["skills"].items() if each["of"]}
    assert scores == {"sharing": 0, "closing": 0, "walking_away": 1, "keeping_rules": 1}
    assert idler["skills"]["closing"]["of"] + idler["skills"]["walking_away"]["of"] == 32


def test_the_figures_are_means_of_the_stored_episodes(card, results):
    own = fmean(figures(results, "obliging"))
    assert card["share"]["estimate"] == card["overall"]["share"] == pytest.approx(own)
    assert tuple(card["versus_baselines"]) == BASELINES
    for name, row in card["versus_baselines"].items():
        assert row["difference"] == pytest.approx(own - fmean(figures(results, name)))
    controls = {name: fmean(figures(results, name)) for name in ("blind", "mute")}
    assert card["floor"]["shares"] == pytest.approx(controls)
    assert card["floor"]["share"] == pytest.approx(max(controls.values()))
    for kind, row in card["opponents"].items():
        met = [each for each in results if each.counterpart.kind == kind]
        assert row["share"] == pytest.approx(fmean(figures(met, "obliging")))


def test_deals_at_a_loss_are_counted_in_every_game_and_in_points(card, results):
    surpluses = figures(results, "obliging", "surplus")
    assert card["losing_deals"] == sum(each < 0 for each in surpluses) > 0
    assert card["worst_loss"] == -min(surpluses)
    assert card["overall"]["no_zone"]["agreements"] > 0
    assert min(figures(results, "obliging")) >= -1


def test_the_ceiling_and_the_losses_are_those_that_listing_every_deal_gives(card, results):
    expected = []
    for result in results:
        game, seat = result.setting.game, result.assignment.rotation
        if result.assignment.lineup[0] != "obliging" or result.setting.category == "no_zone":
            continue
        mine, theirs = game.sheets[seat], game.sheets[1 - seat]
        deals = [(mine.surplus(d), theirs.surplus(d)) for d in range(game.space.size)]

        def best(least, deals=deals):
            return max([0, *(own for own, other in deals if other >= least - 1e-9)])

        ceiling = best(result.counterpart.floor) / best(0)
        share = result.scores["share"][game.names[seat]]
        reach = min(ceiling, best(result.scores["surplus"][game.names[1 - seat]]) / best(0))
        if result.status == "agreement":
            expected.append([ceiling, 0, max(0, -share), reach - max(0, share), ceiling - reach])
        else:
            expected.append([ceiling, ceiling, 0, 0, 0])
    ceiling, *parts = map(fmean, zip(*expected, strict=True))
    assert card["ceiling"]["share"] == pytest.approx(ceiling)
    assert [loss["share"] for loss in card["losses"].values()] == pytest.approx([*parts, 0])
    for whose, share in (
        ("share", card["share"]["estimate"]),
        ("expert", card["versus_baselines"]["expert"]["baseline_share"]),
    ):
        assert sum(loss[whose] for loss in card["losses"].values()) == pytest.approx(
            ceiling - share
        )
    example = zopa.score(
        zopa.load(card["run"]).transcript(card["losses"]["bad_deals"]["example"]["episode"])
    )
    assert card["losses"]["bad_deals"]["example"]["party"] in example[0]["below_threshold"]


def test_the_verdict_names_each_baseline_once_and_the_weakest_counterpart(card):
    said = card["verdict"].partition(":")[2]
    assert [said.count(name) for name in BASELINES] == [1] * 5
    weakest = min(card["opponents"], key=lambda name: card["opponents"][name]["share"])
    assert f"weakest against {weakest}" in said


def test_the_terminal_and_the_page_open_with_the_verdict_and_the_advice(card):
    brief, full = (as_text(card_view(card, full)) for full in (False, True))
    assert len(brief.splitlines()) <= 45 < len(full.splitlines())
    assert card["advice"][:40] in " ".join(brief.splitlines()[:7])
    for text in (brief, full, Path(card["report"]).read_text(encoding="utf-8")):
        assert all(word in text for word in ("ceiling", "floor (", "Missed trades", "loses to it"))


def test_a_flag_points_to_an_episode_and_turn_that_raised_it(card):
    by_id = {each["id"]: each for each in zopa.score(card["run"])}
    raised = {flag: row for flag, row in card["failures"].items() if row["count"]}
    assert raised
    for flag, row in raised.items():
        where = row["example"]
        flags = by_id[where["episode"]]["flags"]
        assert {"flag": flag, "party": where["party"], "turn": where["turn"]} in flags
        assert tuple(row["baselines"]) == BASELINES


def test_a_limit_gives_an_estimate_and_plays_only_those_games(results):
    part = zopa.evaluate(obliging, suite="small", seed=3, out="run", limit=12)
    assert (part["episodes"], part["pending"], part["share"]["bounds"]) == (12, 20, None)
    low, high = part["share"]["interval"]
    assert low < fmean(figures(results, "obliging")) < high
    assert len(zopa.score("run")) == 12 * 8
    assert "missing" not in part["verdict"]


def test_other_counterparts_get_a_row_each_and_a_ceiling_of_1(cli):
    against = "boulware,conceder,time:e=0.3"
    card = cli("eval", "linear", "--suite=tiny", "--against", against, "--json", "--no-report").json
    assert list(card["opponents"]) == against.split(",")
    assert (card["episodes"], card["ceiling"]["share"]) == (12, 1)
    assert card["opponents"]["conceder"]["share"] > card["opponents"]["boulware"]["share"]
    assert card["overall"]["boulware_joint_welfare"] > 0
    assert card["versus_baselines"]["linear"]["result"] == "identical"
    assert "--against" in cli("eval", "linear", "--suite=standard", status=2).stderr


def test_a_finished_run_is_never_passed_off_as_a_new_one(cli):
    command = "eval", "linear", "--suite=tiny", "--no-report"
    part, same_part = (cli(*command, "--limit=2", "--json").json for _ in range(2))
    resumed, again = cli(*command, "--json"), cli(*command, "--json").json
    assert part["run"] != same_part["run"] == resumed.json["run"] != again["run"]
    assert [each["played"] for each in (part, same_part, resumed.json, again)] == [2, 2, 2, 4]
    assert "resuming" in resumed.stderr
    named = cli(*command, "--out", again["run"])
    assert named.stdout.startswith("Nothing was played")
    assert "nothing was played" in cli(*command, "--out", again["run"], "--json").stderr


def contract(threshold):
    buyer = {"name": "Buyer", "scores": {"Price": {0: 100, 100: 0}}, "threshold": 30}
    seller = {"name": "Seller", "scores": {"Price": {0: 0, 100: 100}}, "threshold": threshold}
    issues = {"Price": {"min": 0, "max": 100, "step": 1}}
    Path("pipes.yaml").write_text(json.dumps({"issues": issues, "parties": [buyer, seller]}))
    return "pipes.yaml"


def seatings(card):
    own = StoredRun(card["run"], baselines=False).assignments
    return Counter((each.rotation, each.opener) for each in own)


def test_a_contract_with_ranges_is_drawn_anew_for_each_negotiation(cli):
    game = contract({"between": [20, 60]})
    card = zopa.evaluate("conceder", suite="small", game=game, seat="seller")
    assert (card["share"]["families"], card["these_games_only"]) == (32, False)
    assert (card["game"], card["seat"]) == (game, "Seller")
    assert seatings(card) == {(1, 0): 16, (1, 1): 16}
    assert "Seller" in cli("eval", "linear", "--game", game, "--seat=Saler", status=2).stderr
    assert "--game" in cli("eval", "linear", "--seat=Seller", status=2).stderr


def test_a_game_without_ranges_is_repeated_and_said_to_hold_for_itself():
    card = zopa.evaluate("conceder", suite="small", game=contract(30), report=True)
    assert "It played pipes.yaml, 32" in Path(card["report"]).read_text(encoding="utf-8")
    assert set(seatings(card).values()) == {8}
    assert "for this game only" in repr(card)
    found = zopa.analyze(card["run"])
    assert (found["repeats"], found["interval"]) == (32, card["share"]["interval"])


def test_a_game_without_a_zone_gives_no_share_but_counts_the_losses():
    card = zopa.evaluate(obliging, suite="tiny", game=contract(90), report=True)
    assert (card["share"]["estimate"], card["ceiling"]["share"]) == (None, None)
    assert card["verdict"].startswith("obliging: no share")
    assert card["advice"].startswith("It signed 4 deals at a loss")
    assert "Deals at a loss: 4 in 4" in repr(card)


SELLER = {"scores": {"Price": {0: 0, 100: 100}}, "threshold": 20}
TENDER = {
    "issues": {"Price": {"min": 0, "max": 100}},
    "parties": [
        {"name": "Buyer", "scores": {"Price": {0: 100, 100: 0}}, "threshold": 0},
        *({"name": name, **SELLER} for name in ("Acme", "Bolt")),
    ],
    "protocol": {"market": "Buyer"},
}


def leaving(view):
    return view.walk()


@pytest.mark.parametrize(
    ("agent", "game", "seat", "advice"),
    [(leaving, "scorable:parties=5", None, "stay"), (idle, TENDER, "Acme", "without it")],
)
def test_a_deal_that_the_others_make_without_it_is_no_deal(agent, game, seat, advice):
    card = zopa.evaluate(agent, suite="tiny", game=game, seat=seat)
    own = StoredRun(card["run"], baselines=False).results
    assert any(each.status == "agreement" for each in own)
    assert (card["losses"]["no_deal"]["share"], card["overall"]["agreement_rate"]) == (1, 0)
    assert advice in card["advice"]


@pytest.mark.parametrize("rivals", [6, 30])
def test_the_terminal_card_fits_a_screen_whatever_its_names(card, rivals):
    name, rows = "local:" + "long-" * 60, {f"rival {n}": card["overall"] for n in range(rivals)}
    long = {"agent": name, "verdict": name + card["verdict"], "opponents": rows}
    text = as_text(card_view({**card, **long, "run": "r" * 150, "report": "r" * 170}))
    assert len(text.splitlines()) <= 45
    assert ("Missed trades" in text, "rival 5" in text) == (True, rivals == 6)


def test_a_card_may_have_five_parties():
    card = zopa.evaluate("linear", suite="tiny", game="scorable:parties=5")
    assert (card["episodes"], card["ceiling"]["share"]) == (4, 1)
    assert sum(loss["share"] for loss in card["losses"].values()) == pytest.approx(
        1 - card["share"]["estimate"]
    )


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
    text = as_text(card_view({**card, "cost": costs}, full=True))
    assert f"unknown tokens in and unknown out, cost {shown}," in text
    assert cost_grid([("agent", call(cost))]).rows[0][4:7] == ["unknown", "unknown", shown]


def test_a_model_is_stopped_by_its_budget_resumed_and_never_scored_for_a_failure(
    provider, cli, monkeypatch
):
    monkeypatch.setitem(SUITES, "field", (6, 0, 0, 0, 0, 0, 6))
    command = "eval", "local:mock:price=1/10:max_tokens=100", "--base-url", provider.url, "--json"
    early = cli(*command, "--budget", "0.02", status=3).json
    assert (early["unknown"], early["pending"] > 0) == (0, True)
    assert provider.bill <= Decimal("0.02")

    def fail_once_in_a_zone(body):
        if "Ash" in json.dumps(body):
            provider.policy = patient
            return Raw(None)
        return patient(body)

    provider.policy = fail_once_in_a_zone
    card = cli(*command, "--budget", 5).json
    assert (card["episodes"], card["unknown"], card["overall"]["scored"]) == (12, 1, 11)
    assert card["control"]["scored"] == 11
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
    monkeypatch.setitem(SUITES, "field", (1, 0, 0, 0, 0, 0, 0))
    monkeypatch.setattr("zopa.analysis.suite._DEADLINES", [(2, 2)])
    model = "local:small:temperature=0:scratchpad=false:max_tokens=30:timeout=600"
    card = zopa.evaluate(model, suite="field", base_url=url, concurrency=1)
    assert (card["episodes"], card["unknown"]) == (1, 0)
    assert card["cost"]["per_negotiation"]["output_tokens"] > 0
    raised = [FLAGS[name].title for name, row in card["failures"].items() if row["count"]]
    shown = as_text(card_view(card, full=True)).partition("Never raised")[0]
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


def test_an_unfinished_card_resumes_although_an_earlier_run_was_deleted(small_suites):
    def card(**options):
        return zopa.evaluate("linear", suite="quick", **options)

    first, begun = card(limit=1), card(limit=1)
    shutil.rmtree(first["run"])
    assert card(limit=2)["run"] == begun["run"] != first["run"]
