"""What a browser can ask of the lobby. The token in a seat's link is its only credential."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from zopa.document import Node, fold, quote
from zopa.errors import Illegal, InputError, Stopped
from zopa.game import Deal, Listed
from zopa.protocol import Move, View
from zopa.seats.kinds.person import LONGEST_MESSAGE
from zopa.seats.threads import Lane
from zopa.study.people import Question
from zopa.web.people import limits
from zopa.web.people.debrief import Debrief, debrief
from zopa.web.people.lobby import Lobby
from zopa.web.people.pages import LONGEST_ANSWER, door_page, notice_page, seat_page
from zopa.web.people.scene import has_debrief, scene
from zopa.web.people.sitting import Guest, NotNow
from zopa.web.people.wording import shown_deal

PARTICIPANT_KEYS = ("prolific_pid", "participant")
_LONGEST_ID = 200
_SHORTEST_KEY = 16
_HEARTBEAT = 15  # seconds; a page that hears nothing for much longer connects again
_NO_SUCH_LINK = "This link leads to no seat. Check that you have copied all of it."


class Routes:
    """`door` is the token of the open link, if there is one. Debriefs are worked out in `lane`."""

    def __init__(self, lobby: Lobby, door: str | None, lane: Lane) -> None:
        self._lobby, self._people, self._door, self._lane = lobby, lobby.people, door, lane
        self._at_the_door = limits.Allowance(limits.DOOR_RATE, limits.DOOR_BURST)
        self._debriefs: dict[Guest, asyncio.Future[Debrief]] = {}

    def application(self) -> Starlette:
        posts = (self.join, self.ready, self.score, self.move, self.leave, self.answers)
        routes = [
            Route("/", self.front),
            Route("/join/{token}", self.door),
            Route("/join/{token}/join", self.take_a_seat, methods=["POST"]),
            Route("/seat/{token}", self.page),
            Route("/seat/{token}/events", self.events),
            Route("/seat/{token}/debrief", self.debrief),
            *(Route(f"/seat/{{token}}/{each.__name__}", each, methods=["POST"]) for each in posts),
        ]
        refusals = dict.fromkeys((HTTPException, InputError, NotNow, Stopped), _refusal)
        return Starlette(routes=routes, exception_handlers=refusals)

    async def front(self, request: Request) -> Response:
        return _html(notice_page("To take part, open the link that you were sent."))

    async def door(self, request: Request) -> Response:
        """Looking takes no seat, since chat programs and mail filters open links too."""
        self._pass_the_door(request)
        return _html(door_page(self._people, is_open=True))

    async def take_a_seat(self, request: Request) -> Response:
        """Unless they `agree`, it only finds the seat that this browser has."""
        self._pass_the_door(request)
        given = (await limits.json_body(request)).fields(("key", "agree"))
        key, participant = _text(given["key"], _LONGEST_ID), _participant(request)
        if len(key) < _SHORTEST_KEY:
            given["key"].fail("it is too short")
        guest = self._lobby.returning(key, participant)
        if guest is None and given["agree"].flag():
            guest = self._lobby.hand_out(key, participant)
        elif guest is None:
            self._lobby.check_room()
        await self._lobby.save()
        return _json({"seat": guest and guest.token})

    async def page(self, request: Request) -> Response:
        guest = self._guest(request, seated=False)
        if self._must_consent(guest):
            return _html(door_page(self._people, is_open=False))
        return _html(seat_page(guest.view, self._people, guest.visit.browser is not None))

    async def join(self, request: Request) -> Response:
        self._lobby.join(self._guest(request, seated=False), _participant(request))
        return await self._saved()

    async def ready(self, request: Request) -> Response:
        guest = self._guest(request)
        self._lobby.join(guest, _participant(request))
        self._lobby.ready(guest)
        return await self._saved()

    async def score(self, request: Request) -> Response:
        view = self._guest(request).view
        values = (await limits.json_body(request)).fields(("deal",))["deal"]
        try:
            return _json(shown_deal(view.sheet, _deal(values, view)))
        except Illegal as fault:
            return _json({"fault": _sentence(fault)})

    async def move(self, request: Request) -> Response:
        guest = self._guest(request)
        body = await limits.json_body(request)
        given = body.fields(("turn", "action"), ("deal", "offer", "message"))
        await guest.sitting.move(guest, given["turn"].whole(0), partial(_move, given))
        return _json({})

    async def leave(self, request: Request) -> Response:
        self._lobby.leave(self._guest(request))
        return await self._saved()

    async def answers(self, request: Request) -> Response:
        guest = self._guest(request)
        given = (await limits.json_body(request)).named(self._people.questions, "question")
        answers = {
            name: _answer(question, given.get(name, Node("", "")))
            for name, question in self._people.questions.items()
        }
        self._lobby.answer(guest, {name: text for name, text in answers.items() if text})
        return await self._saved()

    async def debrief(self, request: Request) -> Response:
        guest = self._guest(request)
        if not has_debrief(guest, self._people):
            raise NotNow("There is no debrief to show.")
        if guest not in self._debriefs:
            transcript = guest.sitting.public.transcript()
            full = self._people.debrief == "full"
            work = self._lane.run(lambda: debrief(transcript, guest.visit.seat, full))
            self._debriefs[guest] = asyncio.ensure_future(work)
        return _json(await asyncio.shield(self._debriefs[guest]))

    async def events(self, request: Request) -> Response:
        scenes = self._scenes(self._guest(request))
        headers = {"X-Accel-Buffering": "no"}  # or nginx holds the events back
        return StreamingResponse(scenes, headers=headers, media_type="text/event-stream")

    async def _scenes(self, guest: Guest) -> AsyncIterator[str]:
        """Each is whole, so a page that has missed some needs only the latest."""
        news, sitting = asyncio.Event(), guest.sitting
        guest.wake()
        guest.pages = [*guest.pages, news][-limits.MOST_STREAMS :]  # the oldest may well be dead
        self._lobby.begin_if_all_are_here(sitting)
        sitting.wake()
        try:
            while news in guest.pages and not self._lobby.closed:
                news.clear()
                await self._lobby.save()  # a page is told nothing that a kill could undo
                yield f"data: {json.dumps(scene(guest, self._people))}\n\n"
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HEARTBEAT):
                        await news.wait()
        except Stopped:
            return
        finally:
            guest.pages = [page for page in guest.pages if page is not news]

    def _pass_the_door(self, request: Request) -> None:
        if request.path_params["token"] != self._door:
            raise HTTPException(404, _NO_SUCH_LINK)
        self._at_the_door.take()

    def _guest(self, request: Request, seated: bool = True) -> Guest:
        guest = self._lobby.guests.get(request.path_params["token"])
        if guest is None:
            raise HTTPException(404, _NO_SUCH_LINK)
        guest.allowance.take()
        if seated and self._must_consent(guest):
            raise NotNow("Please agree to take part first.")
        return guest

    def _must_consent(self, guest: Guest) -> bool:
        return self._people.consent is not None and not guest.visit.joined

    async def _saved(self) -> Response:
        await self._lobby.save()
        return _json({})


def _move(given: Mapping[str, Node], view: View) -> Move:
    word = given["action"].text()
    offer = given["offer"].text() if "offer" in given and word in ("accept", "reject") else None
    action = view.board.check(word, offer)
    deal = _deal(given.get("deal", Node([], "")), view) if action == "propose" else None
    said = _text(given["message"], LONGEST_MESSAGE) if "message" in given else None
    return Move(action, deal, offer, said if said and view.rules.talk else None)


def _deal(values: Node, view: View) -> Deal:
    """For each issue in order: a number, or the place of an option."""
    terms = {
        issue.name: issue.term(each.whole(0, issue.size - 1))
        if isinstance(issue, Listed)
        else each.text()
        for issue, each in zip(view.space.issues, values.elements(), strict=False)
    }
    return view.space.allowed(view.space.deal(terms))


def _answer(question: Question, given: Node) -> str:
    text = _text(given, LONGEST_ANSWER)
    if question.required and not text:
        raise InputError(f"please answer {quote(question.ask)}")
    if text and question.options and text not in question.options:
        given.fail(f"{quote(text)} is not one of its options")
    return text


def _text(node: Node, longest: int) -> str:
    text = node.text().strip()
    if len(text) > longest:
        node.fail(f"{len(text):,} characters is over the limit of {longest:,}")
    return text


def _participant(request: Request) -> str | None:
    """From the link, whose query the page passes on."""
    for name, value in request.query_params.multi_items():
        if fold(name) in PARTICIPANT_KEYS and value.strip():
            return _text(Node(value, name), _LONGEST_ID)
    return None


def _refusal(request: Request, error: Exception) -> Response:
    status, text, headers = 422, _sentence(error), None
    if isinstance(error, HTTPException):
        status, text, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, NotNow):
        status = 409
    elif isinstance(error, Stopped):
        status, text = 503, "The server could not save that. Please try again later."
    if status == 404 and request.method == "GET":
        return _html(notice_page(_NO_SUCH_LINK), status)
    return _json({"error": text}, status, headers)


def _sentence(error: Exception) -> str:
    text = str(error).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."


def _html(page: str, status: int = 200) -> Response:
    return HTMLResponse(page.encode(errors="backslashreplace"), status)


def _json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, headers, "application/json")
