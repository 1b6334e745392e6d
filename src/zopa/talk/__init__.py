"""English: what a message offers, accepts, asks and gives away. Nothing here sees a sheet."""

from zopa.talk.chat_state import ChatState
from zopa.talk.reader import (
    NOTHING,
    RULES,
    Act,
    ChatSetting,
    HowRead,
    Message,
    Reader,
    Reading,
    find_quote,
    how_read,
    unsure,
)
