"""Commands about games: solving, generating, listing and importing them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output, call
from zopa.document import fold

_FOR_GAMES = ("profiles", "encoding", "uncapped", "games", "sheet")
_FOR_CHATS = (
    *("game", "reader", "parties", "fields", "corrections"),
    *("budget", "base_url", "concurrency", "retry_unknown"),
)


def solve(game: options.GameArgument, as_json: options.Json = False) -> Output:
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


def import_game(
    format: Annotated[
        str,
        Argument(help="chat, csv, xlsx, negmas, genius, geniusweb, llm-deliberation or casino."),
    ],
    path: Annotated[
        Path, Argument(help="A chat log, a score sheet, a game's folder, or CaSiNo's file.")
    ],
    out: Annotated[
        Path, Option(metavar="FILE", help=".yaml or .json; for chat and casino, .jsonl.")
    ],
    profiles: Annotated[
        str | None, Option(metavar="A,B", help="Profiles in seat order; by default all, by name.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of GENIUS files that do not say, such as gbk.")
    ] = None,
    uncapped: Annotated[bool, Option("--uncapped", help="Let a GENIUS utility pass 1.")] = False,
    games: Annotated[
        Path | None, Option(metavar="DIR", help="Also write CaSiNo's games here, for a study.")
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The worksheet, if several hold a score sheet.")
    ] = None,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="For chat: what was negotiated over.")
    ] = None,
    reader: Annotated[
        str | None, Option(metavar="R", help="For chat: rules, provider:model or file.py:function.")
    ] = None,
    parties: Annotated[
        str | None, Option(metavar="A=B", help="For chat: who is who, as user=Buyer,bot=Seller.")
    ] = None,
    fields: Annotated[
        str | None, Option(metavar="PART=KEY", help="For chat: its keys, as speaker=who,text=body.")
    ] = None,
    corrections: Annotated[
        Path | None, Option(metavar="FILE", help="For chat; by default OUT.corrections.yaml.")
    ] = None,
    budget: options.BudgetUsd = None,
    yes: options.Yes = False,
    base_url: options.BaseUrl = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", help="Chats that a model reads at once; by default 8.")
    ] = None,
    retry_unknown: Annotated[
        bool, Option("--retry-unknown", help="Ask the reader again where its call failed.")
    ] = False,
    as_json: options.Json = False,
) -> Output:
    """Import chat logs, score sheets, or another tool's games and negotiations."""
    given = {k: v for k, v in locals().items() if v is not None and v is not False}
    from zopa.report.terminal.imports import chat_import_view, game_import_view

    is_chat = fold(format) == "chat"
    for name in _FOR_GAMES if is_chat else _FOR_CHATS:
        if name in given:
            flag = name.replace("_", "-")
            raise zopa.InputError(f"--{flag} does not apply to the format {format}")
    if is_chat:
        read = call(zopa.import_chat, given, "format", "path", log=path)
        stopped = read["stopped"] and f"{read['stopped']}. The same command resumes"
        return Output([read], lambda: chat_import_view(read), stopped)
    result = call(zopa.import_game, given)
    return Output([result], lambda: game_import_view(result))
