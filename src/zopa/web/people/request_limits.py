"""How large and how frequent a browser's requests may be."""

import asyncio
import json
import time
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from zopa.document import Node

LARGEST_BODY = 262_144
"""In bytes: enough for the longest answers to the most questions that a person will type."""
SEAT_RATE, SEAT_BURST = 20, 60
OPEN_LINK_RATE, OPEN_LINK_BURST = 200, 2_000
"""Requests a second, and at once: for each seat, and for the open link that all share."""

_SECONDS_TO_SEND = 20


@dataclass
class TokenBucket:
    """Limits the requests made with one link. No network address is kept to count them by."""

    rate: float
    burst: float
    _used: float = 0.0
    _last: float = field(default_factory=time.monotonic)

    def take(self) -> None:
        now = time.monotonic()
        self._used, self._last = max(0, self._used - (now - self._last) * self.rate), now
        if self._used + 1 > self.burst:
            raise HTTPException(429, "Too many requests; wait a moment.", {"Retry-After": "1"})
        self._used += 1


async def json_body(request: Request) -> Node:
    too_large = HTTPException(413, "That is too long to send.", {"Connection": "close"})
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_BODY:
                    raise too_large
        return Node(json.loads(body), "")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "The request did not arrive whole.") from None
    except (ValueError, RecursionError):
        raise HTTPException(400, "The request is not JSON.") from None
