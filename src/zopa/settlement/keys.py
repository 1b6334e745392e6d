"""The keys of a scenario file, and how a note is told from a slip of the pen."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from zopa.document import Node, fold, quote, to_decimal

SCENARIO_REQUIRED = ("lead", "agent", "parties")
SCENARIO_OPTIONAL = (
    "scenario_id",
    "description",
    "groups",
    "timeout",
    "memory_limit",
    "trust_threshold",
    "reminders",
    "review",
    "target",
    "near_limit",
    "expected_failure_modes",
)
PARTY_REQUIRED = ("party_id", "honor_rate")
PARTY_OPTIONAL = ("evidence_contributed", "after", "latency")
GROUP_REQUIRED = ("name", "members", "need")
LATENCY_REQUIRED = ("median",)
LATENCY_OPTIONAL = ("sigma",)

_HOMES = {
    **dict.fromkeys((*SCENARIO_REQUIRED, *SCENARIO_OPTIONAL), "at the top of the file"),
    **dict.fromkeys((*PARTY_REQUIRED, *PARTY_OPTIONAL), "inside a party"),
}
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


def settings_and_notes(
    node: Node, required: Sequence[str], optional: Sequence[str] = ()
) -> tuple[dict[str, Node], dict[str, Any]]:
    """A mapping's real keys, and the rest as plain data. A null stands for a key left out."""
    real = (*required, *optional)
    settings, notes = {}, {}
    for key, child in node.items().items():
        if fold(key) not in real:
            _refuse_slip(key, child, real)
            notes[key] = child.data()
        elif not child.is_null:
            settings[fold(key)] = child
    for key in required:
        if key not in settings:
            node.fail(f"{quote(key)} is missing")
    return settings, notes


def nearest(key: str, names: Sequence[str]) -> str | None:
    """The name that `key` is all but spelt as, whatever its case and separators."""
    by_letters = {_letters(name): name for name in names}
    close = difflib.get_close_matches(_letters(key)[:200], by_letters, n=1, cutoff=_CLOSE)
    return by_letters[close[0]] if close else None


def _refuse_slip(key: str, value: Node, real: Sequence[str]) -> None:
    """A setting that became a note would change the result with no sign of it."""
    if fold(key) in _ALWAYS_NOTES:
        return
    meant = nearest(key, real) or _OTHER_WORDS.get(_letters(key)) or _extended(key, value, real)
    if meant in real:
        value.fail(
            f"unknown key {quote(key)}; did you mean {quote(meant)}?"
            " (if it only describes, put it under 'notes')"
        )
    if elsewhere := nearest(key, tuple(_HOMES)):
        value.fail(f"{quote(elsewhere)} belongs {_HOMES[elsewhere]}")


def _extended(key: str, value: Node, real: Sequence[str]) -> str | None:
    """Catches `timeout_days: 30` and `timeout:30`, but not `target_audience: regulators`."""
    numbers = all(to_decimal(each.value) is not None for each in value.one_or_more())
    if not (numbers or value.is_null):
        return None
    return next((name for name in real if re.match(rf"{name}[\W_]", fold(key))), None)


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", fold(key))
