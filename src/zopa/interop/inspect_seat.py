"""Inspect's model in a seat. Inspect retries, limits and logs the calls, so we keep no journal."""

from typing import Any

from zopa.calls import Call
from zopa.chat import Conversation, leaves_no_answer, reply_schema
from zopa.episode import Episode
from zopa.errors import needs
from zopa.providers import is_strict, take_answer
from zopa.providers.wire import Answer, ReportedBill
from zopa.seats import hear
from zopa.seats.kinds.model import Model

with needs("inspect"):
    from inspect_ai.model import (
        ChatMessageAssistant,
        ChatMessageSystem,
        ChatMessageUser,
        ContentReasoning,
        ContentText,
        ResponseSchema,
    )
    from inspect_ai.solver import Generate, TaskState
    from inspect_ai.util import JSONSchema, LimitExceededError

_ROLES = {"system": ChatMessageSystem, "user": ChatMessageUser, "assistant": ChatMessageAssistant}


class InspectSeat:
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
