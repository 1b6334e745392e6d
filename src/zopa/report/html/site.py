"""The pages of `zopa view`, made on demand from a source that may still be growing."""

import json
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from threading import Lock, Thread
from typing import NamedTuple

from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.report.html.collection import Collection
from zopa.report.html.contents import Contents
from zopa.report.html.episode import episode_page
from zopa.report.html.folder import ASSETS
from zopa.report.html.progress import RunProgress, read_progress
from zopa.report.html.study import study_page
from zopa.store.file import FILE, folder_of_run, has_writer

_SMALL = 2_000  # episodes: a reader can wait while so few are analysed
_REST = 2  # times as long as the last analysis took, which leaves most of the machine to the run


class _Edition(NamedTuple):
    """The front page as of one `state` of the source. `pages` has the episodes' places."""

    number: int
    state: str
    brief: bool
    source: Collection | Transcript
    front: str
    pages: dict[str, int]


class Site:
    """Addresses are looked up among the episodes, and never on the disk.

    The next edition is made on a thread of its own, and only while someone is looking. Until it is
    ready the last one is served. `load` reads the source afresh, and is told whether to be brief.
    """

    def __init__(self, path: Path, load: Callable[[bool], Collection | Transcript]) -> None:
        self._path, self._load = folder_of_run(path), load
        self._is_run = self._path.is_dir()
        self._drawing = Lock()  # an edition's solved games were not made for threads
        self._starting = Lock()
        self._maker: Thread | None = None
        self._rested_at = 0.0
        self._fault: str | None = None
        self._progress = lru_cache(1)(self._read_progress)
        self._edition = self._next_edition(is_first=True)

    def state(self) -> str:
        """A stamp that changes whenever the source does. An empty log is no change."""
        path = self._path
        stamps = ["running"] * (self._is_run and has_writer(path))
        for file in (path / FILE, path / f"{FILE}-wal") if self._is_run else (path,):
            try:
                found = file.stat()
            except OSError:
                continue
            stamps += [f"{found.st_mtime_ns}-{found.st_size}"] * bool(found.st_size)
        return "/".join(stamps)

    def get(self, address: str) -> str | None:
        if address in ASSETS:
            return ASSETS[address]()
        match address:
            case "" | "index.html":
                return self._front()
            case "latest.html":
                return self._edition.front
            case "progress.json":
                return self._news()
        return self._episode(address)

    def _front(self) -> str:
        if isinstance(source := self._edition.source, Collection) and len(source.entries) > _SMALL:
            self._renew()
            return self._edition.front
        if earlier := self._maker:  # it may have begun before the latest change
            earlier.join()
        if maker := self._renew(at_once=True):
            maker.join()
        if self._fault:
            raise InputError(self._fault)
        return self._edition.front

    def _news(self) -> str:
        """The run's progress as JSON, for which an open page polls."""
        self._renew()
        now, edition = self._progress(self.state()), self._edition
        words = [now.sentence] if now else []
        then = edition.source.progress if isinstance(edition.source, Collection) else None
        if now and then and then.played != now.played:
            words.append(f"The figures below are of {then.played:,}, and will catch up.")
        if self._fault:
            words.append(f"The figures below are not being renewed: {self._fault}")
        status = now.status if now else "Live"
        return json.dumps({"edition": edition.number, "status": status, "text": " ".join(words)})

    def _read_progress(self, state: str) -> RunProgress | None:
        return read_progress(self._path, state.startswith("running")) if self._is_run else None

    def _renew(self, at_once: bool = False) -> Thread | None:
        """The thread that is making the next edition, if one is due."""
        with self._starting:
            if self._maker and self._maker.is_alive():
                return self._maker
            state, edition = self.state(), self._edition
            unfinished = edition.brief and not state.startswith("running")
            due = state != edition.state or unfinished or self._fault
            if not due or not (at_once or time.monotonic() >= self._rested_at):
                return None
            maker = Thread(target=self._replace_edition, daemon=True)
            maker.start()
            self._maker = maker
            return maker

    def _replace_edition(self) -> None:
        start = time.monotonic()
        try:
            self._edition, self._fault = self._next_edition(), None
        except InputError as error:
            self._fault = str(error)
        finally:
            self._rested_at = time.monotonic() + _REST * (time.monotonic() - start)

    def _next_edition(self, is_first: bool = False) -> _Edition:
        """Analyses the source afresh. A large run's first and live editions are brief."""
        state, number = self.state(), time.time_ns() // 1_000
        now = self._progress(state)
        brief = now is not None and now.played > _SMALL and (is_first or now.has_writer)
        source = self._load(brief)
        if isinstance(source, Transcript):
            return _Edition(number, state, False, source, episode_page(source), {})
        pages = {f"episodes/{source.page_name(place)}.html": place for place in source.shuffled}
        front = study_page(Contents(source), set(pages.values()), live=number)
        return _Edition(number, state, brief, source, front, pages)

    def _episode(self, address: str) -> str | None:
        source, pages = (edition := self._edition).source, edition.pages
        if address not in pages or isinstance(source, Transcript):
            return None
        with self._drawing:
            for place, each in source.transcripts([pages[address]]):
                return episode_page(each, in_folder=True, own_seat=source.own_seat(place))
        return None
