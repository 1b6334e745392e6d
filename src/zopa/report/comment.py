"""A comparison of runs as a short Markdown comment, for a pull request."""

import re
from collections.abc import Iterator

from zopa.analysis.leaderboard import Leaderboard
from zopa.report.leaderboard_grids import established, pairs_grid, ranking_grid
from zopa.report.markdown import escaped, table
from zopa.store import SHORT_ID

# Escaping does not stop a forge from making mentions and links of text; a word joiner does.
_LINKS = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=gh)(?=-\d)", re.IGNORECASE)
_OPENING = re.compile(r"^(\d*)([#+=.)-])")
_MOST_PAIRS = 3


def comment(board: Leaderboard) -> str:
    return "\n\n".join(_blocks(board)) + "\n"


def _blocks(board: Leaderboard) -> Iterator[str]:
    gate = board["gate"]
    yield f"### zopa: {'passed' if gate['passed'] else 'failed'}" if gate else "### zopa: ranking"
    yield _text(gate["verdict"] if gate else board["verdict"])
    yield table(ranking_grid(board), _inline)
    if len(board["pairs"]) <= _MOST_PAIRS:
        yield table(pairs_grid(board), _inline)
    if len(board["ranking"]) == 2:
        for moved in board["moved"]:
            points = established(moved, 5)
            points += [
                f"Differs most: {each['game']}, {each['old']:.3f} to {each['new']:.3f}"
                f" (episodes {each['old_episode'][:SHORT_ID]} and {each['new_episode'][:SHORT_ID]})"
                for each in moved["episodes"][:1]
            ]
            if points:
                yield "\n".join(f"- {_text(point)}" for point in points)
    yield from (f"> {_text(warning)}" for warning in board["warnings"])


def _inline(value: object) -> str:
    return _LINKS.sub("&#8288;", escaped(value))


def _text(value: str) -> str:
    """Escapes text for the start of a line, where more characters count as markup."""
    return _OPENING.sub(r"\1\\\2", _inline(value.lstrip()))
