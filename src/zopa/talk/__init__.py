"""Readers turn plain talk into moves. They see the issues and the talk, and never a sheet."""

from zopa.talk.chat_state import ChatState, read_chat
from zopa.talk.reader import (
    NOTHING,
    Act,
    ChatReader,
    HowRead,
    Message,
    Reader,
    Reading,
    Setting,
    Span,
    find_quote,
    how_read,
    unsure,
)

__all__ = [
    "NOTHING",
    "Act",
    "ChatReader",
    "ChatState",
    "HowRead",
    "Message",
    "Reader",
    "Reading",
    "Setting",
    "Span",
    "find_quote",
    "how_read",
    "read_chat",
    "unsure",
]
