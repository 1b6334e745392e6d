"""The HTTP routes of the host's page. The token in the host's link is their only credential."""

import hmac
from functools import partial

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from zopa.document import Node
from zopa.seats.threads import Lane
from zopa.web.people.class_results import ClassResults
from zopa.web.people.host_scene import host_scene
from zopa.web.people.live_episode import Visitor
from zopa.web.people.lobby import Lobby
from zopa.web.people.pages import host_page
from zopa.web.people.presence import Presence, Streams
from zopa.web.people.request_limits import json_body
from zopa.web.people.responses import NO_SUCH_LINK, as_html, as_json

_SECONDS_BETWEEN_UPDATES = 0.5


class HostRoutes:
    """`root` is the server's address, as people reach it. Results are computed in `lane`."""

    def __init__(self, lobby: Lobby, streams: Streams, lane: Lane, root: str) -> None:
        self._lobby, self._streams, self._root = lobby, streams, root
        self._token, self._presence = lobby.links.token("host"), Presence()
        self._cookie = f"zopa-host-{lobby.links.token('cookie')[:8]}"  # cookies ignore the port
        self._results = ClassResults(lobby, lane)

    def routes(self) -> list[Route]:
        posts = (self.hold, self.free, self.script, self.results)
        return [
            Route("/host/", self.page),
            Route("/host/{token}", self.page),
            Route("/host/{token}/events", self.events),
            *(Route(f"/host/{{token}}/{each.__name__}", each, methods=["POST"]) for each in posts),
        ]

    async def page(self, request: Request) -> Response:
        """The page is projected, so it takes the token out of the address bar.

        A cookie then lets it be reloaded. Nothing else is done on the strength of that cookie.
        """
        self._check(request.path_params.get("token") or request.cookies.get(self._cookie, ""))
        door = self._lobby.links.open_token
        response = as_html(host_page(self._token, door and f"{self._root}join/{door}"))
        response.set_cookie(self._cookie, self._token, path=None, httponly=True, samesite="strict")
        return response

    async def events(self, request: Request) -> Response:
        self._check(request.path_params["token"])
        state = partial(host_scene, self._lobby, self._root)
        return self._streams.response(request, self._presence, state, _SECONDS_BETWEEN_UPDATES)

    async def hold(self, request: Request) -> Response:
        self._lobby.hold((await self._value(request, "held")).flag())
        return await self._saved()

    async def free(self, request: Request) -> Response:
        self._lobby.free(await self._visitor(request))
        return await self._saved()

    async def script(self, request: Request) -> Response:
        self._lobby.give_script(await self._visitor(request))
        return await self._saved()

    async def results(self, request: Request) -> Response:
        return as_json(await self._results.of((await self._value(request, "game")).text()))

    def _check(self, token: str) -> None:
        if not hmac.compare_digest(token.encode(errors="replace"), self._token.encode()):
            raise HTTPException(404, NO_SUCH_LINK)

    async def _value(self, request: Request, key: str) -> Node:
        self._check(request.path_params["token"])
        return (await json_body(request)).fields((key,))[key]

    async def _visitor(self, request: Request) -> Visitor:
        given = await self._value(request, "person")
        found = self._lobby.visitors.get(self._lobby.links.token(given.name()))
        return found or given.fail("there is no such person")

    async def _saved(self) -> Response:
        await self._lobby.save()
        self._presence.wake()
        return as_json({})
