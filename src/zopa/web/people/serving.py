"""A run whose human seats are served. It goes on in the background until it is closed."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple, Self, TypedDict

from starlette.applications import Starlette

from zopa.errors import INTERRUPTED, Stopped
from zopa.seats.kinds.person import Person
from zopa.seats.threads import CallersThread, Lane
from zopa.study import Options, Plan, RunTally, run_plan
from zopa.study.remote import RemotePlay
from zopa.study.walk_ins import with_stand_in
from zopa.web.people.host_routes import HostRoutes
from zopa.web.people.links import LinkKind, Links
from zopa.web.people.lobby import Lobby
from zopa.web.people.presence import Streams
from zopa.web.people.responses import REFUSALS, refusal
from zopa.web.people.routes import Routes
from zopa.web.server import Endpoint


class Address(NamedTuple):
    """Where to serve. A `port` or `links` of None keeps the choice from the run's last serving."""

    host: str
    port: int | None
    public: str | None
    links: LinkKind | None


class SeatLink(TypedDict):
    episode: str
    game: str
    party: str
    agent: str
    url: str


class Serving:
    """`links` has a private link for each seat, or else `url` is the open link.

    `host_url` is the host's page. For a class, which is one game, tables are added as needed.
    """

    def __init__(
        self,
        plan: Plan,
        folder: Path,
        options: Options,
        address: Address,
        is_class: bool,
        result: Callable[[RunTally], dict[str, Any]],
    ) -> None:
        self.folder, self.url, self.host_url = folder, "", ""
        self.links: list[SeatLink] = []
        self.link_kind: LinkKind = "private"
        self._address, self._is_class = address, is_class
        self._stop: Future[Callable[[], object]] = Future()
        self._result: Future[dict[str, Any]] = Future()

        def run() -> None:
            try:
                status = run_plan(
                    with_stand_in(plan, in_head=False),
                    folder,
                    replace(options, reception=self._receive),
                )
                self._result.set_result(result(status))
            except BaseException as error:
                self._result.set_exception(error)

        Thread(target=run, daemon=True).start()
        try:
            _until_any(self._stop, self._result)
        except KeyboardInterrupt:  # nobody would be left to close it
            self._stop.add_done_callback(lambda stop: stop.result()())
            raise
        if not self._stop.done():
            raise Stopped(self._result.result()["stopped"] or INTERRUPTED)

    def wait(self) -> dict[str, Any]:
        """Serves until Ctrl-C, and then says how far the run has come."""
        with suppress(KeyboardInterrupt):
            _until_any(self._result)
        return self.close()

    def close(self) -> dict[str, Any]:
        """Waits for the calls in flight. Games under way go on when the run is served again."""
        with suppress(RuntimeError):  # its loop has closed already
            self._stop.result()()
        _until_any(self._result)
        return self._result.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Serving {self.folder} at {self.url}>"

    async def _receive(self, play: RemotePlay, caller: CallersThread) -> None:
        address, links = self._address, Links.read(self.folder)
        self.link_kind = links.kind = address.links or links.kind
        lobby, closed = (
            Lobby(play, caller, links, self._is_class and _can_grow(play)),
            asyncio.Event(),
        )
        streams, door = Streams(lobby.save), links.open_token
        with closing(Lane()) as lane, _frequent_thread_switches():
            port = links.port if address.port is None else address.port
            app = Starlette(exception_handlers=dict.fromkeys(REFUSALS, refusal))
            endpoint = Endpoint(app, port, address.host, address.public)
            app.routes.extend(Routes(lobby, streams, lane).routes())
            app.routes.extend(HostRoutes(lobby, streams, lane, endpoint.url).routes())
            links.port, links.serving = endpoint.port, True
            links.save()
            self.url = f"{endpoint.url}join/{door}" if door else endpoint.url
            self.host_url = f"{endpoint.url}host/{links.token('host')}"
            self.links = [] if door else _seat_links(lobby, endpoint.url)
            lobby.open()
            serving = asyncio.create_task(endpoint.serve())
            warning = asyncio.create_task(_warn_of_a_halt(play))
            loop = asyncio.get_running_loop()
            self._stop.set_result(lambda: loop.call_soon_threadsafe(closed.set))
            await closed.wait()
            warning.cancel()
            play.interrupt()
            if play.budget.in_flight:
                logging.getLogger("zopa").warning("waiting for the calls in flight")
            endpoint.stop()
            streams.close()
            await asyncio.gather(lobby.close(), serving)
            links.serving = False
            links.save()


def _can_grow(play: RemotePlay) -> bool:
    """Whoever has the open link could otherwise run up a bill without limit."""
    may_cost = any(not isinstance(each, Person) for each in play.plan.remotes.values())
    if is_open_ended := may_cost and play.budget.limit is None:
        note = "there is just one table; to seat as many people as come against it, give --budget"
        logging.getLogger("zopa").warning(f"a seat may cost money, so {note}")
    return not is_open_ended


def _until_any(*futures: Future[Any]) -> None:
    while not wait(futures, 0.5, FIRST_COMPLETED).done:  # Windows cannot interrupt an endless wait
        pass


@contextmanager
def _frequent_thread_switches() -> Iterator[None]:
    """By default the server waits 5 ms for the GIL after each read or write while a script runs."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(before)


def _seat_links(lobby: Lobby, root: str) -> list[SeatLink]:
    return [
        SeatLink(
            episode=holder.live.assignment.id,
            game=holder.live.game.name,
            party=holder.live.game.names[holder.visit.seat],
            agent=holder.live.assignment.seats[holder.visit.seat],
            url=f"{root}seat/{holder.token}",
        )
        for holder in lobby.seats()
    ]


async def _warn_of_a_halt(play: RemotePlay) -> None:
    await play.budget.until_halted()
    logging.getLogger("zopa").warning(
        f"{play.budget.halted}. Games that need a paid call are paused, and the open link hands"
        " out no more seats; to go on, stop the server and start it again"
    )
