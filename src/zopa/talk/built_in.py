"""The reader that comes with zopa."""

from zopa.talk.reader import Reader

RULES = "rules"


def rules_reader() -> Reader:
    from zopa.talk.rules import READER  # its phrases take a moment to load

    return READER
