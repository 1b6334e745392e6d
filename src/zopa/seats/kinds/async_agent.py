"""A user's async function or class, from a view to a move."""

import inspect
import json
from collections.abc import Awaitable, Callable, Sequence
from decimal import Decimal

from zopa.chat import READING_VERSION, ParsedReply, Style, narration, read_reply, write_reply
from zopa.episode import BLOCKED
from zopa.errors import Illegal
from zopa.game import Game
from zopa.protocol import PrivateView, View
from zopa.seats.blame import blame
from zopa.seats.code import checked_move, for_one_seat, is_async, takes_settings, unwrapped
from zopa.seats.kinds.chat_agent import KIND as CHAT
from zopa.seats.own import LIMIT_KEYS, CallLimits, OwnAnswer, OwnRequest
from zopa.seats.players import AnyPlayer, Ask, Remote, RemoteSeat, turn_count
from zopa.seats.spec import AgentKind, Spec
from zopa.seats.threads import on_agents_loop


class AsyncAgent(Remote):
    """Its moves are journaled in the form of a model's replies, and are read back like those."""

    kind = "async"

    def __init__(self, spec: Spec) -> None:
        assert spec.code is not None
        self.code, code = spec.code, spec.code.target
        given, self.keywords = spec.share_settings(LIMIT_KEYS, takes_settings(code))
        self.limits = CallLimits().updated(given)
        self.identity = {**spec.code_identity(self.keywords), "async": True}
        spec.version("reading", READING_VERSION)
        self.style = Style(scratchpad=False, verbatim=True)
        with blame(spec.label):  # wrong settings must show before any money is spent
            if inspect.isclass(unwrapped(code)):  # to make one may need a running loop
                inspect.signature(code).bind(**self.keywords)
            else:
                for_one_seat(code, self.keywords)

    def sit(self, view: View) -> RemoteSeat:
        return _AsyncSeat(self, view)

    def worst_calls(
        self, game: Game, seat: int, table: Sequence[AnyPlayer]
    ) -> list[Decimal | None]:
        return [self.limits.max_cost_usd] * turn_count(game, seat)

    def without_price(self) -> str | None:
        return self.limits.without_price()


class _AsyncSeat:
    def __init__(self, agent: AsyncAgent, view: View) -> None:
        self._agent, self._view, self._private = agent, view, PrivateView(view)
        self._decide: Callable[[View], Awaitable[object]] | None = None

    async def __call__(self, ask: Ask) -> ParsedReply:
        view = self._view
        request = OwnRequest(self._agent.limits, lambda: on_agents_loop(self._answer))
        call = await ask(narration.moves(view, view.new_events(self)), request)
        if call.response:
            version, words, gauss = json.loads(call.response)
            self._private.current().rng.setstate((version, tuple(words), gauss))
        try:
            return read_reply(call.reply or "", view, self._agent.style)
        except Illegal as blocked:  # the move is legal, so this is its mandate
            call.invalid = blocked.code
            return ParsedReply(BLOCKED)

    async def _answer(self) -> OwnAnswer:
        """A saved move drew numbers too, so the state of `rng` is saved with it."""
        agent, view = self._agent, self._private.current()
        agent.code.enter_directory()
        self._decide = self._decide or for_one_seat(agent.code.target, agent.keywords)
        before = view.rng.getstate()
        move = checked_move(await self._decide(view), self._view)
        after = view.rng.getstate()
        memo = None if after == before else json.dumps(after, separators=(",", ":"))
        return OwnAnswer(write_reply(move, self._view, agent.style), memo=memo)


def _is_async_agent(spec: Spec) -> bool:
    return spec.code is not None and is_async(spec.code.target) and not CHAT.claims(spec)


KIND = AgentKind(_is_async_agent, AsyncAgent)
