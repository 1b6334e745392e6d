"""The importers against the field's own files, and the answers published with them."""

import json
import math

import numpy as np
import pytest

import zopa
from zopa.game import game_document
from zopa.library import load_game
from zopa.theory import geometry


def answers(shared, folder):
    return json.loads((shared / folder / "expected.json").read_text(encoding="utf-8"))


def imported(kind, path, **options):
    notes = zopa.import_game(kind, path, "game.yaml", **options)["notes"]
    game = load_game("game.yaml")
    return game, zopa.solve(game), notes


def check_geometry(name, solved, deals, want):
    counts, nash = solved["counts"], solved["reference_points"]["nash"]
    assert (name, counts["deals"], counts["pareto"]) == (name, deals, want["pareto_outcomes"])
    assert (name, counts["acceptable"]) == (name, want["individually_rational_outcomes"])
    if "nash" not in want:
        assert nash is None, name
    elif want["nash"]["ties"] <= len(want["nash"]["optima"]):
        assert nash["deal"] in [each["bid"] for each in want["nash"]["optima"]], name


def check_samples(name, game, samples, key):
    for sample in samples:
        scores = [float(sheet.score(game.space.deal(sample[key]))) for sheet in game.sheets]
        assert scores == pytest.approx(sample["utilities"], abs=1e-9), name


def check_nash(name, solved, want):
    nash = solved["reference_points"]["nash"]
    assert (nash and nash["surplus"]) == (want and pytest.approx(want["surplus"], abs=1e-9)), name


def test_genius_domains_give_their_counts_nash_points_and_utilities(shared):
    domains = {f"genius/{name}": d for name, d in answers(shared, "genius")["domains"].items()}
    domains["more/genius/Car"] = answers(shared, "more/genius")["domains"]["Car"]
    additive = {name: want for name, want in domains.items() if "pareto_outcomes" in want}
    assert len(additive) >= 16
    for name, want in additive.items():
        game, solved, notes = imported("genius", shared / name)
        assert [f"{party}.xml" for party in game.names] == want["profiles"]
        check_geometry(name, solved, want["outcomes"], want)
        assert [float(sheet.threshold) for sheet in game.sheets] == want["reservation"]
        check_samples(name, game, want["sample_bids"], "bid")
        assert ("caps utility" in str(notes)) == ("sum to 1." in str(want.get("oddities"))), name
        assert str(notes).count("discount") == sum(d < 1 for d in want["discount"]), name
        assert [d**game.rules.rounds for d in game.discounts] == pytest.approx(want["discount"])


def test_awkward_genius_folders_seat_the_right_profiles(shared):
    for name, want in answers(shared, "genius-awkward").items():
        path = shared / "genius-awkward" / name
        if "refusal_lists" in want:
            with pytest.raises(zopa.InputError, match=", ".join(want["refusal_lists"])):
                imported("genius", path)
        elif want["kind"] != "nonlinear":
            game, solved, _ = imported("genius", path)
            assert list(game.names) == want["parties"]
            assert [float(sheet.threshold) for sheet in game.sheets] == want["reservation"]
            assert {key: solved["counts"][key] for key in want["counts"]} == want["counts"], name
            if "nash" in want:
                check_nash(name, solved, want["nash"])


def check_frontier(name, game, points):
    thresholds = [float(sheet.threshold) for sheet in game.sheets]
    found = np.unique((geometry(game).frontier.x + thresholds).round(9), axis=0)
    assert found == pytest.approx(np.array(sorted(points)), abs=1e-9), name


@pytest.mark.parametrize("path", ["genius/Nonlinear10", "more/genius/NonlinearNIKFRT1"])
def test_nonlinear_domains_give_their_utilities_and_frontiers(shared, path):
    folder, _, name = path.rpartition("/")
    want = answers(shared, folder)["domains"][name]
    game, solved, _ = imported("genius", shared / path)
    assert (solved["counts"]["deals"], solved["frontier"]) == (want["outcomes"], "exact")
    assert [float(sheet.threshold) for sheet in game.sheets] == want["reservation"]
    check_samples(name, game, want["sample_bids"], "bid")
    check_frontier(name, game, want["pareto_front"])


@pytest.mark.parametrize(
    ("name", "uncapped"),
    [("S-1NAGUNL-114", False), ("S-1NAGUNL-114", True), ("S-1NIKFRT-3", False)],
)
def test_nonlinear_frontiers_are_exact_with_and_without_the_cap(shared, name, uncapped):
    want = answers(shared, "genius-awkward")[name]
    game, solved, _ = imported("genius", shared / "genius-awkward" / name, uncapped=uncapped)
    check_frontier(name, game, (want["uncapped"] if uncapped else want)["pareto_points"])
    check_nash(name, solved, want["uncapped"]["nash"])  # it lies below the cap


@pytest.mark.parametrize("name", ["S-1NAGUNL-114", "S-1NIKFRT-3"])
def test_deals_on_a_nonlinear_frontier_score_their_published_utilities(shared, name):
    want = answers(shared, "genius-awkward")[name]
    for uncapped in (False, True):
        zopa.import_game("genius", shared / "genius-awkward" / name, "g.json", uncapped=uncapped)
        game, front = load_game("g.json"), want["uncapped"]
        assert (list(game.names), game.space.size) == (want["parties"], want["counts"]["deals"])
        assert [float(sheet.threshold) for sheet in game.sheets] == want["reservation"]
        deals = map(game.space.number, front["a_deal_for_each"])
        scores = np.array([[sheet.score(deal) for sheet in game.sheets] for deal in deals], float)
        points = np.array(front["pareto_points"])
        assert scores == pytest.approx(points if uncapped else points.clip(max=1), abs=1e-9)


def test_score_sheets_give_their_points_counts_and_nash_deals(shared):
    for name, want in answers(shared, "sheets").items():
        if "refusal" in want:
            with pytest.raises(zopa.InputError, match=r"line 2: column C .*'2,500' is ambiguous"):
                imported("csv", shared / "sheets" / name)
            continue
        game, solved, _ = imported("csv", shared / "sheets" / name)
        assert list(game.names) == want["parties"]
        for seat, party in enumerate(game_document(game)["parties"]):
            points = want["points"].items()
            assert party["scores"] == {i: {o: p[seat] for o, p in by.items()} for i, by in points}
            assert party["threshold"] == want["thresholds"][seat]
        assert {key: solved["counts"][key] for key in want["counts"]} == want["counts"], name
        assert solved["reference_points"]["nash"]["deal"] == want["nash"]["deal"]
        check_nash(name, solved, want["nash"])


def test_negmas_scenarios_give_their_counts_and_utilities(shared):
    for name, want in answers(shared, "negmas").items():
        game, solved, notes = imported("negmas", shared / "negmas" / name)
        assert list(game.names) == want["profiles"]
        for key in ("deals", "pareto", "acceptable"):
            assert solved["counts"][key] == want[key], (name, key)
        check_samples(name, game, want["samples"], "deal")
        for sheet, reserved in zip(game.sheets, want["reserved"], strict=True):
            assert reserved is None or float(sheet.threshold) == pytest.approx(reserved), name
        assert str(notes).count("minus infinity") == want["reserved"].count(None), name
        assert str(notes).count("discount") == sum(d < 1 for d in want["discount"]), name
        assert game.discounts == pytest.approx(want["discount"]), name


def test_geniusweb_domains_give_their_published_fronts_and_nash_points(shared):
    for name, want in answers(shared, "geniusweb")["domains"].items():
        _, solved, _ = imported("geniusweb", shared / "geniusweb" / name)
        check_geometry(name, solved, want["published"]["size"], want["computed"])
        gains = solved["reference_points"]["nash"]["surplus"].values()
        assert math.dist(gains, want["published"]["nash"]["utility"]) < 1e-9


def test_deliberation_games_give_their_published_counts(shared):
    for name, want in answers(shared, "llm-deliberation").items():
        _, solved, _ = imported("llm-deliberation", shared / "llm-deliberation" / name)
        assert {key: solved["counts"][key] for key in want} == want


def test_every_casino_record_scores_its_published_points(shared):
    want = answers(shared, "casino")["dialogues"]
    zopa.import_game("casino", shared / "casino", "people.jsonl")
    scores = {each["id"]: each for each in zopa.score("people.jsonl")}
    assert scores.keys() == want.keys()
    for name, each in scores.items():
        assert [gain + 5 for gain in each["surplus"].values()] == want[name]["published_points"]
        assert each["status"] == ("agreement" if want[name]["agreed"] else "walked")
