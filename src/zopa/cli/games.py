"""Commands about games."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output


def solve(game: options.GameName, as_json: options.Json = False) -> Output:
    """Show a game's frontier and reference points."""
    from zopa.cli.progress import live_progress
    from zopa.report import terminal

    with live_progress(seconds_between_lines=3) as progress:
        solved = zopa.solve(game, progress=progress)
    return Output([solved], lambda: terminal.solution_view(solved))


def generate(
    kind: Annotated[
        str, Argument(help="A generator, such as scorable:parties=6, or a game with ranges.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the game files.")],
    count: Annotated[int, Option(help="How many families of games.")] = 10,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> Output:
    """Write seeded game files."""
    from zopa.report import terminal

    files = [
        str(out / f"{game.name}.yaml") for game in zopa.generate(kind, count, seed=seed, out=out)
    ]
    return Output([{"files": files}], lambda: terminal.line(f"Wrote {len(files):,} games to {out}"))


def catalog(as_json: options.Json = False) -> Output:
    """List everything that is built in."""
    from zopa.report import terminal

    entries = zopa.catalog()
    return Output([entries], lambda: terminal.catalog_view(entries))
