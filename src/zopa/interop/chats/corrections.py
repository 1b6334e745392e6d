"""The file in which a user says what messages mean. An import reads it, and never writes it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from zopa.document import Node, plural, quote, read_document, unknown
from zopa.game import parse_deal
from zopa.interop.chats.logs import Chat
from zopa.talk import Act, Reading, find_quote

Corrections = Mapping[str, Mapping[int, Reading]]
"""By a chat's id, and then by a message's number."""


def read_corrections(path: Path, chats: Sequence[Chat]) -> Corrections:
    by_id, corrections = {chat.id: chat for chat in chats}, {}
    for name, entries in read_document(path).items().items():
        if name not in by_id:
            entries.fail(unknown("chat", name, by_id))
        chat, known = by_id[name], {}
        for key, entry in entries.items().items():
            number = entry.holding(key).whole(0)
            if number >= len(chat.messages):
                entry.fail(f"the chat has {plural(len(chat.messages), 'message')}, counted from 0")
            known[number] = _reading(entry, chat, chat.messages[number].text)
        corrections[name] = known
    return corrections


def _reading(entry: Node, chat: Chat, text: str) -> Reading:
    given = entry.fields(("action",), ("deal", "quote")) if entry.is_mapping else {"action": entry}
    act: Act = given["action"].choice(get_args(Act), "action")
    if act == "propose" and "deal" not in given:
        entry.fail("'deal' is missing; write {action: propose, deal: {...}}")
    deal = span = None
    if "deal" in given:
        if act not in ("propose", "accept"):
            given["deal"].fail("only propose and accept take a deal")
        deal = parse_deal(given["deal"], chat.game.space)
    if "quote" in given and not (span := find_quote(given["quote"].text(), text)):
        given["quote"].fail(f"these words are not in the message, which is {quote(text)}")
    return Reading(act, deal, span, "corrected to unsure" if act == "unsure" else None)
