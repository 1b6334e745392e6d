"""Having chats read by a remote reader, through a journal and a budget."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import NamedTuple

from zopa.calls import Call, Spend, Unanswered
from zopa.chat.questions import Questions
from zopa.document import usd
from zopa.errors import INTERRUPTED, Stopped
from zopa.progress import Progress, report
from zopa.providers import byte_count
from zopa.seats.readers import RemoteReader
from zopa.store import digest
from zopa.store.file import Writer, writing
from zopa.store.journal import Journal, every_call, read_calls
from zopa.study.approval import Confirm, CostEstimate, approve
from zopa.study.budget import Budget, limit_in_force, require_price
from zopa.study.definition import Guard
from zopa.study.freeze import log_limit
from zopa.study.pool import Pool
from zopa.study.projection import total
from zopa.study.session import open_session
from zopa.talk import NOTHING, ChatSetting, Message, Reading, unsure


class ChatToRead(NamedTuple):
    """`known` are the readings that need not be asked for."""

    id: str
    setting: ChatSetting
    messages: Sequence[Message]
    known: Mapping[int, Reading]


class ReadingOptions(NamedTuple):
    """Without a `budget`, the one that was last given holds."""

    budget: Decimal | None
    concurrency: int
    retry_unknown: bool
    progress: Progress | None = None
    confirm: Confirm | None = None


class Readings(NamedTuple):
    """`by_chat` lacks the chats that were not finished when the work was `stopped`."""

    by_chat: dict[str, list[Reading]]
    calls: int
    spend: Spend
    stopped: str | None


def read_remotely(
    reader: RemoteReader, chats: Sequence[ChatToRead], folder: Path, options: ReadingOptions
) -> Readings:
    """The journal in `folder` keeps every answer, so none is paid for twice."""
    with ExitStack() as stack:
        session = stack.enter_context(open_session(()))
        stack.callback(lambda: session.run(reader.close(), lambda: None))
        if options.budget is not None:  # a refusal should leave no folder
            require_price(reader.name, reader.without_price())
        store = stack.enter_context(writing(folder))
        budget = Budget(limit_in_force(store, options.budget))
        if budget.limit is not None:
            require_price(reader.name, reader.without_price())
            log_limit(store, "budget", usd(budget.limit))
        for _, call in every_call(store):
            budget.charge(call)
        work = _Work(reader, store, budget, options, len(chats))
        halt = partial(budget.halt, INTERRUPTED)
        # Saved answers come first. They need no key or network, and show what is left to pay for.
        session.run(work.run(chats, may_ask=False), halt)
        if unread := [chat for chat in chats if chat.id not in work.readings]:
            session.run(reader.check(), halt)
            estimates = [_estimate(reader, chat, work.next_message[chat.id]) for chat in unread]
            approve(estimates, budget.left, options.confirm)
            store.hold_space(options.concurrency)
            with suppress(Stopped):
                session.run(work.run(unread, may_ask=True), halt)
        stopped = budget.halted or INTERRUPTED if len(work.readings) < len(chats) else None
        return Readings(work.readings, len(store.keys_of("calls")), budget.spend, stopped)


def _estimate(reader: RemoteReader, chat: ChatToRead, first: int) -> CostEstimate:
    """The cost of reading a chat from its message number `first` on."""
    questions, sizes = Questions(chat.setting), []
    for message in chat.messages:
        sizes.append(byte_count(questions.about(message)))
        questions.hear(message, NOTHING)
    calls = sum(number not in chat.known for number in range(first, len(chat.messages)))
    # A question also shows the offer on the table, which is shorter than the first question.
    worst = reader.worst_call(max(sizes) + sizes[0], chat.setting.space)
    likely = reader.likely_call(chat.setting.space)
    return CostEstimate(reader.name, total([likely], calls), total([worst], calls))


class _Work:
    """`next_message` has, for each chat that saved answers do not finish, the first one to ask."""

    def __init__(
        self,
        reader: RemoteReader,
        store: Writer,
        budget: Budget,
        options: ReadingOptions,
        chats: int,
    ) -> None:
        self._reader, self._store, self._budget, self._options = reader, store, budget, options
        self._pool, self._chats = Pool(budget, Guard(), "readings"), chats
        self.readings: dict[str, list[Reading]] = {}
        self.next_message: dict[str, int] = {}

    async def run(self, chats: Sequence[ChatToRead], may_ask: bool) -> None:
        await self._pool.run(partial(self._read, may_ask), chats, self._options.concurrency)

    async def _read(self, may_ask: bool, chat: ChatToRead) -> None:
        questions, readings = Questions(chat.setting), []
        for number, message in enumerate(chat.messages):
            if number in chat.known:
                reading = questions.standing.with_terms(message.seat, chat.known[number])
                questions.hear(message, reading)
            else:
                question = questions.about(message, last=number == len(chat.messages) - 1)
                key = self._key(chat, number, question)
                if not (may_ask or self._has_ended(key)):
                    self.next_message[chat.id] = number
                    return
                if call := await self._ask(key, chat, number, question):
                    truncated = call.cut_short == "truncated"
                    reading = questions.take(message, call.reply or "", truncated)
                else:
                    reading = unsure("the reader gave no answer")
                    questions.hear(message, reading)
            readings.append(reading)
        self.readings[chat.id] = readings
        if may_ask:
            report(self._options.progress, "reading", len(self.readings), self._chats)

    async def _ask(self, key: str, chat: ChatToRead, number: int, question: str) -> Call | None:
        is_new = not self._has_ended(key)
        if is_new and self._budget.halted:
            raise Stopped(self._budget.halted)
        party = chat.setting.names[chat.messages[number].seat]
        request = self._reader.request(question, chat.setting.space)
        try:
            call = await Journal(self._store, key, self._budget).ask(
                party, number, question, request
            )
        except Unanswered as error:
            if is_new:
                self._pool.failed(str(error))
            return None
        if is_new:
            self._pool.succeeded()
        return call

    def _key(self, chat: ChatToRead, number: int, question: str) -> str:
        """Hashes the question, so that a corrected or longer log pays only for what has changed."""
        reader = self._reader
        asked = digest([reader.identity, reader.version, chat.id, number, question])
        attempt = 0
        while read_calls(self._store, f"{asked}-{attempt + 1}"):
            attempt += 1
        key = f"{asked}-{attempt}"
        failed = self._has_ended(key) and read_calls(self._store, key)[-1].result != "reply"
        return f"{asked}-{attempt + 1}" if failed and self._options.retry_unknown else key

    def _has_ended(self, key: str) -> bool:
        return any(call.is_final for call in read_calls(self._store, key))
