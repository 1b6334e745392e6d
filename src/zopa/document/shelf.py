"""Built-in documents, which users give by name in place of a path."""

from pathlib import Path
from typing import NamedTuple

from zopa.document.names import fold, unknown
from zopa.document.node import Node
from zopa.document.parse import read_document

_LONGEST_PATH = 1_000


class Shelf(NamedTuple):
    """The built-in YAML files of one kind."""

    kind: str
    folder: Path

    def files(self) -> dict[str, Path]:
        return dict(sorted((path.stem, path) for path in self.folder.glob("*.yaml")))

    def descriptions(self) -> dict[str, str]:
        documents = ((name, read_document(path)) for name, path in self.files().items())
        return {name: each.items()["description"].text().strip() for name, each in documents}

    def find(self, node: Node, folder: Path = Path()) -> Path:
        """A built-in name wins over a file of that name, which can be reached as `./name`."""
        name, files = node.name(), self.files()
        path = files.get(fold(name), folder / name)
        if len(name) > _LONGEST_PATH or not (path.exists() or path.suffix):
            node.fail(f"{unknown(self.kind, name, files)}, and there is no such file")
        return path
