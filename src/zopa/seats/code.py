"""Calling a user's function, class or object, and checking the move that it gives."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from pickle import PickleError
from typing import Any

from zopa.document import Node, quote
from zopa.errors import InputError
from zopa.protocol import Move, View

Keywords = Mapping[str, object]


def unwrapped(code: Any) -> Any:
    return code.func if isinstance(code, partial) else code


def takes_settings(code: Any) -> Any:
    """What is called with an agent's settings: its class, or else the function that moves."""
    return code if inspect.isclass(unwrapped(code)) else getattr(code, "move", code)


def is_async(code: Any) -> bool:
    """Whether what decides its moves is declared with `async def`."""
    inner = unwrapped(code)
    if hasattr(inner, "move"):
        return inspect.iscoroutinefunction(inner.move)
    call = inspect.getattr_static(inner, "__call__", None)
    return inspect.iscoroutinefunction(inner) or inspect.iscoroutinefunction(call)


def for_one_seat(code: Any, keywords: Keywords) -> Callable[[View], Any]:
    """A new instance of a class, or a copy of an object, so that no other seat shares its state.

    The keywords go to the class's constructor, or else to the function.
    """
    keywords = Node(keywords, "settings").data()  # with lists and dicts of its own
    if inspect.isclass(unwrapped(code)):
        agent = code(**keywords)
        decide: Callable[[View], Any] = getattr(agent, "move", agent)
    else:
        agent = _copied(code)
        decide = partial(getattr(agent, "move", agent), **keywords)
    inspect.signature(decide).bind("view")
    return decide


def checked_move(move: object, view: View) -> Move:
    if inspect.iscoroutine(move):
        move.close()
        raise InputError("returned a coroutine; await it, in an agent declared with `async def`")
    if not isinstance(move, Move):
        raise InputError(f"returned {quote(move)}, not a move such as view.accept(offer)")
    view.board.check(move.action, move.offer_id)
    return Move(
        move.action,
        view.space.allowed(view.space.checked(move.deal)) if move.action == "propose" else None,
        move.offer_id if move.action in ("accept", "reject") else None,
        None if move.message is None else Node(move.message, "message").text(),
    )


def _copied(agent: Any) -> Any:
    try:
        return deepcopy(agent)
    except (TypeError, PickleError) as error:
        raise InputError(
            f"it cannot be copied for each seat ({error}); give its class, or a function"
        ) from None
