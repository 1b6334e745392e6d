"""Running a Starlette application under uvicorn."""

import asyncio
import os
import socket
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread
from typing import Self
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from zopa.errors import InputError

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Endpoint:
    """Binds at once, so that the caller hears of a port in use, and learns which port 0 became.

    `public` is the address under which a proxy or a tunnel passes requests on.
    """

    def __init__(
        self, app: ASGIApp, port: int, host: str = LOOPBACK, public: str | None = None
    ) -> None:
        self._listener = _listen(host, port)
        address, self.port = self._listener.getsockname()[:2]
        self.url = public or url_of(address, self.port)
        names = [_name(self.url), address, "localhost"]
        config = uvicorn.Config(
            _checking_host(names, app) if ip_address(address).is_loopback else app,
            http="h11",  # it limits the size of a request's head
            lifespan="off",
            ws="none",
            log_config=None,  # logging is the caller's to set up
            access_log=False,  # it would hold visitors' addresses and private links
            proxy_headers=False,
            server_header=False,
            headers=list(_HEADERS.items()),
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    async def serve(self) -> None:
        await self._server.serve([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


class Server:
    """Serves at `url` from a background thread, until it is closed or the process ends."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._endpoint = Endpoint(app, port)
        self.url = self._endpoint.url
        self._thread = Thread(target=asyncio.run, args=(self._endpoint.serve(),), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Serves until Ctrl-C."""
        with self, suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)  # on Windows an endless wait cannot be interrupted

    def close(self) -> None:
        self._endpoint.stop()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def url_of(address: str, port: int) -> str:
    """Nobody can visit 0.0.0.0, so this machine's name stands in for it."""
    if ip_address(address).is_unspecified:
        return f"http://{socket.gethostname()}:{port}/"
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"


def is_local(url: str) -> bool:
    """Whether only this machine can open it."""
    return _name(url) in (LOOPBACK, "::1", "localhost")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        place = f"port {port}" if host == LOOPBACK else f"{host}, port {port}"
        code = error.errno or 0  # its own text repeats the address
        cause = os.strerror(code) if code > 0 else "there is no such address"
        raise InputError(f"{place}: {cause}; choose another") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _checking_host(names: list[str], app: ASGIApp) -> ASGIApp:
    """Refuses other Host headers, or a hostile site could read pages by DNS rebinding."""
    refusal = PlainTextResponse(f"This page is only served as {names[0]}.", 403)

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        name = _name(f"//{Headers(scope=scope).get('host', '')}")
        await (app if name in names else refusal)(scope, receive, send)

    return checked
