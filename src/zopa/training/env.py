"""A text environment, in which a model in training holds one seat, or all of them."""

import operator
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any, NotRequired, Self, TypedDict

from zopa.analysis.suite import COUNTERPART, field_against
from zopa.calls import Call, CallRecord
from zopa.chat import STYLE_KEYS, ChatMessage, Conversation, parse_style
from zopa.document import Node, fold, quote, split_list
from zopa.episode import Episode, Transcript
from zopa.errors import InputError
from zopa.game import Game, parse_seat
from zopa.library import GameSource, parse_templates
from zopa.seats import Agent, AgentSource, Scripted, Strategy, hear, play_scripts, resolve_agent
from zopa.seats.own import Reply
from zopa.training.feedback import feedback
from zopa.training.pools import HELD_OUT, TRAINING
from zopa.training.rewards import find_reward

_MAX_DRAWS = 1_000
_SELF = "self"


class EnvInfo(TypedDict):
    """`party` is to move, or has made the last reply. `invalid` is the fault of that reply.

    The transcript holds every party's sheet. `rewards` and `feedback` come with the last step.
    """

    game: str
    party: str
    opponent: str
    seed: int
    invalid: str | None
    transcript: Transcript
    rewards: NotRequired[dict[str, float]]
    feedback: NotRequired[str]


@dataclass
class _Rollout:
    """The episode in progress. The caller plays the seats of `conversations`, and scripts the rest.

    `seat` is the one whose conversation the caller was last shown. `calls` are this turn's replies.
    """

    episode: Episode
    conversations: dict[int, Conversation]
    strategies: list[Strategy | None]
    opponent: str
    seed: int
    episode_seed: int
    seat: int = 0
    invalid: str | None = None
    calls: list[CallRecord] = field(default_factory=list)

    def advance(self) -> None:
        """Plays the scripts' turns, and then begins the caller's."""
        play_scripts(self.episode, self.strategies)
        if not self.episode.over:
            self.seat = self.episode.seat
            self.conversations[self.seat].ask()

    def feedback(self, transcript: Transcript) -> str:
        """In self-play there is a line for each party."""
        game, floor = transcript.game, None
        if self.opponent == _SELF:
            lines = (f"{n}: {feedback(transcript, s, None)}" for s, n in enumerate(game.names))
            return "\n".join(lines)
        if self.opponent == COUNTERPART:
            floor = field_against(self.seat, game, transcript.opener, self.episode_seed).floor
        return feedback(transcript, self.seat, floor)


class Env:
    """A reinforcement-learning environment whose observations and actions are chat messages.

    `games` are given as in a study file, and ranges are drawn afresh for each episode. With
    `held_out`, they are games that no other `Env` draws. The opponent "self" gives every turn to
    the caller. `reward` is a metric's name, or a function of the scored episode. `settings` are
    those of a model seat's conversation. A copy shares the games, and plays its own episodes.
    """

    def __init__(
        self,
        games: GameSource | Sequence[GameSource],
        opponents: AgentSource | Sequence[AgentSource] = "field",
        *,
        reward: str | Callable[[dict[str, Any]], float] = "share",
        seat: str | None = None,
        held_out: bool = False,
        feedback: bool = True,
        **settings: object,
    ) -> None:
        self._style = parse_style(Node(settings, "Env").fields((), STYLE_KEYS), Path())
        names = split_list(opponents) if isinstance(opponents, str) else opponents
        self._opponents = [_script(each) for each in Node(names, "opponents").one_or_more()]
        if not self._opponents:
            raise InputError("opponents: at least one is needed")
        if seat is not None and not any(self._opponents):
            raise InputError("seat: in self-play, you hold every seat")
        self._pool = HELD_OUT if Node(held_out, "held_out").flag() else TRAINING
        templates = parse_templates(Node(games, "games"), Path(), 0, self._pool)
        self._games = [(each, _fixed_seat(seat, each.middle)) for each in templates]
        for each in templates if self._pool is HELD_OUT else ():
            if not each.varies and HELD_OUT.label not in each.middle.name:
                raise InputError(
                    f"held_out: {each.middle.name} is one fixed game, which training would draw"
                    " too; give a generator, or a game with ranges"
                )
        self._reward = find_reward(reward, [each.middle for each in templates])
        self._gives_feedback = Node(feedback, "feedback").flag()
        self._rollout: _Rollout | None = None
        self._next_seed: int | None = None

    def reset(self, seed: int | None = None) -> tuple[list[ChatMessage], EnvInfo]:
        """Draws a game, a seat, an opponent and an opener, and plays up to the caller's first turn.

        Without a seed, it goes on from the last one.
        """
        if seed is None:
            seed = Random().getrandbits(48) if self._next_seed is None else self._next_seed
        rng = Random(f"env/{operator.index(seed)}")
        self._next_seed, self._rollout = rng.getrandbits(48), None
        for _ in range(_MAX_DRAWS):
            rollout = self._draw(rng, operator.index(seed))
            rollout.advance()
            if not rollout.episode.over:
                self._rollout = rollout
                return self.messages, self.info
        raise InputError("in these games, the opponents end every episode before your first turn")

    def group(self, seed: int, n: int) -> list[Self]:
        """`n` copies, each reset to the same draw and ready to `step` by itself."""
        rollouts = [copy(self) for _ in range(Node(n, "n").whole(1))]
        for each in rollouts:
            each.reset(operator.index(seed))
        return rollouts

    def step(self, reply: str | Reply) -> tuple[list[ChatMessage], float, bool, bool, EnvInfo]:
        """Returns the messages so far, the reward, `terminated`, `truncated` and the info.

        The deadline is part of the game, so nothing is ever truncated.
        """
        rollout = self._rollout
        if rollout is None or rollout.episode.over:
            raise InputError("no episode is under way; call reset() first")
        text = reply.text if isinstance(reply, Reply) else reply
        if not isinstance(text, str):
            raise InputError(f"step takes the text of a reply, not {quote(reply)}")
        episode, conversation = rollout.episode, rollout.conversations[rollout.seat]
        call = Call(episode.game.names[episode.seat], len(episode.turns), conversation.ask())
        call.result, call.reply = "reply", Node(text, "").text()
        reading = hear(conversation, call)
        rollout.invalid = conversation.fault
        rollout.calls.append(call.to_json())
        if reading:
            episode.apply(*reading, rollout.calls)
            rollout.calls = []
            # If an opponent fails, the next reply must not be taken for that opponent's move.
            self._rollout = None
            rollout.advance()
            self._rollout = rollout
        info = self.info
        if not episode.over:
            return self.messages, 0.0, False, False, info
        names, transcript = episode.game.names, info["transcript"]
        info["rewards"] = {names[s]: self._reward(transcript, s) for s in rollout.conversations}
        if self._gives_feedback:
            info["feedback"] = rollout.feedback(transcript)
        return self.messages, info["rewards"][info["party"]], True, False, info

    @property
    def messages(self) -> list[ChatMessage]:
        """The conversation of the party that is to move, as `reset` or `step` last returned it."""
        rollout = self._begun()
        return rollout.conversations[rollout.seat].messages

    @property
    def info(self) -> EnvInfo:
        """Rollouts from one seed share a transcript's id only if all their messages match."""
        rollout = self._begun()
        game, party = rollout.episode.game, rollout.episode.game.names[rollout.seat]
        name = f"{game.name}-{rollout.seed}"
        if rollout.episode.over:
            texts = (text for each in rollout.conversations.values() for text in each.texts[1:])
            name += "-" + sha256("\0".join([rollout.opponent, *texts]).encode()).hexdigest()[:8]
        seats = ["policy" if each is None else rollout.opponent for each in rollout.strategies]
        labels = {} if rollout.opponent == _SELF else {"seat": party}
        return {
            "game": game.name,
            "party": party,
            "opponent": rollout.opponent,
            "seed": rollout.seed,
            "invalid": rollout.invalid,
            "transcript": rollout.episode.transcript(name, seats, labels),
        }

    def __getstate__(self) -> dict[str, object]:
        """A copy has no episode until its own `reset`."""
        return {**vars(self), "_rollout": None}

    def _begun(self) -> _Rollout:
        if self._rollout is None:
            raise InputError("no episode is under way; call reset() first")
        return self._rollout

    def _draw(self, rng: Random, seed: int) -> _Rollout:
        (template, fixed_seat), opponent = rng.choice(self._games), rng.choice(self._opponents)
        game = template.draw(seed, pool=self._pool)
        seat, opener = rng.randrange(len(game.parties)), rng.randrange(len(game.parties))
        seat = seat if fixed_seat is None else fixed_seat
        episode_seed = rng.getrandbits(48)
        episode = Episode(game, opener, episode_seed)
        strategies: list[Strategy | None] = [None] * len(game.parties)
        if opponent:
            script = opponent.player
            assert isinstance(script, Scripted)
            strategies = [
                None if s == seat else script.sit(game, v) for s, v in enumerate(episode.views)
            ]
        conversations = {
            s: Conversation(view, self._style)
            for s, view in enumerate(episode.views)
            if strategies[s] is None
        }
        label = opponent.label if opponent else _SELF
        return _Rollout(episode, conversations, strategies, label, seed, episode_seed)


def _fixed_seat(party: str | None, game: Game) -> int | None:
    return None if party is None else parse_seat(Node(party, "seat", game.name), game)


def _script(source: Node) -> Agent | None:
    """None stands for self-play."""
    if isinstance(source.value, str) and fold(source.value) == _SELF:
        return None
    agent = resolve_agent(source, Path())
    if agent.is_remote or agent.is_human:
        source.fail(f"{agent.label} is no script, and Env can neither budget nor save its calls")
    return agent
