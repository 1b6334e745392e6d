"""A game's geometry, and the list of what is built in."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType

from zopa.referee.solution import Solution, named_points
from zopa.report.formats import count, number, points, terms
from zopa.report.terminal.parts import line, note, section, table

_MOST_TERMS = 8


def solution_view(solved: Solution) -> Group:
    counts, references = solved["counts"], solved["reference_points"]
    bests = {f"best for {name}": point for name, point in references["best_for"].items()}
    sizes = [
        ["deals", count(counts["deals"])],
        ["on the frontier", count(counts["pareto"])],
        ["acceptable to all", count(counts["acceptable"])],
        ["acceptable and on the frontier", count(counts["acceptable_pareto"])],
        ["able to close", count(counts["closable"])],
        ["best joint gain", points(solved["best_joint_gain"])],
        ["overlap of interests", number(solved["overlap"])],
    ]
    parties = [
        [name, points(best), points(solved["ideal"][name])]
        for name, best in solved["scale"].items()
    ]
    rows = [
        [name, terms(point["deal"]), ", ".join(map(points, point["surplus"].values()))]
        for name, point in {**named_points(references), **bests}.items()
        if point
    ]
    absent = (
        "No deal can close: walking away is right." if solved["no_zone"] else "No deal clears all."
    )
    return Group(
        line(f"{solved['name']} ({solved['frontier']} frontier)", "bold"),
        *_draws(solved),
        *_market(solved),
        table(["size", ""], sizes),
        *_terms(solved),
        section("Best surplus", table(["party", "of any deal", "of an acceptable deal"], parties)),
        section(
            "Reference points",
            table(["point", "deal", "surpluses"], rows, left=(0, 1)) if rows else note(absent),
        ),
        *map(note, solved.get("notes", ())),
    )


def _draws(solved: Solution) -> Iterator[RenderableType]:
    if draws := solved.get("draws"):
        yield line(
            f"There is a zone of agreement in {draws['zone_rate']:.0%} of {draws['count']} draws"
            " from the ranges."
        )
        yield note("What follows is the game with each number at the middle of its range.")


def _market(solved: Solution) -> Iterator[RenderableType]:
    if market := solved.get("market"):
        hub, rows = market["hub"], [[n, points(most)] for n, most in market["ideals"].items()]
        yield table(["thread", f"the most for {hub}"], rows)
        yield line(f"An auction would bring {hub} a surplus of {points(market['auction'])}.")
        yield note(f"The sizes and reference points are those with {market['best_rival']}.")


def _terms(solved: Solution) -> Iterator[RenderableType]:
    lists = {
        f"Added to the score of {n}": each for n, each in solved.get("interactions", {}).items()
    }
    for title, entries in {
        "Forbidden: any deal in which": solved.get("forbidden"),
        **lists,
    }.items():
        if entries:
            more = len(entries[_MOST_TERMS:])
            shown = [*entries[:_MOST_TERMS], *[f"and {more:,} more"] * bool(more)]
            yield section(title, Group(*(line(f"- {each}") for each in shown)))


def catalog_view(catalog: Mapping[str, Mapping[str, str]]) -> Group:
    return Group(
        *(
            Group(table([kind, ""], entries.items(), left=(0, 1)), line(""))
            for kind, entries in catalog.items()
        ),
        note("A model is named provider:model, and an agent of your own file.py:Name."),
    )
