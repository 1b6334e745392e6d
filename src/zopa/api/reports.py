"""Reports to look at: written as files, or served."""

import webbrowser
from collections.abc import Iterator
from pathlib import Path

from zopa.api.arguments import (
    EpisodeSource,
    RunSource,
    is_run,
    name_of,
    one_transcript,
    run_folder,
    some_transcripts,
    stored_run,
    writable,
)
from zopa.document import Node, quote
from zopa.episode import Transcript, origin_of
from zopa.errors import InputError
from zopa.report.html.collection import Collection, FileCollection, RunCollection
from zopa.report.html.episode import episode_page
from zopa.report.html.folder import check_folder, is_our_page, replaceable, write, write_folder
from zopa.report.html.pair import pair_page
from zopa.report.html.site import Site
from zopa.store import FILE, StoredRun
from zopa.web.viewer import Viewer


def write_report(
    source: EpisodeSource,
    out: str | Path | None = None,
    *,
    episode: str | None = None,
    beside: EpisodeSource | None = None,
    pages: int = 1_000,
) -> Path:
    """Writes one file for one episode, or a folder for more, and gives the page to open.

    `episode` picks one from several. `beside` puts a second episode next to it; given a run or a
    longer file, it finds a fork's origin there. A folder has at most `pages` episode pages.
    """
    most = Node(pages, "pages").whole(0)
    whole = episode is None and beside is None
    found = _read(source) if whole else one_transcript(source, episode)
    if isinstance(found, Transcript):
        path = _file(out or replaceable(_default_out(source, found)), source, beside)
        page = episode_page(found) if beside is None else pair_page(found, _partner(found, beside))
        return write(path, page, backup=not is_our_page(path))
    folder = Path(out or _default_out(source, None))
    if folder.suffix.lower() in (".html", ".htm") and not folder.is_dir():
        raise InputError(
            f"{folder}: a report on several episodes is a folder; name one, or pick an episode"
        )
    check_folder(folder)
    return write_folder(_collection(found, source), folder, most)


def view(run: RunSource | None = None, *, port: int = 0, browser: bool = False) -> Viewer:
    """Serves a run or a transcript file on 127.0.0.1; by default the latest run under `runs/`.

    It returns at once. The result has the `url`, `wait()` and `close()`. Port 0 is any free one.
    """
    chosen = Node(port, "port").whole(0, 65_535)
    path = _latest_run() if run is None else run_folder(run)

    def load(brief: bool) -> Collection | Transcript:
        found = _read(path)
        return found if isinstance(found, Transcript) else _collection(found, path, brief)

    viewer = Viewer(Site(path, load), chosen, str(path))
    if browser:
        webbrowser.open(viewer.url)
    return viewer


def _read(source: EpisodeSource) -> Transcript | list[Transcript] | StoredRun:
    if is_run(source):
        run = stored_run(source)
        alone = list(run.transcripts()) if len(run.planned) == 1 else []
        return alone[0] if alone else run
    found = some_transcripts(source)
    return found[0] if len(found) == 1 else found


def _collection(
    found: list[Transcript] | StoredRun, source: EpisodeSource, brief: bool = False
) -> Collection:
    if isinstance(found, StoredRun):
        return RunCollection(found, brief=brief)
    path = Path(source) if isinstance(source, str | Path) else None
    return FileCollection(Path(name_of(source)).stem, found, path)


def _partner(first: Transcript, beside: EpisodeSource) -> Transcript:
    origin = origin_of(first)
    beside = list(beside) if isinstance(beside, Iterator) else beside  # it may be read twice
    try:
        return one_transcript(beside, None)
    except InputError:
        if origin is None:
            raise
    found = one_transcript(beside, origin.episode)
    if found.id != origin.episode:
        raise InputError(f"{name_of(beside)}: it holds no episode {quote(origin.episode)}")
    return found


def _default_out(source: EpisodeSource, alone: Transcript | None) -> Path:
    if is_run(source):
        return run_folder(source) / ("episode.html" if alone else "report")
    if not isinstance(source, str | Path):
        return Path("report.html" if alone else "report")
    path = Path(source)
    return path.with_suffix(".html") if alone else path.with_name(f"{path.stem}-report")


def _file(out: str | Path, *sources: EpisodeSource | None) -> Path:
    path = Path(out)
    if path.is_dir():
        holds_a_study = (path / "findings.md").exists()
        path = replaceable(path / ("episode.html" if holds_a_study else "index.html"))
    inputs = [Path(each).resolve() for each in sources if isinstance(each, str | Path)]
    if path.resolve() in inputs or path.name.startswith(FILE):
        raise InputError(f"{path}: the report would replace its own source; name another file")
    return writable(path)


def _latest_run() -> Path:
    stores = [*Path().glob(FILE), *Path("runs").glob(f"*/{FILE}")]
    if not stores:
        raise InputError("runs: there is no run here; name a run folder or a transcript file")
    return max(stores, key=lambda store: store.stat().st_mtime).parent
