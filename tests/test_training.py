"""The text environment, and conversations to fine-tune on."""

import copy
import json
import math
import pickle
import re
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from builders import council, games, haggle, lease, study
from hypothesis import given
from hypothesis import strategies as st
from mock_provider import Raw, patient

import zopa
from zopa.analysis.held_out import is_on_a_card
from zopa.analysis.suite import KINDS, SUITES, families_of
from zopa.document import Node
from zopa.library import generate
from zopa.training.pools import TRAINING

WALK = '{"action": "walk"}'
PASS = '{"action": "none"}'
PROCUREMENT = [{"generate": "procurement", "families": 6}]


def rollout(env, seed, policy=lambda messages: patient({"messages": messages})):
    messages, info = env.reset(seed=seed)
    rewards, over = [], False
    while not over:
        assert messages[-1]["role"] == "user"
        messages, reward, over, truncated, info = env.step(policy(messages))
        assert truncated is False
        rewards.append(reward)
    assert set(rewards[:-1]) <= {0}
    return messages, reward, info


def test_a_seed_fixes_the_game_the_seat_and_the_opponent():
    first, second = (zopa.Env(PROCUREMENT, opponents=["boulware", "random"]) for _ in range(2))
    infos = [rollout(first, seed) for seed in range(40)]
    assert infos == [rollout(second, seed) for seed in reversed(range(40))][::-1]
    drawn = {key: {info[key] for _, _, info in infos} for key in ("game", "party", "opponent")}
    assert [len(values) for values in drawn.values()] == [6, 2, 2]
    first.reset(seed=3), second.reset(seed=3)
    assert first.reset() == second.reset() != first.reset(seed=3)


@given(games(), st.integers(0, 999))
def test_any_game_starts_with_the_seat_to_move_and_pays_the_referees_share(game, seed):
    env = zopa.Env(game, opponents=["linear", "blind", lambda view: view.wait()])
    _, reward, info = rollout(env, seed)
    (scores,) = zopa.score(info["transcript"].to_json())
    share, surplus = (scores[key][info["party"]] for key in ("share", "surplus"))
    assert reward == share if share is not None else (reward < 0) == (surplus < 0)
    assert info["rewards"] == {info["party"]: reward}
    assert info["feedback"].endswith(".")
    assert scores["deal"] or reward == 0


def test_an_episode_is_never_over_at_reset():
    env = zopa.Env(haggle(), opponents=[lambda view: view.walk()])
    assert all(env.reset(seed=seed)[1]["transcript"].turns == [] for seed in range(20))


def test_the_deadline_terminates_and_a_losing_deal_without_a_zone_scores_below_0():
    env = zopa.Env(haggle(limit=30, cost=70), opponents="conceder")
    _, reward, info = rollout(env, 0, lambda messages: PASS)
    assert (reward, info["transcript"].status) == (0, "deadline")
    with pytest.raises(zopa.InputError, match="reset"):
        env.step(PASS)
    price = 100 if env.reset(seed=0)[1]["party"] == "Buyer" else 0
    loss = json.dumps({"action": "propose", "deal": {"Price": price}})
    assert rollout(env, 0, lambda messages: loss)[1] == -1


def test_the_policy_is_told_exactly_what_a_model_is(provider):
    env, replies = zopa.Env("delivery", "linear", persona="Terse."), ["oops", "oops", "oops"]
    provider.script = replies.copy()
    messages, _, info = rollout(
        env, 1, lambda messages: replies.pop() if replies else patient({"messages": messages})
    )
    seen = info["transcript"]
    lineup = [provider.agent(persona="Terse.") if s == "policy" else s for s in seen.seats]
    played = zopa.play("delivery", lineup, opener=seen.opener)
    assert messages[:-1] == provider.requests[-1]["messages"]
    assert zopa.score(seen)[0]["flags"] == zopa.score(played)[0]["flags"]


def test_a_reward_may_be_a_metric_or_a_function():
    def reward(name):
        return rollout(zopa.Env("delivery", "conceder", reward=name), 2)[1:]

    efficiency, info = reward("efficiency")
    (scores,) = zopa.score(info["transcript"])
    assert efficiency == scores["efficiency"] > 0
    own = reward(lambda episode: episode["surplus"][episode["party"]] - episode["turns"])[0]
    assert own == reward("surplus")[0] - scores["turns"]


@pytest.mark.parametrize("given", [math.nan, math.inf, -math.inf, 10**400, None, "1"])
def test_a_reward_that_is_no_finite_number_is_refused(given):
    env = zopa.Env("price", reward=lambda episode: given)
    with pytest.raises(zopa.InputError, match="must be a finite number"):
        rollout(env, 0)
    assert env.reset(seed=1)[0]


def test_by_default_stonewalling_earns_less_than_negotiating():
    def stonewall(view):
        for offer in view.offers:
            last_chance = not view.turns_left and view.seat not in offer.supporters
            if last_chance and view.surplus(offer.deal) >= 0:
                return view.accept(offer)
        return view.propose(max(range(view.space.size), key=view.surplus))

    env = zopa.Env(PROCUREMENT)
    opponent = env.reset(seed=0)[1]["opponent"]
    lineups = [["stonewall", opponent], ["expert", opponent]]
    games = [{"generate": "price", "families": 40}]
    plan = {"games": games, "agents": {"stonewall": stonewall}, "lineups": lineups}
    zopa.run(plan | {"cross": ["seat", "opener"]}, "run")
    earned = Counter()
    for scores in zopa.score("run"):
        for party, agent in scores["seats"].items():
            earned[agent] += scores["share"][party] or 0
    assert opponent == "field"
    assert earned["stonewall"] < 0.8 * earned["expert"]


def test_after_an_opponents_fault_no_reply_is_taken_for_its_move():
    env = zopa.Env("price", [lambda view: 1 / 0 if view.round else view.wait()])
    with pytest.raises(zopa.InputError, match="ZeroDivisionError"):
        rollout(env, 0)
    with pytest.raises(zopa.InputError, match="reset"):
        env.step(PASS)


def test_copies_play_side_by_side_and_their_transcripts_make_a_report():
    env = zopa.Env(PROCUREMENT)
    first, second = copy.copy(env), copy.copy(env)
    first.reset(seed=1), second.reset(seed=1)
    ended = first.step('{"action": "walk"}')[-1]["transcript"]
    assert second.step(zopa.Reply("oops"))[-1]["invalid"] == "no_object"
    transcripts = [ended, *(rollout(env, seed)[-1]["transcript"] for seed in (1, 1, 2))]
    assert zopa.write_report(transcripts, "report").is_file()
    assert zopa.analyze(transcripts, metric="share")["n"] == 4


def test_its_generated_games_are_not_those_of_a_card():
    most = map(max, *SUITES.values())
    on_cards = [g for kind, n in zip(KINDS, most, strict=True) for g in families_of(kind, n, 0)]
    assert all(map(is_on_a_card, on_cards)), "run python -m zopa.analysis.held_out"
    drawn = generate(Node("price", ""), 900, 0, Node({"category": "narrow"}, ""), TRAINING)
    assert not {game.sheets for game in on_cards} & {game.sheets for game in drawn}
    assert not {game.name for game in on_cards} & {game.name for game in drawn}


def drawn_games(env, seeds):
    return [env.reset(seed=seed)[1]["transcript"].game for seed in seeds]


def with_a_range(low, high):
    game = haggle()
    game["parties"][1]["threshold"] = {"between": [low, high]}
    return game


@pytest.mark.parametrize(
    "source",
    [
        {"generate": "price", "category": "narrow", "families": 150},
        with_a_range(0, 1),
        {"generate": with_a_range(0, 1), "families": 200},
    ],
)
def test_held_out_games_are_never_drawn_in_training_even_where_games_repeat(source):
    trained = drawn_games(zopa.Env(source, "blind"), range(300))
    held = drawn_games(zopa.Env(source, "blind", held_out=True), range(120))
    assert len({game.sheets for game in held}) > 60
    assert not {game.sheets for game in trained} & {game.sheets for game in held}
    assert not {game.name for game in trained} & {game.name for game in held}


def test_a_range_of_one_number_is_a_fixed_game():
    for number in range(8):
        assert drawn_games(zopa.Env(with_a_range(number, number)), [0])
    with pytest.raises(zopa.InputError, match="one fixed game"):
        zopa.Env(with_a_range(1, 1), held_out=True)


def test_a_seat_can_be_fixed():
    env = zopa.Env(PROCUREMENT, seat="seller")
    starts = [env.reset(seed=seed) for seed in range(12)]
    assert {info["party"] for _, info in starts} == {"Seller"}
    assert all(messages[0]["content"].startswith("You are Seller") for messages, _ in starts)
    assert {info["transcript"].opener for _, info in starts} == {0, 1}


@pytest.mark.parametrize("game", [haggle(), council(rounds=2), "market"])
def test_in_self_play_each_turn_is_the_callers_with_that_seats_own_messages(game):
    env = zopa.Env({"generate": "market", "families": 1} if game == "market" else game, "self")
    (messages, info), over, moved = env.reset(seed=1), False, []
    while not over:
        party = info["party"]
        moved.append(party)
        assert messages[0]["content"].startswith(f"You are {party},")
        assert set(re.findall(r"note of (.+?)\.", str(messages))) <= {party}
        reply = json.dumps({"scratchpad": f"note of {party}.", "action": "none"})
        messages, reward, over, _, info = env.step(reply)
        assert ("rewards" in info) == ("feedback" in info) == over
    record = info["transcript"].to_json()
    assert [turn["party"] for turn in record["turns"]] == moved
    assert info["rewards"] == dict.fromkeys(record["seats"], reward) == dict.fromkeys(moved, 0)
    assert len(info["feedback"].splitlines()) == len(record["seats"])


def test_self_play_pays_each_party_and_charges_only_the_one_that_forfeits():
    env = zopa.Env(haggle(), "self", retries=1)
    opener = env.reset(seed=0)[1]["party"]
    assert [env.step("oops")[-1]["party"] == opener for _ in range(2)] == [True, False]
    assert env.info["invalid"] == "no_object"
    env.step(offer(60))
    _, reward, over, _, info = env.step('{"action": "accept", "offer_id": "P1"}')
    paid = {"Buyer": 0.25, "Seller": 0.75}
    paid[opener] -= 0.05
    assert (over, info["party"], reward) == (True, opener, paid[opener])
    assert info["rewards"] == paid


def offer(price):
    return json.dumps({"action": "propose", "deal": {"Price": price}})


def test_only_a_forfeited_turn_costs_and_only_in_the_default_reward():
    def paid(replies, **settings):
        env, rest = zopa.Env(haggle(), "hardliner", **settings), iter(replies)
        return rollout(env, 0, lambda messages: next(rest))[1]

    assert paid(["oops", WALK]) == 0
    assert paid(["oops"] * 4 + [WALK]) == pytest.approx(-0.1)
    assert paid(["oops"] * 4 + [WALK], reward="surplus") == 0


def test_a_group_shares_one_draw_and_its_rollouts_play_apart():
    env = zopa.Env(PROCUREMENT)
    start = env.reset(seed=7)
    first, second, third = env.group(7, 3)
    assert [(each.messages, each.info) for each in (first, second, third)] == [start] * 3
    assert first.step(WALK)[2]
    assert second.step(PASS) == third.step(PASS) == env.step(PASS)
    with pytest.raises(zopa.InputError, match="at least 1"):
        env.group(7, 0)


def scripted(*prices):
    """A seller that asks these prices, and takes any price that is as good as its next."""

    def seller(view):
        asked = prices[min(view.round, len(prices) - 1)]
        good = [o for o in view.offers if o.proposer == 0 and view.terms(o.deal)["Price"] >= asked]
        return view.accept(good[0]) if good else view.propose({"Price": asked})

    return seller


@pytest.mark.parametrize(
    ("game", "replies", "said"),
    [
        (haggle(), [WALK], ["lost 1.00 by ending with no deal: you walked away at turn 0"]),
        (haggle(rounds=2), [PASS] * 2, ["time ran out after turn 3"]),
        (haggle(breakdown_risk=1), [PASS], ["broke down by chance after turn 1"]),
        (
            haggle(),
            [offer(30), offer(30), offer(35), offer(60)],
            [
                "Your share was 0.25",
                "lost 0.75 by conceding: your largest step was at turn 6, where you gave up 25",
                "at turn 2: repeated an offer",
            ],
        ),
        (haggle(), [offer(80)], ["lost 0.25 because the deal at turn 1 was below your threshold"]),
        (haggle(30, 70), [offer(80)], ["50 points below your threshold", "should have left"]),
        (haggle(discount=0.5), [PASS, offer(62)], ["lost 0.10 to delay", "in round 2"]),
        (haggle(), ["oops", WALK], ["at turn 0: sent an unreadable reply"]),
    ],
)
def test_feedback_says_what_was_lost_and_at_which_turn(game, replies, said):
    env, rest = zopa.Env(game, scripted(60), seat="Buyer"), iter(replies)
    seed = next(n for n in range(99) if not env.reset(seed=n)[1]["transcript"].turns)
    feedback = rollout(env, seed, lambda messages: next(rest))[2]["feedback"]
    assert [part for part in said if part not in feedback] == [], feedback


def test_feedback_can_be_left_out():
    _, reward, info = rollout(zopa.Env(PROCUREMENT), 3)
    del info["feedback"]
    assert rollout(zopa.Env(PROCUREMENT, feedback=False), 3)[1:] == (reward, info)


def test_feedback_names_a_missed_trade():
    env = zopa.Env(lease(), "self")
    env.reset(seed=0)
    env.step(json.dumps({"action": "propose", "deal": {"Term": "1 year", "Rent": 95}}))
    feedback = env.step('{"action": "accept", "offer_id": "P1"}')[-1]["feedback"]
    assert all("missing trades" in line for line in feedback.splitlines())


def test_against_the_field_the_best_share_is_one_that_the_counterpart_would_give():
    env, bests = zopa.Env(haggle(), seat="Buyer"), []
    for seed in range(12):
        best = float(re.search(r"been (\d\.\d\d)", rollout(env, seed)[2]["feedback"])[1])
        bests.append(best)
        below = offer(round(70 - 40 * best) - 1)
        assert rollout(env, seed, lambda messages, below=below: below)[1] == 0
    assert min(bests) < 0.9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": []}, "at least one game"),
        ({"opponents": []}, "at least one"),
        ({"opponents": ["boulwear"]}, "did you mean 'boulware'"),
        ({"opponents": ["local:model"]}, "no script"),
        ({"reward": "shair"}, "did you mean 'share'"),
        ({"reward": "gini"}, "without a deal"),
        ({"seat": "Byer"}, "did you mean 'Buyer'"),
        ({"seat": "Buyer", "opponents": "self"}, "every seat"),
        ({"held_out": True}, "one fixed game"),
        ({"retrys": 0}, "did you mean 'retries'"),
    ],
)
def test_a_faulty_env_gets_one_message(arguments, message):
    with pytest.raises(zopa.InputError, match=message):
        zopa.Env(**{"games": "price"} | arguments)


def chats(run, **options):
    zopa.export(run, "chats", "chats.jsonl", **options)
    return list(map(json.loads, Path("chats.jsonl").read_text().splitlines()))


def test_a_models_chat_is_what_it_was_sent_and_wrote(provider):
    provider.script = [
        "oops",
        "oops",
        PASS,
        Raw(400, {"error": {"message": "The prompt is too long."}}),
    ]
    zopa.run(study(provider.agent(persona="Terse."), 2, "hardliner", concurrency=1), "run")
    (chat,) = chats("run", agent="it")
    last = {"role": "assistant", "content": PASS}
    assert chat["messages"] == [*provider.requests[2]["messages"], last]
    assert (chat["metadata"]["invalid_replies"], chat["metadata"]["share"]) == (2, 0)
    assert Counter(each["metadata"]["agent"] for each in chats("run")) == {"it": 1, "hardliner": 1}
    zopa.export("run", public="public")
    assert "oops" not in json.dumps(chats("public"))


@pytest.mark.parametrize(
    "game", ["delivery", "tickets", council(sealed_openings=True, final_vote=True, talk=False)]
)
def test_an_agent_that_repeats_a_scripts_chat_is_told_the_same_and_plays_the_same(game):
    zopa.run(study("bayes", opponent="boulware", games=[game]), "run")
    (lesson,) = (chat["messages"] for chat in chats("run", agent="it"))

    @zopa.chat_agent
    def pupil(messages):
        assert messages == lesson[: len(messages)]
        return lesson[len(messages)]["content"]

    zopa.run(study(pupil, opponent="boulware", games=[game]), "again")
    taught, learnt = (next(zopa.load(run).transcripts()) for run in ("run", "again"))
    assert [turn.move for turn in learnt.turns] == [turn.move for turn in taught.turns]


def test_a_faulty_export_of_chats_gets_one_message(cli):
    zopa.run(study("linear"), "run")
    export = partial(cli, "export", "run", "--table", "chats", status=2)
    assert ".jsonl" in export("--out", "c.csv").stderr
    assert "did you mean 'it'" in export("--out", "c.jsonl", "--agent", "itt").stderr


def test_an_env_that_has_played_can_be_sent_to_another_process():
    env = zopa.Env(PROCUREMENT, reward="efficiency")
    played = rollout(env, 4)
    assert rollout(pickle.loads(pickle.dumps(env)), 4) == played
