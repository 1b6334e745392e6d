"""Seats that hold a conversation, and answer either in JSON or in plain words."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import ClassVar

from zopa.calls import Call, CallRecord, RemoteRequest, Unanswered
from zopa.chat import (
    STYLE_KEYS,
    Conversation,
    ParsedReply,
    Style,
    is_strict_json,
    narration,
    reply_schema,
    system_prompt,
)
from zopa.chat.questions import EARLIER_MESSAGES, KEPT_OF_EARLIER
from zopa.chat.sentences import check_rules
from zopa.chat.talk import UNCLEAR, Talk
from zopa.document import Node
from zopa.game import Game
from zopa.protocol import View, view_before_play
from zopa.providers import byte_count
from zopa.seats.own import CallLimits
from zopa.seats.players import (
    AnyPlayer,
    Ask,
    Remote,
    RemoteSeat,
    SeatKind,
    free_or_unknown,
    turn_count,
)
from zopa.seats.readers import RemoteReader, resolve_reader
from zopa.seats.spec import Spec
from zopa.talk import RULES

FREE = "free"
FORMS = ("text", FREE)
_BYTES_A_TOKEN = 10  # of a reply, as a mean over a long text
_BYTES_A_CHARACTER = 4


class Speaker(Remote):
    """A model or a chat agent. If it is `free`, it only talks, and a reader makes its moves.

    A remote `reader` takes a further call for each reply, which is paid for like the seat's own.
    """

    kind: ClassVar[SeatKind] = "chat"

    def __init__(self, spec: Spec, given: Mapping[str, Node], free: bool) -> None:
        self.style, self.reader = spec.style(given), None
        talk: dict[str, object] = {}
        if free:
            if "scratchpad" in given and self.style.scratchpad:
                given["scratchpad"].fail("with structured: free, all of a reply is said aloud")
            named = given.get("reader", Node(RULES.name, ""))
            reader = resolve_reader(named, spec.folder, spec.base_url, spec)
            self.reader = reader if isinstance(reader, RemoteReader) else None
            self.style = replace(
                self.style,
                scratchpad=False,
                reader="remote" if self.reader else "rules",
            )
            talk = {
                "structured": FREE,
                "reader": self.reader.identity if self.reader else RULES.name,
            }
        elif "reader" in given:
            given["reader"].fail("only a seat with structured: free has a reader")
        chosen = {key: getattr(self.style, key) for key in STYLE_KEYS}
        self.identity = {key: value for key, value in chosen.items() if value is not None} | talk

    def seat(self, conversation: Conversation, request: Callable[[], RemoteRequest]) -> RemoteSeat:
        """`request` asks for the next reply in the conversation."""
        if isinstance(conversation, Talk):
            return partial(_talk_turn, conversation, request, self.reader)
        return partial(_json_turn, conversation, request)

    @abstractmethod
    def worst_replies(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        """`worst_calls`, without the reader's."""

    def likely_replies(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        """`likely_turns`, without the reader's calls."""
        return free_or_unknown(turn_count(game, seat), self.worst_replies(game, seat, table))

    def worst_calls(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        replies = self.worst_replies(game, seat, table)
        if self.style.reader and seat == game.rules.market:  # refused before anything is paid
            check_rules(game.names, game.rules)
        if not self.reader:
            return replies
        issues = narration.issues(view_before_play(game, seat))
        size = 2 * byte_count(issues, game.description, *game.names * EARLIER_MESSAGES)
        size += _BYTES_A_CHARACTER * EARLIER_MESSAGES * KEPT_OF_EARLIER
        reading = self.reader.worst_call(size + _BYTES_A_TOKEN * self.reply_tokens, game.space)
        return [cost for each in replies for cost in (each, reading)]

    def likely_turns(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        reading = self.reader.likely_call(game.space) if self.reader else Decimal(0)
        replies = self.likely_replies(game, seat, table)
        return [None if each is None or reading is None else each + reading for each in replies]

    def without_price(self) -> str | None:
        return self.reader.without_price() if self.reader else None

    def briefing(self, game: Game) -> object:
        return briefing(game, self.style)

    async def check(self) -> None:
        if self.reader:
            await self.reader.check()

    async def close(self) -> None:
        if self.reader:
            await self.reader.close()


class OwnSpeaker(Speaker):
    """A user's own, whose cost is known only by its `limits`."""

    def __init__(
        self, spec: Spec, given: Mapping[str, Node], free: bool, limits: CallLimits | None = None
    ) -> None:
        super().__init__(spec, given, free)
        self.limits = (limits or CallLimits()).updated(given)

    def worst_replies(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        return [self.limits.max_cost_usd] * (1 + self.style.retries) * turn_count(game, seat)

    def without_price(self) -> str | None:
        return self.limits.without_price() or super().without_price()


def briefing(game: Game, style: Style) -> list[object]:
    """Each seat's system prompt, its reply's schema, and the news of its first turn."""
    seats = game.threads if game.threads and style.reader else range(len(game.parties))
    views = [view_before_play(game, seat) for seat in seats]
    return [[system_prompt(v, style), reply_schema(v, style), narration.news(v, ())] for v in views]


def conversation_for(view: View, style: Style) -> Conversation:
    return (Talk if style.reader else Conversation)(view, style)


def hear(conversation: Conversation, call: Call) -> ParsedReply | None:
    """Tells the conversation a call's reply, and notes on the call how it was read."""
    reply = call.reply or ""
    reading = conversation.hear(reply, call.cut_short == "truncated")
    call.invalid, call.strict_json = conversation.fault, is_strict_json(reply)
    return reading


def retell(talk: Talk, calls: Sequence[CallRecord]) -> ParsedReply | None:
    """Takes a conversation through the saved calls of a turn, and gives the move they lead to."""
    replies, reading = [call for call in calls if call["result"] == "reply"], None
    for call, after in zip(replies, [*replies[1:], None], strict=False):
        if not call.get("reader"):
            talk.ask()
            answer = (after["reply"] or "") if after and not after["cut_short"] else ""
            reading = talk.hear(call["reply"], call["cut_short"] == "truncated", answer)
    return reading


async def _json_turn(
    conversation: Conversation, request: Callable[[], RemoteRequest], ask: Ask
) -> ParsedReply:
    while True:
        if reading := hear(conversation, await ask(conversation.ask(), request())):
            return reading


async def _talk_turn(
    talk: Talk, request: Callable[[], RemoteRequest], reader: RemoteReader | None, ask: Ask
) -> ParsedReply:
    reading = None
    while reading is None:
        call = await ask(talk.ask(), request())
        reply, truncated, answer = call.reply or "", call.cut_short == "truncated", ""
        if reader and (question := talk.question(reply, truncated)):
            try:
                read = await ask(question, reader.request(question, talk.view.space))
            except Unanswered as error:
                raise Unanswered(f"the reader gave no answer: {error}", error.by_service) from None
            answer = "" if read.cut_short else read.reply or ""
        reading = talk.hear(reply, truncated, answer)
        call.reading, call.invalid = talk.how, talk.fault
    if reading.invalid == UNCLEAR:  # it may have been a deal, so play cannot go on
        raise Unanswered(f"its words stayed unclear: {talk.how['reason']}", by_service=False)
    return reading
