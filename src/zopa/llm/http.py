"""An HTTP client that sends one request an attempt, and keeps the exact bodies."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2

from zopa.errors import InputError

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key", "api-key")
_SHORTEST_KEY = 8  # a placeholder such as "x" must not be cut out of replies


@dataclass
class Exchange:
    """`permit` is awaited with the request's body, and may refuse it by raising."""

    permit: Callable[[str], Awaitable[None]]
    url: httpx2.URL | None = None
    refusal: Exception | None = None
    connected: bool = True
    failure: str | None = None
    status: int = 0
    body: str = ""
    retry_after: str | None = None
    seconds: float = 0.0


exchange: ContextVar[Exchange] = ContextVar("exchange")


class Recorder(httpx2.AsyncClient):
    def __init__(self, seconds: float) -> None:
        # A kept-alive connection that has died would swallow a request, and leave it unclear
        # whether it was billed. With a fresh one, a dead network shows before anything is sent.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._seconds = seconds
        super().__init__(
            timeout=httpx2.Timeout(seconds, connect=min(10, seconds / 2)), limits=limits
        )

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        current = exchange.get()
        if current.url is not None:
            raise RuntimeError("a library tried to send a second request in one attempt")
        current.url = request.url
        try:
            _tidy_keys(request)
            await current.permit((await request.aread()).decode())
        except Exception as error:
            current.refusal = error
            raise
        request.extensions["timeout"] = self.timeout.as_dict()
        start = time.perf_counter()
        try:
            async with asyncio.timeout(self._seconds):
                response = await super().send(request, follow_redirects=False)
        except Exception as error:
            current.connected = not isinstance(error, _NEVER_SENT)
            late = current.connected and isinstance(error, TimeoutError | httpx2.TimeoutException)
            cause = f"no answer in {self._seconds:g} s" if late else str(error)
            current.failure = _without_keys(cause or type(error).__name__, request)
            raise
        finally:
            current.seconds = time.perf_counter() - start
        current.status, current.body = response.status_code, _without_keys(response.text, request)
        current.retry_after = response.headers.get("retry-after")
        return response

    async def unreachable(self, url: httpx2.URL) -> str | None:
        """Why no connection can be made, or None. No key is sent, and any answer will do."""
        probe = self.build_request("GET", url.copy_with(raw_path=b"/"), timeout=10)
        try:
            await (await super().send(probe, stream=True)).aclose()
        except _NEVER_SENT as error:
            return str(error) or type(error).__name__
        except httpx2.HTTPError:
            pass
        return None


def _tidy_keys(request: httpx2.Request) -> None:
    """A pasted key often ends in a space or a line break, with which no request can be sent."""
    for header in set(_KEY_HEADERS) & set(request.headers):
        scheme = "Bearer " if request.headers[header].startswith("Bearer ") else ""
        key = request.headers[header].removeprefix(scheme).strip()
        if not (key.isascii() and key.isprintable() and key):
            raise InputError(
                "the API key is blank, or holds a line break or another stray character"
            )
        request.headers[header] = scheme + key


def _without_keys(text: str, request: httpx2.Request) -> str:
    """Some servers repeat the key that they refuse."""
    for header in _KEY_HEADERS:
        key = request.headers.get(header, "").removeprefix("Bearer ").strip()
        if len(key) >= _SHORTEST_KEY:
            text = text.replace(key, "[key]")
    return text
