"""Serving a site to this machine alone."""

from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from threading import Thread
from typing import Any, Self

from zopa.errors import InputError
from zopa.report.html.site import Site

_HOST = "127.0.0.1"
_TYPES = {"css": "text/css", "js": "text/javascript", "state": "text/plain"}


class Viewer:
    """Serves at `url` from a background thread, until it is closed or the process ends."""

    def __init__(self, site: Site, port: int, source: str) -> None:
        try:
            self._server = _Server((_HOST, port), partial(_Handler, site))
        except OSError as error:
            raise InputError(f"port {port}: {error.strerror}; choose another") from None
        self.source = source
        self.url = f"http://{_HOST}:{self._server.server_address[1]}/"
        self._thread = Thread(target=self._server.serve_forever, args=(0.05,), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Serves until Ctrl-C."""
        with self, suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)  # on Windows an endless wait cannot be interrupted

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer of {self.source} at {self.url}>"


class _Server(ThreadingHTTPServer):
    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # the default also asks the network for this machine's name


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, site: Site, *arguments: Any) -> None:
        self._site = site
        with suppress(ConnectionError):
            super().__init__(*arguments)

    def do_GET(self) -> None:
        # Another site could point its own name at this address, and so read the private record.
        if self.headers.get("Host", "").partition(":")[0] not in (_HOST, "localhost"):
            return self._answer(HTTPStatus.FORBIDDEN, f"This page is only served as {_HOST}.")
        address = self.path.partition("?")[0].removeprefix("/")
        try:
            text = self._site.get(address)
        except InputError as error:
            return self._answer(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        if text is None:
            return self._answer(HTTPStatus.NOT_FOUND, "This report has no such page.")
        kind = _TYPES.get(address.rpartition(".")[2], "text/html")
        return self._answer(HTTPStatus.OK, text, kind)

    def _answer(self, status: HTTPStatus, text: str, kind: str = "text/plain") -> None:
        body = text.encode(errors="backslashreplace")
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        """A line for each of the page's polls would bury the address."""
