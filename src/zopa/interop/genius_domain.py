"""The issues of a GENIUS domain file."""

import math
from fractions import Fraction
from typing import NamedTuple

from zopa.document import Node
from zopa.game import Issue, Listed
from zopa.interop.imported import distinct
from zopa.interop.loose_xml import Element, Xml
from zopa.interop.utility import grid

_REAL_STEPS = 100


class DomainIssue(NamedTuple):
    """Profiles name an issue by its `number`, and its options by their `values` as written."""

    number: int
    kind: str
    issue: Issue
    values: tuple[str, ...] = ()


def read_domain(xml: Xml) -> list[DomainIssue]:
    elements = by_index(xml, "issue")
    if not elements:
        xml.place(xml.root).fail("the domain has no issues")
    names = distinct(xml.attribute(each, "name").name() for each in elements.values())
    pairs = zip(elements.items(), names, strict=True)
    return [_issue(xml, element, number, name) for (number, element), name in pairs]


def by_index(xml: Xml, tag: str) -> dict[int, Element]:
    found: dict[int, Element] = {}
    for element in xml.root.iter(tag):
        index = xml.attribute(element, "index")
        if found.setdefault(index.whole(), element) is not element:
            index.fail(f"an earlier {tag} has the index {index.whole()} too")
    return found


def by_value(xml: Xml, issue: Element) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for item in issue.iter("item"):
        if found.setdefault(xml.attribute(item, "value").name(), item) is not item:
            advice = "; try --encoding cp1252" if xml.has_stray_bytes else ""
            xml.place(item).fail(f"the issue lists this value twice{advice}")
    return found


def bound(xml: Xml, issue: Element, name: str) -> Node:
    """A bound stands on the issue itself, or on a range inside it."""
    inner = issue.find("range")
    return xml.attribute(issue if name in issue.attrib or inner is None else inner, name)


def _issue(xml: Xml, element: Element, number: int, name: str) -> DomainIssue:
    key = next((key for key in ("type", "vtype", "etype") if key in element.attrib), None)
    kinds = ("discrete", "integer", "real")
    kind = xml.attribute(element, key).choice(kinds, "kind of issue") if key else "discrete"
    place = xml.place(element)
    if kind == "discrete":
        values = tuple(by_value(xml, element)) or place.fail("the issue has no items")
        return DomainIssue(number, kind, Listed(name, tuple(distinct(values))), values)
    ends = bound(xml, element, "lowerbound"), bound(xml, element, "upperbound")
    low, high = (Fraction(end.whole()) if kind == "integer" else end.number() for end in ends)
    step = _step(high - low) if kind == "real" and high > low else Fraction(1)
    return DomainIssue(number, kind, grid(name, low, high, step, place))


def _step(span: Fraction) -> Fraction:
    """A power of ten where one fits, since people and models name round numbers."""
    step = Fraction(10) ** math.floor(math.log10(span / _REAL_STEPS))
    return span / _REAL_STEPS if span % step else step
