"""Nonlinear GENIUS profiles, whose utility is a sum over the rectangles that a deal lies in."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

from zopa.document import fold, quote
from zopa.game import Clause, Condition, Interaction, Issue, Numeric
from zopa.interop.loose_xml import Element, Xml

_DIGITS = 12

Issues = Mapping[int, Issue]
"""The domain's issues in their order, by the numbers that rectangles give them."""


def is_nonlinear(xml: Xml) -> bool:
    shape = next(xml.root.iter("ufun", "hyperRectangle"), None)
    return shape is not None or fold(xml.root.get("type", "")) in ("nonlinear", "constraint")


def read_rectangles(xml: Xml, issues: Issues) -> tuple[Fraction, list[Interaction]]:
    """What every deal is worth, and what the rectangles add to that."""
    if fold(xml.root.get("type", "")) == "constraint":
        xml.place(xml.root).fail("a profile of the type 'constraint' cannot be imported")
    utility = xml.root.find(".//utility")
    functions = [] if utility is None else list(utility.iterchildren("*"))
    if utility is None or len(functions) != 1:
        xml.place(xml.root).fail("a nonlinear profile needs a <utility> with one <ufun> in it")
    unit, base, interactions = _unit(xml, utility), Fraction(0), []
    for rectangle, weight in _rectangles(xml, functions[0], unit):
        points = weight * xml.attribute(rectangle, "utility").number()
        if rectangle.find("EXCLUDES") is not None:  # it pays unless all its ranges hold
            base, points = base + points, -points
        when = _clause(xml, rectangle, issues)
        if when == ():
            base += points
        elif when and points:
            interactions.append(Interaction(points, when))
    return base, interactions


def _unit(xml: Xml, utility: Element) -> Fraction:
    """One point of a rectangle, as utility.

    It is rounded once for all, so that equal sums stay equal; and upwards, so that `maxutility`
    reaches the cap.
    """
    place = xml.attribute(utility, "maxutility")
    if (most := place.number()) <= 0:
        place.fail("it must be above 0")
    scale = Fraction(10) ** (_DIGITS + math.floor(math.log10(most)))
    return math.ceil(scale / most) / scale


def _rectangles(xml: Xml, parent: Element, outer: Fraction) -> Iterator[tuple[Element, Fraction]]:
    """Every rectangle, with its weight multiplied by those of the functions that enclose it."""
    weight = outer * (xml.attribute(parent, "weight").number() if "weight" in parent.attrib else 1)
    if parent.tag == "hyperRectangle":
        yield parent, weight
        return
    if parent.tag != "ufun":
        xml.place(parent).fail("only a <hyperRectangle> or a <ufun> can be read inside a <ufun>")
    if fold(how := parent.get("aggregation", "sum")) != "sum":
        xml.place(parent).fail(f"its aggregation is {quote(how)}, and a sheet can only add up")
    for child in parent.iterchildren("*"):
        yield from _rectangles(xml, child, weight)


def _clause(xml: Xml, rectangle: Element, issues: Issues) -> Clause | None:
    """A rectangle's conditions, but for those that always hold. None if no deal meets them."""
    ranges = list(rectangle.iterchildren("*"))
    if {each.tag for each in ranges} not in (set(), {"INCLUDES"}, {"EXCLUDES"}):
        xml.place(rectangle).fail("it must hold only <INCLUDES>, or only <EXCLUDES>")
    spans: dict[int, tuple[int, int]] = {}
    for each in ranges:
        index = xml.attribute(each, "index")
        number = index.whole()
        if not isinstance(issue := issues.get(number), Numeric):
            index.fail(f"the domain has no numeric issue {number}")
        low, high = (issue.position(xml.attribute(each, end).number()) for end in ("min", "max"))
        first, last = spans.get(number, (0, issue.size - 1))
        spans[number] = max(first, math.ceil(low)), min(last, math.floor(high))
    if any(first > last for first, last in spans.values()):
        return None
    return tuple(
        Condition(place, (spans[number],))
        for place, (number, issue) in enumerate(issues.items())
        if spans.get(number) not in (None, (0, issue.size - 1))
    )
