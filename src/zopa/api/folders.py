"""The folder of a run when the user names none, and what is said of one that is found."""

import logging
import os
import re
from collections.abc import Callable
from pathlib import Path

from zopa.store import FILE, digest
from zopa.study import frozen_head

_MOST_BYTES = 255
_RESERVED = '/\\:*?"<>|' if os.name == "nt" else "/\\"


def study_folder(name: str) -> Path:
    """A name that cannot be a folder's gives its words, and a digest to tell it from the like."""
    if _is_plain(name):
        return Path("runs", name)
    words = re.sub(r"\W+", "-", name)[:50].strip("-") or "study"
    folder = Path("runs", f"{words}-{digest(name)[:6]}")
    verbatim = Path("runs", Path(name).name)  # where a run of format 1 is
    is_there = os.path.isfile(verbatim / FILE)  # noqa: PTH113 - Path raises for a long name
    if is_there and not (folder / FILE).exists():
        head = frozen_head(verbatim)
        if head is None or head["name"] == name:  # one that cannot be read must be heard of
            return verbatim
    return folder


def latest_folder(words: str, key: object, has_more: Callable[[Path], bool]) -> Path:
    """That of the last run with this key if it has something left to play, or else a new one.

    A finished run is never shown again, since its agent may have changed where no digest can see.
    """
    stem = "{}-{}".format(re.sub(r"[^\w.]+", "-", words)[-60:].strip("-."), digest(key)[:6])
    # The user may have deleted earlier runs, so the numbers can have gaps.
    endings = (each.name.removeprefix(f"{stem}-") for each in Path("runs").glob(f"{stem}-*"))
    last = max((int(each) for each in endings if each.isdecimal()), default=1)
    folder = Path("runs", stem if last == 1 else f"{stem}-{last}")
    return folder if not folder.exists() or has_more(folder) else Path("runs", f"{stem}-{last + 1}")


def note_resuming(folder: Path, played: int) -> None:
    if played:
        note = f"resuming {folder}, where {played:,} negotiations have been played"
        logging.getLogger("zopa").warning(note)


def note_finished(folder: Path) -> None:
    note = f"nothing was played, as {folder} had finished; name another folder to play anew"
    logging.getLogger("zopa").warning(note)


def _is_plain(name: str) -> bool:
    return (
        name.isprintable()
        and bool(name.strip(". "))
        and len(name.encode()) <= _MOST_BYTES
        and not set(name) & set(_RESERVED)
    )
