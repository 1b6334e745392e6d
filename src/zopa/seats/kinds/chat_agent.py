"""A user's function from messages to text, which is told what a model would be."""

import inspect
from collections.abc import Awaitable, Callable
from decimal import Decimal
from functools import partial, update_wrapper
from typing import Any, overload

from zopa.chat import STYLE_KEYS, ChatMessage
from zopa.document import Node, fold, quote
from zopa.errors import InputError
from zopa.protocol import View
from zopa.seats.blame import blame
from zopa.seats.code import unwrapped
from zopa.seats.own import LIMIT_KEYS, CallLimits, OwnAnswer, OwnRequest, Reply, as_answer, called
from zopa.seats.players import RemoteSeat
from zopa.seats.spec import AgentKind, Spec
from zopa.seats.talking import FORMS, FREE, OwnSpeaker, conversation_for

Chatter = Callable[..., str | Reply | Awaitable[str | Reply]]


class ChatFunction:
    """What `chat_agent` makes of a function. Calling it calls the function."""

    def __init__(self, function: Chatter, limits: CallLimits, free: bool = False) -> None:
        if not callable(function) or inspect.isclass(function):
            raise InputError(
                f"chat_agent takes a function of the messages, not {quote(function)}; give limits"
                " by name, as in chat_agent(max_cost_usd=0.02)"
            )
        self.__name__ = type(function).__name__
        update_wrapper(self, function, updated=())
        self.function, self.limits, self.free = function, limits, free

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __get__(self, owner: object, kind: type | None = None) -> "ChatFunction":
        """As a method, it is bound like any other."""
        if owner is None or not inspect.isfunction(self.function):
            return self
        return ChatFunction(self.function.__get__(owner, kind), self.limits, self.free)


@overload
def chat_agent(function: Chatter) -> ChatFunction: ...
@overload
def chat_agent(
    function: None = None,
    *,
    max_cost_usd: Decimal | float | str | None = ...,
    timeout: float = ...,
    structured: str = ...,
) -> Callable[[Chatter], ChatFunction]: ...
def chat_agent(
    function: Chatter | None = None,
    *,
    max_cost_usd: Decimal | float | str | None = None,
    timeout: float = CallLimits.timeout,
    structured: str = "text",
) -> ChatFunction | Callable[[Chatter], ChatFunction]:
    """Makes an agent of a plain or async function that takes messages and returns text or a Reply.

    `max_cost_usd` is the most that one call can cost, which a budget needs. After `timeout`
    seconds without an answer, the episode is unknown. With `structured="free"` it only talks, and a
    reader makes its moves.
    """
    values = {"max_cost_usd": max_cost_usd, "timeout": timeout}
    limits = CallLimits().updated(Node(values, "chat_agent").fields((), LIMIT_KEYS))
    form = Node(structured, "chat_agent").choice(FORMS, "kind of output")
    mark = partial(ChatFunction, limits=limits, free=form == FREE)
    return mark if function is None else mark(function)


class ChatAgent(OwnSpeaker):
    def __init__(self, spec: Spec) -> None:
        assert spec.code is not None
        code = spec.code.target
        marked = _marked(code)
        if marked is None:
            raise InputError(
                f"agent {spec.label}: chat_agent marks a function of the messages, and `move`"
                " takes a view; seat the marked method itself, as in Bot().reply"
            )
        # Unless it only talks, settings with the names `structured` and `reader` are its own.
        asked = (n.value for key, n in spec.settings.items().items() if fold(key) == "structured")
        free = marked.free or FREE in (fold(str(form)) for form in asked)
        ours = (*LIMIT_KEYS, *STYLE_KEYS, *("structured", "reader") * free)
        given, keywords = spec.share_settings(ours, code)
        if "structured" in given:
            free = given["structured"].choice(FORMS, "kind of output") == FREE
        with blame(spec.label):  # wrong settings must show before any money is spent
            inspect.signature(code).bind("messages", **keywords)
        self._code, self._chat = spec.code, partial(code, **keywords)
        super().__init__(spec, given, free, marked.limits)
        self.identity = {**spec.code_identity(keywords), **self.identity}

    def sit(self, view: View) -> RemoteSeat:
        conversation = conversation_for(view, self.style)
        request = OwnRequest(
            self.limits, lambda: self._answer(conversation.messages), hears_late=True
        )
        return self.seat(conversation, lambda: request)

    async def _answer(self, messages: list[ChatMessage]) -> OwnAnswer:
        self._code.enter_directory()
        return as_answer(await called(partial(self._chat, messages)), "text or a zopa.Reply")


def _marked(code: Any) -> ChatFunction | None:
    """It may lie beneath other decorators."""
    found = inspect.unwrap(unwrapped(code), stop=lambda each: isinstance(each, ChatFunction))
    return found if isinstance(found, ChatFunction) else None


def _is_chat_agent(spec: Spec) -> bool:
    code = spec.code and spec.code.target
    return bool(_marked(code) or _marked(getattr(code, "move", None)))


KIND = AgentKind(_is_chat_agent, ChatAgent)
