"""One seat's side of a negotiation in messages. It is told each reply, and calls nobody."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from zopa.chat import narration, prompt
from zopa.chat.reply import ParsedReply, read_reply
from zopa.chat.style import Style
from zopa.errors import Illegal
from zopa.protocol import Move, View

KEPT_OF_INVALID = 1_000
"""Characters of an invalid reply that stay in the conversation; a runaway one would fill it."""


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


def as_messages(texts: Sequence[str]) -> list[ChatMessage]:
    """`texts` are the system prompt, and then the user's and the seat's messages in turn."""
    messages: list[ChatMessage] = [{"role": "system", "content": texts[0]}]
    for number, text in enumerate(texts[1:]):
        messages.append({"role": "assistant" if number % 2 else "user", "content": text})
    return messages


def kept_reply(reply: str, style: Style, invalid: bool = False) -> str:
    """A reply as it stays in its conversation. Some providers refuse an empty message."""
    if invalid:
        return reply[:KEPT_OF_INVALID].strip() or "(no reply)"
    return (reply.strip() or "(no reply)") if style.reader else reply


class Conversation:
    """A seat's messages. They only grow at the end, so that a prompt cache keeps hitting.

    `texts` are the system prompt, and then the user's and the seat's messages in turn. `fault` is
    what was wrong with the latest reply, if anything was.
    """

    def __init__(self, view: View, style: Style) -> None:
        self.view, self.style = view, style
        self.texts = [prompt.system_prompt(view, style)]
        self.fault: str | None = None
        self._retries_left = 0

    @property
    def messages(self) -> list[ChatMessage]:
        """A fresh list of the messages, which the caller may change."""
        return as_messages(self.texts)

    def ask(self) -> str:
        """The message that awaits a reply. If none does, this begins the seat's turn."""
        if len(self.texts) % 2:
            self.texts.append(self._news())
            self._retries_left = self.style.retries
        return self.texts[-1]

    def hear(self, reply: str, truncated: bool = False) -> ParsedReply | None:
        """The turn's move; or None, if the reply was invalid and the seat is to be asked again."""
        try:
            reading = read_reply(reply, self.view, self.style, truncated)
        except Illegal as fault:
            self.fault = fault.code
            self.texts.append(kept_reply(reply, self.style, invalid=True))
            if not self._retries_left:
                return ParsedReply(Move("none"), invalid=fault.code)
            self._retries_left -= 1
            self.texts.append(prompt.feedback(fault, truncated))
            return None
        self.fault = None
        self.texts.append(reply)
        return reading

    def _news(self) -> str:
        view = self.view
        events = view.new_events(self)
        if len(self.texts) > 1:  # its own words are in the conversation already
            events = [e._replace(message=None) if e.seat == view.seat else e for e in events]
        news = narration.news(view, events)
        return f"{prompt.FORFEITED}\n{news}" if self.fault else news
