"""An Agent2Agent service, named `a2a:URL`. It needs the `a2a` extra."""

import asyncio
import json
from typing import Any
from uuid import uuid4

import httpx2
from a2a.client import A2ACardResolver, Client, ClientCallContext, ClientConfig, ClientFactory
from a2a.types import GetTaskRequest, Part, Role, SendMessageRequest, TaskState
from a2a.types import Message as A2aMessage
from google.protobuf.json_format import MessageToDict

from zopa.chat import ChatMessage
from zopa.errors import InputError
from zopa.seats.deployed.agent import SHARED_KEYS, DeployedAgent, SessionReply
from zopa.seats.spec import Spec

_AT_WORK = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_WAITING, _COMPLETED = "TASK_STATE_INPUT_REQUIRED", "TASK_STATE_COMPLETED"
_SECONDS_BETWEEN_POLLS = 0.25
_CARD_PATH = "/.well-known/agent-card.json"


class A2aAgent(DeployedAgent):
    """Its session is a context, with any task that waits for input and that task's artifacts."""

    _client: Client

    def __init__(self, spec: Spec) -> None:
        given = spec.settings.fields((), SHARED_KEYS)
        super().__init__(spec, given, spec.settings.holding(spec.name.partition(":")[2]))
        if self.style.reader:
            self.withhold_brief(given)
        self.identity = {"protocol": "a2a", **self.identity}

    def new_session(self) -> Any:
        return {"context": super().new_session(), "task": None, "artifacts": []}

    async def check(self) -> None:
        """Reads its card. Whatever host that names, messages and keys go only to the given one."""
        url, headers = self.address({}), self.headers("")
        resolver = A2ACardResolver(self.http, str(url).removesuffix(_CARD_PATH))
        config = ClientConfig(
            streaming=False,
            httpx_client=self.http,
            supported_protocol_bindings=["JSONRPC", "HTTP+JSON"],
        )
        try:
            card = await resolver.get_agent_card(http_kwargs={"headers": headers, "timeout": 30})
            for each in card.supported_interfaces:
                each.url = str(url.copy_with(raw_path=httpx2.URL(each.url).raw_path))
            self._client = ClientFactory(config).create(card)
        except Exception as error:
            cause = self.templates.without_keys(str(error), 1)[:500]
            raise InputError(
                f"{self.label}: cannot use its card at {_CARD_PATH}: {cause}"
            ) from None
        await super().check()

    async def post(self, messages: list[ChatMessage], session: Any) -> str:
        # One that must answer in JSON cannot do without its brief.
        told = messages if len(messages) == 2 and not self.style.reader else messages[-1:]
        message = A2aMessage(
            message_id=str(uuid4()),
            role=Role.ROLE_USER,
            parts=[Part(text="\n\n".join(each["content"] for each in told))],
            context_id=session["context"],
            task_id=session["task"],
        )
        context = ClientCallContext(service_parameters=self.headers(session["context"]))
        sent = self._client.send_message(SendMessageRequest(message=message), context=context)
        (response,) = [each async for each in sent]
        while response.HasField("task") and response.task.status.state in _AT_WORK:
            await asyncio.sleep(_SECONDS_BETWEEN_POLLS)
            try:
                asked = GetTaskRequest(id=response.task.id)
                response.task.CopyFrom(await self._client.get_task(asked, context=context))
            except Exception as error:  # whatever it is, the message itself has arrived
                raise InputError(f"its task could not be followed: {error}") from None
        if response.HasField("task"):  # it would repeat the whole conversation in every call
            del response.task.history[:-1]
        data = MessageToDict(response)
        status = data.get("task", {}).get("status", {"state": _COMPLETED})
        if status.get("state") not in (_WAITING, _COMPLETED):
            said = _words([status.get("message", {})])
            raise InputError(f"its task ended as {status.get('state')}: {said}")
        return json.dumps(data, ensure_ascii=False)

    def read(self, response: str, session: Any) -> SessionReply:
        data = json.loads(response)
        task = data.get("task", {})
        status, artifacts = task.get("status", {}), task.get("artifacts", [])
        is_waiting = status.get("state") == _WAITING
        new = [each for each in artifacts if each not in session["artifacts"]]
        note = [status.get("message", {})]
        last = [each for each in task.get("history", []) if each.get("role") == "ROLE_AGENT"]
        # The note on a completed task only says that it is done; a waiting one's is what it asks.
        places = [[data.get("message", {})], new + note * is_waiting, note, last]
        going_on = {
            "context": (task or data["message"]).get("contextId", session["context"]),
            "task": task["id"] if is_waiting else None,
            "artifacts": artifacts if is_waiting else [],
        }
        return SessionReply(next(filter(None, (_words(each) for each in places)), ""), going_on)


def _words(holders: list[dict[str, Any]]) -> str:
    """The text and the data in some messages or artifacts."""
    parts = (part for each in holders for part in each.get("parts", []))
    texts = (json.dumps(part["data"]) if "data" in part else part.get("text") for part in parts)
    return "\n".join(dict.fromkeys(filter(None, texts)))
