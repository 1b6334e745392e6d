"""The `zopa` command: arguments in, tables out."""

import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Annotated

import typer

from zopa.cli import cards, episodes, games, reports, studies
from zopa.cli.output import Outlet, Output, reporting
from zopa.signals import stop_on_signals

app = typer.Typer(
    help="Run negotiations between language models and classical negotiators, and referee them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, which may hold keys
    rich_markup_mode=None,
)

_COMMANDS: dict[str, Callable[..., Output]] = {
    "eval": cards.evaluate,
    "attack": cards.attack,
    "play": episodes.play,
    "solve": games.solve,
    "score": episodes.score,
    "fork": episodes.fork,
    "run": studies.run,
    "serve": studies.serve,
    "analyze": studies.analyze,
    "compare": cards.compare,
    "report": reports.report,
    "view": reports.view,
    "verify": studies.verify,
    "export": studies.export,
    "generate": games.generate,
    "import": games.import_game,
    "settle": episodes.settle,
    "list": games.catalog,
}
_SAVING = ("run", "eval", "attack", "play", "fork", "export", "serve")
for _name, _command in _COMMANDS.items():
    app.command(_name)(reporting(_command))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"zopa {version('zopa')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Our arrays are small, and threads that spin over them only take cores from the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # What an agent's subprocess or C library prints goes to standard error, away from our JSON.
    sys.stdout, sys.stderr = Outlet(sys.stdout, results=True), Outlet(sys.stderr, results=False)
    os.dup2(2, 1)
    # The others have nothing to save, and a handler would have to wait for the solver.
    saves = len(sys.argv) > 1 and sys.argv[1] in _SAVING
    with stop_on_signals(last_work=True) if saves else nullcontext():
        app()
