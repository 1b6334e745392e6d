"""The page of a comparison of runs, with the episodes that it links to."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from zopa.analysis.entrants import Entrant
from zopa.analysis.leaderboard import Leaderboard
from zopa.analysis.moved import MOST_ROWS_REPLAYED
from zopa.analysis.sentences import in_words
from zopa.episode import Transcript
from zopa.report.html.cost_chart import cost_chart
from zopa.report.html.episode import WayBack, episode_page
from zopa.report.html.folder import replaceable, write
from zopa.report.html.shell import render_page
from zopa.report.leaderboard_grids import (
    FEWER_FOR_SKILLS,
    change_grids,
    established,
    pairs_grid,
    ranking_grid,
)
from zopa.store import digest

_LINKED_AMONG_MANY = 1


def write_leaderboard(board: Leaderboard, entrants: Sequence[Entrant], page: Path) -> Path:
    """The episodes' pages go into a folder beside `page`."""
    folder = "episodes" if page.name == "index.html" else f"{page.stem}-episodes"
    runs = {each.name: each.run for each in entrants}
    most = None if len(entrants) <= 3 else _LINKED_AMONG_MANY
    shown = [{**moved, "episodes": moved["episodes"][:most]} for moved in board["moved"]]
    linked: dict[tuple[str, str], tuple[Transcript, str]] = {
        (name, id): (runs[name].transcript(id), each["seat"])
        for moved in board["moved"]
        for each in moved["episodes"][:most]
        for name, id in ((moved["old"], each["old_episode"]), (moved["new"], each["new_episode"]))
    }
    # A model's two runs can hold different episodes under one id.
    files = {key: f"{folder}/{key[1]}-{digest(key[0])[:6]}.html" for key in linked}
    for file in files.values():
        replaceable(page.parent / file)
    way_back = WayBack("Leaderboard", f"../{quote(page.name, errors='surrogateescape')}#moved")
    for key, (transcript, party) in linked.items():
        seat = transcript.game.names.index(party)
        write(
            page.parent / files[key], episode_page(transcript, (), way_back=way_back, own_seat=seat)
        )
    context = {
        "board": board,
        "all_private": True,
        "metric": in_words(board["metric"]),
        "ranking": ranking_grid(board),
        "pairs": pairs_grid(board),
        "charts": [cost_chart(board, width) for width in (900, 350)],
        "moves": [
            (moved, established(whole, 4), change_grids(whole, board["metric"]))
            for moved, whole in zip(shown, board["moved"], strict=True)
        ],
        "unreplayed": FEWER_FOR_SKILLS * (len(entrants) > MOST_ROWS_REPLAYED),
        "links": {key: quote(file, errors="surrogateescape") for key, file in files.items()},
    }
    text = render_page(
        "leaderboard.html",
        "Leaderboard",
        context,
        styles=["leaderboard.css"],
        scripts=["record.js"],
    )
    return write(page, text)
