"""The names that `episode`, `seats` and `study` still import from here. See `zopa.talk`."""

from zopa.talk import Act, HowRead, Message, Reader, Reading, Setting, unsure

__all__ = ["Act", "HowRead", "Message", "Reader", "Reading", "Setting", "unsure"]
