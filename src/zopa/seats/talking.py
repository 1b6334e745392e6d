"""The seat of a model or a chat agent that only talks: `structured: free`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from zopa.calls import CallRecord, Request, Unanswered
from zopa.chat import Conversation, Reading, Style, narration
from zopa.chat.questions import EARLIER_MESSAGES, KEPT_OF_EARLIER
from zopa.chat.talk import UNCLEAR, Talk
from zopa.document import Node
from zopa.game import Game
from zopa.protocol import View, view_before_play
from zopa.providers import byte_count
from zopa.readers.built_in import RULES
from zopa.seats.players import Ask, ChatSeat, Identity, Player, Remote, RemoteSeat
from zopa.seats.readers import RemoteReader, resolve_reader
from zopa.seats.spec import Spec

FREE = "free"
_BYTES_A_TOKEN = 10  # of a reply, as a mean over a long text
_BYTES_A_CHARACTER = 4


@dataclass(frozen=True)
class Voice:
    """How a seat's replies become moves: as JSON, or through a reader.

    `identity` is what that adds to the seat's, and `reader` is set if the reader is remote.
    """

    style: Style
    identity: Identity
    reader: RemoteReader | None = None

    @classmethod
    def of(cls, spec: Spec, given: Mapping[str, Node], free: bool) -> "Voice":
        style = spec.style(given)
        if not free:
            if "reader" in given:
                given["reader"].fail("only a seat with structured: free has a reader")
            return cls(style, {})
        if "scratchpad" in given and style.scratchpad:
            given["scratchpad"].fail("with structured: free, all of a reply is said aloud")
        named = given.get("reader", Node(RULES, ""))
        reader = resolve_reader(named, spec.folder, spec.base_url, spec)
        style = replace(style, scratchpad=False, reader="rules", reader_version=reader.version)
        if not isinstance(reader, RemoteReader):
            return cls(style, {"structured": FREE, "reader": RULES})
        identity = {"structured": FREE, "reader": reader.identity}
        return cls(replace(style, reader="remote"), identity, reader)

    def conversation(self, view: View) -> Conversation:
        return conversation_for(view, self.style)

    def seat(self, conversation: Conversation, request: Callable[[], Request]) -> RemoteSeat:
        if isinstance(conversation, Talk):
            return _TalkSeat(conversation, request, self.reader)
        return ChatSeat(conversation, request)

    def with_reader(self, talker: Remote) -> Remote:
        return _WithReader(talker, self.reader) if self.reader else talker


def conversation_for(view: View, style: Style) -> Conversation:
    return (Talk if style.reader else Conversation)(view, style)


def retell(talk: Talk, calls: Sequence[CallRecord]) -> Reading | None:
    """Takes a conversation through the saved calls of a turn, and gives the move they lead to."""
    replies, reading = [call for call in calls if call["result"] == "reply"], None
    for call, after in zip(replies, [*replies[1:], None], strict=False):
        if not call.get("reader"):
            talk.ask()
            answer = _answer(after["reply"], after["cut_short"]) if after else ""
            reading = talk.hear(call["reply"], call["cut_short"] == "truncated", answer)
    return reading


class _TalkSeat:
    def __init__(
        self, talk: Talk, request: Callable[[], Request], reader: RemoteReader | None
    ) -> None:
        self._talk, self._request, self._reader = talk, request, reader

    async def __call__(self, ask: Ask) -> Reading:
        talk, reading = self._talk, None
        while reading is None:
            call = await ask(talk.ask(), self._request())
            reply, truncated, answer = call.reply or "", call.cut_short == "truncated", ""
            if self._reader and (question := talk.question(reply, truncated)):
                answer = await self._read(ask, self._reader, question)
            reading = talk.hear(reply, truncated, answer)
            call.reading = talk.how
        if reading.invalid == UNCLEAR:  # it may have been a deal, so play cannot go on
            raise Unanswered(f"its words stayed unclear: {talk.how['reason']}", by_service=False)
        return reading

    async def _read(self, ask: Ask, reader: RemoteReader, question: str) -> str:
        try:
            call = await ask(question, reader.request(question, self._talk.view.space))
        except Unanswered as error:
            raise Unanswered(f"the reader gave no answer: {error}", error.by_service) from None
        return _answer(call.reply, call.cut_short)


def _answer(reply: str | None, cut_short: str | None) -> str:
    return "" if cut_short else reply or ""


class _WithReader(Remote):
    """A talker whose every reply takes a further call, which is paid for like its own."""

    def __init__(self, talker: Remote, reader: RemoteReader) -> None:
        self._talker, self._reader = talker, reader
        self.identity, self.reply_tokens = talker.identity, talker.reply_tokens

    def sit(self, view: View) -> RemoteSeat:
        return self._talker.sit(view)

    def worst_calls(self, game: Game, seat: int, table: Sequence[Player]) -> list[Decimal | None]:
        issues = narration.issues(view_before_play(game, seat))
        size = 2 * byte_count(issues, game.description, *game.names * EARLIER_MESSAGES)
        size += _BYTES_A_CHARACTER * EARLIER_MESSAGES * KEPT_OF_EARLIER
        reading = self._reader.worst_call(size + _BYTES_A_TOKEN * self.reply_tokens, game.space)
        own = self._talker.worst_calls(game, seat, table)
        return [cost for each in own for cost in (each, reading)]

    def likely_turns(self, game: Game, seat: int, table: Sequence[Player]) -> list[Decimal | None]:
        reading = self._reader.likely_call(game.space)
        own = self._talker.likely_turns(game, seat, table)
        return [None if each is None or reading is None else each + reading for each in own]

    def without_price(self) -> str | None:
        return self._talker.without_price() or self._reader.without_price()

    def briefing(self, game: Game) -> object:
        return self._talker.briefing(game)

    async def check(self) -> None:
        await self._talker.check()
        await self._reader.check()

    async def close(self) -> None:
        await self._talker.close()
        await self._reader.close()
