"""What can be set about a conversation, whoever holds it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from zopa.document import Node, read_text, unknown
from zopa.document.shapes import FLAG, NAME, TEXT, RecordShape, real, whole

PROMPT_VERSION = 3
"""A label for runs, raised whenever the words of a conversation change."""
READING_VERSION = 2
"""A label for runs, raised whenever some reply would be read as another move."""

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
SECTIONS = ("setting", "persona", "issues", "sheet", "rules", "reply_format")


@dataclass(frozen=True)
class Style:
    """`prompt` holds the text of a template.

    `verbatim` is for replies that `write_reply` made from a move: their messages hold no reasoning.
    With a `reader`, the replies are plain talk.
    """

    scratchpad: Annotated[bool, FLAG, "Whether to ask for private notes."] = True
    retries: Annotated[int, whole(0, 10), "Further tries after an invalid reply."] = 1
    persona: Annotated[str | None, TEXT, "Added to the system prompt."] = None
    prompt: Annotated[str | None, NAME, "A template file for the system prompt."] = None
    mandate: Annotated[float | None, real(), "Blocks any deal with a lower surplus."] = None
    verbatim: bool = False
    reader: Literal["rules", "remote"] | None = None


STYLE = RecordShape(Style)
STYLE_KEYS = tuple(STYLE.keys)


def parse_style(given: Mapping[str, Node], folder: Path) -> Style:
    """Of a seat's settings, it reads those in `STYLE_KEYS`."""
    style = Style(**STYLE.values(given))
    return replace(style, prompt=_template(folder / style.prompt)) if style.prompt else style


def _template(path: Path) -> str:
    text = read_text(path)
    for match in PLACEHOLDER.finditer(text):
        if match[1] not in SECTIONS:
            line = text.count("\n", 0, match.start()) + 1
            Node(text, str(path), line=line).fail(unknown("placeholder", match[1], SECTIONS))
    return text
