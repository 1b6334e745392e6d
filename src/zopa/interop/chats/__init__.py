"""Logs of plain talk: reading them, correcting their readings, and writing them as transcripts."""

from zopa.interop.chats.corrections import Corrections, read_corrections
from zopa.interop.chats.keys import Keys
from zopa.interop.chats.logs import Chat, Speakers, read_log
from zopa.interop.chats.sides import has_sides_reversed
from zopa.interop.chats.transcripts import Refereed, refereed, unread

__all__ = [
    "Chat",
    "Corrections",
    "Keys",
    "Refereed",
    "Speakers",
    "has_sides_reversed",
    "read_corrections",
    "read_log",
    "refereed",
    "unread",
]
