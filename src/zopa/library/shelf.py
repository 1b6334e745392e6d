"""Finding a game or a study by its path or its built-in name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zopa.document import Node, fold, read_document, unknown
from zopa.game import Game, parse_game

GameSource = str | Path | Mapping[str, Any] | Game

_SHELVES = {"game": "games", "study": "studies"}


def builtin(kind: str) -> dict[str, Path]:
    """The files of the built-in `game`s or `study`s, by name."""
    folder = Path(__file__).parent / _SHELVES[kind]
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_file(kind: str, node: Node, folder: Path) -> Path:
    """A built-in name wins over a file of that name, which can be reached as `./name`."""
    name, shelf = node.name(), builtin(kind)
    path = shelf.get(fold(name), folder / name)
    if len(name) > 1000 or not (path.exists() or path.suffix):
        node.fail(f"{unknown(kind, name, shelf)}, and there is no such file")
    return path


def resolve_game(node: Node, folder: Path) -> Game:
    """A game written out in place, a built-in name, or a path relative to `folder`."""
    if isinstance(node.value, Game):
        return node.value
    if node.is_mapping:
        return parse_game(node)
    path = find_file("game", node, folder)
    return parse_game(read_document(path), path.stem)


def load_game(game: GameSource) -> Game:
    return resolve_game(Node(game, "game" if isinstance(game, Mapping) else ""), Path())
