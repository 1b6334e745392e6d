"""Reading `expected_failure_modes`, which people write in many shapes."""

import re
from collections.abc import Iterator

from zopa.document import Node, fold, quote, unknown
from zopa.settlement.keys import nearest
from zopa.settlement.scenario import REASONS, Span

_NAME_KEYS = ("mode", "reason", "name", "failure_mode", "type")
_RATE_KEYS = ("rate", "probability", "expected_rate", "likelihood", "frequency")
_PERCENTS = re.compile(r"~?(\d+(?:\.\d+)?)(?:\s*%?\s*(?:-|\u2013|to)\s*(\d+(?:\.\d+)?))?\s*%")


def parse_expected(node: Node) -> tuple[dict[str, Span], bool]:
    """The predicted rate of each reason, and whether the rest has to be kept as a note."""
    found, entries = {}, list(_entries(node))
    for name, value in entries:
        reason = "_".join(fold(name).replace("-", " ").split())
        if reason not in REASONS and nearest(name, REASONS):
            value.fail(unknown("failure reason", name, REASONS))
        if reason in REASONS and (rate := _rate(value)):
            found[reason] = rate
    return found, len(found) < len(entries)


def _entries(node: Node) -> Iterator[tuple[str, Node]]:
    if node.is_mapping:
        yield from node.items().items()
        return
    for entry in node.one_or_more():
        if name := _field(entry, _NAME_KEYS):
            yield name.text(), entry
        elif entry.is_mapping:
            yield from entry.items().items()
        else:
            yield "", entry


def _field(node: Node, keys: tuple[str, ...]) -> Node | None:
    fields = node.items().items() if node.is_mapping else ()
    return next((child for key, child in fields if fold(key) in keys), None)


def _rate(node: Node) -> Span | None:
    """None for words such as `rare`, which predict no figure."""
    node = _field(node, _RATE_KEYS) or node
    if node.is_mapping or node.is_null:
        return None
    if not node.is_list:
        typed = node.text().strip()
        if percents := _PERCENTS.fullmatch(typed):
            low, high = (float(each or percents[1]) / 100 for each in percents.groups())
            if not low <= high <= 1:
                node.fail(f"{quote(typed)} is not a range within 0% to 100%")
            return Span(low, high)
        if not re.fullmatch(r"[-+\d.,eE]+", typed):
            return None
    return parse_span(node, 1)


def parse_span(node: Node, most: float | None = None, *, whole: bool = False) -> Span:
    ends = node.one_or_more()
    if node.is_mapping or (node.is_list and len(ends) != 2):
        node.fail("expected a number, or [low, high]")
    low, high = (
        end.whole(0) if whole else float(end.number(0, most)) for end in (ends[0], ends[-1])
    )
    if low > high:
        node.fail(f"the low end ({low:g}) is above the high end ({high:g})")
    return Span(low, high)
