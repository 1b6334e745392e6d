"""The page of many negotiations."""

import shlex
from collections.abc import Collection as Places

from zopa.analysis.results import Card
from zopa.document import listing
from zopa.report.findings_grids import paired_metric
from zopa.report.grid import Moment
from zopa.report.html import wording
from zopa.report.html.collection import Collection
from zopa.report.html.contents import Contents
from zopa.report.html.episode_list import episode_list
from zopa.report.html.shell import render_page
from zopa.report.html.writeup import writeup

MOST_ROWS = 100_000

_STYLES = ("charts.css", "pair.css", "study.css")
_SCRIPTS = (
    "vendor/d3-array.min.js",
    "dom.js",
    "address.js",
    "record.js",
    "charts.js",
    "saving.js",
    "episodes.js",
    "selections.js",
    "forest.js",
    "histograms.js",
    "outcomes.js",
    "list.js",
    "compare.js",
    "live.js",
    "study-page.js",
)


def study_page(
    contents: Contents, paged: Places[int], *, most_rows: int = MOST_ROWS, live: int | None = None
) -> str:
    """`paged` are the episodes that have pages. `live` numbers the edition, if it is served."""
    collection = contents.collection
    rows, paired = _rows(contents, paged, most_rows), paired_metric(collection.findings)

    def address(moment: Moment) -> str | None:
        turn = "" if moment.turn is None else f"#turn-{moment.turn}"
        page = f"episodes/{collection.page_name(moment.place)}.html{turn}"
        return page if moment.place in paged else None

    context = {
        "contents": contents,
        "collection": collection,
        "wording": wording,
        "all_private": True,
        "address": address,
        "paged": len(paged),
        "listed": len(rows),
        "live": live,
        "commands": _commands(collection, paged),
    }
    data = {
        **episode_list(collection, rows, paged),
        "forest": contents.forest,
        "paired": paired + (f" ({unit})" if (unit := wording.metric_unit(paired)) else ""),
        "welfare": {
            key: [{"label": lineup, **figures} for lineup, figures in lineups.items()]
            for key, lineups in contents.welfare.items()
        },
        "findings": {"analysis": collection.findings, "card": _portable(collection.card)},
        "writeup": writeup(contents),
        "live": live,
        "source": _source(collection) if context["commands"] else None,
        "played_by": _agents(collection),
    }
    title = f"{contents.kind}: {contents.title}"
    return render_page("study.html", title, context, styles=_STYLES, scripts=_SCRIPTS, data=data)


def _agents(collection: Collection) -> str:
    labels = dict.fromkeys(label for entry in collection.entries for label in entry.seats)
    return "" if collection.card else f"Agents: {listing(labels, 12)}"


def _source(collection: Collection) -> str | None:
    """The run or the file, as a shell would take it from any folder."""
    if collection.path is None:
        return None
    path = collection.path.resolve()
    published = collection.run and any(each["event"] == "published" for each in collection.run.log)
    # A published copy's page is for strangers, who have it in a place of their own.
    return shlex.quote(path.name if published else str(path))


def _commands(collection: Collection, paged: Places[int]) -> dict[str, str]:
    """The commands that reach the episodes without a page, each with what it does."""
    unpaged = next((place for place in collection.shuffled if place not in paged), None)
    source = _source(collection)
    if source is None or unpaged is None:
        return {}
    example = shlex.quote(collection.entries[unpaged].id)
    return {
        f"zopa view {source}": "opens any episode",
        f"zopa report {source} --pages {len(collection.shuffled)}": "writes every page",
        f"zopa report {source} --episode {example}": "writes one",
    }


def _rows(contents: Contents, paged: Places[int], most: int) -> list[int]:
    """A run's order is random, so its first rows are a fair sample. Those with pages lead."""
    places = range(min(most, len(contents.collection.entries)))
    return sorted(places, key=lambda place: place not in paged)


def _portable(card: Card | None) -> dict[str, object] | None:
    """The card without the run's path, which is of no use to those who are sent the page."""
    return {key: value for key, value in card.items() if key != "run"} if card else None
