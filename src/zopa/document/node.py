"""A value in a document, with its file, line and path for error messages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any, NoReturn, TypeVar

from zopa.document.commas import cut_in_two
from zopa.document.names import explain_spaces, fold, plain_spaces, unknown
from zopa.document.numbers import to_decimal
from zopa.document.text import quote
from zopa.errors import InputError

Word = TypeVar("Word", bound=str)

MAX_MAGNITUDE = 10**18
MAX_PLACES = 60
_NULLS = {"", "~", "null", "Null", "NULL"}
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Bare(str):
    """An unquoted scalar, as typed. Its reader decides whether `no` or `3.10` is a name."""

    __slots__ = ()


class Entries(tuple[tuple[str, Any], ...]):
    """A mapping as it was written, duplicate keys included."""

    __slots__ = ()


class Node:
    """Reads one value as the type that the caller expects, or fails naming the place."""

    __slots__ = ("line", "path", "source", "value")

    def __init__(self, value: Any, source: str, path: str = "", line: int | None = None) -> None:
        self.value, self.source, self.path, self.line = value, source, path, line

    def holding(self, value: Any) -> Node:
        """Another value in the same place."""
        return Node(value, self.source, self.path, self.line)

    def at(self, path: str) -> Node:
        """The same value, under the name that errors should give it."""
        return Node(self.value, self.source, path, self.line)

    def fail(self, cause: str) -> NoReturn:
        place = f"{self.source}, line {self.line}" if self.line else self.source
        parts = place, self.path, explain_spaces(cause)
        raise InputError(": ".join(filter(None, parts))) from None

    @property
    def is_null(self) -> bool:
        return self.value is None or (isinstance(self.value, Bare) and self.value in _NULLS)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, Entries | Mapping)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list | tuple) and not self.is_mapping

    def pairs(self) -> Iterator[tuple[str, Node]]:
        """A mapping's keys just as they were written, with their values."""
        if not self.is_mapping:
            self._expected("a mapping of names to values")
        for raw, value in self.value if isinstance(self.value, Entries) else self.value.items():
            key = str(raw).strip()
            yield str(raw), self._child(value, f"{self.path}.{key}" if self.path else key)

    def items(self) -> dict[str, Node]:
        """A mapping's values by key. Keys that differ only in case are duplicates."""
        found: dict[str, Node] = {}
        seen: dict[str, str] = {}
        for raw, child in self.pairs():
            key = raw.strip()
            if fold(key) in seen:
                child.fail(f"duplicate of {quote(seen[fold(key)])}")
            seen[fold(key)] = key
            found[key] = child
        return found

    def named(self, names: Iterable[str], kind: str) -> dict[str, Node]:
        """A mapping whose keys must be among `names`. The result spells them as `names` does."""
        valid = {fold(name): name for name in names}
        found = {}
        for key, child in self.items().items():
            name = _look_up(key, valid)
            if name is None:
                is_cut = "," in key and all(fold(part) in valid for part in key.split(","))
                child.fail(cut_in_two(quote(key)) if is_cut else unknown(kind, key, valid.values()))
            if name in found:
                child.fail(f"{quote(key)} is a duplicate of {quote(name)}")
            found[name] = child
        return found

    def fields(self, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, Node]:
        """A mapping with fixed keys. A null stands for a key left out."""
        given = self.named((*required, *optional), "key")
        found = {key: child for key, child in given.items() if not child.is_null}
        for key in required:
            if key not in found:
                self.fail(f"{quote(key)} is missing")
        return found

    def elements(self) -> list[Node]:
        if not self.is_list:
            self._expected("a list")
        return [self._child(each, f"{self.path}[{i}]") for i, each in enumerate(self.value)]

    def one_or_more(self) -> list[Node]:
        return self.elements() if self.is_list else [self]

    def text(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).lower()
        if not isinstance(self.value, str | int | float | Decimal | PurePath):
            self._expected("text")
        # JSON can spell half a surrogate pair, which no terminal or provider accepts.
        return str(self.value).encode(errors="replace").decode()

    def name(self) -> str:
        return self.text().strip() or self._expected("a name")

    def choice(self, names: Iterable[Word], kind: str) -> Word:
        valid = {fold(name): name for name in names}
        typed = self.text()
        return _look_up(typed, valid) or self.fail(unknown(kind, typed, valid.values()))

    def flag(self) -> bool:
        answer = _FLAGS.get(fold(plain_spaces(self.text())))
        return self._expected("true or false") if answer is None else answer

    def decimal(self, least: float | None = None, most: float | None = None) -> Decimal:
        number = to_decimal(self.value)
        if number is None:
            self._expected("a number such as 1200 or 0.5")
        if number.copy_abs() > MAX_MAGNITUDE or abs(int(number.as_tuple().exponent)) > MAX_PLACES:
            self.fail(f"{quote(self.value)} is past the limit of 1e18 and {MAX_PLACES} decimals")
        if least is not None and number < Decimal(str(least)):
            self.fail(f"must be at least {least:,}, not {number}")
        if most is not None and number > Decimal(str(most)):
            self.fail(f"{number} is over the limit of {most:,}")
        return number

    def number(self, least: float | None = None, most: float | None = None) -> Fraction:
        return Fraction(self.decimal(least, most))

    def whole(self, least: int | None = None, most: int | None = None) -> int:
        number = self.number(least, most)
        return number.numerator if number.denominator == 1 else self._expected("a whole number")

    def data(self) -> Any:
        """The value as ordinary JSON data, for values that are stored but not interpreted."""
        if self.is_mapping:
            pairs = self.value if isinstance(self.value, Entries) else self.value.items()
            return {str(key): self._child(value, self.path).data() for key, value in pairs}
        if self.is_list:
            return [each.data() for each in self.elements()]
        if not isinstance(self.value, Bare):
            return self.value
        number = to_decimal(self.value)
        if number is not None and abs(number.adjusted()) < 300:
            return int(number) if self.value.lstrip("+-").isdigit() else float(number)
        return None if self.is_null else {"true": True, "false": False}.get(self.value, self.text())

    def _child(self, value: Any, path: str) -> Node:
        return (
            value.at(path) if isinstance(value, Node) else Node(value, self.source, path, self.line)
        )

    def _expected(self, what: str) -> NoReturn:
        shape = "a mapping" if self.is_mapping else "a list" if self.is_list else quote(self.value)
        self.fail(f"expected {what}, found {'nothing' if self.is_null else shape}")


def _look_up(typed: str, valid: Mapping[str, Word]) -> Word | None:
    return valid.get(fold(typed)) or valid.get(fold(plain_spaces(typed)))
