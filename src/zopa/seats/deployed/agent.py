"""What deployed agents share: a session for each episode, and what each kind of failure means."""

import asyncio
import json
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, NamedTuple
from uuid import uuid4

import httpx2

from zopa.calls import Call, RemoteRequest, Unanswered
from zopa.chat import STYLE_KEYS, ChatMessage, ParsedReply
from zopa.chat.talk import Talk
from zopa.document import Node
from zopa.errors import InputError, Stopped
from zopa.protocol import View
from zopa.providers.http import NEVER_SENT
from zopa.seats.deployed.templates import Templates
from zopa.seats.own import LIMIT_KEYS, OwnAnswer, OwnRequest
from zopa.seats.players import Ask, RemoteSeat
from zopa.seats.spec import Spec
from zopa.seats.talking import FORMS, FREE, OwnSpeaker, conversation_for

SHARED_KEYS = ("headers", "structured", "reader", "version", *LIMIT_KEYS, *STYLE_KEYS)
GREETING = "Hello. I would like to make a deal with you. What do you propose?"

_NO_BRIEF = "(This agent has its own instructions, and was sent no brief.)"
_HEADING = "Sent in session: "
_MOST_CHARACTERS = 1_000_000
_WAITS_FOR_A_CONNECTION = (0.5, 2, 4)  # seconds
_WAIT_FOR_OTHERS = 2
_NOT_FOUND = (404, 405, 410)
_TURNED_AWAY = {
    **dict.fromkeys((401, 402, 403, 407), "check the key, and what it may use"),
    429: "wait, and resume with a lower --concurrency",
}


class SessionReply(NamedTuple):
    """`session` is what the next request of the episode goes on with."""

    text: str
    session: Any
    cost: Decimal | None = None


class StatusError(Exception):
    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"HTTP {status}: {' '.join(body.split()) or 'no reason given'}")
        self.status = status


class DeployedAgent(OwnSpeaker):
    """A chat agent that keeps its own sessions. It only talks, unless it sets `structured`."""

    def __init__(
        self, spec: Spec, given: Mapping[str, Node], url: Node, in_url: tuple[str, ...] = ()
    ) -> None:
        form = (
            given["structured"].choice(FORMS, "kind of output") if "structured" in given else FREE
        )
        super().__init__(spec, given, form == FREE)
        self.label, self.templates, self.has_answered = spec.label, Templates(), False
        self._url, self._url_node = self.templates.url(url, in_url), url
        headers = given["headers"].items() if "headers" in given else {}
        self._headers = {k: self.templates.text(v, ("session",)) for k, v in headers.items()}
        self.identity = {
            "url": url.text(),
            "headers": {name: value.text() for name, value in headers.items()},
            **({"version": given["version"].text()} if "version" in given else {}),
            **self.identity,
        }

    def withhold_brief(self, given: Mapping[str, Node]) -> None:
        """So that a run does not show a brief which the agent never saw."""
        for key in sorted(given.keys() & {"persona", "prompt"}):
            given[key].fail("it is part of the brief, which this agent is never sent")
        self.style = replace(self.style, prompt=_NO_BRIEF)

    def new_session(self) -> Any:
        """It is random, so that no other run can land in the same conversation."""
        return str(uuid4())

    @abstractmethod
    async def post(self, messages: list[ChatMessage], session: Any) -> str:
        """Sends the last of the messages, once, and gives the response."""

    @abstractmethod
    def read(self, response: str, session: Any) -> SessionReply:
        """Raises `InputError` if the response holds no reply."""

    def sit(self, view: View) -> RemoteSeat:
        return _SeatInSession(self, view)

    def address(self, values: Mapping[str, object]) -> httpx2.URL:
        try:
            url = httpx2.URL(self._url(values))
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host:
            self._url_node.fail("expected an address such as http://127.0.0.1:8000/chat")
        return url

    def headers(self, session: Any) -> dict[str, str]:
        headers = {name: fill({"session": session}).strip() for name, fill in self._headers.items()}
        for name, value in headers.items():
            if not ((name + value).isascii() and (name + value).isprintable()):
                raise InputError(f"{self.label}: the header {name} holds more than plain ASCII")
        return headers

    @cached_property
    def http(self) -> httpx2.AsyncClient:
        """A kept connection that had died would leave it unclear whether a request arrived.

        A kept cookie would join one episode's session to another's.
        """
        return httpx2.AsyncClient(
            timeout=httpx2.Timeout(None, connect=min(10, self.limits.timeout / 2)),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            event_hooks={"response": [_raise_for_status]},
        )

    async def close(self) -> None:
        if http := vars(self).pop("http", None):
            await http.aclose()
        await super().close()


async def _raise_for_status(response: httpx2.Response) -> None:
    if not response.is_success:
        await response.aread()
        raise StatusError(response.status_code, response.text[:_MOST_CHARACTERS])


class _SeatInSession:
    """A seat and its session. Each call holds the session too, so a resumed episode finds it."""

    def __init__(self, agent: DeployedAgent, view: View) -> None:
        self.agent, self.conversation = agent, conversation_for(view, agent.style)
        if isinstance(self.conversation, Talk):
            self.conversation.opening = GREETING
        self.session = agent.new_session()
        self.last_answered: int | None = None
        self._turn = agent.seat(self.conversation, partial(_Post, self))

    async def __call__(self, ask: Ask) -> ParsedReply:
        return await self._turn(partial(self._ask, ask))

    async def _ask(self, ask: Ask, prompt: str, request: RemoteRequest) -> Call:
        call = await ask(prompt, request)
        self.last_answered = call.number
        if call.reader:
            return call
        heading, _, response = (call.response or "").partition("\n\n")
        try:  # a saved response is read again, so none is lost to a path that has been mended
            said = self.agent.read(response, json.loads(heading.removeprefix(_HEADING)))
        except InputError as error:
            if not (request.stop or self.agent.has_answered):
                await asyncio.sleep(_WAIT_FOR_OTHERS)  # whose answers may show the path to be right
            if request.stop or call.reply is not None or not self.agent.has_answered:
                raise Stopped(f"{self.agent.label}: {error}") from None
            call.result, call.error = "lost", f"the agent gave no reply: {error}"
            raise Unanswered(call.error) from None
        self.agent.has_answered, self.session = True, said.session
        call.reply = said.text if call.reply is None else call.reply
        return call


class _Post(OwnRequest):
    """Only a request that found no connection is tried again."""

    def __init__(self, episode: _SeatInSession) -> None:
        super().__init__(episode.agent.limits, self._answer, hears_late=True)
        self._episode, self._agent = episode, episode.agent

    async def prepare(self, call: Call) -> None:
        last = self._episode.last_answered
        self._was_turned_away = last is not None and call.number > last + 1

    async def _answer(self) -> OwnAnswer:
        agent, response = self._agent, await self._response()
        if len(response) > _MOST_CHARACTERS:
            raise InputError(f"its response is over {_MOST_CHARACTERS:,} characters")
        response = agent.templates.without_keys(response)
        saved = f"{_HEADING}{json.dumps(self._episode.session)}\n\n{response}"
        try:
            said = agent.read(response, self._episode.session)
        except InputError as error:
            self.stop = None if agent.has_answered else f"{agent.label}: {error}"
            return OwnAnswer(None, memo=saved)
        return OwnAnswer(said.text, said.cost, saved)

    async def _response(self) -> str:
        agent, episode = self._agent, self._episode
        waits = list(_WAITS_FOR_A_CONNECTION if agent.has_answered else ())
        while True:
            try:
                return await agent.post(episode.conversation.messages, episode.session)
            except Exception as error:
                unsent = any(isinstance(each, NEVER_SENT) for each in (error, error.__cause__))
                cause = agent.templates.without_keys(str(error) or type(error).__name__, 1)[:500]
                advice = self._advice(error.status) if isinstance(error, StatusError) else None
            if advice:
                raise Stopped(f"{agent.label}: {cause} ({advice})")
            if not unsent:
                raise InputError(cause)
            if not waits or waits[0] > agent.limits.timeout / 4:
                raise Stopped(f"{agent.label}: cannot reach {agent.identity['url']}: {cause}")
            await asyncio.sleep(waits.pop(0))

    def _advice(self, status: int) -> str | None:
        """What to do, if any other request would be turned away too."""
        if status in _NOT_FOUND:  # again after a resume, it is the session that is gone
            return None if self._was_turned_away else "check the address"
        if status < 500 and not self._agent.has_answered:
            return _TURNED_AWAY.get(status, "check the address, and what is sent to it")
        return _TURNED_AWAY.get(status)
