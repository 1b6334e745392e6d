"""The HTTP routes of a participant's pages. The token in their link is the only credential."""

import asyncio
from collections.abc import Mapping
from functools import partial
from hashlib import sha256

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from zopa.document import Node, fold, quote
from zopa.errors import Illegal, InputError
from zopa.game import Deal, Issue, Listed
from zopa.protocol import Move, View
from zopa.seats.kinds.person import LONGEST_MESSAGE
from zopa.seats.threads import Lane
from zopa.study.people import Question
from zopa.web.people import pages, request_limits
from zopa.web.people.debrief import Debrief, debrief
from zopa.web.people.live_episode import Visitor, WrongMoment
from zopa.web.people.lobby import Arrival, Lobby
from zopa.web.people.presence import Streams
from zopa.web.people.responses import NO_SUCH_LINK, as_html, as_json, sentence
from zopa.web.people.scene import has_debrief, scene
from zopa.web.people.shown_deals import label, shown_deal

_LONGEST_ID = 200
_SHORTEST_KEY = 16


class Routes:
    """Debriefs are computed in `lane`."""

    def __init__(self, lobby: Lobby, streams: Streams, lane: Lane) -> None:
        self._lobby, self._people, self._streams, self._lane = lobby, lobby.people, streams, lane
        self._open_link_limit = request_limits.TokenBucket(
            request_limits.OPEN_LINK_RATE, request_limits.OPEN_LINK_BURST
        )
        self._debriefs: dict[Visitor, asyncio.Future[Debrief]] = {}

    def routes(self) -> list[Route]:
        posts = (self.join, self.ready, self.score, self.move, self.leave, self.answers, self.again)
        return [
            Route("/", self.front),
            Route("/join/{token}", self.door),
            Route("/join/{token}/join", self.come_in, methods=["POST"]),
            Route("/seat/{token}", self.page),
            Route("/seat/{token}/events", self.events),
            Route("/seat/{token}/debrief", self.debrief),
            *(Route(f"/seat/{{token}}/{each.__name__}", each, methods=["POST"]) for each in posts),
        ]

    async def front(self, request: Request) -> Response:
        return as_html(pages.notice_page("To take part, open the link that you were sent."))

    async def door(self, request: Request) -> Response:
        """Loading the page lets nobody in, since chat programs and mail filters load links too."""
        self._check_open_link(request)
        return as_html(pages.door_page(self._people, is_open=True))

    async def come_in(self, request: Request) -> Response:
        """Finds this browser's link, or hands out a new one if the request says `agree`."""
        self._check_open_link(request)
        given = (await request_limits.json_body(request)).fields(("key", "agree"), ("name",))
        key, arrival = _text(given["key"], _LONGEST_ID), self._arrival(request, given)
        if len(key) < _SHORTEST_KEY:
            given["key"].fail("it is too short")
        browser = sha256(key.encode(errors="replace")).hexdigest()
        visitor = self._lobby.visits.latest(browser, arrival.participant)
        if visitor is None and given["agree"].flag():
            visitor = self._lobby.admit(browser, arrival)
        elif visitor is None:
            self._lobby.check_room()
        await self._lobby.save()
        return as_json({"seat": visitor and visitor.token})

    async def again(self, request: Request) -> Response:
        """A new link for someone whose try came to nothing. Asking twice gives the same one."""
        visitor, visits = self._visitor(request), self._lobby.visits
        visit = visitor.visit
        if not (visit.browser and visits.can_try_again(visitor)):
            raise WrongMoment("You cannot take another seat.")
        latest = visits.latest(visit.browser, visit.participant)
        if latest is None or latest is visitor:
            arrival = Arrival(*(getattr(visit, key) for key in Arrival._fields))
            latest = self._lobby.admit(visit.browser, arrival)
        await self._lobby.save()
        return as_json({"seat": latest.token})

    async def page(self, request: Request) -> Response:
        visitor = self._visitor(request, past_the_door=False)
        if self._is_at_the_door(visitor):
            return as_html(pages.door_page(self._people, is_open=False))
        if visitor.table is None:
            return as_html(pages.waiting_page())
        await self._lobby.save()  # a sheet is shown only once the seat is theirs for good
        return as_html(pages.seat_page(visitor.view, self._people, visitor.visit))

    async def join(self, request: Request) -> Response:
        visitor = self._visitor(request, past_the_door=False)
        given = (await request_limits.json_body(request)).fields((), ("name",))
        self._lobby.join(visitor, self._arrival(request, given))
        return await self._saved()

    async def ready(self, request: Request) -> Response:
        visitor = self._visitor(request)
        self._lobby.join(visitor, self._arrival(request, {}))
        self._lobby.ready(visitor)
        return await self._saved()

    async def score(self, request: Request) -> Response:
        view = self._visitor(request).view
        values = (await request_limits.json_body(request)).fields(("deal",))["deal"]
        try:
            return as_json(shown_deal(view.sheet, _deal(values, view)))
        except Illegal as fault:
            return as_json({"fault": sentence(fault)})

    async def move(self, request: Request) -> Response:
        visitor = self._visitor(request)
        body = await request_limits.json_body(request)
        given = body.fields(("turn", "action"), ("deal", "offer", "message"))
        await visitor.live.move(visitor, given["turn"].whole(0), partial(_move, given))
        return as_json({})

    async def leave(self, request: Request) -> Response:
        self._lobby.leave(self._visitor(request))
        return await self._saved()

    async def answers(self, request: Request) -> Response:
        visitor = self._visitor(request)
        given = (await request_limits.json_body(request)).named(self._people.questions, "question")
        answers = {
            name: _answer(question, given.get(name, Node("", "")))
            for name, question in self._people.questions.items()
        }
        self._lobby.answer(visitor, {name: text for name, text in answers.items() if text})
        return await self._saved()

    async def debrief(self, request: Request) -> Response:
        visitor = self._visitor(request)
        if not has_debrief(visitor, self._people):
            raise WrongMoment("There is no debrief to show.")
        if visitor not in self._debriefs:
            transcript = visitor.live.public.transcript()
            full = self._people.debrief == "full"
            work = self._lane.run(lambda: debrief(transcript, visitor.visit.seat, full))
            self._debriefs[visitor] = asyncio.ensure_future(work)
        return as_json(await asyncio.shield(self._debriefs[visitor]))

    async def events(self, request: Request) -> Response:
        visitor = self._visitor(request)
        state = partial(scene, visitor, self._lobby)
        return self._streams.response(request, visitor.presence, state)

    def _check_open_link(self, request: Request) -> None:
        if request.path_params["token"] != self._lobby.links.open_token:
            raise HTTPException(404, NO_SUCH_LINK)
        self._open_link_limit.take()

    def _visitor(self, request: Request, past_the_door: bool = True) -> Visitor:
        visitor = self._lobby.visitors.get(request.path_params["token"])
        if visitor is None:
            raise HTTPException(404, NO_SUCH_LINK)
        visitor.rate_limit.take()
        if past_the_door and self._is_at_the_door(visitor):
            raise WrongMoment("Please agree to take part first.")
        return visitor

    def _is_at_the_door(self, visitor: Visitor) -> bool:
        asks = self._people.consent is not None or self._people.ask_name
        return asks and not visitor.visit.joined

    def _arrival(self, request: Request, given: Mapping[str, Node]) -> Arrival:
        asked = self._people.ask_name and "name" in given
        name = " ".join(_text(given["name"], pages.LONGEST_NAME).split()) if asked else ""
        participant = _in_link(request, "prolific_pid", "participant")
        ids = _in_link(request, "study_id"), _in_link(request, "session_id")
        return Arrival(name or None, participant, *ids)

    async def _saved(self) -> Response:
        await self._lobby.save()
        return as_json({})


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
    text = _text(given, pages.LONGEST_ANSWER)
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


def _in_link(request: Request, *names: str) -> str | None:
    """The first of these keys in the query of a person's link."""
    for name, value in request.query_params.multi_items():
        if fold(name) in names and value.strip():
            return _text(Node(value, name), _LONGEST_ID)
    return None
