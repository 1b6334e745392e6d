"""A provider's model, named `provider:model`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from decimal import Decimal

from zopa.calls import Call, RemoteRequest, Usage
from zopa.chat import (
    STYLE_KEYS,
    ParsedReply,
    Style,
    leaves_no_answer,
    narration,
    reply_schema,
    system_prompt,
)
from zopa.chat.talk import spoken
from zopa.document import fold
from zopa.game import Game
from zopa.protocol import View, view_before_play
from zopa.providers import (
    FRAMING_TOKENS,
    MODEL_KEYS,
    Completion,
    ModelSettings,
    Service,
    byte_count,
)
from zopa.scripts import SCRIPTS
from zopa.seats.players import AnyPlayer, Ask, Remote, RemoteSeat
from zopa.seats.spec import AgentKind, Spec, is_address
from zopa.seats.talking import FREE, Speaker, conversation_for

_LINE_TOKENS = 400  # a line of news or feedback, besides the names and terms in it

# The name of a card's folder is a digest of the identity, so this order must stay.
_IDENTITY_ORDER = (
    "model", "base_url", "max_tokens", "temperature", "reasoning", "service_tier", "scratchpad",
    "structured", "retries", "service_retries", "persona", "prompt",
)  # fmt: skip

# What a model's turn typically takes. benchmarks/RESULTS.md has the measurements.
_BYTES_A_TOKEN = 4
_MESSAGE, _SCRATCHPAD = 240, 400  # bytes: the medians of recorded models' means
_MOVE, _EVENT, _OFFER = 80, 40, 90  # bytes around a deal's terms: in a reply, and in the news
_THINKING = {"minimal": 100, "low": 400, "medium": 1200, "high": 3000, "xhigh": 6000, "max": 10_000}


class Model(Speaker):
    kind = "model"

    def __init__(self, spec: Spec) -> None:
        given = spec.settings.fields((), (*MODEL_KEYS, *STYLE_KEYS, "reader"))
        self.settings = spec.model_settings(given)
        super().__init__(spec, given, self.settings.structured == FREE)
        self.service, self.reply_tokens = Service(self.settings), self.settings.max_tokens
        # A setting at its default stays in the identity, so a later default cannot slip into a run.
        values = dict.fromkeys(_IDENTITY_ORDER) | asdict(self.settings) | dict(self.identity)
        self.identity = {key: value for key, value in values.items() if value is not None}

    def sit(self, view: View) -> RemoteSeat:
        return _ModelSeat(self, view)

    def worst_replies(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        bounds, now = Counter(self._input_bounds(game, seat, table)), datetime.now(UTC)
        costs = {tokens: self.service.worst_case(tokens, now) for tokens in bounds}
        return [costs[tokens] for tokens in bounds.elements()]

    def likely_replies(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        view, price = view_before_play(game, seat), self.service.price
        talkers = sum(isinstance(p, Remote) or p.message_bytes > 0 for p in table) - 1
        now, turns = datetime.now(UTC), _typical_tokens(view, self.settings, self.style, talkers)
        usages = (Usage(input_tokens=read, output_tokens=written) for read, written in turns)
        return [price.cost(usage, now) if price else None for usage in usages]

    def without_price(self) -> str | None:
        if self.service.price:
            return super().without_price()
        return (
            "set it in USD a million tokens, as :price=0.4/1.6 after its name, or in a study file"
            " as price: {input: 0.4, output: 1.6}"
        )

    async def check(self) -> None:
        await self.service.check()
        await super().check()

    async def close(self) -> None:
        await self.service.close()
        await super().close()

    def _input_bounds(self, game: Game, seat: int, table: Sequence[AnyPlayer]) -> list[int]:
        """The most input tokens of each call that it may make."""
        settings, style, view = self.settings, self.style, view_before_play(game, seat)
        seats, rules = len(table), game.rules
        line = _LINE_TOKENS + byte_count(narration.issues(view), game.names)
        others = (p for i, p in enumerate(table) if i != seat and rules.talk)
        # Another model's message may take more tokens in this one's vocabulary.
        heard = sum(
            2 * p.reply_tokens if isinstance(p, Remote) else p.message_bytes for p in others
        )
        tokens = FRAMING_TOKENS + byte_count(system_prompt(view, style), reply_schema(view, style))
        bounds = []
        for round in range(view.board.most_turns):
            each = round + 1 if rules.offers == "standing" else rules.sealed_openings
            each += rules.market == seat  # every rival may have an offer live
            tokens += heard * (1 + (rules.order == "rotating")) + line * (seats + 1 + seats * each)
            for _ in range(1 + style.retries):
                bounds.append(min(tokens, settings.max_input_tokens))
                tokens += settings.max_tokens + line
        return bounds


class _ModelSeat:
    """A chat seat that also keeps count of its conversation's tokens."""

    def __init__(self, model: Model, view: View) -> None:
        self._service, self._conversation = model.service, conversation_for(view, model.style)
        self._turn = model.seat(self._conversation, self._request)
        self._schema = None if model.settings.as_text else reply_schema(view, model.style)
        self._only_reasoning = _says_nothing if model.style.reader else leaves_no_answer
        self._tokens = FRAMING_TOKENS + byte_count(self._conversation.texts[0], self._schema)
        self._texts_counted = 1
        self._reported: int | None = None

    async def __call__(self, ask: Ask) -> ParsedReply:
        async def ask_and_count(prompt: str, request: RemoteRequest) -> Call:
            call = await ask(prompt, request)
            if not call.reader:
                self._reported = call.usage["input_tokens"] if call.usage else None
                if self._reported:  # the provider's count of the past is far tighter than its bytes
                    self._tokens = self._reported + FRAMING_TOKENS
            return call

        return await self._turn(ask_and_count)

    def _request(self) -> Completion:
        texts = self._conversation.texts
        self._tokens += sum(map(byte_count, texts[self._texts_counted :]))
        self._texts_counted = len(texts)
        return Completion(
            self._service, texts, self._schema, self._tokens, self._only_reasoning, self._reported
        )


def _says_nothing(text: str) -> bool:
    return not spoken(text)


def _is_model(spec: Spec) -> bool:
    provider, _, model = spec.name.partition(":")
    mistyped = (
        fold(provider) in SCRIPTS or spec.name.lower().endswith(".py") or is_address(spec.name)
    )
    return spec.code is None and bool(provider and model) and not mistyped


KIND = AgentKind(_is_model, Model, fallback=True)


def _typical_tokens(
    view: View, settings: ModelSettings, style: Style, talkers: int
) -> Iterator[tuple[int, int]]:
    """The input and output of each turn up to the deadline. `talkers` other seats say things."""
    rules, seats = view.rules, len(view.names)
    terms = byte_count(narration.terms(view.space, 0))
    message = _MESSAGE if rules.talk else 0
    reply = _MOVE + terms + message + (_SCRATCHPAD if style.scratchpad else 0)
    reply = _MESSAGE if style.reader else reply
    reply = min(reply, settings.max_tokens * _BYTES_A_TOKEN)
    output = min(reply // _BYTES_A_TOKEN + _thinking(settings), settings.max_tokens)
    news = byte_count(narration.news(view, ())) + seats * (_EVENT + terms) + talkers * message
    schema = None if settings.as_text else reply_schema(view, style)
    size = byte_count(system_prompt(view, style), schema)
    for turn in range(view.board.most_turns):
        offers = 1 + (seats * turn if rules.offers == "standing" else 0)
        size += news + offers * (_OFFER + terms)
        yield min(size // _BYTES_A_TOKEN, settings.max_input_tokens), output
        size += reply


def _thinking(settings: ModelSettings) -> int:
    budget = settings.thinking_budget
    return _THINKING.get(settings.reasoning or "none", 0) if budget is None else budget // 2
