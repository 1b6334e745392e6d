"""Keeping open pages up to date with server-sent events, and knowing whose page is open."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from zopa.errors import Stopped

SECONDS_TO_RETURN = 4.0
"""Someone counts as gone only after this long without a page, so a reload goes unnoticed."""
STREAM_SECONDS = 20.0
"""A page must connect again this often. A phone that loses its signal closes no connection."""

_PAGES_A_LINK = 4
_STREAMS_A_BROWSER = 3  # a browser allows six connections to a server, and moves need some
_POLL_MILLISECONDS = 700


class Presence:
    """The open pages of one link. `changed` is called when its holder comes or goes."""

    def __init__(self, changed: Callable[[], None] = lambda: None) -> None:
        self.pages: list[asyncio.Event] = []
        self.is_here = False
        self._changed = changed
        self._last_seen = time.monotonic()
        self._timer: asyncio.TimerHandle | None = None

    @property
    def seconds_gone(self) -> float:
        """0 for someone who is here, or who was a moment ago."""
        away = 0 if self.is_here else time.monotonic() - self._last_seen
        return away if away >= SECONDS_TO_RETURN else 0

    def wake(self) -> None:
        for page in self.pages:
            page.set()

    def connect(self) -> asyncio.Event:
        """Gives an event that is set whenever the page has news."""
        if self._timer:
            self._timer.cancel()
        self.wake()  # so that the oldest stream ends, if this one displaces it
        self.pages = [*self.pages, page := asyncio.Event()][-_PAGES_A_LINK:]
        if not self.is_here:
            self.is_here = True
            self._changed()
        return page

    def disconnect(self, page: asyncio.Event, expected_back: bool) -> None:
        self.pages = [each for each in self.pages if each is not page]
        if not self.pages:
            self.is_here, self._last_seen = expected_back, time.monotonic()
            self._timer = asyncio.get_running_loop().call_later(SECONDS_TO_RETURN, self._go)

    def _go(self) -> None:
        self.is_here = False
        self._last_seen = min(self._last_seen, time.monotonic() - SECONDS_TO_RETURN)
        self._changed()


class Streams:
    """Sends a page its whole state on each change, so a missed event does no harm.

    `save` is awaited first, so that a page is told nothing that a kill could undo.
    """

    def __init__(self, save: Callable[[], Awaitable[None]]) -> None:
        self._save, self._closed = save, False
        self._open: dict[asyncio.Event, str | None] = {}

    def response(
        self,
        request: Request,
        presence: Presence,
        state: Callable[[], object],
        every: float = STREAM_SECONDS,
    ) -> Response:
        """The state is looked at `every` so many seconds, even if nothing wakes the page."""
        events = self._events(request.query_params.get("browser"), presence, state, every)
        headers = {"X-Accel-Buffering": "no"}  # or nginx holds the events back
        return StreamingResponse(events, headers=headers, media_type="text/event-stream")

    def close(self) -> None:
        self._closed = True
        for page in self._open:
            page.set()

    async def _events(
        self, browser: str | None, presence: Presence, state: Callable[[], object], every: float
    ) -> AsyncIterator[str]:
        """A browser's further tabs get one event each time, and so hold no connection."""
        polls = bool(browser) and [*self._open.values()].count(browser) >= _STREAMS_A_BROWSER
        end = time.monotonic() + (0 if polls else STREAM_SECONDS)
        page, sent, expected_back = presence.connect(), "", False
        self._open[page] = None if polls else browser
        try:
            while page in presence.pages and not self._closed:
                page.clear()
                await self._save()
                if (text := json.dumps(state())) != sent:
                    yield f"data: {(sent := text)}\n\n"
                if expected_back := time.monotonic() >= end:
                    yield f"event: again\ndata: {_POLL_MILLISECONDS if polls else 0}\n\n"
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(every, end - time.monotonic())):
                        await page.wait()
        except Stopped:
            return
        finally:
            del self._open[page]
            presence.disconnect(page, expected_back)
