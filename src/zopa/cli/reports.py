"""Commands that make pages to look at."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output, opens_browser
from zopa.document import printable


def report(
    source: options.FileOrRun,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="A file for one episode, a folder for more.")
    ] = None,
    episode: Annotated[str | None, Option(metavar="ID", help="Only this episode.")] = None,
    beside: Annotated[
        Path | None, Option(metavar="FILE_OR_RUN", help="Put this, or a fork's origin, beside it.")
    ] = None,
    pages: Annotated[int, Option(help="The most episode pages in a folder.")] = 1_000,
    as_json: options.Json = False,
) -> Output:
    """Write an HTML report that works offline."""
    from zopa.report.terminal.parts import line

    page = zopa.write_report(source, out, episode=episode, beside=beside, pages=pages)
    return Output([{"report": str(page)}], lambda: line(f"The report is {page}"))


def view(
    run: Annotated[
        Path | None, Argument(help="A run or a transcript file; by default the latest in runs/.")
    ] = None,
    port: Annotated[int, Option(help="The port on 127.0.0.1; 0 is any free one.")] = 0,
    browser: options.Browser = None,
    as_json: options.Json = False,
) -> Output:
    """Serve a run's report on 127.0.0.1, and follow the run as it goes on."""
    from zopa.report.terminal.parts import line

    viewer = zopa.view(run, port=port, browser=opens_browser(browser, as_json))

    address = {"url": viewer.url, "run": viewer.source}

    def until_stopped() -> Output:
        viewer.wait()
        return Output([], lambda: line("Stopped."))

    # As plain text, since an address that is wrapped cannot be copied.
    text = f"Serving {printable(viewer.source)} (Ctrl-C stops it) at\n{viewer.url}\n"
    return Output([address], lambda: text, then=until_stopped)
