"""The command that imports the games and records of other tools."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output, asking
from zopa.document import fold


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
    from zopa.cli.progress import live_progress
    from zopa.report.terminal.imports import chat_import_view, game_import_view

    of_chats = _given(
        game=game,
        reader=reader,
        parties=parties,
        fields=fields,
        corrections=corrections,
        budget=budget,
        base_url=base_url,
        concurrency=concurrency,
        retry_unknown=retry_unknown,
    )
    of_games = _given(
        profiles=profiles, encoding=encoding, uncapped=uncapped, games=games, sheet=sheet
    )
    is_chat = fold(format) == "chat"
    if stray := next(iter(of_games if is_chat else of_chats), None):
        raise zopa.InputError(f"--{stray.replace('_', '-')} does not apply to the format {format}")
    if is_chat:
        with live_progress() as progress:
            read = zopa.import_chat(path, out, **of_chats, progress=progress, confirm=asking(yes))
        stopped = read["stopped"] and f"{read['stopped']}. The same command resumes"
        return Output([read], lambda: chat_import_view(read), stopped)
    result = zopa.import_game(format, path, out, **of_games)
    return Output([result], lambda: game_import_view(result))


def _given(**flags: object) -> dict[str, Any]:
    return {
        name: value for name, value in flags.items() if value is not None and value is not False
    }
