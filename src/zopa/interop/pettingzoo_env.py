"""A game as a PettingZoo AEC environment."""

import operator
from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

import numpy as np

from zopa.chat import narration
from zopa.document import Node
from zopa.episode import Episode, Transcript, ending_of
from zopa.errors import InputError, needs
from zopa.game import GamePool, parse_seat
from zopa.interop.encoding import Encoding
from zopa.library import GameSource, load_template
from zopa.protocol import Move, PrivateView, View
from zopa.referee import outcome

with needs("pettingzoo"):
    from gymnasium import spaces
    from pettingzoo import AECEnv


class NegotiationEnv(AECEnv):  # type: ignore[misc]
    """Agents are the parties, by name. Each gets its payoff when the negotiation ends.

    An action that the mask forbids raises `InputError` and changes nothing.
    """

    metadata: ClassVar = {"name": "zopa_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, game: GameSource, render_mode: str | None = None) -> None:
        super().__init__()
        self._template = load_template(game)
        self.game = self._template.middle
        if self.game.threads:
            raise InputError(f"{self.game.name} is a market, which only zopa.Env can train on")
        self.render_mode = render_mode and Node(render_mode, "").choice(("ansi",), "render mode")
        self.possible_agents = list(self.game.names)
        self._encoding = code = Encoding(self.game)
        self._rng = Random(0)
        self.action_spaces = {name: spaces.Discrete(code.actions) for name in self.game.names}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=spaces.Box(-1, 1, (code.width,), np.float32),
                action_mask=spaces.Box(0, 1, (code.actions,), np.int8),
            )
            for name in self.game.names
        }
        self.reset(seed=0)

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """`options` may name the `opener`. The seed fixes the draws and the sealed order."""
        if seed is not None:
            self._rng = Random(operator.index(seed))
        if self._template.has_ranges:
            self.game = self._template.draw(self._rng.getrandbits(48), pool=GamePool("training"))
        game, names, seats = self.game, self.game.names, range(len(self.game.names))
        opener = parse_seat(Node((options or {}).get("opener", names[0]), "opener"), game)
        order = self._rng.sample(seats, len(seats)) if game.rules.sealed_openings else []
        self._seed = self._rng.getrandbits(48)
        self._episode = Episode(game, opener, self._seed, order)
        self._table = self._episode.table
        self._views = dict(zip(names, self._episode.views, strict=True))
        self._handed_out: dict[str, PrivateView] = {}
        self.agents = list(names)
        self.agent_selection = names[opener]
        self.rewards = dict.fromkeys(names, 0.0)
        self._cumulative_rewards = dict.fromkeys(names, 0.0)
        self.terminations = dict.fromkeys(names, False)
        self.truncations = dict.fromkeys(names, False)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in names}

    def observe(self, agent: str) -> dict[str, Any]:
        table, view, code = self._table, self._views[agent], self._encoding
        moving = table.status is None and table.seat == view.seat
        mask = code.mask(table.board) if moving else np.zeros(code.actions, np.int8)
        return {"observation": code.vector(view), "action_mask": mask}

    def step(self, action: int | None) -> None:
        table = self._table
        if table.status is not None:
            self._was_dead_step(action)
            return
        if action is None:
            raise InputError(f"{self.agent_selection} must move; to pass, give action 0")
        self._episode.apply(self.move(action))
        for each in self._handed_out.values():  # a view follows the negotiation
            each.current()
        self.agent_selection = self.game.names[table.seat]
        if table.status is not None:
            self._pay()

    def render(self) -> str | None:
        """The public moves so far, a line each."""
        if self.render_mode is None:
            return None
        lines = (
            f"{self.game.names[event.seat]}: {event.action}"
            + (f" {event.offer_id}" if event.offer_id else "")
            + ("" if event.deal is None else f" ({narration.terms(self.game.space, event.deal)})")
            for event in self._table.board.history
        )
        return "\n".join(lines)

    def close(self) -> None:
        """PettingZoo wants this wherever there is `render`; text holds nothing to release."""

    def view(self, agent: str) -> View:
        """What a zopa agent in that seat is handed."""
        if agent not in self._handed_out:
            self._handed_out[agent] = PrivateView(self._views[agent])
        return self._handed_out[agent].current()

    def move(self, action: int) -> Move:
        """What an action means now."""
        return self._encoding.move(operator.index(action), self._table.board)

    def action(self, move: Move) -> int:
        """The action that makes this move now."""
        return self._encoding.action(move, self._table.board)

    def transcript(self) -> Transcript:
        """The negotiation so far, for `zopa.score`."""
        return self._episode.transcript(f"{self.game.name}-{self._seed:012x}")

    def _pay(self) -> None:
        """The deadline is part of the game, so it terminates and does not truncate."""
        scores = outcome(self.game, ending_of(self._table))
        self.rewards = dict(scores["payoff"] or {})
        self.terminations = dict.fromkeys(self.agents, True)
        self.infos = {name: {"status": scores["status"]} for name in self.agents}
        self._accumulate_rewards()
