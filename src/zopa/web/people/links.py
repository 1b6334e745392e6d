"""The secret behind a run's links, in a file of its own so that it is never published."""

import hmac
import json
import secrets
from base64 import b32encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, get_args

from zopa.document import read_document
from zopa.files import replacing

LinkKind = Literal["private", "open"]
LINK_KINDS: tuple[LinkKind, ...] = get_args(LinkKind)

_FILE = "links.json"


@dataclass
class Links:
    """All that a server needs, besides the run, to go on where the last one stopped.

    With the same `port`, open pages reconnect. `held` is true while the host keeps tables from
    starting. `serving` is left true by a server that is killed.
    """

    folder: Path
    secret: str = field(default_factory=lambda: secrets.token_hex(32))
    port: int = 0
    kind: LinkKind = "private"
    held: bool = False
    serving: bool = False

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / _FILE).exists():
            return cls(folder)
        given = read_document(folder / _FILE).fields(
            ("secret", "port", "kind"), ("held", "serving")
        )
        return cls(
            folder,
            given["secret"].name(),
            given["port"].whole(0, 65_535),
            given["kind"].choice(LINK_KINDS, "kind of links"),
            **{key: given[key].flag() for key in ("held", "serving") if key in given},
        )

    def save(self) -> None:
        saved = {key: value for key, value in vars(self).items() if key != "folder"}
        with replacing(self.folder / _FILE) as draft:
            draft.chmod(0o600)
            draft.write_text(json.dumps(saved))

    @property
    def open_token(self) -> str | None:
        return self.token("door") if self.kind == "open" else None

    def token(self, name: str) -> str:
        """120 bits, in letters and digits that survive a chat program and being read aloud."""
        signature = hmac.digest(self.secret.encode(), name.encode(errors="replace"), "sha256")
        return b32encode(signature[:15]).decode().lower()
