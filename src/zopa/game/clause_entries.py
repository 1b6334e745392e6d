"""Reading a game file's `forbidden` and `interactions`, and numbers that may be ranges."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, NamedTuple

from zopa.document import Node, quote, show
from zopa.document.commas import cut_in_two
from zopa.document.shapes import (
    FRACTION,
    NAME,
    Count,
    RecordShape,
    Shape,
    any_of,
    list_of,
    mapping_of,
    one_or_more,
)
from zopa.errors import Illegal
from zopa.game.conditions import Clause, Condition, describe_clause
from zopa.game.issues import Issue, Numeric
from zopa.game.scoring import Interaction

MAX_RULES = 1_000
MAX_INTERACTIONS = 1_000
MAX_FACTORS = 4

NUMBER = FRACTION.named("number")


def _ends(node: Node) -> tuple[Fraction, Fraction]:
    if not node.is_list or len(node.elements()) != 2:
        node.fail("expected the lowest and the highest value, as in {between: [80, 95]}")
    low, high = map(NUMBER, node.elements())
    if high < low:
        node.fail(f"the lowest value comes first: write [{show(high)}, {show(low)}]")
    return low, high


ENDS = Shape(_ends, list_of(NUMBER, Count("values", 2, 2)).schema)


class _Between(NamedTuple):
    between: Annotated[
        tuple[Fraction, Fraction], ENDS, "Each family draws a value. Every seat is told the range."
    ]


BETWEEN = RecordShape(_Between)
AMOUNT = any_of(NUMBER, BETWEEN).named("amount")

ReadAmount = Callable[[Node, str, bool], Fraction]
"""Reads a number or a range. It is told the number's name, and whether more of it helps a deal."""


class _Bounds(NamedTuple):
    min: Annotated[Fraction | None, NUMBER, "The lowest value that meets the condition."] = None
    max: Annotated[Fraction | None, NUMBER, "The highest value that meets it."] = None


_BOUNDS = RecordShape(_Bounds)
_CLAUSE = mapping_of(any_of(NAME, list_of(NAME), _BOUNDS)).named("conditions").deferred()


class _InteractionEntry(NamedTuple):
    points: Annotated[Node, AMOUNT, "Added to the score."]
    when: Annotated[
        Node | None, _CLAUSE, "By issue: an option, a list of them, or a range. All must hold."
    ] = None
    per: Annotated[
        Node | None,
        one_or_more(NAME).deferred(),
        "Numeric issues, by whose values the points are multiplied.",
    ] = None


_INTERACTION = RecordShape(_InteractionEntry)
FORBIDDEN = list_of(_CLAUSE, Count("rules", 0, MAX_RULES))
INTERACTIONS = list_of(
    _INTERACTION.named("interaction").deferred(), Count("interactions", 0, MAX_INTERACTIONS)
)


def parse_rule(node: Node, issues: Sequence[Issue]) -> Clause:
    return _clause(node, issues) or node.fail("a rule with no condition would forbid every deal")


def parse_interaction(node: Node, issues: Sequence[Issue], amount: ReadAmount) -> Interaction:
    points, when, per = _INTERACTION(node)
    unit = Interaction(
        Fraction(1), _clause(when, issues) if when else (), _factors(per, issues) if per else ()
    )
    factors = [issue for _, issue in unit.factors(issues)]
    what = "points"
    if factors:
        what += f" per unit of {' times '.join(issue.name for issue in factors)}"
    if unit.when:
        what += f" if {describe_clause(unit.when, issues)}"
    helps = math.prod(issue.low + issue.high for issue in factors) >= 0
    return Interaction(amount(points, what, helps), unit.when, unit.per)


def _factors(node: Node, issues: Sequence[Issue]) -> tuple[int, ...]:
    names, given = [issue.name for issue in issues], node.one_or_more()
    Count("issues", 0, MAX_FACTORS).check(node, len(given))
    places = tuple(names.index(each.choice(names, "issue")) for each in given)
    for each, place in zip(given, places, strict=True):
        if not isinstance(issues[place], Numeric):
            each.fail(f"{quote(names[place])} is a list of options, so it belongs under 'when'")
    return places


def _clause(node: Node, issues: Sequence[Issue]) -> Clause:
    places = {issue.name: place for place, issue in enumerate(issues)}
    given = node.named(places, "issue").items()
    return tuple(_condition(child, places[name], issues[places[name]]) for name, child in given)


def _condition(node: Node, place: int, issue: Issue) -> Condition:
    if node.is_mapping:
        if not isinstance(issue, Numeric):
            node.fail(f"a range needs a numeric issue, and {issue.name} is {issue.describe()}")
        return _range(node, place, issue)
    for first, second in pairwise(node.one_or_more()):
        head, tail = first.text(), second.text()
        if len(tail) == 3 and not _is_value(head, issue) and _is_value(head + tail, issue):
            first.fail(cut_in_two(quote(f"{head},{tail}")))
    indices = [_index(each, issue) for each in node.one_or_more()]
    return Condition.among(place, indices) if indices else node.fail("an empty list never holds")


def _is_value(text: str, issue: Issue) -> bool:
    try:
        issue.index(text)
    except Illegal:
        return False
    return True


def _index(node: Node, issue: Issue) -> int:
    try:
        return issue.index(node.text())
    except Illegal as error:
        node.fail(str(error))


def _range(node: Node, place: int, issue: Numeric) -> Condition:
    low, high = _BOUNDS(node)
    if low is None and high is None:
        node.fail("a range needs 'min', 'max' or both")
    start = issue.position(issue.low if low is None else low)
    end = issue.position(issue.high if high is None else high)
    first, last = max(math.ceil(start), 0), min(math.floor(end), issue.size - 1)
    if first > last:
        node.fail(f"no value lies in this range: {issue.name} is {issue.describe()}")
    return Condition(place, ((first, last),), (start, end))
