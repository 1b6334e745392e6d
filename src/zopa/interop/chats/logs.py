"""Chat logs as they are kept: a record for each chat, a list of messages, or a row for each."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from zopa.chat.reasoning import without_reasoning
from zopa.document import Node, fold, listing, quote, read_records, to_decimal, unknown
from zopa.document.table import read_table
from zopa.episode import game_finder
from zopa.errors import InputError
from zopa.game import Game
from zopa.talk import Message

# In each of these, an earlier name is preferred to a later one.
_MESSAGES = ("messages", "turns", "conversation", "conversations", "dialogue", "chat")
_SPEAKER = ("party", "speaker", "role", "from", "sender", "author", "name")
_TEXT = ("text", "content", "message", "utterance", "body", "value")
_CHATS = ("chat", "conversation", "conv", "dialogue", "dialog", "negotiation", "episode")
_IDS = tuple(f"{word}id" for word in (*_CHATS, "transcript", "thread", "session", "case"))
_CHAT_ID = (*_IDS, *_CHATS, "thread", "session", "id")
_ORDER = ("turn", "order", "sequence", "seq")
_PAIRS = ("dyad", "dyadid", "pair", "pairid", "group", "groupid")
_TIMES = ("timestamp", "createdat", "sentat", "datetime")

_UNHEARD = ("system", "developer", "tool", "function")  # private, and may hold a party's limit
_BY_CUSTOM = {"user": 0, "human": 0, "assistant": 1, "gpt": 1, "model": 1, "bot": 1}
_LEFT_OUT = "-"
_TABLES = (".csv", ".tsv")
_SPACING = str.maketrans("", "", " _-")

Fields = dict[str, Node]
"""A record's or a row's values that are not null, by their names as `_plain` gives them."""


class Chat(NamedTuple):
    """`seats` has the log's own name for a party, where that is not the party's."""

    id: str
    game: Game
    messages: Sequence[Message]
    seats: Mapping[int, str]
    labels: Mapping[str, object]


class Speakers:
    """Which party each speaker is. `assumed` has those that were placed by custom alone."""

    def __init__(self, parties: Mapping[str, Node]) -> None:
        self._parties = {fold(speaker): party for speaker, party in parties.items()}
        self._met: set[str] = set()
        self.assumed: dict[str, str] = {}

    def seat(self, names: Sequence[str], game: Game, place: Node) -> tuple[int | None, str]:
        """Of whoever goes by these names, and the name that tells. None is heard by nobody."""
        folded = [fold(name) for name in names]
        seats = game.derive(_seats_by_name)
        self._met.update(folded)
        for name, typed in zip(names, folded, strict=True):
            if (party := self._parties.get(typed)) is not None:
                if party.name() == _LEFT_OUT:
                    return None, typed
                return game.names.index(party.choice(game.names, "party")), name
            if typed in seats:
                return seats[typed], game.names[seats[typed]]
            if typed in _UNHEARD:
                return None, typed
        custom = next((typed for typed in folded if typed in _BY_CUSTOM), None)
        if custom is None or len(seats) > 2:
            speaker = names[0]
            place.fail(
                f"{quote(speaker)} is no party of {game.name} ({listing(game.names)}); say who it"
                f" is, as in --parties {quote(f'{speaker}={game.names[0]}')}, or leave it out"
                f" with {_LEFT_OUT} for its party"
            )
        seat = self._by_custom(custom, seats)
        self.assumed.setdefault(custom, game.names[seat])
        return seat, custom

    def check_all_met(self) -> None:
        for speaker, party in self._parties.items():
            if speaker not in self._met:
                party.at("").fail(unknown("speaker", speaker, sorted(self._met)))

    def _by_custom(self, role: str, seats: Mapping[str, int]) -> int:
        """If the user has placed the other role, this one takes the seat that is left."""
        side = _BY_CUSTOM[role]
        for other, party in self._parties.items():
            if _BY_CUSTOM.get(other) != side and fold(party.name()) in seats:
                return 1 - seats[fold(party.name())]
        return side


def read_log(path: Path, game: Game | None, speakers: Speakers) -> list[Chat]:
    """`game` takes the place of any that the log gives."""
    find_game, chats = game_finder(path.parent, math.inf), dict[str, Chat]()
    found = _in_table(path) if path.suffix.lower() in _TABLES else _in_json(path)
    for number, (place, about, said) in enumerate(found, 1):
        given = _fields(about)
        named = _first(given, ("id", *_IDS))
        name = named.name() if named else f"{path.stem}-{number}"
        place = place.at(f"chat {quote(name)}")
        if name in chats:
            place.fail("an earlier chat has the same id")
        if game is None and "game" not in given:
            place.fail("it names no game; give one with --game")
        played = game or find_game(given["game"].at(f"{place.path}: game"))
        labels = {k: node.data() for k, node in about.items() if fold(k) not in ("id", "game")}
        chats[name] = Chat(name, played, *_messages(said, played, speakers, place.path), labels)
    if not any(chat.messages for chat in chats.values()):
        raise InputError(f"{path}: it holds no message with any text under {listing(_TEXT)}")
    speakers.check_all_met()
    return list(chats.values())


class _Said(NamedTuple):
    """A speaker may go by several `names`, such as a role and a party's."""

    names: tuple[str, ...]
    text: str
    place: Node


class _Found(NamedTuple):
    """A chat's place in the file, what is said about it, and its messages."""

    place: Node
    about: Mapping[str, Node]
    said: Sequence[_Said]


def _in_json(path: Path) -> Iterator[_Found]:
    rows: list[Mapping[str, Node]] = []
    for record in read_records(path):
        if record.is_list:
            yield _Found(record, {}, _each(record))
            continue
        entries = record.items()
        lists = {_plain(key): key for key, node in entries.items() if node.is_list}
        if key := next((lists[name] for name in _MESSAGES if name in lists), None):
            yield _Found(record, entries, _each(entries.pop(key)))
            continue
        if not _first(_fields(entries), _SPEAKER):
            record.fail(
                "expected a chat with a list of 'messages', or a message with 'party' and 'text'"
                " or with 'role' and 'content'"
            )
        if record.path == "[0]":  # lists that follow each other in a file are a chat each
            yield from _in_rows(rows)
            rows = []
        rows.append(entries)
    yield from _in_rows(rows)


def _in_table(path: Path) -> Iterator[_Found]:
    def is_header(cells: set[str]) -> bool:
        return not cells.isdisjoint(_SPEAKER) and not cells.isdisjoint(_TEXT)

    if (table := read_table(path, is_header)) is None:
        raise InputError(
            f"{path}: found no header row with a column for who speaks ({listing(_SPEAKER)}) and"
            f" one for what is said ({listing(_TEXT)})"
        )
    found = list(_in_rows(table.lines))
    if len(found) == 1 and "id" not in found[0].about:
        note = f"{path}: its rows are taken as one chat, since no column such as chat_id parts them"
        logging.getLogger("zopa").warning(note)
    return iter(found)


def _in_rows(rows: Sequence[Mapping[str, Node]]) -> Iterator[_Found]:
    """A row whose id is blank belongs to the chat above, as under merged cells."""
    every = [_fields(row) for row in rows]
    column = _id_column(every)
    chats: dict[str | None, list[int]] = {}
    name = None
    for number, fields in enumerate(every):
        name = fields[column].name() if column in fields else name
        if _first(fields, _SPEAKER + _TEXT):  # and not a row of totals or of units
            chats.setdefault(name, []).append(number)
    for name, numbers in chats.items():
        said, head = [every[number] for number in numbers], rows[numbers[0]]
        place = next(iter(head.values()))
        about = {
            key: node
            for key, node in head.items()
            if _plain(key) not in (*_SPEAKER, *_TEXT, *_ORDER, *_CHAT_ID)
            and _is_constant(_plain(key), said)
        }
        if name is not None:
            about["id"] = place.holding(name)
        yield _Found(
            place, about, [_said(row, next(iter(row.values()))) for row in _in_order(said)]
        )


def _id_column(rows: Sequence[Fields]) -> str:
    """An `id` that is another in every row is the message's, and says nothing of chats."""
    column = next((name for name in _CHAT_ID if any(name in row for row in rows)), "")
    ids = {row[column].text() for row in rows if column in row}
    if column and not (column == "id" and len(ids) == len(rows) > 1):
        return column
    return next((name for name in _PAIRS if any(name in row for row in rows)), "")


def _is_constant(name: str, rows: Sequence[Fields]) -> bool:
    first = rows[0].get(name)
    return first is not None and all(row.get(name, first).value == first.value for row in rows)


def _in_order(rows: list[Fields]) -> list[Fields]:
    """A sheet may have been sorted by another column."""
    for column in _ORDER:
        places = [to_decimal(row[column].value) if column in row else None for row in rows]
        if None not in places and len(set(places)) == len(rows):
            return sorted(rows, key=lambda row: row[column].decimal())
    for column in _TIMES:
        with suppress(KeyError, ValueError):
            times = [_seconds(row[column]) for row in rows]
            newest_first = times[0] > times[-1]  # then so are the rows that tie
            timed = list(zip(times, rows, strict=True))[:: -1 if newest_first else 1]
            return [row for _, row in sorted(timed, key=itemgetter(0))]
    return rows


def _seconds(time: Node) -> float:
    if (number := to_decimal(time.value)) is not None:
        return float(number)
    moment = datetime.fromisoformat(time.text().strip())
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _messages(
    said: Iterable[_Said], game: Game, speakers: Speakers, chat: str
) -> tuple[list[Message], dict[int, str]]:
    messages, seats, met = [], dict[int, str](), dict[tuple[str, ...], int | None]()
    for names, written, place in said:
        text = without_reasoning(written).strip()
        if not text:
            continue
        if names not in met:
            if not names:
                place.at(chat).fail(f"nobody is named as the speaker of {quote(text)}")
            met[names], speaker = speakers.seat(names, game, place.at(chat))
            if (seat := met[names]) is not None:
                first = seats.setdefault(seat, speaker)
                if first != speaker and not {first, speaker}.isdisjoint(speakers.assumed):
                    place.at(chat).fail(
                        f"{quote(first)} and {quote(speaker)} would both be {game.names[seat]};"
                        " say who each is with --parties"
                    )
        if (seat := met[names]) is not None:
            messages.append(Message(seat, text))
    return messages, {seat: name for seat, name in seats.items() if name != game.names[seat]}


def _said(fields: Fields, place: Node) -> _Said:
    if (action := fields.get("action")) and fold(action.text()) in ("propose", "accept"):
        place.fail("it has formal moves already, and `zopa score` takes it as it is")
    names = tuple(fields[key].name() for key in _SPEAKER if key in fields)
    return _Said(names, _words(_first(fields, _TEXT)), place)


def _listed(message: Node) -> _Said:
    """Nearly every message is just a speaker and a text, and a large log has a great many."""
    match message.value:
        case (("party" | "role", str(name)), ("text" | "content", str(text))) if (
            name and message.is_mapping
        ):
            return _Said((name.strip(),), message.holding(text).text().strip(), message)
    return _said(_fields(message.items()), message)


def _words(content: Node | None) -> str:
    """Providers give a list of parts, of which only the plain text was said."""
    if content is None:
        return ""
    if content.is_list:
        return "\n".join(filter(None, map(_words, content.elements())))
    if not content.is_mapping:
        return content.text().strip()
    part = _fields(content.items())
    is_text = "type" not in part or part["type"].text().endswith("text")
    return _words(part.get("text")) if is_text else ""


def _each(messages: Node) -> list[_Said]:
    said = list(map(_listed, messages.elements()))
    if said and not any(each.text for each in said):
        messages.fail(f"no message has any text; it goes under one of {listing(_TEXT)}")
    return said


def _fields(entries: Mapping[str, Node]) -> Fields:
    return {_plain(key): node for key, node in entries.items() if node.value not in (None, "")}


@lru_cache(maxsize=1024)
def _plain(key: str) -> str:
    return key.lower().translate(_SPACING)


def _first(fields: Fields, names: Iterable[str]) -> Node | None:
    return next((fields[name] for name in names if name in fields), None)


def _seats_by_name(game: Game) -> dict[str, int]:
    return {fold(name): seat for seat, name in enumerate(game.names)}
