"""Two negotiations side by side, in one file."""

from itertools import zip_longest

from zopa import referee
from zopa.episode import Transcript, origin_of
from zopa.report.html import headline
from zopa.report.html.episode import episode_page
from zopa.report.html.shell import render_page
from zopa.report.html.story import Story


def pair_page(first: Transcript, second: Transcript) -> str:
    """An origin stands to the left of its fork, and both open where they part."""
    if (origin := origin_of(first)) and origin.episode == second.id:
        first, second = second, first
    origin = origin_of(second)
    parting = origin.turn if origin and origin.episode == first.id else None
    pair = (first, second)
    tiles = [headline.outcome_tiles(referee.score(each), {}) for each in pair]
    context = {
        "pair": pair,
        "parting": parting,
        "figures": list(zip(*tiles, strict=True)),
        "steps": list(zip_longest(*(Story(each).steps for each in pair))),
        "pages": [episode_page(each, start=parting) for each in pair],
    }
    title = f"{first.id} beside {second.id}"
    return render_page("pair.html", title, context, styles=("pair.css",))
