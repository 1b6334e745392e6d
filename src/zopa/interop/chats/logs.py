"""Turns the chats that are found in a file into messages between the parties of a game."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from zopa.document import Node, fold, listing, quote, unknown
from zopa.episode import game_finder
from zopa.errors import InputError
from zopa.game import Game
from zopa.interop.chats.keys import CHAT_IDS, NONE, Keys, advice, fields_of, first
from zopa.interop.chats.layouts import chats_in, is_constant
from zopa.interop.chats.messages import Said, aloud, prices_in, said_in_lines
from zopa.interop.chats.order import in_order
from zopa.talk import Message

# These are private, and may hold a party's limit.
_UNHEARD = re.compile(r"system|developer|reasoning|observation|ipython|(tool|function).*|.*_call")
_BY_CUSTOM = {"user": 0, "human": 0, "assistant": 1, "gpt": 1, "model": 1, "bot": 1, "ai": 1}
_ADDED_BY_A_REQUEST = 4  # messages at most
_BULKY = ("events", "attachments", "store")  # Inspect's record of all that a sample did


class Chat(NamedTuple):
    """`seats` has the log's own name for a party, where that is not the party's.

    `unspoken` has the prices in tool calls and other columns, by the message that they follow.
    """

    id: str
    game: Game
    messages: Sequence[Message]
    seats: Mapping[int, str]
    labels: Mapping[str, object]
    unspoken: Mapping[int, Sequence[Decimal]] = {}


class Speakers:
    """Which party each speaker is. `assumed` has those that were placed by custom alone."""

    def __init__(self, parties: Mapping[str, Node]) -> None:
        self._parties = {fold(speaker): party for speaker, party in parties.items()}
        self._met: set[str] = set()
        self.assumed: dict[str, str] = {}

    @property
    def has_placed_a_side(self) -> bool:
        return any(party.name() != NONE for party in self._parties.values())

    def seat(self, names: Sequence[str], game: Game, place: Node) -> tuple[int | None, str]:
        """Of whoever goes by these names, and the name that tells. None is heard by nobody."""
        folded = [fold(name) for name in names]
        seats = game.derive(_seats_by_name)
        self._met.update(folded)
        for name, typed in zip(names, folded, strict=True):
            if (party := self._parties.get(typed)) is not None:
                if party.name() == NONE:
                    return None, typed
                return game.names.index(party.choice(game.names, "party")), name
            if typed in seats:
                return seats[typed], game.names[seats[typed]]
            if _UNHEARD.fullmatch(typed):
                return None, typed
        custom = next((typed for typed in folded if typed in _BY_CUSTOM), None)
        if custom is None or len(seats) > 2:
            speaker = names[0]
            place.fail(
                f"{quote(speaker)} is no party of {game.name} ({listing(game.names)}); say who it"
                f" is, as in --parties {quote(f'{speaker}={game.names[0]}')}, or leave it out"
                f" with {NONE} for its party"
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


def read_log(path: Path, game: Game | None, speakers: Speakers, keys: Keys) -> list[Chat]:
    """`game` takes the place of any that the log gives."""
    find_game, chats = game_finder(path.parent, math.inf), dict[str, Chat]()
    seen: list[str] = []
    requests: dict[tuple[str | None, tuple[Message, ...]], list[str]] = defaultdict(list)
    declared = keys.chat[: "chat" in keys.declared]
    for number, (place, about, said, is_request) in enumerate(chats_in(path, keys), 1):
        given = fields_of(about)
        named = first(given, (*declared, "id", *CHAT_IDS))
        name = named.name() if named else f"{path.stem}-{number}"
        if "epoch" in given and given["epoch"].text() != "1":
            name += f"-{given['epoch'].text()}"
        place = place.at(f"chat {quote(name)}")
        if game is None and "game" not in given:
            place.fail("it names no game; give one with --game")
        played = game or find_game(given["game"].at(f"{place.path}: game"))
        if isinstance(said, Node):
            said = said_in_lines(said, {fold(issue.name) for issue in played.space.issues})
        seen = seen or [key for each in said for key in each.fields]
        labels = {k: x.data() for k, x in about.items() if fold(k) not in ("id", "game", *_BULKY)}
        chat = _chat(Chat(name, played, (), {}, labels), in_order(said, keys), speakers, place.path)
        is_new = name not in chats
        chats[name] = chat if is_new else _longer(chats[name], chat, place)
        if is_request and is_new:
            of_chat = first(given, (*declared, *CHAT_IDS))  # a plain `id` is the request's own
            chat_id = of_chat.name() if of_chat else None
            for end in range(len(chat.messages) - 1, 1, -1)[:_ADDED_BY_A_REQUEST]:
                if earlier := requests.get((chat_id, tuple(chat.messages[:end]))):
                    del chats[earlier.pop(0)]
                    break
            requests[chat_id, tuple(chat.messages)].append(name)
    if not any(chat.messages for chat in chats.values()):
        raise InputError(f"{path}: it holds no message with any text; {advice(seen, 'text')}")
    speakers.check_all_met()
    return list(chats.values())


def _longer(earlier: Chat, later: Chat, place: Node) -> Chat:
    """A log of requests repeats the whole chat each time that it grows."""
    short, long = sorted((earlier, later), key=lambda chat: len(chat.messages))
    if short.messages == long.messages or long.messages[: len(short.messages)] != short.messages:
        place.fail("an earlier chat has the same id")
    return long


def _chat(empty: Chat, said: Sequence[Said], speakers: Speakers, path: str) -> Chat:
    game, messages, seats = empty.game, list[Message](), dict[int, str]()
    met: dict[tuple[str, ...], int | None] = {}
    unspoken: dict[int, list[Decimal]] = defaultdict(list)
    rows = [each.fields for each in said]
    constant = {k for k in (rows[0] if rows else ()) if is_constant(k, rows) and k in rows[-1]}
    for names, written, place, given in said:
        text = aloud(written)
        if text and names not in met:
            if not names:
                nobody = f"nobody is named as the speaker of {quote(text)}"
                place.at(path).fail(f"{nobody}; {advice(given, 'speaker')}")
            met[names], speaker = speakers.seat(names, game, place.at(path))
            if (seat := met[names]) is not None:
                other = seats.setdefault(seat, speaker)
                if other != speaker and not {other, speaker}.isdisjoint(speakers.assumed):
                    place.at(path).fail(
                        f"{quote(other)} and {quote(speaker)} would both be {game.names[seat]};"
                        " say who each is with --parties"
                    )
        if text and (seat := met[names]) is not None:
            messages.append(Message(seat, text))
        if beside := {key: node.data() for key, node in given.items() if key not in constant}:
            unspoken[len(messages) - 1] += prices_in(beside)
    own_names = {seat: name for seat, name in seats.items() if name != game.names[seat]}
    return empty._replace(messages=messages, seats=own_names, unspoken=unspoken)


def _seats_by_name(game: Game) -> dict[str, int]:
    return {fold(name): seat for seat, name in enumerate(game.names)}
