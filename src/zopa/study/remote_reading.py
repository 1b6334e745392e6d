"""Having logs read by a remote reader, through a journal and a budget."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from zopa.calls import Call, Spend, Unanswered
from zopa.chat.questions import Questions
from zopa.document import usd
from zopa.errors import INTERRUPTED, InputError, Stopped
from zopa.progress import Progress, report
from zopa.readers import Message, Reading, Setting, unsure
from zopa.seats.readers import RemoteReader
from zopa.store import digest
from zopa.store.file import Writer, writing
from zopa.store.journal import Journal, every_call, read_calls
from zopa.store.plan import last_change
from zopa.study.budget import Ledger
from zopa.study.definition import Guard
from zopa.study.freeze import log_limit
from zopa.study.session import open_session


class Log(NamedTuple):
    """`known` are the readings that need not be asked for."""

    id: str
    setting: Setting
    messages: Sequence[Message]
    known: Mapping[int, Reading]


class Limits(NamedTuple):
    """Without a `budget`, the one that was last given holds."""

    budget: Decimal | None
    concurrency: int
    retry_unknown: bool


class Read(NamedTuple):
    """`readings` lacks the logs that were not finished when the work was `stopped`."""

    readings: dict[str, list[Reading]]
    calls: int
    spend: Spend
    stopped: str | None


def read_remotely(
    reader: RemoteReader,
    logs: Sequence[Log],
    folder: Path,
    limits: Limits,
    progress: Progress | None = None,
) -> Read:
    """The journal in `folder` keeps every answer, so none is paid for twice."""
    with ExitStack() as stack:
        session = stack.enter_context(open_session(()))
        stack.callback(lambda: session.run(reader.close(), lambda: None))
        _require_price(reader, limits.budget)
        store = stack.enter_context(writing(folder))
        earlier = last_change(store, "budget")
        budget = Decimal(earlier["value"]) if earlier and limits.budget is None else limits.budget
        _require_price(reader, budget)
        if budget is not None:
            log_limit(store, "budget", usd(budget))
        ledger = Ledger(budget, (call for _, call in every_call(store)))
        work = _Work(reader, store, ledger, limits, len(logs), progress)
        store.hold_space(limits.concurrency)
        with suppress(Stopped):
            session.run(work.run(logs), lambda: ledger.halt(INTERRUPTED))
        stopped = ledger.halted or INTERRUPTED if len(work.readings) < len(logs) else None
        return Read(work.readings, len(store.keys_of("calls")), ledger.spend, stopped)


def _require_price(reader: RemoteReader, budget: Decimal | None) -> None:
    if budget is not None and (advice := reader.without_price()):
        raise InputError(
            f"{reader.name}: its price is unknown, so a budget cannot be kept; {advice}"
        )


class _Work:
    def __init__(
        self,
        reader: RemoteReader,
        store: Writer,
        ledger: Ledger,
        limits: Limits,
        total: int,
        progress: Progress | None,
    ) -> None:
        self._reader, self._store, self._ledger, self._limits = reader, store, ledger, limits
        self._total, self._progress = total, progress
        self._checked: asyncio.Task[None] | None = None
        self._failed_in_a_row = 0
        self.readings: dict[str, list[Reading]] = {}

    async def run(self, logs: Sequence[Log]) -> None:
        queue = iter(logs)
        workers = (self._read_from(queue) for _ in range(self._limits.concurrency))
        for fault in await asyncio.gather(*workers, return_exceptions=True):
            if fault:  # raised only once the other replies are saved
                raise fault

    async def _read_from(self, queue: Iterator[Log]) -> None:
        """It goes on after a halt, since a later log may need nothing but saved answers."""
        for log in queue:
            try:
                self.readings[log.id] = await self._read(log)
            except Stopped as stop:
                self._ledger.halt(str(stop) or INTERRUPTED)
                continue
            except Exception as error:
                self._ledger.halt(str(error) or type(error).__name__)
                raise
            report(self._progress, "reading", len(self.readings), self._total)

    async def _read(self, log: Log) -> list[Reading]:
        questions, readings = Questions(log.setting), []
        for number, message in enumerate(log.messages):
            if number in log.known:
                reading = questions.standing.with_terms(message.seat, log.known[number])
                questions.hear(message, reading)
            else:
                question = questions.about(message, last=number == len(log.messages) - 1)
                if call := await self._ask(log, number, question):
                    truncated = call.cut_short == "truncated"
                    reading = questions.take(message, call.reply or "", truncated)
                else:
                    reading = unsure("the reader gave no answer")
                    questions.hear(message, reading)
            readings.append(reading)
        return readings

    async def _ask(self, log: Log, number: int, question: str) -> Call | None:
        key, reader = self._key(log, number, question), self._reader
        is_new = not self._has_ended(key)
        if is_new:
            if self._ledger.halted:
                raise Stopped(self._ledger.halted)
            # Not before it is needed: saved answers can be read again with no key or network.
            self._checked = self._checked or asyncio.create_task(reader.check())
            await self._checked
        journal = Journal(self._store, key, self._ledger)
        party = log.setting.names[log.messages[number].seat]
        request = reader.request(question, log.setting.space)
        try:
            call = await journal.ask(party, number, question, request)
        except Unanswered as error:
            self._failed_in_a_row += is_new
            if self._failed_in_a_row >= Guard.consecutive:
                self._ledger.halt(
                    f"{self._failed_in_a_row} readings in a row have failed (the last: {error})"
                )
            return None
        self._failed_in_a_row *= not is_new
        return call

    def _key(self, log: Log, number: int, question: str) -> str:
        """By what is asked, so that a correction or a longer log costs only what it changes."""
        reader = self._reader
        asked = digest([reader.identity, reader.version, log.id, number, question])
        attempt = 0
        while read_calls(self._store, f"{asked}-{attempt + 1}"):
            attempt += 1
        key = f"{asked}-{attempt}"
        failed = self._has_ended(key) and read_calls(self._store, key)[-1].result != "reply"
        return f"{asked}-{attempt + 1}" if failed and self._limits.retry_unknown else key

    def _has_ended(self, key: str) -> bool:
        return any(call.is_final for call in read_calls(self._store, key))
