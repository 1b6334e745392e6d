"""Declares a file's keys once, for both its reader and its JSON Schema.

A key is one field of a dataclass or a NamedTuple, with its shape, description and default:

    rounds: Annotated[int, whole(0, 100), "Each party moves once a round."] = 6
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

from zopa.document.node import Node, Word
from zopa.document.numbers import DECIMAL, plain

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Schema = Mapping[str, object]


class Shape(Generic[T_co]):
    """A reader of one value, and the schema of what it takes."""

    def __init__(self, read: Callable[[Node], T_co], schema: Schema) -> None:
        self.read, self.schema = read, schema

    def __call__(self, node: Node) -> T_co:
        return self.read(node)

    def with_schema(self, **keywords: object) -> Shape[T_co]:
        """Adds keywords to the schema alone, such as examples or a limit checked elsewhere."""
        return Shape(self.read, {**self.schema, **keywords})

    def named(self, name: str) -> Shape[T_co]:
        """The schema writes it out once, under this name, however often it is used."""
        return Shape(self.read, {"$ref": _NamedSchema(name, self.schema)})

    def deferred(self) -> Shape[Node]:
        """The same schema, with the value left unread because it depends on other keys."""
        return Shape(lambda node: node, self.schema)


# A name such as 2024 or `no` is read as it was typed, but an editor sees a number or a flag.
_SCALAR = {"type": ["string", "number", "boolean"]}

NAME = Shape(Node.name, _SCALAR)
TEXT = Shape(Node.text, _SCALAR)
PROSE = Shape(lambda node: node.text().strip(), _SCALAR)
FLAG = Shape(Node.flag, {"type": "boolean"})
NULL = Shape(lambda _: None, {"type": "null"})
FRACTION = Shape(Node.number, {"type": ["number", "string"], "pattern": f"^{DECIMAL.pattern}$"})
"""Exact, so it may be quoted where a float would lose digits."""


def whole(least: int | None = None, most: int | None = None) -> Shape[int]:
    return Shape(lambda node: node.whole(least, most), _bounded("integer", least, most))


def real(least: float | None = None, most: float | None = None) -> Shape[float]:
    return Shape(lambda node: float(node.number(least, most)), _bounded("number", least, most))


def decimal(least: float | None = None, most: float | None = None) -> Shape[Decimal]:
    return Shape(lambda node: node.decimal(least, most), _bounded("number", least, most))


def choice(words: Iterable[Word], kind: str) -> Shape[Word]:
    """`kind` is what an error calls the word."""
    valid = list(words)
    return Shape(lambda node: node.choice(valid, kind), {"enum": valid})


def either(read: Callable[[Node], T], *forms: Shape[Any]) -> Shape[T]:
    """A value with several forms, which `read` tells apart."""
    return Shape(read, {"anyOf": [form.schema for form in forms]})


def any_of(*forms: Shape[Any]) -> Shape[Node]:
    """A value with several forms, which is left as a node for its owner to tell apart."""
    return either(lambda node: node, *forms)


class Count(NamedTuple):
    """How many of something a file may give."""

    things: str
    least: int
    most: int

    def check(self, node: Node, count: int) -> None:
        if count < self.least:
            node.fail(f"too few {self.things}: {count} given, at least {self.least} needed")
        if count > self.most:
            node.fail(f"{count:,} {self.things} is over the limit of {self.most:,}")


def list_of(item: Shape[T], count: Count | None = None) -> Shape[list[T]]:
    def read(node: Node) -> list[T]:
        if count and node.is_list:
            count.check(node, len(node.value))
        return list(map(item.read, node.elements()))

    limits = {"minItems": count.least, "maxItems": count.most} if count else {}
    return Shape(read, {"type": "array", **limits, "items": item.schema})


def one_or_more(item: Shape[T]) -> Shape[list[T]]:
    return either(lambda node: list(map(item.read, node.one_or_more())), item, list_of(item))


def mapping_of(value: Shape[T], count: Count | None = None) -> Shape[dict[str, T]]:
    """A mapping whose keys are the user's own names."""

    def read(node: Node) -> dict[str, T]:
        entries = node.items()
        if count:
            count.check(node, len(entries))
        return {key: value.read(child) for key, child in entries.items()}

    limits = {"minProperties": count.least, "maxProperties": count.most} if count else {}
    return Shape(read, {"type": "object", **limits, "additionalProperties": value.schema})


class RecordShape(Shape[T]):
    """A mapping with fixed keys: the fields of `kind` that have a shape.

    Those with no default are required. A field `with_` stands for the key `with`.
    """

    def __init__(self, kind: type[T]) -> None:
        self.keys: dict[str, Shape[Any]] = {}
        self._fields: dict[str, str] = {}
        self.required: list[str] = []
        self.optional: list[str] = []
        parameters = inspect.signature(kind).parameters
        for field, hint in get_type_hints(kind, include_extras=True).items():
            if hasattr(hint, "__metadata__"):
                shape, description = hint.__metadata__
                name, default = field.removesuffix("_"), parameters[field].default
                self._fields[name] = field
                self.keys[name] = shape.with_schema(description=description, **_shown(default))
                has_default = default is not inspect.Parameter.empty
                (self.optional if has_default else self.required).append(name)
        super().__init__(
            lambda node: kind(**self.values(self.nodes(node))),
            object_schema(self.keys, self.required),
        )

    def nodes(self, node: Node) -> dict[str, Node]:
        return node.fields(self.required, self.optional)

    def values(self, given: Mapping[str, Node]) -> dict[str, Any]:
        """Keyword arguments for `kind`, from those of the given keys that are this record's."""
        own = (key for key in given if key in self.keys)
        return {self._fields[key]: self.keys[key].read(given[key]) for key in own}


def object_schema(keys: Mapping[str, Shape[Any]], required: Iterable[str] = ()) -> Schema:
    needed = list(required)
    return {
        "type": "object",
        **({"required": needed} if needed else {}),
        "additionalProperties": False,
        "properties": {name: shape.schema for name, shape in keys.items()},
    }


def deferred_object(keys: Mapping[str, Shape[Any]], required: Iterable[str] = ()) -> Shape[Node]:
    """A mapping whose keys are declared and read in several places."""
    return Shape(lambda node: node, object_schema(keys, required))


def schema_text(title: str, schema: Schema) -> str:
    """The JSON Schema of a whole file, which may name that schema under `$schema`."""
    definitions: dict[str, object] = {}

    def as_json(value: Schema) -> Any:
        return json.loads(json.dumps(value, default=reference))

    def reference(definition: _NamedSchema) -> str:
        definitions[definition.name] = as_json(definition.schema)
        return f"#/definitions/{definition.name}"

    root = as_json({"$schema": "http://json-schema.org/draft-07/schema#", "title": title, **schema})
    root.setdefault("patternProperties", {})[r"^\$schema$"] = {"type": "string"}
    return json.dumps(root | {"definitions": definitions}, indent=2) + "\n"


@dataclass(frozen=True)
class _NamedSchema:
    name: str
    schema: Schema


def _bounded(kind: str, least: float | None, most: float | None) -> Schema:
    keywords = {"type": kind, "minimum": least, "maximum": most}
    return {key: value for key, value in keywords.items() if value is not None}


def _shown(default: object) -> Schema:
    """The schema's `default` keyword, if a file could give that value."""
    if isinstance(default, Fraction):
        return {"default": plain(default)}
    return {"default": default} if isinstance(default, str | int | float) else {}
