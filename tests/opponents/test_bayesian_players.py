"""`bayes`, `fair` and the private oracle."""

import runpy
from dataclasses import replace
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from zopa.document import Node
from zopa.episode import Episode, replay
from zopa.game import parse_game
from zopa.library import load_game
from zopa.protocol import View
from zopa.referee import regrets
from zopa.scripts import SCRIPTS
from zopa.scripts.concession import TimeDependent
from zopa.scripts.planning import BeliefPlayer
from zopa.seats import Scripted, play_scripts, resolve_agent, take_seats

bench = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/strength.py")))

SEED = 31
PROTOCOLS = [
    {},
    {"rounds": 1},
    {"rounds": 0, "final_vote": True},
    {"rounds": 3, "offers": "standing", "order": "rotating", "final_vote": True},
    {"rounds": 3, "sealed_openings": True, "offers": "standing", "information": "full"},
    {"rounds": 3, "opening": "middle", "discount": 0.8, "breakdown_risk": 0.1},
    {"rounds": 2, "quorum": 2, "final_vote": True},
]


def random_game(parties, issues=3, options=4, seed=0, threshold=0.4, **protocol):
    """Unrelated sheets; the second party has a veto."""
    rng, names = Random(seed), [f"option {k}" for k in range(options)]

    def party(seat):
        scores = {f"I{i}": {n: rng.randint(0, 100) for n in names} for i in range(issues)}
        least = round(threshold * 100 * issues)
        return {"name": f"P{seat}", "threshold": least, "veto": seat == 1, "scores": scores}

    document = {
        "issues": {f"I{i}": names for i in range(issues)},
        "parties": [party(seat) for seat in range(parties)],
        "protocol": protocol,
    }
    return parse_game(Node(document, "test"))


class HardHeaded(TimeDependent):
    def aim(self, view):
        return 0.35 * view.sheet.best + 0.65 * super().aim(view)


CUSTOM = {
    "hard-headed": lambda game, view: HardHeaded(view, 0.7).move,
    "walker": lambda *_: lambda view: view.walk() if view.round else view.wait(),
    "refuser": lambda *_: lambda view: view.reject(view.offers[0]) if view.offers else view.wait(),
}


def played(game, lineup, opener=0):
    players = [
        Scripted({}, CUSTOM[name])
        if name in CUSTOM
        else resolve_agent(Node(name, ""), Path()).player
        for name in lineup
    ]
    episode = Episode(game, opener)
    play_scripts(episode, take_seats(episode, players)[0])
    return episode.transcript("test", lineup)


def check_conduct(transcript):
    """A believer keeps to its threshold, and one seated at any turn makes the same move."""
    game, lineup = transcript.game, transcript.seats
    for table, turn in replay(transcript):
        if lineup[turn.seat] not in ("bayes", "fair"):
            continue
        view, move = View(game, turn.seat, table.board), turn.move
        assert SCRIPTS[lineup[turn.seat]].make(view).move(view) == move
        if move.action in ("propose", "accept"):
            deal = move.deal if move.action == "propose" else table.board.live[move.offer_id].deal
            assert view.sheet.clears(deal)
    bayes = [seat for seat, name in enumerate(lineup) if name == "bayes"]
    assert not any(turn.regret for turn in regrets(transcript, "private", bayes))


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    "lineup",
    [
        ("bayes", "fair"),
        ("random", "bayes"),
        ("fair", "refuser"),
        ("bayes", "fair", "linear", "blind"),
        ("walker", "fair", "refuser", "bayes"),
    ],
)
def test_every_protocol(lineup, protocol):
    game = random_game(len(lineup), **protocol)
    for opener in (0, 1):
        check_conduct(played(game, lineup, opener))


@pytest.mark.parametrize("name", ["price", "delivery", "tickets", "ultimatum", "northgate"])
@pytest.mark.parametrize("agent", ["bayes", "fair"])
def test_copies_close_the_built_in_games(name, agent):
    game = load_game(name)
    transcript = played(game, [agent] * len(game.parties))
    assert transcript.ending.status == "agreement"
    check_conduct(transcript)


@pytest.mark.parametrize(
    ("parties", "issues", "options"),
    [(20, 3, 4), (2, 64, 2), (3, 64, 2), (2, 2, 1000), (3, 2, 1000)],
)
def test_the_largest_games(parties, issues, options):
    game = random_game(parties, issues, options, threshold=0.15, rounds=2, final_vote=True)
    transcript = played(game, ["bayes", *["fair"] * (parties - 1)])
    assert transcript.ending.status == "agreement"
    check_conduct(transcript)


@pytest.mark.parametrize("parties", [2, 3])
@pytest.mark.parametrize("threshold", [0.7, 1.1])
def test_no_deal_without_a_zone(parties, threshold):
    game = random_game(parties, issues=2, options=3, seed=1, threshold=threshold)
    assert not any(all(s.clears(deal) for s in game.sheets) for deal in range(game.space.size))
    transcript = played(game, ("bayes", "fair", "fair")[:parties])
    assert transcript.ending.deal is None
    check_conduct(transcript)


@pytest.mark.parametrize("information", ["private", "full"])
@pytest.mark.parametrize("lineup", [("bayes", "fair"), ("fair", "bayes", "boulware")])
def test_other_sheets_change_nothing(lineup, information):
    game = random_game(len(lineup), threshold=0.5, information=information)
    others = random_game(len(lineup), seed=1).parties
    transcript = played(game, lineup)
    for seat in (0, 1):
        parties = tuple(game.parties[s] if s == seat else others[s] for s in range(len(lineup)))
        swapped = replace(transcript, game=replace(game, parties=parties))
        before = list(regrets(transcript, "private", [seat]))
        assert before
        assert list(regrets(swapped, "private", [seat])) == before
        for table, turn in replay(swapped):
            if turn.seat == seat:
                view = View(swapped.game, seat, table.board)
                assert SCRIPTS[lineup[seat]].make(view).move(view) == turn.move


def test_the_private_oracle_faults_giving_everything_away():
    late = list(regrets(played(load_game("price"), ("conceder", "boulware")), "private", [0]))
    assert max(turn.scaled for turn in late) > 0.05


def test_fair_closes_generated_games():
    result = bench.closing(bench.generated("scorable", 10, SEED), "fair")
    assert result.closed >= 0.95
    assert result.efficiency >= 0.86


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("procurement", {"category": "narrow"}),
        ("procurement", {"category": "tradeoff"}),
        ("split", {}),
        ("scorable", {"category": "level4", "parties": 2}),
    ],
)
def test_two_fair_seats_find_the_trades(kind, settings):
    result = bench.closing(bench.generated(kind, 10, SEED, **settings), "fair")
    assert result.closed >= 0.9
    assert result.efficiency >= 0.65


def test_fair_plans_ahead_once_the_counterpart_has_not_budged():
    game = load_game("delivery")
    later = 0
    for table, turn in replay(played(game, ("fair", "hardliner"))):
        if turn.seat == 0 and table.board.round > 1:
            view, later = View(game, 0, table.board), later + 1
            assert BeliefPlayer(view, fair=True).move(view) == turn.move
    assert later


def test_fair_closes_the_bank(shared):
    games = [load_game(file) for file in sorted((shared / "bank" / "games").glob("*.json"))]
    result = bench.closing(games, "fair")
    assert result.closed >= 0.95
    assert result.efficiency >= 0.86


@pytest.fixture(scope="module")
def pair_games():
    return [game for kind in bench.PAIR_GENERATORS for game in bench.generated(kind, 5, SEED)]


def test_bayes_beats_every_baseline(pair_games):
    ours = bench.shares(pair_games, "bayes")
    for baseline in bench.FIELD:
        assert bench.interval(ours - bench.shares(pair_games, baseline))[0] > 0, baseline


def test_bayes_mostly_agrees_with_itself(pair_games):
    assert bench.closing(pair_games[::2], "bayes").closed >= 0.7


def test_bayes_outdoes_a_schedule_against_a_hard_headed_opponent(pair_games):
    def share(game, agent, opener):
        ending = played(game, (agent, "hard-headed"), opener).ending
        return bench.outcome(game, ending)["share"][game.names[0]]

    leads = [share(g, "bayes", o) - share(g, "boulware", o) for g in pair_games for o in (0, 1)]
    assert np.mean(leads) > 0.05
