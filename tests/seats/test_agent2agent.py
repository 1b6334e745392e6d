"""An Agent2Agent service, on the SDK's own server."""

import asyncio
import os
import socket
import threading
from collections import defaultdict
from contextlib import ExitStack

import pytest
import uvicorn
from builders import haggle, study
from participant import knock
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse

import zopa

os.environ["OTEL_INSTRUMENTATION_A2A_SDK_ENABLED"] = "false"
pytest.importorskip("a2a")

from a2a.helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, AgentInterface, Part


class Seller(AgentExecutor):
    def __init__(self, form):
        self.form, self.contexts, self.tasks = form, defaultdict(list), set()
        self.refuses = lambda: False

    async def execute(self, context, queue):
        heard = self.contexts[context.context_id]
        heard.append(context.get_user_input())
        words = f"I can do ${95 - 5 * len(heard)}."
        if self.form == "message":
            await queue.enqueue_event(new_text_message(words))
            return
        task = context.current_task or new_task_from_user_message(context.message)
        if not context.current_task:
            await queue.enqueue_event(task)
        self.tasks.add(task.id)
        updater = TaskUpdater(queue, task.id, task.context_id)
        await updater.start_work()
        await asyncio.sleep(0.05 * ("slow" in self.form))
        if "artifact" in self.form:
            await updater.add_artifact([Part(text=words)])
            words = (
                "Done in 3 steps."
                if self.form.endswith("artifact") and "waits" not in self.form
                else ""
            )
        note = updater.new_agent_message([Part(text=words)]) if words else None
        end = {"failed": updater.failed, "artifact": updater.complete, "note": updater.complete}
        end["slow artifact"] = updater.complete
        await end.get(self.form, updater.requires_input)(note)

    async def cancel(self, context, queue):
        raise NotImplementedError


class Handler(DefaultRequestHandler):
    async def on_message_send(self, params, context):
        """A slow agent answers before its task is done."""
        params.configuration.return_immediately = "slow" in self.agent_executor.form
        return await super().on_message_send(params, context)


@pytest.fixture
def serve():
    def start(seller, binding="JSONRPC"):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        interface = AgentInterface(url=url + "/", protocol_binding=binding, protocol_version="1.0")
        card = AgentCard(name="seller", supported_interfaces=[interface])
        handler = Handler(seller, InMemoryTaskStore(), card)
        is_rpc = binding == "JSONRPC"
        routes = create_jsonrpc_routes(handler, "/") if is_rpc else create_rest_routes(handler)
        app = Starlette(routes=[*create_agent_card_routes(card), *routes])

        async def guarded(scope, receive, send):
            seller.key = dict(scope["headers"]).get(b"x-api-key")
            refused = scope["method"] == "POST" and seller.refuses()
            await (PlainTextResponse(seller.key, 401) if refused else app)(scope, receive, send)

        config = uvicorn.Config(guarded, log_config=None, lifespan="off", ws="none")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=asyncio.run, args=(server.serve([listener]),))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"a2a:{url}"

    with ExitStack() as stack:
        yield start


def selling(agent):
    return study(agent, 2, games=[haggle(rounds=3)], lineups=[["hardliner", "it"]])


def asks():
    records = (each.to_json()["turns"] for each in zopa.load("run").transcripts())
    return [[turn["deal"]["Price"] for turn in turns[1::2]] for turns in records]


@pytest.mark.parametrize(
    ("form", "binding", "tasks"),
    [
        ("message", "JSONRPC", 0),
        ("message", "HTTP+JSON", 0),
        ("artifact", "JSONRPC", 6),
        ("slow artifact", "JSONRPC", 6),
        ("note", "JSONRPC", 6),
        ("waits", "JSONRPC", 2),
        ("waits with an artifact", "HTTP+JSON", 2),
    ],
)
def test_an_episode_is_one_context(serve, form, binding, tasks):
    seller = Seller(form)
    zopa.run(selling(serve(seller, binding)), "run")
    assert asks() == [[90, 85, 80]] * 2
    assert ([len(each) for each in seller.contexts.values()], len(seller.tasks)) == ([3, 3], tasks)
    assert zopa.verify("run")["ok"]


def test_a_failed_task_is_unknown_and_its_words_are_no_offer(serve):
    assert zopa.run(selling(serve(Seller("failed"))), "run")["unknown"] == 2


def test_a_refused_key_stops_the_run_and_a_resume_goes_on_in_the_same_task(serve, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "dummy-0123")
    seller = Seller("waits")
    agent = {"model": serve(seller), "headers": {"X-Api-Key": "{{env.SHOP_TOKEN}}"}}
    seller.refuses = lambda: bool(seller.contexts)
    state = zopa.run(selling(agent), "run")
    assert (state["pending"], "HTTP 401: [key]" in state["stopped"]) == (2, True)
    seller.refuses = lambda: False
    zopa.run(selling(agent), "run")
    assert (asks(), len(seller.tasks), seller.key) == ([[90, 85, 80]] * 2, 2, b"dummy-0123")


def test_an_address_without_a_card_is_refused(serve):
    with pytest.raises(zopa.InputError, match=r"cannot use its card .* HTTP 404"):
        zopa.play("price", [serve(Seller("message")) + "/elsewhere", "linear"])


def test_the_address_of_its_card_is_not_taken_for_a_settings_file(serve):
    agent = serve(Seller("message")) + "/.well-known/agent-card.json"
    assert zopa.run(selling(agent), "run")["finished"] == 2


def test_it_is_ready_for_those_who_come_after_a_finished_class_is_served_again(serve):
    agents = ["human", {"model": serve(Seller("message")), "max_cost_usd": 0.01}]
    options = {"agents": agents, "opener": 1, "links": "open", "budget": 1}
    for tables in (1, 2):
        with zopa.serve(haggle(rounds=3), "run", **options) as serving:
            person = knock(serving.url, name="A").ready()
            person.until(lambda scene: "table" in scene)
            person.move("walk").closing()
            status = serving.close()
        assert (status["finished"], status["unknown"]) == (tables, 0)
