"""Solving and playing games whose terms depend on each other."""

import html
import json
from decimal import Decimal
from random import Random

import numpy as np
import pytest
from builders import haggle, lease
from theory.test_geometry import brute_force, numbers

import zopa
from zopa.chat.conversation import Conversation
from zopa.chat.style import Style
from zopa.episode import Episode
from zopa.interop.encoding import Encoding
from zopa.library import load_game
from zopa.scripts import SCRIPTS
from zopa.theory import geometry, interdependent

PLAYERS = sorted(set(SCRIPTS) - {"human"})


def random_contract(seed, seats=(2, 3), count=(1, 3), breaker=0):
    """Few distinct points, in tenths, so that ties and float error are both common."""
    rng, issues = Random(seed), {}
    for i in range(rng.randint(*count)):
        size, low = rng.randint(2, 4), rng.choice([-1, 0, 1.5])
        numeric = {"min": low, "max": low + size / 2, "step": 0.5}
        issues[f"I{i}"] = numeric if rng.random() < 0.5 else list("abcd"[:size])
    ranges = [name for name, issue in issues.items() if isinstance(issue, dict)]

    def points():
        return breaker if breaker and rng.random() < 0.1 else Decimal(rng.randint(-4, 9)) / 10

    def condition(issue):
        if isinstance(issue, list):
            return rng.sample(issue, rng.randint(1, len(issue) - 1))
        one, other = (issue["min"] + step for step in rng.sample([0, 0.5, 1], 2))
        return rng.choice([{"min": max(one, other)}, {"max": min(one, other)}, one, [one, other]])

    def clause(least):
        names = rng.sample(list(issues), min(rng.randint(least, 3), len(issues)))
        return {name: condition(issues[name]) for name in names}

    def interaction():
        per = rng.choices(ranges, k=rng.choice([0, 0, 1, 2])) if ranges else []
        return {"points": points(), "when": clause(0), "per": per}

    def party(name):
        knots = {
            name: issue if name not in ranges else [issue["min"], issue["min"] + 0.7, issue["max"]]
            for name, issue in issues.items()
        }
        return {
            "name": name,
            "threshold": Decimal(rng.randint(-4, 12)) / 10,
            "scores": {name: {key: points() for key in keys} for name, keys in knots.items()},
            "interactions": [interaction() for _ in range(rng.randint(0, 3))],
            "cap": rng.choice([None, None, None, Decimal(rng.randint(5, 20)) / 10]),
        }

    parties = [party(name) for name in "ABCDE"[: rng.randint(*seats)]]
    document = {"name": "drawn", "issues": issues, "parties": parties}
    while True:
        try:
            return load_game(
                document | {"forbidden": [clause(2) for _ in range(rng.randint(0, 3))]}
            )
        except zopa.InputError as error:
            assert "forbid every deal" in str(error)  # noqa: PT017


def legal_deals(game):
    return list(filter(game.space.allows, range(game.space.size)))


def test_the_contracts_with_known_answers(shared):
    expected = json.loads((shared / "contracts" / "expected.json").read_text())
    assert len(expected) == 5
    for name, answer in expected.items():
        game = load_game(shared / "contracts" / name)
        solved = zopa.solve(game)
        nash = solved["reference_points"]["nash"]
        assert answer["counts"].items() <= solved["counts"].items()
        assert answer["nash"].items() <= nash.items()
        exact = {p.name: str(p.sheet.exact_surplus(nash["number"])) for p in game.parties}
        assert exact == answer["nash_surplus_exact"]


def test_the_frontier_and_every_reference_point_equal_enumeration():
    for seed in range(70):
        game = random_contract(seed)
        solved = zopa.solve(game)
        assert (solved["counts"], numbers(solved)) == brute_force(game), seed
        for sheet in game.sheets:
            every = list(map(sheet.surplus, legal_deals(game)))
            assert (sheet.worst, sheet.best) == (min(every), max(every)), seed


@pytest.mark.parametrize("most", [0, 8])
def test_a_search_finds_the_points_that_listing_finds(most, monkeypatch):
    def points(game):
        deals = geometry(game).frontier.deals.tolist()
        assert all(map(game.space.allows, deals))
        exact = [tuple(sheet.exact_surplus(deal) for sheet in game.sheets) for deal in deals]
        assert np.allclose(geometry(game).frontier.x, np.array(exact, dtype=float))
        return sorted(exact), [(sheet.worst, sheet.best) for sheet in game.sheets]

    seeds = range(most, most + 8)
    listed = [points(random_contract(seed, count=(2, 3))) for seed in seeds]
    monkeypatch.setattr(interdependent, "_most_listed", lambda game: most)
    monkeypatch.setattr("zopa.game.sheet._QUICKLY_LISTED", most)
    assert [points(random_contract(seed, count=(2, 3))) for seed in seeds] == listed


def tied_boxes(seed):
    """Boxes that are worth the same, so that different deals often tie for both parties."""
    rng, issues = Random(seed), {name: list("abc") for name in "VWXYZ"}

    def box():
        when = {name: rng.sample("abc", 2) for name in rng.sample(list(issues), 2)}
        return {"points": rng.randint(1, 2), "when": when}

    sheets = ({"name": name, "interactions": [box() for _ in range(6)]} for name in "AB")
    return {"issues": issues, "parties": [s | {"threshold": 0, "scores": {}} for s in sheets]}


@pytest.mark.parametrize("fine", [False, True])
def test_a_search_gets_past_deals_that_tie(fine, monkeypatch):
    def points(seed):
        document = tied_boxes(seed)
        for party in document["parties"]:
            party["base"] = Decimal("1e-30") * fine
        return sorted(geometry(load_game(document)).frontier.x.round(9).tolist())

    listed = list(map(points, range(3)))
    monkeypatch.setattr(interdependent, "_most_listed", lambda game: 0)
    assert list(map(points, range(3))) == listed


@pytest.mark.parametrize(
    "limit", ["game.clause_program._BRIEF_WORK", "theory.frontier_search._SEARCHING_WORK"]
)
def test_a_search_is_refused_when_its_work_is_spent(limit, monkeypatch):
    monkeypatch.setattr(interdependent, "_most_listed", lambda game: 0)
    monkeypatch.setattr(f"zopa.{limit}", 10_000)
    with pytest.raises(zopa.InputError, match="did not end within its limit of work"):
        zopa.solve(tied_boxes(0))


def random_boxes(parties, each):
    rng, issues = Random(0), {f"I{i}": {"min": 0, "max": 9} for i in range(30)}

    def box():
        ends = {name: sorted(rng.choices(range(10), k=2)) for name in rng.sample(list(issues), 3)}
        when = {name: {"min": low, "max": high} for name, (low, high) in ends.items()}
        return {"points": rng.randint(1, 100), "when": when}

    sheets = ({"name": n, "interactions": [box() for _ in range(each)]} for n in "ABCDE"[:parties])
    return {"issues": issues, "parties": [s | {"threshold": 0, "scores": {}} for s in sheets]}


@pytest.mark.parametrize(
    ("parties", "most_work", "cause"),
    [(5, 20_000_000, "more than 200 frontier points"), (2, 50_000, "would take too long")],
)
def test_a_long_search_is_refused_before_it_begins(parties, most_work, cause, monkeypatch):
    monkeypatch.setattr("zopa.theory.frontier_search._MAX_WORK", most_work)
    seen = []
    with pytest.raises(zopa.InputError, match=cause):
        zopa.solve(random_boxes(parties, 25), progress=seen.append)
    assert "searching" not in str(seen)


def test_rules_that_forbid_every_lone_change_do_not_hide_how_long_a_search_would_be():
    rng, names, options = Random(0), [f"I{i}" for i in range(30)], list("abc")
    twins = zip(names[::2], names[1::2], strict=True)
    rules = [{x: a, y: b} for x, y in twins for a in options for b in options if a != b]
    rules += [{x: "a", y: "c"} for x, y in zip(names[1::2], names[2::2], strict=False)]
    sheets = ({i: {o: rng.randint(0, 99) for o in options} for i in names} for _ in range(4))
    parties = [{"name": f"p{k}", "threshold": 0, "scores": s} for k, s in enumerate(sheets)]
    game = {"issues": dict.fromkeys(names, options), "parties": parties, "forbidden": rules}
    seen = []
    with pytest.raises(zopa.InputError, match="more than 200 frontier points"):
        zopa.solve(game, progress=seen.append)
    assert "searching" not in str(seen)


def test_a_search_knows_from_the_start_about_how_long_it_will_be():
    game, seen = load_game(random_boxes(2, 25)), []
    zopa.solve(game, progress=seen.append)
    first, *_, last = (each for each in seen if "searching" in each["phase"])
    assert last["phase_done"] == last["phase_total"] >= len(geometry(game).frontier) > 10
    assert first["phase_total"] > last["phase_total"] / 2


def test_groups_of_issues_are_solved_apart_however_many_the_deals():
    pairs = [(f"a{k}", f"b{k}") for k in range(20)]
    issues = {name: ["no", "yes"] for pair in pairs for name in pair}
    both = [{"points": 3, "when": {a: "yes", b: "no"}} for a, b in pairs]
    scores = {b: {"no": 0, "yes": 1} for _, b in pairs}
    solved = zopa.solve(
        {
            "issues": issues,
            "forbidden": [{a: "yes", b: "yes"} for a, b in pairs],
            "parties": [
                {"name": "A", "threshold": 0, "scores": {}, "interactions": both},
                {"name": "B", "threshold": 0, "scores": scores},
            ],
        }
    )
    assert (solved["counts"]["deals"], solved["counts"]["pareto"]) == (3**20, 2**20)
    assert solved["reference_points"]["nash"]["surplus"] == {"A": 30, "B": 10}


def test_a_contract_too_large_for_an_exact_answer_is_refused():
    document = haggle(step="0.000001") | {"forbidden": [{"Price": {"min": 40, "max": 60}}]}
    with pytest.raises(zopa.InputError, match=r"haggle: too large for an exact answer.*on Price"):
        zopa.solve(document)


def test_rules_that_leave_no_deal_are_refused():
    rules = [{"Rent": {"max": 80}}, {"Rent": {"min": 81}, "Term": ["1 year", "3 years"]}]
    assert load_game(lease() | {"forbidden": rules}).space.legal_size == 20
    with pytest.raises(zopa.InputError, match="forbidden: together, these rules forbid every deal"):
        load_game(lease() | {"forbidden": [*rules, {"Term": "5 years"}]})


@pytest.mark.parametrize(("seed", "seats", "count"), [(1, 2, 3), (2, 3, 3), (3, 2, 13), (5, 3, 13)])
def test_every_script_plays_legal_deals_that_clear_it(seed, seats, count):
    game, proposers = random_contract(seed, (seats, seats), (count, count)), set()
    assert game.space.forbidden
    for name in PLAYERS:
        transcript = zopa.play(game, [name, "hardliner"], seed=seed)
        assert transcript.status != "unknown"
        for turn in transcript.turns:
            if (deal := turn.move.deal) is not None:
                assert game.space.allows(deal)
                assert game.sheets[turn.seat].clears(deal)
                proposers |= {name} if turn.seat == 0 else set()
    assert proposers >= set(PLAYERS) - {"blind", "mute"}


def test_expert_finds_that_both_sides_want_the_volume():
    transcript = zopa.play("catering", ["expert", "linear"])
    assert transcript.status == "agreement"


def test_a_model_is_told_the_terms_and_then_the_rule_that_it_broke():
    conversation = Conversation(Episode(load_game("catering")).views[0], Style())
    system = conversation.texts[0]
    assert "- Menu is 'made to order' and Meals is at least 325" in system
    assert "- 0.04 times Price times Meals, if Payment is 'quarterly'" in system
    assert "0 whatever is chosen" not in system
    conversation.ask()
    deal = {"Price": 10, "Meals": 200, "Menu": "hot", "Payment": "quarterly"}
    assert conversation.hear(json.dumps({"action": "propose", "deal": deal})) is None
    assert "(forbidden_deal)" in conversation.ask()
    assert "Payment is 'quarterly' and Price is at most 10.75" in conversation.ask()


def test_the_page_states_the_rules_and_the_interactions(tmp_path):
    zopa.write_report(zopa.play("catering"), out=tmp_path / "page.html")
    page = html.unescape((tmp_path / "page.html").read_text())
    assert "<li>Payment is 'quarterly' and Price is at most 10.75</li>" in page
    assert "<li>2 times Meals, if Menu is 'hot'</li>" in page


def test_the_mask_of_actions_leaves_out_forbidden_deals():
    game = load_game("catering")
    code = Encoding(game)
    mask = code.mask(Episode(game).table.board)[code.first_deal :]
    assert np.flatnonzero(mask).tolist() == legal_deals(game)


def test_a_negmas_seat_values_a_contract_by_its_true_scores():
    table = pytest.importorskip("zopa.seats.negmas_table")
    sheet = load_game("catering").sheets[0]
    utility = table.utility_function(sheet)
    for deal in range(0, sheet.space.size, 37):
        worth = (sheet.surplus(deal) - sheet.worst) / (sheet.best - sheet.worst)
        outcome = tuple(map(str, sheet.space.indices(deal)))
        assert utility(outcome) == pytest.approx(worth * sheet.space.allows(deal))
