"""An agent as it was named, and the kinds of agent that such a name may stand for."""

import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from zopa.chat import PROMPT_VERSION, READING_VERSION, STYLE_KEYS, Style, parse_style
from zopa.document import Node, fold
from zopa.providers import DEFAULTS_VERSION, ModelSettings, parse_settings
from zopa.seats.code import Keywords, unwrapped
from zopa.seats.loading import Code
from zopa.seats.players import AnyPlayer, Identity, SeatKind
from zopa.seats.sources import FINGERPRINT_VERSION, digest_of_object

Part = Literal["script", "prompt", "reading", "defaults", "fingerprint", "reader"]
Versions = dict[Part, int]
"""The version of each part of zopa that shapes an agent's play."""

HTTP = "an agent behind HTTP"
"""The name of an agent whose settings give a `url`, and no `model`."""


@dataclass(frozen=True)
class Spec:
    """`versions` gathers the versions of the parts of zopa that the agent is made from."""

    label: str
    name: str
    settings: Node
    folder: Path = Path()
    base_url: str | None = None
    code: Code | None = None
    in_browser: bool = False
    versions: Versions = field(default_factory=dict, init=False)

    def version(self, part: Part, version: int) -> int:
        """Notes the version of a part that the agent plays with, and gives it back."""
        self.versions[part] = version
        return version

    def style(self, given: Mapping[str, Node]) -> Style:
        """The style of the seat's conversation, read from its settings."""
        self.versions.update({"prompt": PROMPT_VERSION, "reading": READING_VERSION})
        return parse_style(given, self.folder)

    def model_settings(self, given: Mapping[str, Node]) -> ModelSettings:
        """A model without a `base_url` of its own takes the one that was given for all."""
        self.versions["defaults"] = DEFAULTS_VERSION
        shared = {} if self.base_url is None else {"base_url": Node(self.base_url, "base_url")}
        return parse_settings(self.name, {**shared, **given})

    def share_settings(
        self, ours: Sequence[str], function: Callable[..., object]
    ) -> tuple[dict[str, Node], Keywords]:
        """Splits the settings into `ours` and the keywords for a user's function or class.

        The function also gets any of `ours`, and `version`, for which it has a parameter.
        """
        named = inspect.signature(function).parameters if callable(function) else {}
        takes_any = any(each.kind is each.VAR_KEYWORD for each in named.values())
        withheld = ours if takes_any else (*ours, "version")
        settings = self.settings.items().items()
        given = {
            fold(key): node for key, node in settings if fold(key) in ours and not node.is_null
        }
        keywords = {k: node.data() for k, node in settings if fold(k) not in withheld or k in named}
        return given, keywords

    def code_identity(self, keywords: Keywords) -> Identity:
        """Its name, its source, the settings that it is given, and any version that it declares.

        Limits that only zopa reads shape no move, so they may change when a run is resumed.
        """
        assert self.code is not None
        code = self.code
        self.versions["fingerprint"] = FINGERPRINT_VERSION
        identity = {
            "code": code.name,
            "source": digest_of_object(code.target) if code.source is None else code.source,
            "settings": json.loads(json.dumps(keywords, default=_described)),
        }
        settings = {fold(key): node for key, node in self.settings.items().items()}
        declared = getattr(unwrapped(code.target), "version", None)
        if "version" in settings and not settings["version"].is_null:
            identity["version"] = settings["version"].text()
        elif isinstance(declared, str | int | float):
            identity["version"] = str(declared)
        return identity


def is_address(name: str) -> bool:
    return fold(name).startswith(("http://", "https://"))


def _described(setting: object) -> str:
    """A setting that is not JSON. An object's address changes from one process to the next."""
    text = re.sub(r" at 0x\w+", "", repr(setting))
    return f"{text} {digest_of_object(setting)}" if callable(setting) else text


def stored_style(identity: Identity, kind: SeatKind) -> Style:
    """The style that a stored agent was given, or the usual one if it held no conversation."""
    if kind not in ("chat", "model"):
        return Style(mandate=identity.get("mandate"), verbatim=True)
    reader = identity.get("reader")
    return Style(
        **{key: identity[key] for key in STYLE_KEYS if key in identity},
        reader=reader and ("rules" if reader == "rules" else "remote"),
    )


@dataclass(frozen=True)
class AgentKind:
    """Declared in a file under `kinds/`. A `fallback` gets what no other kind `claims`."""

    claims: Callable[[Spec], bool]
    make: Callable[[Spec], AnyPlayer]
    fallback: bool = False
