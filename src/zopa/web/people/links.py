"""The secret behind a run's links, in a file of its own so that it is never published."""

import hmac
import json
import secrets
from base64 import b32encode
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self, get_args

from zopa.document import read_document
from zopa.files import replacing

LinkKind = Literal["private", "open"]
LINK_KINDS: tuple[LinkKind, ...] = get_args(LinkKind)

_FILE = "links.json"


@dataclass
class Links:
    """`port` is kept so that open pages reconnect when the run is served again."""

    secret: str = field(default_factory=lambda: secrets.token_hex(32))
    port: int = 0
    kind: LinkKind = "private"

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / _FILE).exists():
            return cls()
        given = read_document(folder / _FILE).fields(("secret", "port", "kind"))
        return cls(
            given["secret"].name(),
            given["port"].whole(0, 65_535),
            given["kind"].choice(LINK_KINDS, "kind of links"),
        )

    def save(self, folder: Path) -> None:
        with replacing(folder / _FILE) as draft:
            draft.chmod(0o600)
            draft.write_text(json.dumps(asdict(self)))

    def token(self, name: str) -> str:
        """120 bits, in letters and digits that survive a chat program and being read aloud."""
        signature = hmac.digest(self.secret.encode(), name.encode(), "sha256")
        return b32encode(signature[:15]).decode().lower()
