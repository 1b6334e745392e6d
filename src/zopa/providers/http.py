"""Sending a request once, and keeping the exact body that comes back."""

import asyncio
import io
import re
from collections.abc import Mapping
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

import httpx2
from dotenv import find_dotenv, load_dotenv

from zopa.document import read_text
from zopa.errors import InputError

NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key", "api-key")
_MOST_BYTES, _BYTES_A_TOKEN = 8_000_000, 100  # far more than any reply within its token limit
_SHORTEST_KEY, _SHORTEST_WORD_KEY = 8, 16  # a placeholder such as "anything" stays in replies


outbox: ContextVar[list[httpx2.Request]] = ContextVar("outbox")


class Outbox(httpx2.AsyncClient):
    """An HTTP client for a provider's library. It keeps each request in `outbox`, unsent."""

    def __init__(self) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), timeout=None)

    async def send(self, request: httpx2.Request, **options: Any) -> NoReturn:
        await request.aread()
        outbox.get().append(request)
        raise RuntimeError("the request is kept, to be sent once it is in the journal")


@dataclass
class Exchange:
    """`failure` says why no answer came."""

    connected: bool = True
    failure: str | None = None
    status: int = 0
    body: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


class Sender:
    def __init__(self, seconds: float, tokens: int) -> None:
        self._most_bytes = _MOST_BYTES + _BYTES_A_TOKEN * tokens
        # A kept-alive connection that has died would swallow a request, and leave it unclear
        # whether it was billed. With a fresh one, a dead network shows before anything is sent.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        timeout = httpx2.Timeout(seconds, connect=min(10, seconds / 2))
        self._seconds, self._http = seconds, httpx2.AsyncClient(timeout=timeout, limits=limits)

    async def send(self, request: httpx2.Request) -> Exchange:
        request.extensions["timeout"] = self._http.timeout.as_dict()
        try:
            async with asyncio.timeout(self._seconds):
                response = await self._http.send(request, stream=True, follow_redirects=False)
                body = await self._read(response)
        except Exception as error:
            connected = not isinstance(error, NEVER_SENT)
            late = connected and isinstance(error, TimeoutError | httpx2.TimeoutException)
            cause = f"no answer in {self._seconds:g} s" if late else str(error)
            return Exchange(connected, _without_keys(cause or type(error).__name__, request))
        text = _without_keys(body.decode(errors="replace"), request)
        return Exchange(status=response.status_code, body=text, headers=response.headers)

    async def _read(self, response: httpx2.Response) -> bytearray:
        body = bytearray()
        async with aclosing(response):
            async for piece in response.aiter_bytes():
                body += piece
                if len(body) > self._most_bytes:
                    raise ValueError(f"the reply is over {self._most_bytes / 10**6:.0f} MB")
        return body

    async def unreachable(self, url: httpx2.URL) -> str | None:
        """Why no connection can be made, or None. No key is sent, and any answer will do."""
        probe = self._http.build_request("GET", url.copy_with(raw_path=b"/"), timeout=10)
        try:
            await (await self._http.send(probe, stream=True)).aclose()
        except NEVER_SENT as error:
            return str(error) or type(error).__name__
        except httpx2.HTTPError:
            pass
        return None

    async def close(self) -> None:
        await self._http.aclose()


def load_keys() -> None:
    """Adds the nearest `.env` file to the environment, without replacing anything."""
    if path := find_dotenv(usecwd=True):
        load_dotenv(stream=io.StringIO(read_text(Path(path))))


def tidy_keys(request: httpx2.Request) -> None:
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
        if len(key) >= (_SHORTEST_WORD_KEY if key.isalpha() else _SHORTEST_KEY):
            text = spellings(key).sub("[key]", text)
    return text


@lru_cache(maxsize=16)
def spellings(key: str) -> re.Pattern[str]:
    """Each character as it is, or escaped for JSON (however often), for a URL or for HTML."""

    def spelt(character: str) -> str:
        n = ord(character)
        plain = re.escape(character) if character.isalnum() else rf"\\{{0,8}}{re.escape(character)}"
        return rf"(?:{plain}|(?i:\\{{1,8}}u{n:04x}|%(?:25)?{n:02x}|&#x0*{n:x};|&#0*{n};))"

    return re.compile("".join(map(spelt, key)))
