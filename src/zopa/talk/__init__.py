"""English: what a message offers, accepts, asks and gives away. Nothing here sees a sheet."""

from zopa.talk.chat_state import ChatState
from zopa.talk.reader import (
    NOTHING,
    RULES,
    Act,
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
    "RULES",
    "Act",
    "ChatState",
    "HowRead",
    "Message",
    "Reader",
    "Reading",
    "Setting",
    "Span",
    "find_quote",
    "how_read",
    "unsure",
]
