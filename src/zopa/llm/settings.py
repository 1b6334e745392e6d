"""What can be set on a model seat."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from zopa.document import Node, read_text, unknown

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
SECTIONS = ("setting", "persona", "issues", "sheet", "rules", "reply_format")
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class ModelSettings:
    """`prompt` holds the template's text, and `price` USD a million tokens, as decimals in text."""

    model: str
    base_url: str | None = None
    max_tokens: int = 4096
    temperature: float | None = None
    reasoning: str | None = None
    service_tier: str = "standard"
    scratchpad: bool = True
    structured: str = "schema"
    retries: int = 1
    service_retries: int = 6
    persona: str | None = None
    prompt: str | None = None
    timeout: float = 300.0
    offline_wait: float = 60.0
    max_input_tokens: int = 100_000
    price: dict[str, str] | None = None

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0].lower()

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]


MODEL_KEYS = tuple(field.name for field in fields(ModelSettings))[1:]


def parse_settings(model: str, given: Mapping[str, Node], folder: Path) -> ModelSettings:
    readers: dict[str, Callable[[Node], Any]] = {
        "base_url": _address,
        "max_tokens": lambda node: node.whole(1, 10**7),
        "temperature": lambda node: float(node.number(0, 2)),
        "reasoning": lambda node: node.choice(_EFFORTS, "effort"),
        "service_tier": lambda node: node.choice(("standard", "flex", "priority"), "tier"),
        "scratchpad": Node.flag,
        "structured": lambda node: node.choice(("schema", "text"), "kind of output"),
        "retries": lambda node: node.whole(0, 10),
        "service_retries": lambda node: node.whole(0, 100),
        "persona": Node.text,
        "prompt": lambda node: _template(folder / node.name()),
        "timeout": lambda node: float(node.number(0.01, 86_400)),
        "offline_wait": lambda node: float(node.number(0, 10**6)),
        "max_input_tokens": lambda node: node.whole(1, 10**8),
        "price": _price,
    }
    return ModelSettings(model, **{key: readers[key](node) for key, node in given.items()})


def _address(node: Node) -> str:
    try:
        url = urlsplit(node.name())
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        node.fail("expected an address such as http://127.0.0.1:8080/v1")
    if url.username or url.query:
        node.fail("an address is stored, so it may hold no password or query; keys go in .env")
    return node.name().rstrip("/")


def _template(path: Path) -> str:
    text = read_text(path)
    for match in PLACEHOLDER.finditer(text):
        if match[1] not in SECTIONS:
            line = text.count("\n", 0, match.start()) + 1
            Node(text, str(path), line=line).fail(unknown("placeholder", match[1], SECTIONS))
    return text


def _price(node: Node) -> dict[str, str]:
    if not node.is_mapping:
        parts = node.text().split("/")
        if len(parts) != 2:
            node.fail("expected USD a million tokens, as {input: 0.4, output: 1.6} or 0.4/1.6")
        node = node.holding({"input": parts[0], "output": parts[1]})
    given = node.fields(("input", "output"), ("cache_read", "cache_write"))
    return {key: f"{rate.decimal(0).normalize():f}" for key, rate in sorted(given.items())}
