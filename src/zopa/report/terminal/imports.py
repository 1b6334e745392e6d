"""What an import has written."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType

from zopa.document import plural
from zopa.report.formats import spend
from zopa.report.terminal.parts import line, table

_MOST_REASONS = 12
_OUTCOMES = {"agreement": "with a deal", "walked": "with a walk", "deadline": "at the deadline"}


def game_import_view(result: Mapping[str, Any]) -> Group:
    if "records" in result:
        held = f"{result['records']:,} negotiations on {result['games']:,} games"
    else:
        held = f"{result['deals']:,} deals, between {', '.join(result['parties'])}"
    notes = (line(f"Note: {note}") for note in result["notes"])
    return Group(line(f"Wrote {result['out']}: {held}."), *notes)


def chat_import_view(result: Mapping[str, Any]) -> Group:
    counts = result["outcomes"]
    ended = ", ".join(f"{counts[key]:,} {how}" for key, how in _OUTCOMES.items() if key in counts)
    read = f"{result['read']:,} read" + f" ({ended})" * bool(ended)
    reader = f"{result['reader']}, version {result['reader_version']}"
    parts: list[RenderableType] = [
        line(f"Wrote {result['out']}: {plural(result['records'], 'chat')}, read by {reader}."),
        line(f"{read}, {result['unknown']:,} unknown."),
    ]
    if result["calls"]:
        parts.append(line(f"{plural(result['calls'], 'call')}, cost {spend(result['spend'])}."))
    if result["corrected"]:
        made = plural(result["corrected"], "correction")
        parts.append(line(f"{made} applied, from {result['corrections']}."))
    if result["unread"]:
        first = {each["reason"]: each for each in reversed(result["unread"])}
        reasons = list(result["reasons"].items())[:_MOST_REASONS]
        rows = [[reason, f"{count:,}", _example(first[reason])] for reason, count in reasons]
        parts += [
            line(""),
            table(["why unknown", "chats", "example, message"], rows, left=(0, 2)),
            line(""),
            line(f"--json lists them all. Correct a reading in {result['corrections']}."),
        ]
    return Group(*parts, *(line(f"Note: {note}") for note in result["notes"]))


def _example(chat: Mapping[str, Any]) -> str:
    return chat["id"] if chat["message"] is None else f"{chat['id']}, {chat['message']}"
