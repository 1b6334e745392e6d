"""Saying how to install an extra that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from zopa.errors import InputError


class MissingExtra(InputError, ImportError):
    """A command shows it as bad input, and a program can catch it as a failed import."""


@contextmanager
def needs(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error.name} is not installed; install zopa with its `{extra}` extra,"
            f' as in pip install ".[{extra}]"'
        ) from None
