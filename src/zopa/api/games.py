"""Solving, generating and listing games."""

from pathlib import Path

from zopa.document import Node, split_settings
from zopa.errors import InputError
from zopa.files import write_file
from zopa.game import Game, game_yaml
from zopa.library import (
    GAMES,
    GENERATORS,
    MAX_FAMILIES,
    STUDIES,
    GameSource,
    draw_games,
    load_template,
)
from zopa.progress import Progress, report
from zopa.referee import Solution, solution
from zopa.scripts import SCRIPTS
from zopa.seats import installed
from zopa.settlement.scenario_file import SCENARIOS
from zopa.theory import outline

_SOLVED_DEALS = 5_000_000  # a larger game gets fewer draws


def solve(game: GameSource, *, progress: Progress | None = None) -> Solution:
    """The frontier's size, the zone of agreement and the reference points of a game.

    With ranges, they are those of the game at the middle of each, and `draws` says how often a
    drawn game has a zone.
    """
    template = load_template(game)
    middle = template.middle
    found = solution(middle, outline(middle, progress))
    if template.has_ranges:
        count, with_zone = min(max(_SOLVED_DEALS // middle.space.size, 20), 200), 0
        for number in range(1, count + 1):
            with_zone += outline(template.draw(0, number)).has_zone
            report(progress, "solving draws", number, count)
        found["draws"] = {"count": count, "with_zone": with_zone, "zone_rate": with_zone / count}
    return found


def generate(
    kind: str | Path,
    count: int = 10,
    *,
    seed: int = 0,
    out: str | Path | None = None,
    **settings: object,
) -> list[Game]:
    """Seeded games from a generator or a file with ranges. `out` is a folder to write them to."""
    given = Node(settings, f"generator {split_settings(str(kind))[0]}")
    families = Node(count, "count").whole(1, MAX_FAMILIES)
    games = draw_games(Node(kind, ""), families, seed, given, Path())
    if out is not None:
        files = {Path(out) / f"{game.name}.yaml": game_yaml(game).encode() for game in games}
        for path, text in files.items():
            if path.exists() and path.read_bytes() != text:
                raise InputError(f"{path} holds something else already; name another folder")
        Path(out).mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            write_file(path, text)
    return games


def catalog() -> dict[str, dict[str, str]]:
    """Everything that can be named without a file, each with a line on what it is."""
    agents = {name: script.summary for name, script in SCRIPTS.items()}
    return {
        "games": GAMES.descriptions(),
        "agents": agents | {name: entry.value for name, entry in installed().items()},
        "generators": {name: generator.summary for name, generator in GENERATORS.items()},
        "studies": STUDIES.descriptions(),
        "scenarios": SCENARIOS.descriptions(),
    }
