import json
from pathlib import Path
from random import Random

import pytest
from builders import haggle
from hypothesis import given, settings
from hypothesis import strategies as st

import zopa
from zopa.chat import Conversation, Style
from zopa.document import Node
from zopa.episode import Episode
from zopa.errors import InputError
from zopa.game import game_document, parse_game
from zopa.library import card_games, load_game
from zopa.protocol import Move, PrivateView
from zopa.scripts import SCRIPTS
from zopa.training.feedback import feedback

COSTS = {"Acme": 30, "Bolt": 40, "Core": 80}


def market(costs=COSTS, hub=0, bonuses=None, **protocol):
    """The buyer would pay 70."""
    parties = [haggle(cost=cost)["parties"][1] | {"name": name} for name, cost in costs.items()]
    parties.insert(hub, haggle()["parties"][0] | ({"with": bonuses} if bonuses else {}))
    return haggle(market="Buyer", **protocol) | {"parties": parties}


def played(game, *turns):
    """Turns such as "Acme 60", "Buyer none" and "Buyer accept P1"."""
    entries = []
    for party, word, *offer in map(str.split, turns):
        move = (
            {"action": "propose", "deal": {"Price": word}} if word.isdigit() else {"action": word}
        )
        entries.append({"party": party, **move, **({"offer_id": offer[0]} if offer else {})})
    return zopa.score([{"game": game, "turns": entries}])[0]


def flags(scores):
    return {(each["flag"], each["party"]) for each in scores["flags"]}


def test_the_hub_may_take_another_thread_s_offer_and_binds_only_that_rival():
    scores = played(market(), "Bolt 55", "Buyer none", "Acme 60", "Buyer accept P101")
    assert (scores["dealt_with"], scores["deal"]) == ("Bolt", {"Price": 55})
    assert scores["surplus"] == {"Buyer": 15, "Acme": 0, "Bolt": 15, "Core": 0}
    assert scores["share"] == {"Buyer": 15 / 40, "Acme": 0, "Bolt": 15 / 30, "Core": None}
    assert scores["efficiency"] == pytest.approx((15 / 70 + 15 / 60) / (40 / 70))
    assert (scores["auction"], scores["worst_off"], scores["pareto_distance"]) == (30, 15, 0)
    assert ("closed_unheard", "Buyer") in flags(scores)
    assert ("took_worse_offer", "Buyer") not in flags(scores)


def test_a_bonus_counts_in_the_scores_and_the_flags():
    turns = ("Acme 60", "Buyer none", "Core walk", "Bolt 57", "Buyer accept P101")
    scores = played(market(bonuses={"acme": 5}), *turns)
    assert scores["share"]["Buyer"] == 13 / 45
    assert ("took_worse_offer", "Buyer") in flags(scores)
    assert ("closed_unheard", "Buyer") not in flags(scores)
    assert (
        played(market(bonuses={"Acme": 5}), "Acme 60", "Buyer accept P1")["surplus"]["Buyer"] == 15
    )


def test_the_hub_values_each_offer_with_its_own_rival_s_bonus():
    episode = Episode(load_game(market(bonuses={"Acme": -20})), thread_order=[1, 2, 3])
    for move in (Move("propose", 60), Move("none"), Move("propose", 60)):
        episode.apply(move)
    view = PrivateView(episode.views[0]).current()
    assert view.names[view.counterpart] == "Bolt"
    assert [view.surplus(offer.deal) for offer in view.offers] == [-10, 10]
    assert view.surplus({"Price": 60}) == 10


def test_words_about_one_rival_s_offer_do_not_reach_the_next():
    episode = Episode(load_game(market()), thread_order=[1, 2, 3])
    for move in (Move("propose", 60), Move("none"), Move("propose", 65)):
        episode.apply(move)
    episode.apply(episode.views[0].reject("P1", "Your 60 is too much."))
    assert [event.message for event in episode.views[2].history] == [None, None]


def test_a_mandate_holds_across_threads():
    def hasty(view):
        return view.accept(view.offers[0]) if len(view.offers) > 1 else view.wait()

    game = market({"Acme": 30, "Bolt": 30}, bonuses={"Acme": -60}, rounds=1)
    for mandate, deals in ((-100, {"Acme", "Bolt"}), (0, {None, "Bolt"})):
        buyer = {"model": hasty, "mandate": mandate}
        plays = [zopa.play(game, [buyer, "merchant"], seed=seed) for seed in range(6)]
        assert {each["dealt_with"] for each in zopa.score(plays)} == deals


def test_a_walk_ends_one_thread_and_a_counter_offer_retires_one_offer():
    two = market({"Acme": 30, "Bolt": 40})
    assert played(two, "Acme 60", "Buyer walk", "Bolt 50", "Buyer 45", "Bolt accept P102")["deal"]
    assert played(two, "Acme walk", "Bolt 50", "Buyer walk")["status"] == "walked"
    for answer in ("Buyer 35", "Buyer walk"):
        with pytest.raises(InputError, match="not a live offer"):
            played(two, "Acme 60", answer, "Bolt 50", "Buyer accept P1")


def test_an_offer_from_the_last_round_can_be_taken_until_that_round_ends():
    game = market({"Acme": 30, "Bolt": 40}, rounds=2, discount=0.5)
    turns = ("Acme 90", "Buyer none", "Bolt 90", "Buyer none", "Acme 50", "Buyer none", "Bolt 60")
    assert played(game, *turns, "Buyer accept P2")["payoff"]["Buyer"] == 10
    assert played(game, *turns, "Buyer none")["status"] == "deadline"


@pytest.mark.parametrize("rules", [{"rounds": 1}, {"discount": 0.5}, {"breakdown_risk": 0.5}])
def test_a_walk_that_ends_a_round_costs_the_hub_no_live_offer(rules):
    game = market({"Acme": 30, "Bolt": 40}, **rules)
    turns = ("Acme 50", "Buyer none", "Bolt walk")
    assert played(game, *turns, "Buyer accept P1")["payoff"]["Buyer"] == 20
    if "rounds" not in rules:
        assert played(game, *turns, "Buyer 10", "Acme 55", "Buyer accept P2")["deal"]
        return
    for answer in ("Buyer none", "Buyer 10", "Buyer walk", "Buyer reject P1"):
        assert played(game, *turns, answer)["status"] == "deadline"
    seats = ["expert", lambda view: view.propose({"Price": 50}), lambda view: view.walk()]
    plays = [zopa.play(game, seats, seed=seed) for seed in range(4)]
    assert {each.thread_order[-1] for each in plays} == {1, 2}
    assert {each["dealt_with"] for each in zopa.score(plays)} == {"Acme"}


def random_move(view, rng, word):
    actions = ["propose"] * 4 + ["none", "none"] + ["walk"] * (rng.random() < 0.3)
    if view.offers:
        actions += ["reject"] + ["accept"] * (rng.random() < 0.4)
    action = rng.choice(actions)
    deal = rng.randrange(101) if action == "propose" else None
    offer = rng.choice(view.offers).id if action in ("accept", "reject") else None
    return Move(action, deal, offer, word)


def seen(view, conversation):
    board = view.board
    return view.names, view.history, view.offers, board.round, board.present, conversation.ask()


@settings(max_examples=40)
@given(
    st.integers(0, 10**6), st.integers(0, 3), st.booleans(), st.sampled_from(["latest", "standing"])
)
def test_a_rival_sees_what_it_would_if_the_others_were_silent(seed, hub, sealed, offers):
    game = load_game(market(hub=hub, rounds=3, sealed_openings=sealed, offers=offers))
    busy, quiet, rng = Episode(game, seed=seed), Episode(game, seed=seed), Random(seed)
    rival = rng.choice(list(game.threads))
    chats = [Conversation(each.views[rival], Style()) for each in (busy, quiet)]
    while not busy.over:
        thread, seat = busy.table.board.thread, busy.seat
        move = random_move(busy.views[seat], rng, f"for {game.names[thread]}")
        if thread == rival and rival in busy.table.board.present:
            while quiet.table.board.thread != rival or quiet.seat != seat:
                quiet.apply(Move("none"))
            if seat == rival:
                assert seen(busy.views[rival], chats[0]) == seen(quiet.views[rival], chats[1])
                for chat in chats:
                    chat.hear('{"action": "none"}')
            if (routed := busy.table.route(move))[0] == rival:
                quiet.apply(routed[1])
        busy.apply(move)
    others = [game.names[seat] for seat in game.threads if seat != rival]
    record = str([busy.views[rival].history, chats[0].texts])
    assert not [name for name in others if name in record]
    assert "2 rivals" in chats[0].texts[0]

    transcript = busy.transcript()
    scores = zopa.score(transcript)[0]
    bound = {name for name, surplus in scores["surplus"].items() if surplus}
    assert bound <= ({"Buyer", scores["dealt_with"]} if scores["deal"] else set())
    stored = zopa.score([json.loads(json.dumps(transcript.to_json()))])[0]
    assert stored | {"id": ""} == scores


@pytest.mark.parametrize("buyer", ["linear", "tit-for-tat", "expert", "oracle"])
@pytest.mark.parametrize("seller", ["boulware", "conceder"])
def test_one_seller_scores_as_the_two_party_game_that_it_opens(buyer, seller):
    alone = zopa.score(zopa.play(market({"Seller": 30}), [buyer, seller]))[0]
    pair = zopa.score(zopa.play(haggle(), [buyer, seller], opener="Seller"))[0]
    assert pair | {"id": ""} == {key: alone[key] for key in pair} | {"id": ""}


@pytest.mark.parametrize("script", sorted(SCRIPTS.keys() - {"human"}))
def test_every_script_plays_every_seat_and_signs_no_loss(script):
    game = market(hub=1, bonuses={"Bolt": -8}, rounds=4)
    for lineup in ([script], ["merchant", script, "merchant"]):
        assert zopa.score(zopa.play(game, lineup))[0]["below_threshold"] == []


def test_the_seed_orders_the_threads_and_each_rival_has_its_own_generator():
    game = load_game(market())
    episodes = [Episode(game, seed=seed) for seed in range(40)]
    assert len({tuple(each.transcript().to_json()["thread_order"]) for each in episodes}) == 6
    assert len({view.rng.random() for view in episodes[0].views}) == 4


def test_a_clone_and_a_fork_go_their_own_ways():
    origin = zopa.play(market(), "linear", seed=3)
    fork = zopa.fork(origin, 5, "conceder", seed=9)
    assert (fork.turns[:5], fork.thread_order) == (origin.turns[:5], origin.thread_order)
    episode = Episode.forked(origin, 2, 0)
    clone = episode.clone()
    clone.apply(Move("propose", 5))
    assert [len(each.views[episode.seat].history) for each in (episode, clone)] == [0, 1]


def test_a_market_with_ranges_is_stored_whole_and_gets_anchors():
    drawn = card_games(market(bonuses={"Bolt": {"between": [1, 2]}}), 1, 0).games[0]
    assert parse_game(Node(json.loads(json.dumps(game_document(drawn))), "")) == drawn
    assert drawn.parties[0].anchor == 1.5 * 40
    assert 1 <= drawn.threads[2].sheets[0].base <= 2


def test_a_run_of_markets_is_verified():
    games = [market(discount=0.9, breakdown_risk=0.2), {"generate": "market", "families": 3}]
    study = {"games": games, "lineups": [["expert", "field"]], "cross": "seat", "repeats": 2}
    result = zopa.run(study | {"protocol": {"sealed_openings": [False, True]}}, "run")
    assert (result["finished"], zopa.verify("run")["problems"]) == (64, [])
    zopa.export("run", public="public")
    assert zopa.verify("public")["problems"] == []


@pytest.mark.parametrize("sealed", [False, True])
def test_a_model_trains_in_any_seat(sealed):
    env, parties = zopa.Env(market(rounds=2, sealed_openings=sealed), "merchant"), set()
    for seed in range(16):
        (_, info), over = env.reset(seed), False
        while not over:
            messages, reward, over, _, info = env.step('{"action": "none"}')
        parties.add(info["party"])
        assert messages[0]["content"].startswith(f"You are {info['party']}")
        assert reward == 0
    assert len(parties) == 4


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (market(quorum=2), "cannot have 'quorum'"),
        (market(final_vote=True), "cannot have 'final_vote'"),
        (market(bonuses={"Acne": 1}), "Acme"),
        (market(bonuses={"Acme": 1}) | {"protocol": {}}, "only for the party"),
        (market() | {"protocol": {"market": "Byer"}}, "Buyer"),
    ],
)
def test_a_bad_market_is_refused(game, cause):
    with pytest.raises(InputError, match=cause):
        load_game(game)


def test_an_oracle_declines_with_a_reason():
    with pytest.raises(InputError, match="is a market"):
        zopa.score(zopa.play(market()), oracle="hindsight")


@pytest.mark.parametrize("seat", ["Buyer", "Bolt"])
def test_a_card_s_losses_add_up_in_a_market(seat):
    game = market({"Acme": 30, "Bolt": 35}, bonuses={"Bolt": 3}, rounds=2)
    card = zopa.evaluate("linear", suite="quick", game=game, seat=seat, out="card")
    lost = {kind: each["share"] for kind, each in card["losses"].items()}
    assert sum(lost.values()) == pytest.approx(1 - card["share"]["estimate"])
    assert card["skills"]["closing"]["score"] == pytest.approx(1 - lost["no_deal"])


def test_a_seat_that_only_talks_may_be_a_rival_but_not_the_hub():
    @zopa.chat_agent(max_cost_usd=0, structured="free")
    def talker(messages):
        assert "2 rivals" in messages[0]["content"]
        return "I offer 50."

    study = {"games": [market(rounds=2)], "agents": {"it": talker}}
    zopa.run(study | {"lineups": [["conceder", "it"]]}, "run")
    assert zopa.score("run")[0]["deal"] == {"Price": 50}
    assert zopa.verify("run")["problems"] == []
    with pytest.raises(InputError, match="a market"):
        zopa.run(study | {"lineups": [["it", "linear"]]}, "refused")
    assert not Path("refused").exists()


def test_feedback_measures_a_hub_s_concessions_within_the_thread_that_closed():
    turns = ["Acme 90", "Buyer 10", "Bolt 90", "Buyer 50", "Acme 90", "Buyer 15", "Bolt 52"]
    game = load_game(market({"Acme": 30, "Bolt": 40}))
    episode = Episode(game, thread_order=[1, 2])
    for turn in turns:
        episode.apply(Move("propose", int(turn.split()[1])))
    episode.apply(Move("accept", offer_id="P103"))
    assert "at turn 7, where you gave up 2 points" in feedback(episode.transcript(), 0, None)
