"""Parses YAML, JSON and JSON Lines into nodes, and explains common syntax errors."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from zopa.document.commas import cut_in_list, cut_in_mapping, cut_in_two
from zopa.document.decoding import read_text
from zopa.document.names import LOOK_ALIKE, character_name
from zopa.document.node import Bare, Entries, Node
from zopa.document.text import quote
from zopa.errors import InputError

MAX_VALUES = 3_000_000
MAX_DEPTH = 100
MAX_CHARACTERS = 100_000_000

_JSON = json.JSONDecoder(
    object_pairs_hook=Entries, parse_float=Bare, parse_int=Bare, parse_constant=Bare
)
_CONTENT = re.compile(r"\S")
_RECORD_LINE = re.compile(r"\{.*+(?=\n+\{|\s*\Z)")
_IN_INDENT = re.compile(rf"^[ -]*{LOOK_ALIKE.pattern}", re.MULTILINE)
_INDENT = re.compile(rf"-?(?=\s)({LOOK_ALIKE.pattern})")
_PASTED = {"^```": "is a code fence; remove it"}
_YAML_SLIPS = {**_PASTED, r"^ *\t": "starts with a tab; indent with spaces"}
_JSON_SLIPS = {
    **_PASTED,
    r",\s*[\]}]": "has a comma before a closing bracket",
    r":\s*-?\d+,\d": "has a comma inside a number; write it as 1200 or 0.5",
    r"^\s*(//|/\*|#)": "is a comment, and JSON has no comments",
}


def read_document(path: Path) -> Node:
    """One JSON document if the name ends in `.json`, else one YAML document."""
    text = read_text(path)
    if path.suffix.lower() != ".json":
        return _without_schema(_yaml(text, str(path)))
    first, *others = _json_values(text, str(path))
    if others:
        others[0].fail("a second JSON value, where one was expected")
    return _without_schema(Node(first.value, first.source))


def read_records(path: Path) -> Iterator[Node]:
    """The records of a file that holds one JSON object, a list of them, or JSON Lines."""
    for value in _json_values(read_text(path, max_bytes=None), str(path)):
        yield from value.one_or_more()


def _without_schema(root: Node) -> Node:
    """Drops the key `$schema`, which only editors use."""
    if root.is_mapping:
        root.value = Entries(pair for pair in root.value if pair[0] != "$schema")
    return root


def _slip(text: str, at: int, slips: dict[str, str]) -> str:
    """The likely reason for a syntax error, from the lines around it."""
    start = text.rfind("\n", 0, max(text.rfind("\n", 0, at), 0)) + 1
    end = text.find("\n", at)
    end = len(text) if end < 0 else end
    for pattern, advice in slips.items():
        if found := re.compile(pattern, re.MULTILINE).search(text, start, end):
            return f" (line {_line_of(text, found.start())} {advice})"
    # A wrong indent can go unnoticed until many lines later.
    if found := LOOK_ALIKE.search(text, start, end) or _IN_INDENT.search(text, 0, start):
        advice = f"has {character_name(found[0][-1])}; use a plain space"
        return f" (line {_line_of(text, found.start())} {advice})"
    return ""


def _line_of(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def _json_values(text: str, source: str) -> Iterator[Node]:
    found = _CONTENT.search(text)
    if not found:
        raise InputError(f"{source}: the file is empty")
    line, counted = 1, 0
    while found:
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, end = _JSON.raw_decode(text, counted)
            _check_depth(value)
        except json.JSONDecodeError as error:
            raise InputError(f"{source}, {_json_fault(error, counted)}") from None
        except RecursionError:
            raise InputError(f"{source}, line {line}: nested too deeply") from None
        yield Node(value, source, line=line)
        found = _CONTENT.search(text, end)


def _json_fault(error: json.JSONDecodeError, start: int) -> str:
    """The place and the cause, for a value that begins at `start`."""
    text = error.doc
    record = _RECORD_LINE.match(text, start)
    # In JSON Lines the parser reads on into the next record, and would blame that one.
    if record and error.pos >= record.end():
        return f"line {_line_of(text, start)}: not valid JSON: the line ends before its record does"
    rest = text[error.pos : error.pos + 20].partition("\n")[0]
    cause = error.msg.removesuffix(" at") + (f" at {quote(rest)}" if rest else "")
    if error.pos == start and text[start] == ",":
        cause = "a comma follows the record; JSON Lines has one record a line, and no commas"
    slip = _slip(text, error.pos, _JSON_SLIPS)
    return f"line {error.lineno}, column {error.colno}: not valid JSON: {cause}{slip}"


def _check_depth(value: object) -> None:
    """Refuses nesting that the parser accepts, but that would overflow later recursive code."""
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [each for outer in level if isinstance(outer, list | tuple) for each in outer]
        if not level:
            return
    raise RecursionError


class _Extent(NamedTuple):
    """How large a YAML value would be with every alias written out."""

    values: int
    characters: int
    depth: int


def _extent_around(parts: list[_Extent], source: str) -> _Extent:
    whole = _Extent(
        1 + sum(part.values for part in parts),
        sum(part.characters for part in parts),
        max((1 + part.depth for part in parts), default=0),
    )
    if whole.values > MAX_VALUES:
        raise InputError(f"{source}: over the limit of {MAX_VALUES:,} values")
    if whole.characters > MAX_CHARACTERS:
        raise InputError(f"{source}: its aliases stand for over {MAX_CHARACTERS:,} characters")
    if whole.depth > MAX_DEPTH:
        raise RecursionError
    return whole


def _refuse_slips(raw: Any, is_mapping: bool, source: str) -> None:
    """Refuses valid YAML that does not mean what it seems to: split numbers and false indents."""

    def refuse(at: Any, cause: str) -> None:
        Node(None, source, line=at.start_mark.line + 1).fail(cause)

    if raw.flow_style:
        if is_mapping and any(isinstance(key.value, list) for key, _ in raw.value):
            advice = 'put a template in quotes, as "{{name}}"'
            refuse(raw, f"a key cannot be a mapping or a list; {advice}")
        if halves := (cut_in_mapping if is_mapping else cut_in_list)(raw.value):
            refuse(halves[0], cut_in_two(quote(",".join(half.value for half in halves))))
    elif is_mapping:
        for key, _ in raw.value:
            if isinstance(key.value, str) and not key.style and (found := _INDENT.match(key.value)):
                refuse(key, f"it is indented with {character_name(found[1])}; use plain spaces")


def _yaml(text: str, source: str) -> Node:
    from ruamel.yaml import YAML, MappingNode, ScalarNode
    from ruamel.yaml.error import YAMLError

    # An alias shares its anchor's value, so a few that stand for billions are never expanded.
    made: dict[int, tuple[Any, _Extent] | None] = {}

    def convert(raw: Any, line: int) -> tuple[Node, _Extent]:
        if id(raw) not in made:
            made[id(raw)] = None
            made[id(raw)] = build(raw)
        if (found := made[id(raw)]) is None:
            raise InputError(f"{source}, line {raw.start_mark.line + 1}: an alias contains itself")
        return Node(found[0], source, line=line), found[1]

    def build(raw: Any) -> tuple[Any, _Extent]:
        if isinstance(raw, ScalarNode):
            return raw.value if raw.style else Bare(raw.value), _Extent(1, len(raw.value), 0)
        _refuse_slips(raw, isinstance(raw, MappingNode), source)
        if isinstance(raw, MappingNode):
            parts = [
                convert(each, pair[0].start_mark.line + 1) for pair in raw.value for each in pair
            ]
            pairs = zip(parts[::2], parts[1::2], strict=True)
            value: Any = Entries((key.text(), child) for (key, _), (child, _) in pairs)
        else:
            parts = [convert(child, child.start_mark.line + 1) for child in raw.value]
            value = [child for child, _ in parts]
        return value, _extent_around([extent for _, extent in parts], source)

    try:
        root = YAML(typ="base", pure=True).compose(text)
        if root is None:
            raise InputError(f"{source}: the file is empty")
        return Node(convert(root, root.start_mark.line + 1)[0].value, source)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        cause += _slip(text, mark.index, _YAML_SLIPS) if mark else ""
        raise InputError(f"{place}: not valid YAML: {cause}") from None
    except RecursionError:
        raise InputError(f"{source}: nested too deeply") from None
