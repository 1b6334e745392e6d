"""A study's report as a folder."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

from zopa.errors import InputError
from zopa.files import write_file
from zopa.report.html import episode, shell
from zopa.report.html.collection import Collection
from zopa.report.html.contents import Contents
from zopa.report.html.failures import linked_moments
from zopa.report.html.study import study_page
from zopa.report.html.writeup import writeup

ASSETS: dict[str, Callable[[], str]] = {
    f"assets/{episode.ASSETS}.css": lambda: shell.stylesheet(episode.STYLES),
    f"assets/{episode.ASSETS}.js": lambda: shell.script(episode.SCRIPTS),
}

_SIGNATURE = b'<meta name="generator" content="zopa">'


def check_folder(folder: Path) -> None:
    """Fails before the work is done, and before anything of the user's is replaced."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: it is a file, and a report on several episodes is a folder")
    replaceable(folder / "index.html")


def replaceable(page: Path) -> Path:
    """Refuses to overwrite a page that zopa did not write. Use it for default file names."""
    if page.exists() and not is_our_page(page):
        raise InputError(f"{page}: zopa did not write it, and will not replace it")
    return page


def write_folder(collection: Collection, folder: Path, pages: int) -> Path:
    contents = Contents(collection)
    paged = _sample(contents, pages)
    stale = set((folder / "episodes").glob("*.html"))
    for place, transcript in collection.transcripts(paged):
        page = folder / f"episodes/{collection.page_name(place)}.html"
        # The private oracle is left out: it costs several times as much as the rest of the page.
        seat = collection.own_seat(place)
        text = episode.episode_page(transcript, ["hindsight"], in_folder=True, own_seat=seat)
        stale.discard(write(page, text))
    for name, asset in ASSETS.items():
        write(folder / name, asset())
    write(folder / "findings.md", writeup(contents))
    index = write(folder / "index.html", study_page(contents, set(paged)))
    # A page left from an earlier report could show what this one leaves out.
    for page in filter(is_our_page, stale):
        page.unlink()
    return index


def write(path: Path, text: str, backup: bool = False) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, text.encode(errors="backslashreplace"), backup=backup)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return path


def _sample(contents: Contents, most: int) -> list[int]:
    """Chooses the episodes that get pages: examples and unknown ones first, then a random draw."""
    collection = contents.collection
    entries, order = collection.entries, collection.shuffled
    examples = [moment.place for moment in linked_moments(*contents.opening, contents.failures)]
    unknown = (place for place in order if entries[place].status == "unknown")
    own = (p for p in order if collection.own_seat(p) is not None)
    wanted = dict.fromkeys([*examples, *islice(unknown, most // 5), *own, *order])
    return sorted(islice(wanted, most), key=lambda place: entries[place].setting.game.name)


def is_our_page(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as file:
        return _SIGNATURE in file.read(1_000)
