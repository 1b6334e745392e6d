"""An agent behind HTTP, whose settings say how a request is made and where the reply is."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import httpx2
import jmespath
from jmespath.exceptions import JMESPathError

from zopa.chat import ChatMessage
from zopa.document import Node, quote
from zopa.errors import InputError
from zopa.seats.deployed.agent import SHARED_KEYS, DeployedAgent, SessionReply
from zopa.seats.own import Reply, as_answer
from zopa.seats.spec import Spec

_VARIABLES = ("message", "messages", "system", "session")
_METHODS = ("POST", "PUT", "PATCH", "GET")
_SHOWN = 300  # characters of a response, in an error


class HttpAgent(DeployedAgent):
    """Its paths are no part of its identity, so a run can go on once a wrong one is mended."""

    def __init__(self, spec: Spec) -> None:
        given = spec.settings.fields(
            ("url", "reply"), ("body", "session", "cost", "method", *SHARED_KEYS)
        )
        super().__init__(spec, given, given["url"], _VARIABLES)
        body = given.get("body", Node(None, ""))
        self._body = self.templates.data(body, _VARIABLES)
        self._method = given["method"].choice(_METHODS, "method") if "method" in given else "POST"
        self._paths = {
            key: _path(given[key]) for key in ("reply", "session", "cost") if key in given
        }
        if self.templates.variables.isdisjoint(("message", "messages")):
            spec.settings.fail('it would hear nothing; give a body such as {text: "{{message}}"}')
        if "session" in given and "session" not in self.templates.variables:
            given["session"].fail("it is never sent back; put {{session}} in the request")
        if self.style.reader and "system" not in self.templates.variables:
            self.withhold_brief(given)
        self.identity = {"method": self._method, "body": body.data(), **self.identity}

    def new_session(self) -> Any:
        return "" if "session" in self._paths else super().new_session()

    async def check(self) -> None:
        self._request([{"role": "system", "content": ""}, {"role": "user", "content": ""}], "")
        await super().check()

    async def post(self, messages: list[ChatMessage], session: Any) -> str:
        return (await self.http.send(self._request(messages, session))).text

    def read(self, response: str, session: Any) -> SessionReply:
        try:
            data = json.loads(response)
        except (ValueError, RecursionError):
            data = response
        found = {key: search(data) for key, search in self._paths.items()}
        text = self._text(found["reply"])
        if isinstance(named := found.get("session"), str | int) and named != "":
            session = named
        if text is None or session == "":
            key, seen = ("reply", "text") if text is None else ("session", "id")
            shown = self.templates.without_keys(response, 1)
            raise InputError(
                f"the path under {key!r} finds no {seen} in the response"
                f" {' '.join(shown.split())[:_SHOWN]}"
            )
        answer = as_answer(Reply(text, found.get("cost")), "text")
        return SessionReply(answer.text or "", session, answer.cost)

    def _text(self, reply: object) -> str | None:
        """Some services answer with several messages, and a structured one may give an object."""
        if isinstance(reply, list) and all(isinstance(each, str) for each in reply):
            return "\n".join(reply) if reply else None
        if isinstance(reply, Mapping) and not self.style.reader:
            return json.dumps(reply, ensure_ascii=False)
        return str(reply) if type(reply) in (str, int, float) else None

    def _request(self, messages: list[ChatMessage], session: Any) -> httpx2.Request:
        # One that must answer in JSON cannot do without its brief.
        with_brief = not self.style.reader and "system" not in self.templates.variables
        values = {
            "system": messages[0]["content"],
            "message": messages[-1]["content"],
            "messages": messages if with_brief else messages[1:],
            "session": session,
        }
        url, headers, body = self.address(values), self.headers(session), self._body(values)
        return self.http.build_request(self._method, url, headers=headers, json=body)


def _path(node: Node) -> Callable[[object], Any]:
    try:
        return partial(_search, jmespath.compile(node.text()))
    except JMESPathError:
        node.fail(f"{quote(node.text())} is not a JMESPath, such as choices[0].message.content")


def _search(path: Any, data: object) -> Any:
    try:
        return path.search(data)
    except JMESPathError:  # one of its functions was given the wrong type
        return None
