"""The journal: a request is written down before it is made, and its answer before it is used."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from copy import copy
from datetime import UTC, datetime
from typing import Protocol

from zopa.calls import Call, CallRecord, Pause, RemoteRequest, Unanswered
from zopa.episode import Turn
from zopa.errors import InputError, Stopped
from zopa.store.episodes import stored_turn
from zopa.store.file import Store, Writer, encode


class CallGate(Protocol):
    """Decides when a call may be sent. Any method that waits may raise `Stopped`."""

    async def reserve(self, call: Call, request: RemoteRequest) -> None:
        """Returns once the call may go out and fits the budget, with its `reserved_usd` set."""

    def settle(self, call: Call, request: RemoteRequest) -> None:
        """Records how a reserved call has ended."""

    async def back_off(self, pause: Pause) -> None: ...

    def halt(self, reason: str) -> None: ...


def read_calls(store: Store, episode: str) -> list[Call]:
    return [Call.from_json(row) for _, row in store.rows("calls", f"{episode}/")]


def every_call(store: Store) -> Iterator[tuple[str, Call]]:
    """Every call with its episode's id, including those of unfinished episodes."""
    for key, row in store.rows("calls"):
        yield key.partition("/")[0], Call.from_json(row)


class Journal:
    """One episode's calls. Those that an earlier process saved are used before any is made.

    Usually the episode is simply played again, and must lead to the same prompts. One that was
    carried over from another version would not, so it is given its stored moves instead.
    """

    def __init__(self, store: Writer, episode: str, gate: CallGate) -> None:
        self._store, self._episode, self._gate = store, episode, gate
        saved = read_calls(store, episode)
        carried = store.get("carried", episode) if saved else None
        self._carried_calls = carried["calls"] if carried else 0
        self._carried_turns = saved[self._carried_calls - 1].turn if self._carried_calls else 0
        self._past = [c for c in saved if c.turn < self._carried_turns and c.result == "reply"]
        self._saved = iter([call for call in saved if call.turn >= self._carried_turns])
        self._count, self._turns_seen = len(saved), 0
        self._last_saved_turn = saved[-1].turn if saved else 0
        self._this_turn: list[Call] = []

    def keep_prompt(self, party: str, system_prompt: str) -> None:
        """Saves the system prompt with which a seat begins the episode."""
        if not self._count:
            self._store.put("prompts", f"{self._episode}/{party}", encode(system_prompt))

    def keep_moves(self, turns: Sequence[Turn]) -> None:
        """Saves the turns so far with the next call, since another version may not repeat them."""
        for number in range(self._turns_seen, len(turns)):
            key = f"{self._episode}/{number:06}"
            if number >= self._last_saved_turn or not self._store.get("moves", key):
                seat, move, scratchpad, invalid, *_ = turns[number]
                self._store.put("moves", key, encode([seat, *move, scratchpad, invalid]))
        self._turns_seen = len(turns)

    def carried_turn(self, number: int) -> Turn | None:
        """The turn as another version played it, if it did. Raises `Unanswered` if that is lost."""
        if number < self._carried_turns:
            for _, row in self._store.rows("moves", f"{self._episode}/{number:06}"):
                if row is None:
                    raise Unanswered("its earlier moves could not be recovered", by_service=False)
                return stored_turn(row)
        return None

    async def ask(self, party: str, turn: int, prompt: str, request: RemoteRequest) -> Call:
        """The call that holds the reply. Raises `Unanswered` or `Stopped` if there is none."""
        if turn < self._carried_turns:
            return self._past_reply(turn, request.reader)
        for saved in self._saved:
            if saved.number < self._carried_calls:
                if (saved.turn, saved.reader) != (turn, request.reader):
                    continue  # this version needs fewer calls for the turn
            elif (saved.turn, saved.prompt) != (turn, prompt):
                raise InputError(
                    f"turn {turn} no longer leads to the prompt of its saved call; a scripted seat"
                    " must take its randomness from view.rng alone"
                )
            self._this_turn.append(saved)
            if _holds_reply(saved):
                return saved
        while True:
            call = await self._attempt(Call(party, turn, prompt, reader=request.reader), request)
            if _holds_reply(call):
                return call
            await self._gate.back_off(request.before_retry(call))

    def end_turn(self) -> list[CallRecord]:
        """The turn's calls, which are saved again with how their replies were read."""
        calls, self._this_turn = self._this_turn, []
        for call in calls:
            self._put(call)
        return [call.to_json() for call in calls]

    async def commit(self) -> None:
        await asyncio.sleep(0)  # lets the other episodes join this commit
        try:
            self._store.commit()
        except Stopped as stop:
            self._gate.halt(str(stop))
            raise

    def _past_reply(self, turn: int, reader: str | None) -> Call:
        """A seat that asks more often than it once did hears its last reply again, for nothing."""
        replies = [call for call in self._past if (call.turn, call.reader) == (turn, reader)]
        if not replies:
            raise Unanswered("one of its earlier turns has no saved reply", by_service=False)
        if len(replies) > 1:
            self._past.remove(replies[0])
        return copy(replies[0])

    async def _attempt(self, call: Call, request: RemoteRequest) -> Call:
        call.number, call.started = self._count, datetime.now(UTC).isoformat("T", "milliseconds")
        await request.prepare(call)
        if request.repeatable:
            return await self._await_answer(call, request)
        await self._gate.reserve(call, request)
        try:
            self._put(call)
            await self.commit()
        except Stopped:
            call.result = "halt"  # it was never sent
            self._gate.settle(call, request)
            raise
        self._count += 1
        self._this_turn.append(call)
        start = time.perf_counter()
        try:
            if call.result == "sent":
                await request.send(call)
                call.latency_s = round(time.perf_counter() - start, 4)
        finally:  # nothing may come between a paid reply and the disk
            if call.charge == "released":
                call.cost_usd = "0"
            self._gate.settle(call, request)
            self._put(call)
            await self.commit()
        return call

    async def _await_answer(self, call: Call, request: RemoteRequest) -> Call:
        """Makes a free call. It reserves nothing, so a spent budget does not stop it."""
        start = time.perf_counter()
        await request.send(call)
        call.latency_s, call.cost_usd = round(time.perf_counter() - start, 4), "0"
        self._count += 1
        self._this_turn.append(call)
        self._put(call)
        await self.commit()
        return call

    def _put(self, call: Call) -> None:
        self._store.put("calls", f"{self._episode}/{call.number:06}", encode(call.to_json()))


def _holds_reply(call: Call) -> bool:
    """Whether the call was answered. Raises `Unanswered` if it has ended the episode."""
    if call.result == "sent":
        raise Unanswered("the process ended while a call was in flight", by_service=False)
    if call.result in ("lost", "rejected", "refused", "exhausted"):
        raise Unanswered(call.error or call.result)
    return call.result == "reply"
