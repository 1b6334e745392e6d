"""A person in a browser."""

from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from zopa.calls import Call, RemoteRequest, Usage
from zopa.chat import READING_VERSION, ParsedReply, Style, narration, read_reply
from zopa.game import Game
from zopa.protocol import View
from zopa.seats.players import AnyPlayer, Ask, Remote, RemoteSeat, turn_count
from zopa.seats.spec import AgentKind, Spec

LONGEST_MESSAGE = 1_000
"""In characters."""

NextMove = Callable[[], Awaitable[str]]
"""Waits for the person's move. Raises `Unanswered` if they are gone, or `Stopped`."""


class Person(Remote):
    """Their moves are journaled in the form of a model's replies, and are read back like those."""

    kind = "person"
    reply_tokens = 4 * LONGEST_MESSAGE  # a token for each byte

    def __init__(self, spec: Spec) -> None:
        self.identity = {"person": "in a browser"}
        spec.version("reading", READING_VERSION)
        self.style = Style(scratchpad=False, verbatim=True)
        self._reply: NextMove | None = None

    def reached_by(self, reply: NextMove) -> Self:
        """The one who has this seat in one episode."""
        person = copy(self)
        person._reply = reply
        return person

    def sit(self, view: View) -> RemoteSeat:
        assert self._reply is not None
        request = _PersonsTurn(self._reply)

        async def turn(ask: Ask) -> ParsedReply:
            call = await ask(narration.moves(view, view.new_events(self)), request)
            return read_reply(call.reply or "", view, self.style)

        return turn

    def worst_calls(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        return [Decimal(0)] * turn_count(game, seat)


@dataclass
class _PersonsTurn(RemoteRequest):
    reply: NextMove
    repeatable = True

    def worst_case(self, call: Call) -> Decimal:
        return Decimal(0)

    def payer(self, budgeted: bool) -> None:
        return None

    async def send(self, call: Call) -> None:
        call.result, call.reply = "reply", await self.reply()
        call.usage = Usage(input_tokens=0, output_tokens=0)  # or a model's would be a lower bound


KIND = AgentKind(lambda spec: spec.in_browser, Person)
