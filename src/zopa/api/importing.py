"""Importing the games and records of other tools."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from zopa.api.arguments import writable
from zopa.document import Node, printable
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.files import write_file
from zopa.game import game_document, game_yaml
from zopa.interop.casino import read_casino
from zopa.interop.deliberation import read_deliberation
from zopa.interop.geniusweb import read_geniusweb
from zopa.interop.imported import Imported
from zopa.interop.negmas_yaml import read_negmas
from zopa.interop.score_sheet import read_score_sheet

Format = Literal["csv", "xlsx", "negmas", "genius", "geniusweb", "llm-deliberation", "casino"]

_OPTIONS: dict[Format, tuple[str, ...]] = {
    "csv": ("sheet",),
    "xlsx": ("sheet",),
    "negmas": ("profiles",),
    "genius": ("profiles", "encoding", "uncapped"),
    "geniusweb": ("profiles",),
    "llm-deliberation": (),
    "casino": ("games",),
}


class ImportSummary(TypedDict):
    """Transcripts give `records` and `games`; a game gives its name and sizes."""

    format: Format
    out: str
    records: NotRequired[int]
    games: NotRequired[int]
    name: NotRequired[str]
    parties: NotRequired[list[str]]
    issues: NotRequired[int]
    deals: NotRequired[int]
    notes: list[str]


def import_game(
    format: str,
    path: str | Path,
    out: str | Path,
    *,
    profiles: Sequence[str] | str | None = None,
    encoding: str | None = None,
    uncapped: bool = False,
    games: str | Path | None = None,
    sheet: str | None = None,
) -> ImportSummary:
    """Writes a game file, or for `casino` a transcript file and its games to the folder `games`.

    The result's `notes` say what could not be carried over.
    """
    if (typed := Node(format, "").choice((*_OPTIONS, "chat"), "format")) == "chat":
        raise InputError("logs of plain talk have a function of their own, zopa.import_chat")
    kind = Node(typed, "").choice(_OPTIONS, "format")
    given = {
        "profiles": profiles,
        "encoding": encoding,
        "uncapped": uncapped,
        "games": games,
        "sheet": sheet,
    }
    for option, value in given.items():
        if value and option not in _OPTIONS[kind]:
            raise InputError(f"--{option} does not apply to the format {kind}")
    names = profiles.split(",") if isinstance(profiles, str) else profiles or ()
    imported = _read(
        kind, Path(path), [str(name).strip() for name in names], encoding, uncapped, sheet
    )
    files = {Path(out): _text(imported, Path(out))}
    if games is not None:
        files |= {Path(games, f"{game.name}.yaml"): game_yaml(game) for game in imported.games}
    for file in files:
        if file.resolve() in {source.resolve() for source in imported.sources}:
            raise InputError(f"{file}: the import would replace its own input; name another file")
        writable(file)
    for file, text in files.items():
        write_file(file, text, backup=True)
    return _summary(imported, kind, str(out))


def transcripts_text(transcripts: Iterable[Transcript], out: Path) -> str:
    lines = [json.dumps(transcript.to_json()) for transcript in transcripts]
    as_lines = out.suffix.lower() == ".jsonl"
    return "\n".join(lines) + "\n" if as_lines else "[" + ",\n".join(lines) + "]\n"


def _read(
    kind: Format,
    path: Path,
    profiles: Sequence[str],
    encoding: str | None,
    uncapped: bool,
    sheet: str | None,
) -> Imported:
    if kind in ("csv", "xlsx"):
        return read_score_sheet(path, sheet)
    if kind == "negmas":
        return read_negmas(path, profiles)
    if kind == "genius":
        from zopa.interop.genius import read_genius  # it cannot be imported without its extra

        return read_genius(path, profiles, encoding, uncapped)
    if kind == "geniusweb":
        return read_geniusweb(path, profiles)
    return read_casino(path) if kind == "casino" else read_deliberation(path)


def _text(imported: Imported, out: Path) -> str:
    ending = out.suffix.lower()
    endings = (".jsonl", ".json") if imported.transcripts else (".yaml", ".yml", ".json")
    if ending not in endings:
        raise InputError(f"{out}: the name must end in {' or '.join(endings)}")
    if imported.transcripts:
        return transcripts_text(imported.transcripts, out)
    if ending == ".json":
        return json.dumps(game_document(imported.games[0]), indent=1) + "\n"
    comments = "".join(f"# {printable(note)}\n" for note in imported.notes)
    return comments + game_yaml(imported.games[0])


def _summary(imported: Imported, kind: Format, out: str) -> ImportSummary:
    notes = list(imported.notes)
    if imported.transcripts:
        records, games = len(imported.transcripts), len(imported.games)
        return {"format": kind, "out": out, "records": records, "games": games, "notes": notes}
    game = imported.games[0]
    return {
        "format": kind,
        "out": out,
        "name": game.name,
        "parties": list(game.names),
        "issues": len(game.space.issues),
        "deals": game.space.size,
        "notes": notes,
    }
