"""The forms in which `zopa serve` answers, and refuses."""

import json
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from zopa.errors import InputError, Stopped
from zopa.web.people.live_episode import WrongMoment
from zopa.web.people.pages import notice_page

NO_SUCH_LINK = "This link leads to no seat. Check that you have copied all of it."
REFUSALS = (HTTPException, InputError, WrongMoment, Stopped)


def refusal(request: Request, error: Exception) -> Response:
    status, text, headers = 422, sentence(error), None
    if isinstance(error, HTTPException):
        status, text, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, WrongMoment):
        status = 409
    elif isinstance(error, Stopped):
        status, text = 503, "The server could not save that. Please try again later."
    if status == 404 and request.method == "GET":
        return as_html(notice_page(NO_SUCH_LINK), status)
    return as_json({"error": text}, status, headers)


def sentence(error: Exception) -> str:
    text = str(error).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."


def as_html(page: str, status: int = 200) -> Response:
    return HTMLResponse(page.encode(errors="backslashreplace"), status)


def as_json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, headers, "application/json")
