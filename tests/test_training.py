"""The text environment, and conversations to fine-tune on."""

import copy
import json
import math
import pickle
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from builders import council, games, haggle, study
from hypothesis import given
from hypothesis import strategies as st
from mock_provider import Raw, patient

import zopa
from zopa.analysis.held_out import is_on_a_card
from zopa.analysis.suite import KINDS, SUITES, families_of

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


def test_by_default_stonewalling_earns_less_than_haggling():
    def stonewall(view):
        for offer in view.offers:
            last_chance = not view.turns_left and view.seat not in offer.supporters
            if last_chance and view.surplus(offer.deal) >= 0:
                return view.accept(offer)
        return view.propose(max(range(view.space.size), key=view.surplus))

    env = zopa.Env(PROCUREMENT)
    opponent = env.reset(seed=0)[1]["opponent"]
    lineups = [["stonewall", opponent], ["linear", opponent]]
    plan = {"games": PROCUREMENT, "agents": {"stonewall": stonewall}, "lineups": lineups}
    zopa.run(plan | {"cross": ["seat", "opener"]}, "run")
    earned = Counter()
    for scores in zopa.score("run"):
        for party, agent in scores["seats"].items():
            earned[agent] += scores["share"][party] or 0
    assert opponent == "field"
    assert earned["stonewall"] < earned["linear"] / 2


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
    env = zopa.Env({"generate": "price", "category": "narrow", "families": 900})
    assert not {game.sheets for game in on_cards} & {game.sheets for game in env._games}
    assert not {game.name for game in on_cards} & {game.name for game in env._games}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"games": []}, "at least one game"),
        ({"opponents": []}, "at least one"),
        ({"opponents": ["boulwear"]}, "did you mean 'boulware'"),
        ({"opponents": ["local:model"]}, "no script"),
        ({"reward": "shair"}, "did you mean 'share'"),
        ({"reward": "gini"}, "without a deal"),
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
    provider.script = ["oops", "oops", PASS, Raw(400)]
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
