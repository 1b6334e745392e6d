"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Seed = Annotated[int, Option(help="Fixes everything that is random.")]
GameArgument = Annotated[str, Argument(help="A game file, or a built-in name.")]
RunFolder = Annotated[Path, Argument(help="A run folder.")]
FileOrRun = Annotated[
    Path, Argument(metavar="FILE_OR_RUN", help="A transcript file or a run folder.")
]
Agents = Annotated[
    str, Option(metavar="A,B", help="Agents in seat order; the last one fills the remaining seats.")
]
BudgetUsd = Annotated[
    str | None, Option(metavar="USD", help="Stop before the spend can pass this.")
]
SampleSize = Annotated[
    int | None, Option(metavar="N", help="Play a random sample of N; the rest can wait.")
]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask before a likely cost of $5 or more.")]
BaseUrl = Annotated[
    str | None, Option(metavar="URL", help="Reach models here, by OpenAI Chat Completions.")
]
TranscriptOut = Annotated[Path | None, Option(metavar="FILE", help="Save the transcript here.")]
RunOut = Annotated[
    Path | None, Option(metavar="DIR", help="The run folder; by default under runs/.")
]
Report = Annotated[bool, Option(help="End by writing a short HTML report in the run folder.")]
OnlyPrice = Annotated[bool, Option("--dry-run", help="Only count, and price what is left.")]
Replaced = Annotated[
    list[str] | None, Option(metavar="LABEL=AGENT", help="Replace one of the study's agents.")
]
Amend = Annotated[
    str | None, Option(metavar="REASON", help="Add the study's new assignments as a cohort.")
]
RetryUnknown = Annotated[
    bool, Option("--retry-unknown", help="Play unknown episodes again, as a new cohort.")
]
TestedAgent = Annotated[str, Argument(help="provider:model, a scripted agent, or file.py:Name.")]
OwnGame = Annotated[
    str | None, Option(help="Your own: a file, a folder, a built-in game or a generator.")
]
OwnSeat = Annotated[str | None, Option(metavar="PARTY", help="With --game: the agent's party.")]
Concurrency = Annotated[int | None, Option(help="Negotiations with a remote seat at once.")]
Browser = Annotated[
    bool | None, Option("--open/--no-open", help="Open a browser; at a terminal, by default.")
]
