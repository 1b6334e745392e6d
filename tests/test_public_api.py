"""What users may rely on.

A line may leave `stored/public-api.txt` only where CHANGELOG.md gives the upgrade step.
"""

import inspect
import re
from pathlib import Path

import typer

import zopa
from zopa.cli import app
from zopa.library import load_game
from zopa.protocol import Table

ROOT = Path(__file__).parents[1]


def members():
    """By class, of real objects, since many members are set only when one is made."""
    game = load_game("price")
    zopa.run({"games": ["price"], "lineups": [["linear"]]}, "run")
    with zopa.view("run") as viewer, zopa.serve(game, "served") as serving:
        view = zopa.View(game, 0, Table(game).board)
        things = (zopa.play(game), zopa.load("run"), view, view.wait(), viewer)
        things += (zopa.Env(game), zopa.Reply(""), serving)
    inherited = {"count", "index"}  # from tuple
    return {
        type(thing).__name__: [n for n in dir(thing) if n[0] != "_" and n not in inherited]
        for thing in things
    }


def parameters(function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        default = "" if each.default is each.empty else f"={each.default!r}"
        position = f", at {place}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"{each.name}{default}{position}"


def surface():
    for name in zopa.__all__:
        yield f"zopa.{name}"
        if inspect.isfunction(function := getattr(zopa, name)) or name in (
            "Env",
            "Mandate",
            "Reply",
        ):
            yield from (f"zopa.{name}({each})" for each in parameters(function))
    for kind, names in members().items():
        yield from (f"{kind}.{name}" for name in names)
    for name, command in typer.main.get_command(app).commands.items():
        flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
        yield from (f"zopa {name} {flag}" for flag in flags)


def test_the_api_is_the_one_that_was_promised():
    promised = (ROOT / "tests" / "stored" / "public-api.txt").read_text().splitlines()
    now = list(surface())
    gone = [line for line in promised if line not in now]
    assert gone == [], "restore these, or remove them and give the upgrade step in CHANGELOG.md"
    assert [line for line in now if line not in promised] == [], "add these, if they are to stay"


def test_the_manual_names_everything_that_is_public():
    names = [*zopa.__all__, *(name for each in members().values() for name in each)]
    pages = ("reference/commands.md", "reference/python.md", "guides/agents.md")
    text = "".join((ROOT / "docs" / page).read_text() for page in pages)
    assert [name for name in names if not re.search(rf"`(zopa\.)?{name}[`(.]", text)] == []
