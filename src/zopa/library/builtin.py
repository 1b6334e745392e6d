"""The built-in games and studies, and finding a game however it is named."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zopa.document import Node, Shelf, read_document
from zopa.game import Game, parse_game

GameSource = str | Path | Mapping[str, Any] | Game

GAMES = Shelf("game", Path(__file__).parent / "games")
STUDIES = Shelf("study", Path(__file__).parent / "studies")


def resolve_game(node: Node, folder: Path) -> Game:
    """A game written out in place, a built-in name, or a path relative to `folder`."""
    if isinstance(node.value, Game):
        return node.value
    if node.is_mapping:
        return parse_game(node)
    path = GAMES.find(node, folder)
    return parse_game(read_document(path), path.stem)


def load_game(game: GameSource) -> Game:
    return resolve_game(Node(game, "game" if isinstance(game, Mapping) else ""), Path())
