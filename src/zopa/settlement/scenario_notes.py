"""The informal parts of a scenario file: descriptive keys, and predicted failure rates."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from zopa.document import Node, fold, quote, to_decimal, unknown
from zopa.document.shapes import Schema, Shape
from zopa.settlement.scenario import RATES, REASONS, Notes, NumberRange, Reason

_ALWAYS_NOTES = ("description", "notes", "role", "responsibilities")
_OTHER_WORDS = {
    "deadline": "timeout",
    "timelimit": "timeout",
    "retries": "reminders",
    "memory": "memory_limit",
    "trust": "trust_threshold",
    "dependson": "after",
    "dependencies": "after",
    "waitsfor": "after",
    "delay": "latency",
    "evidence": "evidence_contributed",
    "honor": "honor_rate",
    "honour": "honor_rate",
}
_CLOSE = 0.8
_NAME_KEYS = ("mode", "reason", "name", "failure_mode", "type")
_RATE_KEYS = ("rate", "probability", "expected_rate", "likelihood", "frequency")
_PERCENTS = re.compile(r"~?(\d+(?:\.\d+)?)(?:\s*%?\s*(?:-|\u2013|to)\s*(\d+(?:\.\d+)?))?\s*%")


def settings_and_notes(
    node: Node, required: Sequence[str], optional: Sequence[str], homes: Mapping[str, str]
) -> tuple[dict[str, Node], Notes]:
    """Splits a mapping into its settings and its descriptive notes. A null counts as left out.

    `homes` says where each setting belongs, for the message about one that is misplaced.
    """
    real = (*required, *optional)
    settings, notes = {}, {}
    for key, child in node.items().items():
        if fold(key) not in real:
            _refuse_mistyped_setting(key, child, real, homes)
            notes[key] = child.data()
        elif not child.is_null:
            settings[fold(key)] = child
    for key in required:
        if key not in settings:
            node.fail(f"{quote(key)} is missing")
    return settings, notes


def with_notes(schema: Schema, *others: str) -> Schema:
    """Allows only the usual names of notes, since a schema cannot tell a note from a typo."""
    names = "|".join((*_ALWAYS_NOTES, *others))
    note = {"description": "Kept as a note; it changes no result."}
    return {**schema, "patternProperties": {f"^({names})$": note}}


def nearest(key: str, names: Sequence[str]) -> str | None:
    """The name that `key` is probably a misspelling of, ignoring case and separators."""
    by_letters = {_letters(name): name for name in names}
    close = difflib.get_close_matches(_letters(key)[:200], by_letters, n=1, cutoff=_CLOSE)
    return by_letters[close[0]] if close else None


def _refuse_mistyped_setting(
    key: str, value: Node, real: Sequence[str], homes: Mapping[str, str]
) -> None:
    """A mistyped setting must not be kept as a note, or it would be silently ignored."""
    if fold(key) in _ALWAYS_NOTES:
        return
    meant = (
        nearest(key, real)
        or _OTHER_WORDS.get(_letters(key))
        or _setting_with_suffix(key, value, real)
    )
    if meant in real:
        value.fail(
            f"unknown key {quote(key)}; did you mean {quote(meant)}?"
            " (if it only describes, put it under 'notes')"
        )
    if elsewhere := nearest(key, tuple(homes)):
        value.fail(f"{quote(elsewhere)} belongs {homes[elsewhere]}")


def _setting_with_suffix(key: str, value: Node, real: Sequence[str]) -> str | None:
    """Catches `timeout_days: 30` and `timeout:30`, but not `target_audience: regulators`."""
    numbers = all(to_decimal(each.value) is not None for each in value.one_or_more())
    if not (numbers or value.is_null):
        return None
    return next((name for name in real if re.match(rf"{name}[\W_]", fold(key))), None)


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", fold(key))


class Expected(NamedTuple):
    """Each failure's predicted rate. `notes` keeps the original if some of it is prose."""

    rates: Mapping[Reason, NumberRange]
    notes: Notes


def _expected(node: Node) -> Expected:
    found, entries = {}, list(_entries(node))
    for name, value in entries:
        typed = "_".join(fold(name).replace("-", " ").split())
        reason = next((each for each in REASONS if each == typed), None)
        if not reason and nearest(name, REASONS):
            value.fail(unknown("failure reason", name, REASONS))
        if reason and (rate := _rate(value)):
            found[reason] = rate
    has_prose = len(found) < len(entries)
    return Expected(found, {"expected_failure_modes": node.data()} if has_prose else {})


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


def _rate(node: Node) -> NumberRange | None:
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
            return NumberRange(low, high)
        if not re.fullmatch(r"[-+\d.,eE]+", typed):
            return None
    return RATES(node)


EXPECTED = Shape(
    _expected,
    {"type": ["object", "array", "string"], "properties": {reason: {} for reason in REASONS}},
)
