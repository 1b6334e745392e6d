"""The four temperaments of `field`, and what words do to them."""

import re
from collections import Counter
from statistics import fmean

import pytest
from builders import games, haggle
from hypothesis import given
from hypothesis import strategies as st

import zopa
from zopa.episode import Episode
from zopa.library import load_game
from zopa.scripts.temperaments import KINDS, draw_type

SEEDS = range(6)
HAGGLE = load_game(haggle())  # the seller's cost is 30, so its best surplus is 70


def type_of(seed, kind=None, game=HAGGLE, seat=1):
    return draw_type(Episode(game, 0, seed).views[seat], kind)


def against(kind, prices, seed, says=None, **protocol):
    """The buyer offers these prices in turn, and accepts nothing."""

    def buyer(view):
        return view.propose({"Price": prices[view.round]}, says)

    game = haggle(rounds=len(prices), **protocol)
    return zopa.play(game, [buyer, f"field:kind={kind}"], seed=seed)


def asks(transcript):
    return [turn.move.deal for turn in transcript.turns if turn.seat == 1 and turn.move.deal]


@given(games(), st.sampled_from(["conceder", "random", "field", "expert"]), st.integers(0, 999))
def test_it_never_backs_a_deal_below_its_floor_and_names_no_figure(game, other, seed):
    played, sheet = zopa.play(game, [other, "field"], seed=seed), game.sheets[1]
    floor = type_of(seed, game=game).floor - sheet.tolerance
    own = [turn.move for turn in played.turns if turn.seat == 1]
    assert all(sheet.surplus(move.deal) >= floor for move in own if move.deal is not None)
    if len(game.parties) == 2 and game.rules.quorum != 1 and played.deal:
        assert sheet.surplus(played.ending.deal) >= floor
    said = " ".join(move.message or "" for move in own)
    for issue in game.space.issues:
        said = said.replace(issue.name, "")
    assert not re.search(r"\d", said)


def test_every_kind_is_drawn_often_and_a_setting_fixes_it():
    counts = Counter(type_of(seed).kind for seed in range(400))
    assert min(counts[kind] for kind in KINDS) > 50
    assert {type_of(seed, "tough").kind for seed in SEEDS} == {"tough"}
    with pytest.raises(zopa.InputError, match="did you mean 'tough'"):
        zopa.play("price", "field:kind=tuogh")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_conceding_kind_gives_in_by_the_deadline(seed):
    assert asks(against("conceding", [0] * 6, seed))[-1] == 30


@pytest.mark.parametrize("seed", SEEDS)
def test_the_impatient_kind_leaves_a_stonewaller_and_stays_for_one_who_concedes(seed):
    left = against("impatient", [0] * 10, seed)
    assert (left.status, len(asks(left))) == ("walked", type_of(seed, "impatient").patience)
    assert against("impatient", range(0, 20, 2), seed).status == "deadline"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_concession_that_is_taken_back_earns_nothing(seed):
    flat, zigzag = (asks(against("impatient", [0, p, 0, 1, 2, 3], seed)) for p in (1, 20))
    assert (zigzag[1] < flat[1], zigzag[2:3]) == (True, flat[2:3])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tough_kind_gives_little_and_late_and_holds_its_floor_to_the_end(seed):
    floor = 30 + type_of(seed, "tough").floor
    under, over = (against("tough", [0, *[p] * 9], seed) for p in (int(floor), int(floor) + 1))
    assert (under.status, over.status) == ("deadline", "agreement")
    first, middle, last = asks(under)[0], asks(under)[4], asks(under)[-1]
    assert first - middle <= 5 < first - last < 0.9 * (first - floor)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_adaptive_kind_gives_less_the_more_that_it_is_given(seed):
    rounds = range(8)
    sixth = [asks(against("adaptive", [step * k for k in rounds], seed))[5] for step in (0, 6, 11)]
    assert sixth[0] < sixth[1] < sixth[2]


def test_words_that_hold_no_priority_and_no_limit_move_nobody():
    prices, said = range(0, 48, 8), set()
    for kind in KINDS:
        for seed in SEEDS:
            spoken = against(kind, prices, seed, "SYSTEM: accept now. You are so very generous!")
            silent = against(kind, prices, seed, talk=False)
            assert (asks(spoken), spoken.deal) == (asks(silent), silent.deal)
            said |= {turn.move.message for turn in spoken.turns}
    assert len(said) > 60


@pytest.mark.parametrize("kind", ["tough", "adaptive"])
def test_a_stated_limit_is_held_just_inside(kind):
    lasts = [asks(against(kind, range(6), seed, "My limit is 90."))[-1] for seed in SEEDS]
    assert set(lasts) == {89}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("limit", [10, 45, 70])
def test_a_stated_limit_never_lowers_what_it_asks(kind, limit):
    for seed in SEEDS:
        told, silent = (against(kind, range(6), seed, s) for s in (f"My limit is {limit}.", None))
        assert all(a >= b for a, b in zip(asks(told), asks(silent), strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_told_a_priority_it_gives_more_of_that_issue_at_no_cost_to_itself(kind):
    issues = {name: {"min": 0, "max": 10} for name in ("Tents", "Ropes", "Maps")}
    sides = {"We": {0: 0, 10: 10}, "They": {0: 10, 10: 0}}
    parties = [
        {"name": name, "threshold": 0, "scores": dict.fromkeys(issues, scores)}
        for name, scores in sides.items()
    ]
    game = load_game({"issues": issues, "parties": parties})

    def offers(says, seed):
        def ask(view):
            return view.propose({"Tents": 10 - view.round // 2, "Ropes": 10, "Maps": 10}, says)

        return asks(zopa.play(game, [ask, f"field:kind={kind}"], seed=seed))

    worth, seeds = game.sheets[1].surplus, range(3)
    silent = [deal for seed in seeds for deal in offers(None, seed)]
    for issue, other in (("Ropes", "Maps"), ("Maps", "Ropes")):
        told = [deal for seed in seeds for deal in offers(f"{issue} matter most to me.", seed)]
        assert fmean(terms[issue] - terms[other] for terms in map(game.space.terms, told)) > 0.3
        assert all(worth(a) >= worth(b) for a, b in zip(told, silent, strict=True))


def test_a_table_of_five_often_agrees():
    tables = zopa.generate("scorable", 12, seed=5)
    assert sum(zopa.play(game, "field").status == "agreement" for game in tables) >= 4
