"""Built-in games and studies, and the generators."""

from zopa.library.generators import GENERATORS, MAX_FAMILIES, generate
from zopa.library.shelf import GameSource, builtin, find_file, load_game, resolve_game

__all__ = [
    "GENERATORS",
    "MAX_FAMILIES",
    "GameSource",
    "builtin",
    "find_file",
    "generate",
    "load_game",
    "resolve_game",
]
