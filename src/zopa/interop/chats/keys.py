"""The keys or columns under which a log keeps each thing, by custom or as the user says."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Self

from zopa.document import Node, listing

Fields = Mapping[str, Node]
"""A record's or a row's values that are not empty, by their names as `plain_key` gives them."""

NONE = "-"
"""In `--fields` and `--parties`, stands for no key and for no party."""

_SPACING = str.maketrans("", "", " _-.")
_CHATS = ("chat", "conversation", "conv", "dialogue", "dialog", "negotiation", "episode")
CHAT_IDS = tuple(f"{word}id" for word in (*_CHATS, "transcript", "thread", "session", "case"))
CHAT_IDS += ("genaiconversationid",)


@dataclass(frozen=True)
class Keys:
    """In each, an earlier name is preferred to a later one. `declared` are those the user named."""

    chats: tuple[str, ...] = ("chats", "samples")
    messages: tuple[str, ...] = (
        "messages", "turns", "conversation", "conversations", "dialogue", "chat", "transcript",
        "contents", "genaiinputmessages", "input",
    )  # fmt: skip
    chat: tuple[str, ...] = (
        *CHAT_IDS, *_CHATS, "channel", "thread", "session", "id", "dyad", "dyadid", "pair",
        "pairid", "group", "groupid",
    )  # fmt: skip
    speaker: tuple[str, ...] = (
        "party", "speaker", "role", "from", "sender", "author", "nickname", "name",
    )  # fmt: skip
    text: tuple[str, ...] = ("text", "content", "message", "utterance", "body", "value", "parts")
    time: tuple[str, ...] = (
        "timestamp", "createdat", "sentat", "datetime", "createtime", "created", "sent", "ts",
        "postedat", "date", "time", "at",
    )  # fmt: skip
    declared: frozenset[str] = frozenset()

    @classmethod
    def named(cls, given: Node) -> Self:
        parts = given.fields((), [each.name for each in fields(cls) if each.name != "declared"])
        names = {
            part: () if node.name() == NONE else tuple(map(plain_key, node.name().split("+")))
            for part, node in parts.items()
        }
        return cls(**names, declared=frozenset(names))


def advice(found: Iterable[str], *parts: str) -> str:
    """The end of a refusal: the keys that there are, and how to name the right ones."""
    flag = ",".join(f"{part}=KEY" for part in parts)
    return f"found {listing(dict.fromkeys(found)) or 'no key'}; name the keys with --fields {flag}"


def fields_of(entries: Mapping[str, Node]) -> Fields:
    return {plain_key(key): node for key, node in entries.items() if node.value not in (None, "")}


def unnested(entries: Mapping[str, Node]) -> dict[str, Node]:
    """What a message keeps under `metadata` is named as in `metadata.ticket`."""
    flat = dict(entries)
    for key in entries.keys() & {"metadata", "meta"}:
        if entries[key].is_mapping:
            flat |= {f"{key}.{name}": node for name, node in flat.pop(key).items().items()}
    return {key: _unwrapped(node) for key, node in flat.items()}


def _unwrapped(node: Node) -> Node:
    """MongoDB and Firestore export a time as a mapping."""
    inner = node.items() if node.is_mapping else {}
    return first(inner, ("$date", "seconds", "_seconds")) or node


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    return key.lower().translate(_SPACING)


def first(given: Fields, names: Iterable[str]) -> Node | None:
    return next((given[name] for name in names if name in given), None)
