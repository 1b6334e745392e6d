"""The routes of `zopa view`."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from zopa.errors import InputError
from zopa.report.html.site import Site
from zopa.web.server import Server

_TYPES = {"css": "text/css", "js": "text/javascript", "json": "application/json"}


class Viewer(Server):
    """Serves a report to this machine alone."""

    def __init__(self, site: Site, port: int, source: str) -> None:
        super().__init__(_application(site), port)
        self.source = source

    def __repr__(self) -> str:
        return f"<Viewer of {self.source} at {self.url}>"


def _application(site: Site) -> Starlette:
    def page(request: Request) -> Response:
        address = request.path_params["address"]
        try:
            text = site.get(address)
        except InputError as error:
            return PlainTextResponse(str(error).encode(errors="backslashreplace"), 503)
        if text is None:
            return PlainTextResponse("This report has no such page.", 404)
        kind = _TYPES.get(address.rpartition(".")[2], "text/html")
        return Response(text.encode(errors="backslashreplace"), media_type=kind)

    return Starlette(routes=[Route("/{address:path}", page)])
