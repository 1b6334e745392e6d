"""The reader that comes with zopa, at each version that a stored run may have begun with."""

from zopa.errors import InputError
from zopa.talk.reader import Reader

RULES = "rules"


def rules_reader(version: int | None = None) -> Reader:
    """By default the newest."""
    from zopa.talk.rules import READER  # its patterns take a moment to compile

    if version not in (None, READER.version):
        raise InputError(f"this zopa has no version {version} of the reader {RULES}")
    return READER
