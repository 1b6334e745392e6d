"""LLM-Deliberation games (Abdelnabi, Gomaa, Sivaprasad, Schönherr and Fritz, arXiv 2309.17234)."""

from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from zopa.document import Entries, Node, listing, read_text
from zopa.document.table import csv_rows
from zopa.errors import InputError
from zopa.game import parse_game
from zopa.interop.imported import Imported, folder_of

_ROUNDS = 4


class _Stakeholder(NamedTuple):
    name: Node
    role: str
    file: Path
    scores: list[list[Node]]
    threshold: Node


def read_deliberation(path: Path) -> Imported:
    """A deal passes with all parties but one, and p1 and p2 each have a veto."""
    folder = folder_of(path)
    config = path if path.is_file() else folder / "config.txt"
    parties = [_stakeholder(row, folder) for row in _rows(config)]
    for role in ("p1", "p2"):
        if (count := sum(party.role == role for party in parties)) != 1:
            raise InputError(f"{config}: one party must have the role {role}, and {count} have it")
    issues = _issues(parties)
    story, opening = folder / "global_instructions.txt", folder / "initial_deal.txt"
    document = {
        "description": read_text(story) if story.exists() else None,
        "issues": issues,
        "parties": [_sheet(party, issues) for party in parties],
        "protocol": {
            "rounds": _ROUNDS,
            "quorum": len(parties) - 1,
            "final_vote": True,
            "opening": _opening(opening) if opening.exists() else None,
        },
    }
    game = parse_game(Node(document, str(config)), folder.resolve().name)
    sources = [config, story, opening, *(party.file for party in parties)]
    return Imported([game], _notes(parties), sources)


def _rows(path: Path) -> list[list[Node]]:
    """The cells of each non-empty line, without the trailing empty ones that spreadsheets add."""
    rows = []
    for number, cells in csv_rows(read_text(path), ",", str(path)):
        while cells and not cells[-1]:
            cells.pop()
        rows.append([Node(cell, str(path), line=number) for cell in cells])
    return list(filter(None, rows)) or Node(None, str(path)).fail("the file is empty")


def _stakeholder(row: list[Node], folder: Path) -> _Stakeholder:
    if len(row) < 3:
        row[0].fail("expected a name, a file and a role, with commas between them")
    role = row[2].choice(("p1", "p2", "player"), "role")
    file = folder / "scores_files" / f"{row[1].name()}.txt"
    if not file.is_file():
        row[1].fail(f"the second column names a party's scores, but there is no file {file}")
    *scores, last = _rows(file)
    if len(last) != 1 or not scores:
        last[0].fail("expected a line of scores for each issue, and last the threshold alone")
    return _Stakeholder(row[0], role, file, scores, last[0])


def _issues(parties: list[_Stakeholder]) -> dict[str, list[str]]:
    first = parties[0]
    shape = [len(row) for row in first.scores]
    for party in parties:
        if (own := [len(row) for row in party.scores]) != shape:
            raise InputError(
                f"{party.file}: its issues have {listing(map(str, own))} options, but those in"
                f" {first.file.name} have {listing(map(str, shape))}"
            )
    if len(shape) > len(ascii_uppercase):
        raise InputError(f"{first.file}: there are more issues than the letters A to Z")
    sizes = zip(ascii_uppercase, shape, strict=False)
    return {letter: [f"{letter}{i + 1}" for i in range(size)] for letter, size in sizes}


def _sheet(party: _Stakeholder, issues: dict[str, list[str]]) -> dict[str, object]:
    rows = zip(issues.items(), party.scores, strict=True)
    return {
        "name": party.name,
        "threshold": party.threshold,
        "veto": party.role != "player",
        "scores": {name: dict(zip(options, row, strict=True)) for (name, options), row in rows},
    }


def _opening(path: Path) -> Node:
    cells = [cell for row in _rows(path) for cell in row]
    return Node(Entries((cell.name()[0], cell) for cell in cells), str(path))


def _notes(parties: list[_Stakeholder]) -> list[str]:
    lead = next(party.name.name() for party in parties if party.role == "p1")
    return [
        "The bonus for a unanimous deal is left out.",
        "Each party's own instructions, incentive and model are left out. A seat is told its"
        " scores, and a model's `persona` can add the rest.",
        f"Parties speak in a fixed order for {_ROUNDS} rounds, and a deal closes by votes, not by"
        " checking thresholds. A mediator tables the initial deal, if there is one.",
        f"The opener names the final ballot. For p1 to do so, play with --opener {lead!r}.",
    ]
