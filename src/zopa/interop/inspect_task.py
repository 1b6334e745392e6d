"""An Inspect task: `inspect eval zopa/negotiate --model provider/name`."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from zopa import referee
from zopa.analysis import Exam, suite_name, suite_study
from zopa.analysis.suite import COUNTERPART
from zopa.calls import Call
from zopa.chat import Conversation, leaves_no_answer, reply_schema
from zopa.document import Node
from zopa.episode import Episode, Transcript, parse_transcript
from zopa.errors import InputError, needs
from zopa.game import game_document, parse_game
from zopa.providers import is_strict, take_answer
from zopa.providers.wire import Answer, ReportedBill
from zopa.referee.metrics.standard import share_span
from zopa.seats import Agent, hear, play_scripts, resolve_agent, take_seats
from zopa.seats.kinds.model import Model
from zopa.store import Assignment
from zopa.study import Plan, make_plan, parse_study
from zopa.theory import geometry

with needs("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.model import (
        ChatMessageAssistant,
        ChatMessageSystem,
        ChatMessageUser,
        ContentReasoning,
        ContentText,
        GenerateConfig,
        ResponseSchema,
    )
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.util import JSONSchema, LimitExceededError

_MODEL = "model"
_ROLES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}
_FIGURES = (
    *("share", "share_at_least", "share_at_most"),
    *("efficiency", "agreement", "below_threshold", "forfeited", "unknown"),
)


@task
def negotiate(
    suite: str = "field",
    games: str | Sequence[str] | None = None,
    opponents: str | Sequence[str] | None = None,
    seed: int = 0,
    structured: str = "schema",
    retries: int = 1,
    scratchpad: bool = True,
    persona: str | Sequence[str] | None = None,
    prompt: str | None = None,
) -> Task:
    """The model takes the seats of `zopa eval`, against its opponents or the given scripts.

    If `games` names built-in ones, files or folders, it takes every seat with every opener.
    """
    seat = {
        "model": "inspect:model",
        "structured": structured,
        "retries": retries,
        "scratchpad": scratchpad,
        # Inspect's command line cuts a value at its commas.
        "persona": persona if isinstance(persona, str | None) else ",".join(persona),
        "prompt": prompt and str(Path(prompt).resolve()),
    }
    model = _agent(seat)
    settings = _model(seat).settings
    card = suite_study(model, Exam(suite_name(suite), seed)) if games is None else None
    if opponents is None:
        opponents = COUNTERPART
    names = [each.name() for each in Node(opponents, "opponents").one_or_more()]
    rivals = {_scripted(name).label: name for name in names}
    document = {
        "seed": seed,
        "games": [game for game, _ in card.games] if card else games,
        "agents": {_MODEL: seat},
        "lineups": [[_MODEL, name] for name in names],
        "cross": ["opener", "seat"],
    }
    study = parse_study(Node(document, "zopa/negotiate"), Path(), "negotiate", None, {})
    plan = make_plan(replace(study, cross=card.cross, seating=card.seating) if card else study)
    return Task(
        dataset=[_sample(plan, each, rivals[each.lineup[1]]) for each in plan.assignments],
        solver=negotiator(seat),
        scorer=refereed(),
        config=GenerateConfig(max_tokens=settings.max_tokens, max_retries=settings.service_retries),
        version=referee.REFEREE_VERSION,
    )


@solver
def negotiator(settings: Mapping[str, object]) -> Solver:
    """Plays a sample's negotiation, and leaves its transcript in the sample's store."""
    model = _model(settings)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        given = state.metadata
        game, rival = parse_game(Node(given["game"], "sample")), _scripted(given["opponent"])
        episode = Episode(game, game.names.index(given["opener"]), given["seed"])
        own = game.names.index(given["seat"])
        strategies, _ = take_seats(
            episode, [model if seat == own else rival.player for seat in range(len(game.names))]
        )
        seat = _InspectSeat(episode, own, model, state, generate)
        try:
            play_scripts(episode, strategies)
            while not episode.over:
                await seat.take_turn()
                if not episode.over:
                    play_scripts(episode, strategies)
        finally:  # one of Inspect's limits may end play, and the sample is still scored
            labels = {key: given[key] for key in ("family", "category", "seat", "opponent")}
            seats = [_MODEL if name == given["seat"] else rival.label for name in game.names]
            transcript = episode.transcript(f"{state.sample_id}-{state.epoch}", seats, labels)
            state.store.set("transcript", transcript.to_json())
        if episode.failure:
            logging.getLogger("zopa").warning(f"outcome unknown: {episode.failure['reason']}")
        return state

    return solve


class _InspectSeat:
    """Inspect's model in a seat. Inspect retries and logs the calls, so we keep no journal."""

    def __init__(
        self, episode: Episode, seat: int, model: Model, state: TaskState, generate: Generate
    ) -> None:
        self._episode, self._state, self._generate = episode, state, generate
        self._conversation = Conversation(episode.views[seat], model.style)
        self._config: dict[str, Any] = {}
        if model.settings.structured != "text":
            schema = reply_schema(episode.views[seat], model.style)
            self._config["response_schema"] = ResponseSchema(
                name="move", json_schema=JSONSchema.model_validate(schema), strict=is_strict(schema)
            )

    async def take_turn(self) -> None:
        """A failure of the service makes the episode unknown, as it does in our own runs."""
        episode, calls, reading = self._episode, [], None
        while reading is None:
            party = episode.game.names[episode.seat]
            calls.append(call := Call(party, len(episode.turns), self._conversation.ask()))
            await self._ask(call)
            if call.result != "reply":
                episode.abandon(call.error or call.result, True, [c.to_json() for c in calls])
                return
            reading = hear(self._conversation, call)
        episode.apply(*reading, [call.to_json() for call in calls])

    async def _ask(self, call: Call) -> None:
        messages = self._conversation.messages
        self._state.messages = [_ROLES[each["role"]](content=each["content"]) for each in messages]
        try:
            output = (await self._generate(self._state, tool_calls="none", **self._config)).output
        except LimitExceededError:
            raise
        except Exception as error:  # each of Inspect's providers has errors of its own
            call.result, call.error = "lost", f"{type(error).__name__}: {error}"
            return
        # Inspect hands over a provider's refusal of a long prompt as if it were a reply.
        if output.error or not output.choices or output.stop_reason == "model_length":
            call.result, call.error = "rejected", output.error or output.completion or "no reply"
            return
        call.model, call.stop_reason = output.model, output.stop_reason
        if used := output.usage:
            cached = (used.input_tokens_cache_read or 0) + (used.input_tokens_cache_write or 0)
            call.usage = {
                "input_tokens": used.input_tokens + cached,
                "output_tokens": used.output_tokens,
            }
        parts = output.message.content if isinstance(output.message.content, list) else []
        reasoning = "".join(p.reasoning for p in parts if isinstance(p, ContentReasoning))
        refused = any(isinstance(part, ContentText) and part.refusal for part in parts)
        answer = Answer(
            output.completion,
            output.stop_reason,
            reasoning=reasoning,
            refusal=output.completion if refused else None,
            bill=ReportedBill(call.usage),
        )
        take_answer(call, answer, leaves_no_answer)


@scorer(metrics={name: [mean(), stderr(cluster="family")] for name in _FIGURES})
def refereed() -> Scorer:
    """A figure that is unknown or undefined is NaN, which Inspect leaves out of its mean."""

    async def score(state: TaskState, target: Target) -> Score:
        record = Node(state.store.get("transcript") or state.metadata, "sample")
        transcript = parse_transcript(record, parse_game, str(state.sample_id))
        verdict = referee.score(transcript)
        figures = _figures(transcript, verdict, state.metadata["seat"])
        return Score(
            value={k: math.nan if figures.get(k) is None else float(figures[k]) for k in _FIGURES},
            answer=transcript.status,
            explanation=transcript.failure["reason"] if transcript.failure else None,
            metadata=dict(verdict),
        )

    return score


def _figures(transcript: Transcript, verdict: Mapping[str, Any], party: str) -> dict[str, Any]:
    game = transcript.game
    if not verdict["known"]:
        low, high = share_span(game, game.names.index(party)) or (None, None)
        return {"share_at_least": low, "share_at_most": high, "unknown": True}
    own = [turn for turn in transcript.turns if game.names[turn.seat] == party]
    return {
        **dict.fromkeys(("share", "share_at_least", "share_at_most"), verdict["share"][party]),
        "efficiency": verdict["efficiency"],
        "agreement": transcript.status == "agreement" if geometry(game).has_zone else None,
        "below_threshold": party in verdict["below_threshold"],
        "forfeited": any(turn.invalid for turn in own),
        "unknown": False,
    }


def _agent(source: object) -> Agent:
    return resolve_agent(Node(source, "zopa/negotiate"), Path())


def _model(settings: Mapping[str, object]) -> Model:
    model = _agent(settings).player
    if not isinstance(model, Model) or model.style.reader:
        raise InputError("structured: free needs zopa's own runner; use `zopa eval`")
    return model


def _scripted(name: str) -> Agent:
    agent = _agent(name)
    if agent.is_remote:
        raise InputError(f"opponents: {name} is a model or a remote agent; for two, use `zopa run`")
    return agent


def _sample(plan: Plan, assignment: Assignment, opponent: str) -> Sample:
    setting = plan.settings[assignment.game]
    game, seat = setting.game, setting.game.names[assignment.rotation]
    return Sample(
        id=assignment.id,
        input=f"{game.name}, as {seat} against {opponent}",
        metadata={
            "game": game_document(game),
            "family": setting.family,
            "category": setting.category,
            "seat": seat,
            "opener": game.names[assignment.opener],
            "opponent": opponent,
            "seed": assignment.seed,
        },
    )
