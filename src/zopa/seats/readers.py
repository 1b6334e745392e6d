"""The readers of plain talk: the built-in rules, a model, or a user's function."""

import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path

from zopa.calls import RemoteRequest, Usage
from zopa.chat import leaves_no_answer
from zopa.chat.questions import INSTRUCTIONS, QUESTIONS_VERSION, answer_schema
from zopa.document import Node, fold, quote
from zopa.errors import InputError
from zopa.game import DealSpace
from zopa.providers import (
    FRAMING_TOKENS,
    MODEL_KEYS,
    Completion,
    Service,
    byte_count,
)
from zopa.seats.agent import resolve_spec
from zopa.seats.blame import blame
from zopa.seats.own import LIMIT_KEYS, CallLimits, OwnAnswer, OwnRequest, as_answer, called
from zopa.seats.players import Callee
from zopa.seats.spec import Spec
from zopa.talk import RULES, Reader

# These shape no answer, so they may change between imports without a reading being paid twice.
_INCIDENTAL = ("price", "timeout", "offline_wait", "service_retries")
_TYPICAL = Usage(input_tokens=800, output_tokens=40)


class RemoteReader(Callee, ABC):
    """A model or a function that reads talk. Its `identity` changes whenever its answers might."""

    def __init__(self, spec: Spec) -> None:
        self.spec, self.name = spec, spec.name
        self.version = spec.version("reader", QUESTIONS_VERSION)

    def request(self, question: str, space: DealSpace) -> RemoteRequest:
        request = self._request(question, space)
        request.reader = self.name
        return request

    @abstractmethod
    def _request(self, question: str, space: DealSpace) -> RemoteRequest: ...

    @abstractmethod
    def likely_call(self, space: DealSpace) -> Decimal | None: ...

    @abstractmethod
    def worst_call(self, question_bytes: int, space: DealSpace) -> Decimal | None: ...


class _ModelReader(RemoteReader):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        given = spec.settings.fields((), MODEL_KEYS)
        settings = spec.model_settings(given)
        if settings.structured == "free":
            given["structured"].fail("a reader answers in JSON; choose schema, tools or text")
        self._service = Service(settings)
        values = asdict(settings).items()
        self.identity = {k: v for k, v in values if v is not None and k not in _INCIDENTAL}

    def _request(self, question: str, space: DealSpace) -> RemoteRequest:
        texts = [INSTRUCTIONS, question]
        schema = None if self._service.settings.as_text else answer_schema(space)
        bound = FRAMING_TOKENS + byte_count(*texts, schema)
        return Completion(self._service, texts, schema, bound, leaves_no_answer)

    def likely_call(self, space: DealSpace) -> Decimal | None:
        price = self._service.price
        return price.cost(_TYPICAL, datetime.now(UTC)) if price else None

    def worst_call(self, question_bytes: int, space: DealSpace) -> Decimal | None:
        tokens = FRAMING_TOKENS + byte_count(INSTRUCTIONS, answer_schema(space)) + question_bytes
        most = self._service.settings.max_input_tokens
        return self._service.worst_case(min(tokens, most), datetime.now(UTC))

    def without_price(self) -> str | None:
        if self._service.price:
            return None
        return "set the reader's in USD a million tokens, as :price=0.4/1.6 after its name"

    async def check(self) -> None:
        await self._service.check()

    async def close(self) -> None:
        await self._service.close()


class _FunctionReader(RemoteReader):
    def __init__(self, spec: Spec) -> None:
        assert spec.code is not None
        super().__init__(spec)
        code = spec.code.target
        if inspect.isclass(code) or not callable(code):
            raise InputError(f"reader {spec.label}: expected a function, which takes a question")
        given, keywords = spec.share_settings(LIMIT_KEYS, code)
        with blame(spec.label, "reader"):  # wrong settings must show before any money is spent
            inspect.signature(code).bind("question", **keywords)
        self._function, self._limits = partial(code, **keywords), CallLimits().updated(given)
        self.identity = spec.code_identity(keywords)

    def _request(self, question: str, space: DealSpace) -> RemoteRequest:
        return OwnRequest(self._limits, partial(self._answer, question), hears_late=True)

    def likely_call(self, space: DealSpace) -> Decimal | None:
        return Decimal(0) if self._limits.max_cost_usd == 0 else None

    def worst_call(self, question_bytes: int, space: DealSpace) -> Decimal | None:
        return self._limits.max_cost_usd

    def without_price(self) -> str | None:
        return self._limits.without_price()

    async def _answer(self, question: str) -> OwnAnswer:
        answer = await called(partial(self._function, json.loads(question)))
        if answer is None or isinstance(answer, Mapping):
            answer = json.dumps({"action": "none"} if answer is None else dict(answer), default=str)
        return as_answer(answer, "a dict, None, JSON text or a zopa.Reply")


def resolve_reader(
    node: Node, folder: Path, base_url: str | None = None, seat: Spec | None = None
) -> Reader | RemoteReader:
    """`rules`, `provider:model`, `file.py:name` or a function; a `seat` notes its versions."""
    spec = resolve_spec(node, folder, base_url)
    provider, _, model = spec.name.partition(":")
    reader: Reader | RemoteReader
    if spec.code:
        reader = _FunctionReader(spec)
    elif fold(spec.name) == RULES.name:
        if spec.settings.items():
            spec.settings.fail(f"{RULES.name} takes no settings")
        reader = RULES
        spec.version("reader", reader.version)
    elif provider and model:
        reader = _ModelReader(spec)
    else:
        node.fail(
            f"unknown reader {quote(spec.name)}; give rules, provider:model or file.py:function"
        )
    if seat:
        seat.versions.update(spec.versions)
    return reader
