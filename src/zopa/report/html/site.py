"""The pages of `zopa view`, made on demand from a source that may still be growing."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock

from zopa.episode import Transcript
from zopa.report.html.collection import Collection
from zopa.report.html.contents import Contents
from zopa.report.html.episode import episode_page
from zopa.report.html.folder import ASSETS
from zopa.report.html.study import study_page


class Site:
    """Addresses are looked up among the episodes, and never on the disk.

    `load` reads the source afresh, which is done when one of the `watched` files has changed.
    """

    def __init__(
        self, load: Callable[[], Collection | Transcript], watched: Sequence[Path]
    ) -> None:
        self._load, self._watched = load, watched
        self._lock = Lock()  # solved games are shared, and were not made for threads
        self._state = self.state()
        self._source = load()
        self._index: str | None = None
        self._pages = _pages(self._source)

    def state(self) -> str:
        """Changes whenever the source does. An empty log comes and goes with mere readers."""
        stamps = []
        for path in self._watched:
            try:
                found = path.stat()
            except OSError:
                continue
            stamps += [f"{found.st_mtime_ns}-{found.st_size}"] * bool(found.st_size)
        return "/".join(stamps)

    def get(self, address: str) -> str | None:
        if address == "state":
            return self.state()
        if address in ASSETS:
            return ASSETS[address]()
        with self._lock:
            return self._front() if address in ("", "index.html") else self._episode(address)

    def _front(self) -> str:
        if (state := self.state()) != self._state:
            self._source = self._load()
            self._state, self._index, self._pages = state, None, _pages(self._source)
        if isinstance(self._source, Transcript):
            return episode_page(self._source)
        if self._index is None:
            paged = set(self._pages.values())
            self._index = study_page(Contents(self._source), paged, live=self._state)
        return self._index

    def _episode(self, address: str) -> str | None:
        if address not in self._pages or isinstance(self._source, Transcript):
            return None
        found = self._source.transcripts([self._pages[address]])
        return next((episode_page(each, in_folder=True) for _, each in found), None)


def _pages(source: Collection | Transcript) -> dict[str, int]:
    if isinstance(source, Transcript):
        return {}
    return {f"episodes/{source.page_name(place)}.html": place for place in source.shuffled}
