"""Writing a file whole or not at all."""

import filecmp
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


def write_file(path: Path, content: str | bytes, *, backup: bool = False) -> None:
    with replacing(path, backup=backup) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path, *, backup: bool = False) -> Iterator[Path]:
    """Gives a temporary file to write, which replaces `path` if the block raises nothing.

    With `backup`, a different file of that name is kept as `NAME.1.bak`, or the next free number.
    """
    if _is_stream(path):
        yield path
        return
    target = Path(os.path.realpath(path))  # a symbolic link stays one
    draft = target.with_name(f".zopa-{os.urandom(8).hex()}.tmp")
    try:
        draft.touch()
        if target.exists():
            target.open("ab").close()  # a rename would ignore that the file is read-only
            shutil.copymode(target, draft)
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())  # some disks report only now that they are full
        if backup and target.exists() and not filecmp.cmp(target, draft, shallow=False):
            kept = next(p for n in count(1) if not (p := Path(f"{target}.{n}.bak")).exists())
            target.rename(kept)
            logging.getLogger("zopa").warning(f"{path} held something else, now in {kept.name}")
        draft.replace(target)
    except OSError as error:
        if error.errno:  # the message should name the user's file, not the temporary one
            error.filename = str(path)
            del error.filename2
        raise
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, which must be written to and not replaced."""
    return path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file())
