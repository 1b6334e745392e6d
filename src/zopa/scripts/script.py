"""How a built-in script is declared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from zopa.document import Node
from zopa.protocol import Move, View


class Player(Protocol):
    def move(self, view: View) -> Move: ...


@dataclass(frozen=True)
class Script:
    """`make` takes a seat's view and the settings, and gives a player for one episode.

    Only a reference player `sees_all`: its `make` is handed the whole game instead. `version`
    labels the runs that a script plays in, so increase it whenever the script's moves change.
    One that says more than a line or two gives `message_bytes`, which a model will pay to read.
    """

    name: str
    summary: str
    make: Callable[..., Player]
    settings: Mapping[str, Callable[[Node], object]] = field(default_factory=dict)
    sees_all: bool = False
    version: int = 1
    message_bytes: int = 0
