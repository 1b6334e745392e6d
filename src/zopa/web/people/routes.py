"""The HTTP routes of `zopa serve`. The token in a seat's link is its only credential."""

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
from zopa.game import Deal, Issue, Listed
from zopa.protocol import Move, View
from zopa.seats.kinds.person import LONGEST_MESSAGE
from zopa.seats.threads import Lane
from zopa.study.people import Question
from zopa.web.people import request_limits
from zopa.web.people.debrief import Debrief, debrief
from zopa.web.people.live_episode import SeatHolder, WrongMoment
from zopa.web.people.lobby import Lobby
from zopa.web.people.pages import LONGEST_ANSWER, door_page, notice_page, seat_page
from zopa.web.people.scene import has_debrief, scene
from zopa.web.people.shown_deals import label, shown_deal

PARTICIPANT_KEYS = ("prolific_pid", "participant")
_LONGEST_ID = 200
_SHORTEST_KEY = 16
_HEARTBEAT = 15  # seconds; a page that hears nothing for much longer connects again
_NO_SUCH_LINK = "This link leads to no seat. Check that you have copied all of it."


class Routes:
    """`open_token` is the open link's, if there is one. Debriefs are computed in `lane`."""

    def __init__(self, lobby: Lobby, open_token: str | None, lane: Lane) -> None:
        self._lobby, self._people = lobby, lobby.people
        self._open_token, self._lane = open_token, lane
        self._open_link_limit = request_limits.TokenBucket(
            request_limits.OPEN_LINK_RATE, request_limits.OPEN_LINK_BURST
        )
        self._debriefs: dict[SeatHolder, asyncio.Future[Debrief]] = {}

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
        refusals = dict.fromkeys((HTTPException, InputError, WrongMoment, Stopped), _refusal)
        return Starlette(routes=routes, exception_handlers=refusals)

    async def front(self, request: Request) -> Response:
        return _html(notice_page("To take part, open the link that you were sent."))

    async def door(self, request: Request) -> Response:
        """Loading the page takes no seat, since chat programs and mail filters load links too."""
        self._check_open_link(request)
        return _html(door_page(self._people, is_open=True))

    async def take_a_seat(self, request: Request) -> Response:
        """Finds this browser's seat, or hands out a new one if the request says `agree`."""
        self._check_open_link(request)
        given = (await request_limits.json_body(request)).fields(("key", "agree"))
        key, participant = _text(given["key"], _LONGEST_ID), _participant(request)
        if len(key) < _SHORTEST_KEY:
            given["key"].fail("it is too short")
        holder = self._lobby.returning(key, participant)
        if holder is None and given["agree"].flag():
            holder = self._lobby.hand_out(key, participant)
        elif holder is None:
            self._lobby.check_room()
        await self._lobby.save()
        return _json({"seat": holder and holder.token})

    async def page(self, request: Request) -> Response:
        holder = self._holder(request, seated=False)
        if self._must_consent(holder):
            return _html(door_page(self._people, is_open=False))
        return _html(seat_page(holder.view, self._people, holder.visit.browser is not None))

    async def join(self, request: Request) -> Response:
        self._lobby.join(self._holder(request, seated=False), _participant(request))
        return await self._saved()

    async def ready(self, request: Request) -> Response:
        holder = self._holder(request)
        self._lobby.join(holder, _participant(request))
        self._lobby.ready(holder)
        return await self._saved()

    async def score(self, request: Request) -> Response:
        view = self._holder(request).view
        values = (await request_limits.json_body(request)).fields(("deal",))["deal"]
        try:
            return _json(shown_deal(view.sheet, _deal(values, view)))
        except Illegal as fault:
            return _json({"fault": _sentence(fault)})

    async def move(self, request: Request) -> Response:
        holder = self._holder(request)
        body = await request_limits.json_body(request)
        given = body.fields(("turn", "action"), ("deal", "offer", "message"))
        await holder.live.move(holder, given["turn"].whole(0), partial(_move, given))
        return _json({})

    async def leave(self, request: Request) -> Response:
        self._lobby.leave(self._holder(request))
        return await self._saved()

    async def answers(self, request: Request) -> Response:
        holder = self._holder(request)
        given = (await request_limits.json_body(request)).named(self._people.questions, "question")
        answers = {
            name: _answer(question, given.get(name, Node("", "")))
            for name, question in self._people.questions.items()
        }
        self._lobby.answer(holder, {name: text for name, text in answers.items() if text})
        return await self._saved()

    async def debrief(self, request: Request) -> Response:
        holder = self._holder(request)
        if not has_debrief(holder, self._people):
            raise WrongMoment("There is no debrief to show.")
        if holder not in self._debriefs:
            transcript = holder.live.public.transcript()
            full = self._people.debrief == "full"
            work = self._lane.run(lambda: debrief(transcript, holder.visit.seat, full))
            self._debriefs[holder] = asyncio.ensure_future(work)
        return _json(await asyncio.shield(self._debriefs[holder]))

    async def events(self, request: Request) -> Response:
        scenes = self._scenes(self._holder(request))
        headers = {"X-Accel-Buffering": "no"}  # or nginx holds the events back
        return StreamingResponse(scenes, headers=headers, media_type="text/event-stream")

    async def _scenes(self, holder: SeatHolder) -> AsyncIterator[str]:
        """Streams the page's whole state on each change, so a missed event does no harm."""
        news, live = asyncio.Event(), holder.live
        holder.wake()  # so that the oldest stream ends, if this one displaces it
        holder.pages = [*holder.pages, news][-request_limits.MOST_STREAMS :]
        self._lobby.begin_if_all_are_here(live)
        live.wake()
        try:
            while news in holder.pages and not self._lobby.closed:
                news.clear()
                await self._lobby.save()  # a page is told nothing that a kill could undo
                yield f"data: {json.dumps(scene(holder, self._people))}\n\n"
                with suppress(TimeoutError):
                    async with asyncio.timeout(_HEARTBEAT):
                        await news.wait()
        except Stopped:
            return
        finally:
            holder.pages = [page for page in holder.pages if page is not news]

    def _check_open_link(self, request: Request) -> None:
        if request.path_params["token"] != self._open_token:
            raise HTTPException(404, _NO_SUCH_LINK)
        self._open_link_limit.take()

    def _holder(self, request: Request, seated: bool = True) -> SeatHolder:
        holder = self._lobby.holders.get(request.path_params["token"])
        if holder is None:
            raise HTTPException(404, _NO_SUCH_LINK)
        holder.rate_limit.take()
        if seated and self._must_consent(holder):
            raise WrongMoment("Please agree to take part first.")
        return holder

    def _must_consent(self, holder: SeatHolder) -> bool:
        return self._people.consent is not None and not holder.visit.joined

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
    """`values` holds a number or an option's index for each issue, in order."""
    pairs = zip(view.space.issues, values.elements(), strict=False)
    terms = {issue.name: _term(issue, value) for issue, value in pairs}
    return view.space.allowed(view.space.deal(terms))


def _term(issue: Issue, value: Node) -> object:
    if isinstance(issue, Listed):
        return issue.term(value.whole(0, issue.size - 1))
    try:
        return issue.term(issue.index(value.text()))
    except Illegal as fault:  # they can see what they typed, and need only be told what is allowed
        raise Illegal(fault.code, f"{label(issue)} must be {issue.describe()}") from None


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
    """The participant's id, from the query of their link."""
    for name, value in request.query_params.multi_items():
        if fold(name) in PARTICIPANT_KEYS and value.strip():
            return _text(Node(value, name), _LONGEST_ID)
    return None


def _refusal(request: Request, error: Exception) -> Response:
    status, text, headers = 422, _sentence(error), None
    if isinstance(error, HTTPException):
        status, text, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, WrongMoment):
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
