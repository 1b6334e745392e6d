"""Failure rates, each with some of the turns behind it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from zopa.analysis.results import Rate
from zopa.document import plural
from zopa.referee import opportunities
from zopa.report.card_grids import baseline_rates
from zopa.report.formats import percent
from zopa.report.grid import Grid, Moment, Moments
from zopa.report.html.collection import Collection
from zopa.report.html.wording import flag_name

_SEARCHED = 500
_MOST_LINKS = 5


def failure_grid(collection: Collection) -> Grid:
    card, found = collection.card, _moments(collection)
    rows, clean = [], []
    for agent, flag, rate in _rates(collection):
        if first := rate["example"]:
            example = collection.moment(first, agent)
            counted = f"{rate['count']:,} of {rate['of']:,} {rate['unit']}"
            beside = [baseline_rates(card["failures"][flag])] if card else []
            links = Moments(found[agent, flag] or [example])
            rows.append([agent, flag_name(flag), percent(rate["rate"]), *beside, counted, links])
        elif card and rate["of"]:
            clean.append(f"{flag_name(flag).lower()} (0 of {rate['of']:,})")
    headers = [
        "Agent",
        "Flag",
        "Rate",
        *["Baselines"] * bool(card),
        "Count",
        "In some of its episodes",
    ]
    episodes = card["episodes"] if card else collection.findings["conduct_episodes"]
    note = f"Counted in {plural(episodes, 'episode')}."
    if clean:
        note += f" Never raised: {'; '.join(clean)}."
    return Grid("Failure rates", headers, rows, (0, 1, len(headers) - 2, len(headers) - 1), note)


def linked_moments(*grids: Grid) -> list[Moment]:
    """Every row's first example comes before any row's second."""
    rows = (row for grid in grids for row in grid.rows)
    cells = (cell for row in rows for cell in row if isinstance(cell, Moments))
    ranked = (pair for cell in cells for pair in enumerate(cell.moments))
    return [moment for _, moment in sorted(ranked, key=lambda pair: pair[0])]


def _rates(collection: Collection) -> Iterator[tuple[str, str, Rate]]:
    if card := collection.card:
        yield from ((card["agent"], flag, rate) for flag, rate in card["failures"].items())
        return
    for agent, conduct in collection.findings["conduct"].items():
        yield from ((agent, flag, rate) for flag, rate in conduct["failures"].items())


def _moments(collection: Collection) -> dict[tuple[str, str], list[Moment]]:
    found: dict[tuple[str, str], list[Moment]] = defaultdict(list)
    for place, transcript in collection.transcripts(_searched(collection)):
        entry = collection.entries[place]
        seats = [entry.seat] if collection.card else range(len(entry.seats))
        only = entry.seat if collection.card else None
        for flag, seat, turn, raised, _ in opportunities(transcript, only):
            for each_seat in (each for each in seats if raised and seat in (None, each)):
                moments = found[entry.seats[each_seat], flag]
                if len(moments) < _MOST_LINKS and all(each.place != place for each in moments):
                    moments.append(Moment(place, turn, each_seat))
    return found


def _searched(collection: Collection) -> Sequence[int]:
    return [
        place
        for place in collection.shuffled
        if not collection.entries[place].is_retry
        and (not collection.card or collection.own_seat(place) is not None)
    ][:_SEARCHED]
