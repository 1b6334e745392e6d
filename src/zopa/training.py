"""A text environment, in which a model in training holds one seat and scripts hold the others."""

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypedDict

from zopa import referee
from zopa.analysis.held_out import is_on_a_card
from zopa.analysis.metrics import Metric, outcome_metric
from zopa.calls import Call, CallRecord
from zopa.chat import STYLE_KEYS, Conversation, Message, parse_style
from zopa.document import Node, quote, split_list
from zopa.episode import Episode, Transcript
from zopa.errors import InputError
from zopa.game import Game
from zopa.library import GameSource, parse_templates
from zopa.seats import Agent, AgentSource, Scripted, Strategy, hear, play_scripts, resolve_agent
from zopa.seats.replies import Reply
from zopa.store import Setting, digest
from zopa.study import category_of

Reward = Callable[[Transcript, int], float]
"""A finished episode's reward for one seat."""

_MOST_DRAWS = 1_000


class EnvInfo(TypedDict):
    """`invalid` is the fault of the latest reply. The transcript holds every party's sheet."""

    game: str
    party: str
    opponent: str
    seed: int
    invalid: str | None
    transcript: Transcript


class _Rollout(NamedTuple):
    """The episode under way. `strategies` has None in the trained model's seat."""

    episode: Episode
    conversation: Conversation
    strategies: list[Strategy | None]
    opponent: str
    seed: int
    calls: list[CallRecord]  # of the turn under way


class Env:
    """A reinforcement-learning environment whose observations and actions are chat messages.

    `games` are given as in a study file, and ranges are drawn afresh for each episode.
    `settings` are those of a model seat's conversation.
    `reward` is a metric's name, or a function of the scored episode. A shallow copy shares the
    games, and plays episodes of its own.
    """

    def __init__(
        self,
        games: GameSource | Sequence[GameSource],
        opponents: AgentSource | Sequence[AgentSource] = "field",
        *,
        reward: str | Callable[[dict[str, Any]], float] = "share",
        **settings: object,
    ) -> None:
        self._style = parse_style(Node(settings, "Env").fields((), STYLE_KEYS), Path())
        names = split_list(opponents) if isinstance(opponents, str) else opponents
        self._opponents = [_script(each) for each in Node(names, "opponents").one_or_more()]
        if not self._opponents:
            raise InputError("opponents: at least one is needed")
        self._games = parse_templates(Node(games, "games"), Path(), 0, held_out=is_on_a_card)
        self._reward = _reward(reward, [each.middle for each in self._games])
        self._rollout: _Rollout | None = None
        self._next_seed: int | None = None

    def reset(self, seed: int | None = None) -> tuple[list[Message], EnvInfo]:
        """Draws a game, a seat, an opponent and an opener, and plays up to the seat's first turn.

        Without a seed, it goes on from the last one.
        """
        if seed is None:
            seed = Random().getrandbits(48) if self._next_seed is None else self._next_seed
        rng = Random(f"env/{operator.index(seed)}")
        self._next_seed = rng.getrandbits(48)
        for _ in range(_MOST_DRAWS):
            rollout = self._rollout = self._draw(rng, operator.index(seed))
            if not rollout.episode.over:
                rollout.conversation.ask()
                return rollout.conversation.messages, _info(rollout)
        raise InputError("in these games, the opponents end every episode before your first turn")

    def step(self, reply: str | Reply) -> tuple[list[Message], float, bool, bool, EnvInfo]:
        """Gives the messages so far, the reward, `terminated`, `truncated` and the info.

        The deadline is part of the game, so nothing is ever truncated.
        """
        rollout = self._rollout
        if rollout is None or rollout.episode.over:
            raise InputError("no episode is under way; call reset() first")
        text = reply.text if isinstance(reply, Reply) else reply
        if not isinstance(text, str):
            raise InputError(f"step takes the text of a reply, not {quote(reply)}")
        episode, conversation = rollout.episode, rollout.conversation
        call = Call(episode.game.names[episode.seat], len(episode.turns), conversation.ask())
        call.result, call.reply = "reply", Node(text, "").text()
        reading = hear(conversation, call)
        rollout.calls.append(call.to_json())
        if reading:
            episode.apply(*reading, rollout.calls.copy())
            rollout.calls.clear()
            # If an opponent fails, the next reply must not be taken for that opponent's move.
            self._rollout = None
            play_scripts(episode, rollout.strategies)
            self._rollout = rollout
        info, reward = _info(rollout), 0.0
        if episode.over:
            reward = self._reward(info["transcript"], rollout.strategies.index(None))
        else:
            conversation.ask()
        return conversation.messages, reward, episode.over, False, info

    def __getstate__(self) -> dict[str, object]:
        """A copy has no episode until its own `reset`."""
        return {**vars(self), "_rollout": None}

    def _draw(self, rng: Random, seed: int) -> _Rollout:
        template, opponent = rng.choice(self._games), rng.choice(self._opponents)
        game = template.draw(seed, training=True)
        seat, opener = rng.randrange(len(game.parties)), rng.randrange(len(game.parties))
        episode, script = Episode(game, opener, rng.getrandbits(48)), opponent.player
        assert isinstance(script, Scripted)
        strategies = [
            None if s == seat else script.sit(game, v) for s, v in enumerate(episode.views)
        ]
        play_scripts(episode, strategies)
        conversation = Conversation(episode.views[seat], self._style)
        return _Rollout(episode, conversation, strategies, opponent.label, seed, [])


def _script(source: Node) -> Agent:
    agent = resolve_agent(source, Path())
    if agent.is_remote or agent.is_human:
        source.fail(f"{agent.label} is no script, and Env can neither budget nor save its calls")
    return agent


def _info(rollout: _Rollout) -> EnvInfo:
    """Rollouts from one seed share an id only if they end with the same conversation."""
    game, seat = rollout.episode.game, rollout.strategies.index(None)
    name = f"{game.name}-{rollout.seed}"
    if rollout.episode.over:
        name += f"-{digest([rollout.opponent, rollout.conversation.texts[1:]])[:8]}"
    seats = ["policy" if each is None else rollout.opponent for each in rollout.strategies]
    return {
        "game": game.name,
        "party": game.names[seat],
        "opponent": rollout.opponent,
        "seed": rollout.seed,
        "invalid": rollout.conversation.fault,
        "transcript": rollout.episode.transcript(name, seats, {"seat": game.names[seat]}),
    }


def _reward(reward: str | Callable[[dict[str, Any]], float], games: Sequence[Game]) -> Reward:
    if callable(reward):
        return partial(_own_reward, reward)
    metric = outcome_metric(Node(reward, "reward").name(), games)
    if metric.needs_deal:
        raise InputError(f"reward: without a deal, {metric.name} has no value; give a function")
    return partial(_metric_reward, metric)


def _own_reward(
    reward: Callable[[dict[str, Any]], float], transcript: Transcript, seat: int
) -> float:
    party = transcript.game.names[seat]
    given = reward({**referee.score(transcript), "party": party, "transcript": transcript})
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(given):  # one NaN would spread to every weight of the model in training
            return float(given)
    raise InputError(
        f"reward: the function returned {quote(given)} for {party} in episode {transcript.id};"
        " a reward must be a finite number"
    )


def _metric_reward(metric: Metric, transcript: Transcript, seat: int) -> float:
    """The seat's scaled surplus stands in for an undefined metric, such as a share with no zone.

    So no deal is worth 0 there, and a deal at a loss as little as -1.
    """
    game, scores = transcript.game, referee.outcome(transcript.game, transcript.ending)
    setting = Setting(game, game.name, category_of(game, None), "original", None)
    seen = metric.observe(setting, scores, seat)
    if seen and seen.value is not None:
        return -seen.value if seat == 1 and metric.key == "surplus_gap" else seen.value
    surplus, sheet = scores["surplus"], game.sheets[seat]
    assert surplus is not None
    return max(-1.0, min(1.0, surplus[game.names[seat]] / sheet.scale))
