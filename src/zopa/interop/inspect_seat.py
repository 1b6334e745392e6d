"""Inspect's model, in the place of our own provider client."""

from typing import Any

from zopa.errors import needs
from zopa.llm import Account, Call, ModelSettings, Service, ServiceFailure
from zopa.llm.service import Question

with needs("inspect"):
    from inspect_ai.model import (
        ChatMessage,
        ChatMessageAssistant,
        ChatMessageSystem,
        ChatMessageUser,
        ModelOutput,
        ResponseSchema,
    )
    from inspect_ai.solver import Generate, TaskState
    from inspect_ai.util import JSONSchema, LimitExceededError

_CUT_SHORT = {"max_tokens": "truncated", "content_filter": "refused"}


class NoAccount:
    """Inspect's log is the record of calls and its limits are the budget, so we keep neither."""

    def next_saved(self) -> None: ...

    async def reserve(self, call: Call) -> None: ...

    async def settle(self, call: Call) -> None: ...

    def annotate(self, call: Call) -> None: ...

    async def back_off(self, seconds: float, why: str) -> None: ...


class InspectService(Service):
    """Inspect retries, limits and logs the calls. What it gives up on is a service failure."""

    def __init__(self, settings: ModelSettings, state: TaskState, generate: Generate) -> None:
        super().__init__(settings)
        self._state, self._generate = state, generate

    async def ask(self, question: Question, account: Account) -> Call:
        call = Call(question.party, question.turn, question.conversation[-1])
        question.calls.append(call)
        try:
            output = await self._send(question)
        except LimitExceededError:
            raise
        except Exception as error:  # each of Inspect's providers has errors of its own
            call.result, call.error = "lost", f"{type(error).__name__}: {error}"
            raise ServiceFailure(call.error) from error
        # Inspect hands over a provider's refusal of a long prompt as if it were a reply.
        if output.error or not output.choices or output.stop_reason == "model_length":
            call.result, call.error = "rejected", output.error or output.completion or "no reply"
            raise ServiceFailure(call.error)
        call.result, call.reply, call.model = "reply", output.completion, output.model
        call.stop_reason, call.cut_short = output.stop_reason, _CUT_SHORT.get(output.stop_reason)
        if used := output.usage:
            cached = (used.input_tokens_cache_read or 0) + (used.input_tokens_cache_write or 0)
            call.usage = {
                "input_tokens": used.input_tokens + cached,
                "output_tokens": used.output_tokens,
            }
        return call

    async def _send(self, question: Question) -> ModelOutput:
        system, *turns = question.conversation
        roles = (ChatMessageUser, ChatMessageAssistant)
        messages: list[ChatMessage] = [ChatMessageSystem(content=system)]
        messages += (roles[i % 2](content=text) for i, text in enumerate(turns))
        self._state.messages = messages
        config: dict[str, Any] = {}
        if question.schema:
            schema = JSONSchema.model_validate(question.schema)
            config["response_schema"] = ResponseSchema(name="move", json_schema=schema, strict=True)
        return (await self._generate(self._state, tool_calls="none", **config)).output
