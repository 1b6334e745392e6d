"""Recognising the games of the report cards at seed 0, so that training can leave them out.

Drawing all of them takes seconds, so their fingerprints are kept in a file. After a change to a
suite, `python -m zopa.analysis.held_out` writes it again.
"""

from functools import cache
from pathlib import Path

from zopa.analysis.suite import KINDS, SUITES, families_of
from zopa.game import Game
from zopa.store import digest

_FILE = Path(__file__).with_name("held_out.txt")


def is_on_a_card(game: Game) -> bool:
    """By its sheets, since a generator with few games to give can draw one twice."""
    return game.is_additive and _fingerprint(game) in _stored()


@cache
def _stored() -> frozenset[str]:
    return frozenset(_FILE.read_text().split())


def _fingerprint(game: Game) -> str:
    sheets = [
        [str(sheet.threshold - sheet.base), [list(map(str, p.values)) for p in sheet.points]]
        for sheet in game.sheets
    ]
    return digest(sheets)


if __name__ == "__main__":
    most = map(max, *SUITES.values())
    games = (g for kind, n in zip(KINDS, most, strict=True) for g in families_of(kind, n, 0))
    _FILE.write_text("".join(f"{each}\n" for each in sorted(set(map(_fingerprint, games)))))
