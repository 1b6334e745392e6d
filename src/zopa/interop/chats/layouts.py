"""Finds the chats in a file: as records, lists of messages, rows or plain lines."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zopa.document import Node, quote, read_records, read_table, read_text
from zopa.errors import InputError
from zopa.interop.chats.keys import Fields, Keys, advice, fields_of, first, plain_key, unnested
from zopa.interop.chats.messages import Said, said_by_fields, said_in, said_in_lines
from zopa.interop.chats.order import ORDER, refuse_if_untimed

_REPLIES = {"genaiinputmessages": "genaioutputmessages", "input": "output"}
_NUMBERED = re.compile(r"gen_ai\.(?P<way>prompt|completion)\.(?P<number>[0-9]{1,6})\.(?P<key>.+)")
_LIKE_AN_ID = re.compile(r"chat|conv|dialog|transcript|file|thread|room|dyad|pair|group|game|match")
_WITHIN_A_CHAT = re.compile(r"turn|step|phase|stage|date|time")
_ROUND = re.compile(r"round|period|day")
_ROWS_IN_A_ROUND = 2.5  # on average. With more, each round may be a negotiation of its own
_BETWEEN_CHATS = re.compile(
    r"^(?:[-=*_]{3,}[ \t]*"
    r"|[-=#* ]*(?:chat|conversation|dialog(?:ue)?|negotiation|transcript|pair|dyad|group|session)"
    r" #?(?:\d+|[a-z]\d*)[-=#*: ]*)$",
    re.IGNORECASE | re.MULTILINE,
)


class Found(NamedTuple):
    """A chat's place in the file, what is said about it, and its messages or its plain lines."""

    place: Node
    about: Mapping[str, Node]
    said: Sequence[Said] | Node
    is_request: bool = False  # to a model, with its reply. The next may repeat and extend both


def chats_in(path: Path, keys: Keys) -> Iterator[Found]:
    match path.suffix.lower():
        case ".csv" | ".tsv":
            return _in_table(path, keys)
        case ".txt" | ".md" | ".log" | ".text":
            return _in_text(path, keys)
        case ".eval":
            raise InputError(
                f"{path}: this is an Inspect archive. Convert it to JSON with `inspect log dump"
                f" {path.name} > log.json`, and import that"
            )
    return _in_json(path, keys)


def _in_text(path: Path, keys: Keys) -> Iterator[Found]:
    text, line = read_text(path, max_bytes=None), 1
    if re.match(r"\s*(?:\{|\[\s*[{\[])", text):
        yield from _in_json(path, keys)
        return
    parts = _BETWEEN_CHATS.split(text) if keys.chat else [text]
    for part in parts:
        lines = Node(part.lstrip("\n"), str(path), line=line + len(part) - len(part.lstrip("\n")))
        line += part.count("\n")
        if keys.chat and len(parts) == 1 and _has_several_talks(lines):
            lines.fail(
                "its empty lines may part several chats; put a line of --- between chats, or say"
                " that it is one with --fields chat=-"
            )
        if said_in_lines(lines, ()):
            yield Found(lines, {}, lines)


def _has_several_talks(lines: Node) -> bool:
    parts = re.split(r"\n\s*\n|^#.*", lines.value, flags=re.MULTILINE)
    blocks = [lines.holding(block) for block in parts if block.strip()]
    talks = 0
    for block in blocks:
        with suppress(InputError):
            talks += len({each.names for each in said_in_lines(block, ())}) > 1
    return talks > 1 and 2 * talks > len(blocks)


def _in_json(path: Path, keys: Keys) -> Iterator[Found]:
    rows: list[Mapping[str, Node]] = []
    for record in _records(path, keys):
        if record.is_list:
            _refuse_if_mixed(said := _listed(record, keys), keys)
            yield Found(record, {}, said)
            continue
        entries = record.items()
        if found := _whole_chat(record, entries, keys):
            _refuse_if_mixed(found.said, keys)
            yield found
            continue
        given = fields_of(entries)
        if not first(given, (*keys.speaker, "type")):
            parts = ("speaker", "text") if _looks_like_a_message(entries) else ("chats", "messages")
            record.fail(
                "expected a chat with a list of 'messages', or a message with 'role' and 'content';"
                f" {advice(entries, *parts)}"
            )
        if record.path == "[0]":  # lists that follow each other in a file are a chat each
            yield from _in_rows(rows, keys)
            rows = []
        rows.append(unnested(entries))
    yield from _in_rows(rows, keys)


def _refuse_if_mixed(said: Sequence[Said] | Node, keys: Keys) -> None:
    """One list may hold the messages of several chats."""
    if isinstance(said, Node) or not keys.chat:
        return
    rows = [each.fields for each in said]
    for name, node in {name: node for row in reversed(rows) for name, node in row.items()}.items():
        is_an_id = _LIKE_AN_ID.search(name) or (name in keys.chat and name != "id")
        if is_an_id and not _WITHIN_A_CHAT.search(name) and _parts_talks(name, rows, keys):
            node.fail(
                "this key may part the list into several chats. If it does, name the list and the"
                " key with --fields chats=KEY,chat=KEY; if not, give --fields chat=-"
            )


def _looks_like_a_message(entries: Mapping[str, Node]) -> bool:
    return not any(node.is_list or node.is_mapping for node in entries.values())


def _records(path: Path, keys: Keys) -> Iterator[Node]:
    for record in read_records(path):
        inner = first(fields_of(record.items()), keys.chats) if record.is_mapping else None
        if record.is_mapping and "resourceSpans" in record.items():
            yield from _spans(record)
        elif inner and inner.is_list:
            yield from inner.elements()
        elif inner and inner.is_mapping:
            for name, chat in inner.items().items():
                whole = chat.items() if chat.is_mapping else {keys.messages[0]: chat}
                yield chat.holding({"id": chat.holding(name), **whole})
        else:
            yield record


def _spans(export: Node) -> Iterator[Node]:
    """The calls to models in OpenTelemetry's own export, whose attributes are keys and values."""
    nodes = [export]
    for key in ("resourceSpans", "scopeSpans", "spans"):
        nodes = [x for node in nodes if key in node.items() for x in node.items()[key].elements()]
    for span in nodes:
        listed = span.items().get("attributes")
        pairs = (
            each.fields(("key", "value"), ()) for each in (listed.elements() if listed else ())
        )
        given = {x["key"].text(): value for x in pairs for value in x["value"].items().values()}
        if "gen_ai.input.messages" in given or any(map(_NUMBERED.fullmatch, given)):
            yield span.holding({"attributes": span.holding(given)})


def _span_attributes(attributes: Node) -> dict[str, Node]:
    """Older tracers number their messages, as in `gen_ai.prompt.0.role`. These become lists."""
    given: dict[str, Node] = {}
    numbered: dict[str, dict[int, dict[str, Node]]] = defaultdict(lambda: defaultdict(dict))
    for key, node in attributes.items().items():
        if found := _NUMBERED.fullmatch(key):
            way = "input" if found["way"] == "prompt" else "output"
            numbered[f"gen_ai.{way}.messages"][int(found["number"])][found["key"]] = node
        else:
            given[key] = node
    for key, messages in numbered.items():
        listed = [attributes.holding(messages[number]) for number in sorted(messages)]
        given.setdefault(key, attributes.holding(listed))
    return given


def _whole_chat(record: Node, entries: dict[str, Node], keys: Keys) -> Found | None:
    """None unless one of the record's values holds all of a chat's messages."""
    if "attributes" in entries and entries["attributes"].is_mapping:  # a span of OpenTelemetry
        entries = _span_attributes(entries.pop("attributes")) | entries
    given = fields_of(entries)
    is_a_message = first(given, keys.speaker[:-1]) and first(given, keys.text)
    for name in (*keys.messages, *keys.text):
        held = given.get(name)
        if held is None or (name in keys.text and name not in keys.messages and is_a_message):
            continue
        listed = _as_list(held)
        said: Sequence[Said] | Node
        if listed and (name in keys.messages or not held.is_list):
            reply = _as_list(given.get(_REPLIES.get(name, "")))
            said = _listed(listed, keys) + _listed(reply, keys)
            if given.keys() & {"firstid", "hasmore"}:
                refuse_if_untimed(said, keys, held)
        elif not is_a_message and isinstance(held.value, str) and "\n" in held.value.strip():
            said = held
        else:
            continue
        taken = (name, _REPLIES.get(name))
        about = {key: node for key, node in entries.items() if plain_key(key) not in taken}
        return Found(record, about, said, _REPLIES.get(name) in given)
    return None


def _as_list(node: Node | None) -> Node | None:
    """A cell or an attribute may hold its list as JSON text."""
    if node and isinstance(node.value, str) and node.value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            node = node.holding(json.loads(node.value))
    return node if node and node.is_list else None


def _listed(messages: Node | None, keys: Keys) -> list[Said]:
    if messages is None:
        return []
    listed = messages.elements()
    if listed and all(isinstance(each.value, str) for each in listed):
        return said_in_lines(messages.holding("\n".join(each.text() for each in listed)), ())
    said = [said_in(each, keys) for each in listed]
    if said and not any(each.text or "type" in each.fields for each in said):
        found = [key for each in listed if each.is_mapping for key in each.items()]
        if found and set(map(plain_key, found)).isdisjoint(keys.text):
            messages.fail(f"no message has any text; {advice(found, 'text')}")
    return said


def _in_table(path: Path, keys: Keys) -> Iterator[Found]:
    def has_rows(cells: set[str]) -> bool:
        names = set(map(plain_key, cells))
        return not names.isdisjoint(keys.speaker) and not names.isdisjoint(keys.text)

    def has_chats(cells: set[str]) -> bool:
        return not {*keys.messages, *keys.text}.isdisjoint(map(plain_key, cells))

    table = None
    with suppress(InputError):  # a true fault is met again below
        table = None if "messages" in keys.declared else read_table(path, has_rows)
    if table:
        found = list(_in_rows(table.lines, keys))
        if len(found) == 1 and "id" not in found[0].about and keys.chat:
            note = "its rows are taken as one chat, since no column such as chat_id parts them"
            logging.getLogger("zopa").warning(f"{path}: {note}")
        return iter(found)
    table = read_table(path, has_chats) or read_table(path, lambda cells: len(cells - {""}) > 1)
    lines = table.lines if table else []
    chats = [_whole_chat(next(iter(line.values())), line, keys) for line in lines]
    columns = (*keys.messages, *keys.text) if any(chats) or "messages" in keys.declared else ()
    for line, chat in zip(lines, chats, strict=True):
        if chat is None and (cell := first(fields_of(line), columns)):
            cell.fail(f"expected several lines of 'Name: words', found {quote(cell.value)}")
    if not any(chats):
        raise InputError(
            f"{path}: found no header row with a column for who speaks and one for what is said, or"
            f" one for whole chats; {advice(table.headers if table else (), 'speaker', 'text')}"
            " or messages=KEY"
        )
    return filter(None, chats)


def _in_rows(rows: Sequence[Mapping[str, Node]], keys: Keys) -> Iterator[Found]:
    """A row whose id is blank belongs to the chat above, as under merged cells."""
    every = [fields_of(row) for row in rows]
    columns = _id_columns(rows, every, keys)
    chats: dict[tuple[str, ...], list[int]] = defaultdict(list)
    ids: dict[str, str] = {}
    for number, given in enumerate(every):
        ids |= {column: given[column].name() for column in columns if column in given}
        if first(given, (*keys.speaker, *keys.text, "type")):  # and not a row of totals or of units
            chats[tuple(ids.values())].append(number)
    for parts, numbers in chats.items():
        name = "-".join(parts) or None
        said, head = [every[number] for number in numbers], rows[numbers[0]]
        place = next(iter(head.values()))
        if "chat" not in keys.declared:
            _refuse_if_merged(head, said, keys, columns)
        about = {
            key: node
            for key, node in head.items()
            if plain_key(key) not in (*keys.speaker, *keys.text, *ORDER, *keys.chat)
            and is_constant(plain_key(key), said)
        }
        if name is not None:
            about["id"] = place.holding(name)
        yield Found(place, about, [said_by_fields(x, next(iter(x.values())), keys) for x in said])


def _id_columns(named: Sequence[Fields], rows: Sequence[Fields], keys: Keys) -> Sequence[str]:
    """An `id` that is another in every row is the message's, and says nothing of chats."""
    columns = {plain_key(key): key for row in named for key in row}
    if "chat" in keys.declared:
        if rows and not columns.keys() >= set(keys.chat):
            found = advice(columns.values(), "chat")
            next(iter(rows[0].values())).at("").fail(f"no such key; {found}")
        return keys.chat
    filled = [name for name in columns if any(name in row for row in rows)]
    ids = [row["id"].text() for row in rows if "id" in row and not row["id"].is_list]
    known = [n for n in keys.chat if n in filled and (n != "id" or len(set(ids)) < len(ids))]
    return (
        known[:1]
        or [n for n in filled if _LIKE_AN_ID.search(n) and _parts_talks(n, rows, keys)][:1]
    )


def _refuse_if_merged(
    head: Mapping[str, Node], rows: Sequence[Fields], keys: Keys, parted_by: Sequence[str]
) -> None:
    for key, node in head.items():
        name = plain_key(key)
        may_part = bool(_LIKE_AN_ID.search(name) or "session" in name or not parted_by)
        if _ROUND.search(name):
            rounds = {str(row[name].value) for row in rows if name in row}
            may_part = len(rows) > _ROWS_IN_A_ROUND * len(rounds)
        if may_part and not _WITHIN_A_CHAT.search(name) and _parts_talks(name, rows, keys):
            both = "+".join([*(each for each in head if plain_key(each) in parted_by), key])
            node.at("").fail(
                f"{quote(key)} may part these rows into several chats. If it does, give --fields"
                f" {quote(f'chat={both}')}; if not, name the key that does, or - for one chat"
            )


def _parts_talks(name: str, rows: Sequence[Fields], keys: Keys) -> bool:
    """Whether the column has several values, and two speakers under most of them."""
    speakers: dict[str, set[str]] = defaultdict(set)
    value = ""
    for row in rows:
        value = str(row[name].value) if name in row else value
        if speaker := first(row, keys.speaker):
            speakers[value].add(str(speaker.value))
    speakers.pop("", None)  # the rows above its first value
    talks = sum(len(each) > 1 for each in speakers.values())
    return name not in (*keys.text, "type") and talks > 1 and 4 * talks > 3 * len(speakers)


def is_constant(name: str, rows: Sequence[Fields]) -> bool:
    top = rows[0].get(name)
    return top is not None and all(row.get(name, top).value == top.value for row in rows)
