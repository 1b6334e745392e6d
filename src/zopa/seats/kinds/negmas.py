"""An agent of NegMAS, or one from the ANAC competitions, as `negmas:NAME`. It is a script."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.metadata import version
from typing import Any, Literal, get_args

import numpy as np

from zopa.document import fold, unknown
from zopa.document.shapes import Shape, choice
from zopa.errors import InputError, needs
from zopa.game import Game
from zopa.protocol import Move, View
from zopa.scripts.market import sit_at_tables
from zopa.seats.blame import blame
from zopa.seats.code import Keywords
from zopa.seats.players import Scripted, Strategy
from zopa.seats.spec import AgentKind, Spec

MAX_DEALS = 100_000
"""These agents list every deal, and most of them sort the list."""

ADAPTER_VERSION = 1

Clock = Literal["zopa", "negmas"]
_CLOCK: Shape[Clock] = choice(get_args(Clock), "clock")

NATIVE, ANAC = "negmas.sao", "negmas_negolog"
_BUILDING_BLOCKS = ("SAO", "Controlled", "Meta", "UtilBased", "Negolog", "Acceptor")
_ONE_AT_A_TIME = threading.RLock()
_SEED = random.Random.seed


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """These agents draw from `random` and `numpy.random`, so both are seeded, and then restored.

    A `random.Random()` that this thread makes meanwhile is seeded too.
    """
    from unittest.mock import patch

    thread = threading.get_ident()

    def seed_from_ours(generator: random.Random, a: Any = None, version: int = 2) -> None:
        ours = a is None and threading.get_ident() == thread
        _SEED(generator, random.getrandbits(64) if ours else a, version)

    with _ONE_AT_A_TIME, patch.object(random.Random, "seed", seed_from_ours):
        python, numpy = random.getstate(), np.random.get_state()
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


def negotiators(package: str) -> dict[str, type]:
    """The package's agents that can play by themselves, by their folded names."""
    with needs("negmas"), seeded(0):
        module = import_module(package)
    names = (name for name in dir(module) if not any(part in name for part in _BUILDING_BLOCKS))
    found = {fold(name): getattr(module, name) for name in names}
    return {
        name: each
        for name, each in found.items()
        if isinstance(each, type) and hasattr(each, "propose") and hasattr(each, "join")
    }


def _find(spec: Spec) -> tuple[str, type]:
    """The ANAC agents take seconds to import, so they are looked through last."""
    name = spec.name.partition(":")[2]
    known: list[str] = []
    for package in (NATIVE, ANAC):
        agents = negotiators(package)
        if agent := agents.get(fold(name)):
            return package, agent
        known[:0] = [each.__name__ for each in agents.values()]
    return spec.settings.fail(unknown("NegMAS agent", name, known))


def _make(spec: Spec) -> Scripted:
    package, agent = _find(spec)
    given = spec.settings.items()
    clock: Clock = _CLOCK(given.pop("clock")) if "clock" in given else "zopa"
    keywords = {key: node.data() for key, node in given.items()}
    with blame(spec.label), seeded(0):
        agent(**keywords)  # wrong settings must show before any money is spent
    spec.version("script", ADAPTER_VERSION)
    packages = ("negmas", "negmas-negolog") if package == ANAC else ("negmas",)
    identity = {
        "negmas": agent.__name__,
        "packages": {name: version(name) for name in packages},
        "settings": {**keywords, "clock": clock},
    }
    check = partial(_check, spec.label, package == ANAC)
    sit = partial(_sit, spec.label, agent, keywords, clock, check)
    return Scripted(identity, partial(sit_at_tables, sit, spec.name), check=check)


def _check(label: str, bilateral: bool, game: Game) -> None:
    if game.space.size > MAX_DEALS:
        raise InputError(
            f"agent {label} cannot play {game.name}: it lists every deal, and the game has"
            f" {game.space.size:,}, which is over the limit of {MAX_DEALS:,}"
        )
    if bilateral and len(game.parties) > 2 and not game.threads:
        raise InputError(
            f"agent {label} cannot play {game.name}: it faces one counterpart, and the game has"
            f" {len(game.parties)} parties"
        )


def _sit(
    label: str,
    agent: type,
    keywords: Keywords,
    clock: Clock,
    check: Callable[[Game], None],
    game: Game,
    view: View,
) -> Strategy:
    from zopa.seats.negmas_table import NegmasTable

    check(game)
    with blame(label), seeded(view.rng.getrandbits(32)):
        table = NegmasTable(view, agent, keywords, own_clock=clock == "negmas")

    def strategy(view: View) -> Move:
        place = f"{label}, as {view.names[view.seat]} in round {view.round + 1}"
        with blame(place), seeded(view.rng.getrandbits(32)):
            return table.move()

    return strategy


KIND = AgentKind(
    lambda spec: spec.code is None and fold(spec.name.partition(":")[0]) == "negmas", _make
)
