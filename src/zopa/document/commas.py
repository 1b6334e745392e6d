"""Detects numbers such as `1,200`, which YAML splits in two inside `[...]` and `{...}`."""

import re
from itertools import pairwise
from typing import Any

from zopa.document.numbers import CURRENCY_SIGNS

_BEFORE = re.compile(r"(?<![\d.])\d{1,3}$")
_ONE_NUMBER = re.compile(rf"[{CURRENCY_SIGNS}]|[^0].*,0")
"""Text that cannot be meant as two list items, such as `$1,200` or `1,000`."""
_AFTER = re.compile(r"\d{3}(?!\d)")


def cut_in_two(text: str) -> str:
    return (
        f"the comma in {text} cuts it in two inside [...] or {{...}}; write a number as 1200 or"
        " 0.5, put a name in quotes, or put a space after a comma that is meant to separate"
    )


def cut_in_mapping(pairs: list[tuple[Any, Any]]) -> tuple[Any, Any] | None:
    """The parser's nodes for the two halves of a split number. One is a key with no value."""
    for (key, value), (after, its_value) in pairwise(pairs):
        before = key if _is_absent(value) else value
        if _touch(before, after) and (before is key or _is_absent(its_value)):
            return before, after
    return None


def cut_in_list(items: list[Any]) -> tuple[Any, Any] | None:
    """The same for a list. `[100,200]` is two numbers, so a split needs further evidence."""
    tight = [pair for pair in pairwise(items) if _touch(*pair)]
    cuts = [(a, b) for a, b in tight if _BEFORE.search(a.value) and _AFTER.match(b.value)]
    gaps = ((a.end_mark, b.start_mark) for a, b in pairwise(items))
    spaced = any(end.line == start.line and end.index + 1 < start.index for end, start in gaps)
    alternating = len(items) == 2 * len(cuts) > 2 and all(len(a.value) < 3 for a, _ in cuts)
    if cuts and ((spaced and len(cuts) == len(tight)) or alternating):
        return cuts[0]
    return next((cut for cut in cuts if _ONE_NUMBER.match(f"{cut[0].value},{cut[1].value}")), None)


def _is_absent(node: Any) -> bool:
    return node.value == "" and not node.style


def _touch(before: Any, after: Any) -> bool:
    """Whether only a comma lies between two digits."""
    return (
        all(isinstance(each.value, str) and not each.style for each in (before, after))
        and before.end_mark.index + 1 == after.start_mark.index
        and before.value[-1:].isdigit()
        and after.value[:1].isdigit()
    )
