"""What an importer gives back, and what the importers of folders have in common."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from zopa.document import Node, fold, listing
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.game import MAX_PARTIES, Game


class Imported(NamedTuple):
    """`notes` says what could not be carried over, and `sources` which files were read."""

    games: Sequence[Game]
    notes: Sequence[str]
    sources: Sequence[Path]
    transcripts: Sequence[Transcript] = ()


def folder_of(path: Path) -> Path:
    """The folder itself, or the one that holds the file."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    return path if path.is_dir() else path.parent


def files_in(folder: Path, suffix: str) -> list[Path]:
    found = (p for p in folder.glob("[!.]*") if p.suffix.lower() == suffix and p.is_file())
    return sorted(found, key=lambda path: path.name)


def choose_profiles(folder: Path, found: Sequence[Path], wanted: Sequence[str]) -> list[Path]:
    """The profiles named, with or without their ending; or else all of them."""
    by_stem = {path.stem: path for path in found}
    stems = {fold(path.name): path.stem for path in found}
    places = (Node(stems.get(fold(Path(name).name), name), str(folder)) for name in wanted)
    chosen = [by_stem[place.choice(by_stem, "profile")] for place in places] or list(found)
    if not 2 <= len(chosen) <= MAX_PARTIES:
        advice = f"; choose with --profiles from {listing(by_stem)}" if found else ""
        raise InputError(
            f"{folder}: a game takes 2 to {MAX_PARTIES} profiles, not {len(chosen)}{advice}"
        )
    return chosen


def distinct(names: Iterable[str]) -> list[str]:
    """Adds a number to each name that a game file could not tell from an earlier one."""
    taken: dict[str, str] = {}
    for name in map(str.strip, names):
        free, number = name, 1
        while fold(free) in taken:
            number += 1
            free = f"{name} ({number})"
        taken[fold(free)] = free
    return list(taken.values())


def required(entries: Mapping[str, Node], key: str, place: Node) -> Node:
    """Looks up one key, and allows any others, since the format is another tool's."""
    if key not in entries or entries[key].value is None:
        place.fail(f"{key!r} is missing")
    return entries[key]


def optional(node: Node, key: str) -> Node | None:
    found = node.items().get(key)
    return None if found is None or found.is_null else found


def entry(node: Node, key: str) -> Node:
    return required(node.items(), key, node)
