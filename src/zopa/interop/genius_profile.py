"""A party's utility function, as GENIUS reads it from a profile."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from zopa.document import listing, quote, show
from zopa.game import Numeric, Points
from zopa.interop.genius_domain import DomainIssue, bound, by_index, by_value
from zopa.interop.loose_xml import Element, Xml
from zopa.interop.utility import Curve, Profile, curve_points, listed_points

_ZERO, _ONE = Fraction(0), Fraction(1)
_READ = ("objective", "issue", "weight", "reservation", "discount_factor")
_OTHER_DOMAIN = "if this profile belongs to another domain, choose others with --profiles"


def read_profile(xml: Xml, issues: Sequence[DomainIssue], notes: list[str]) -> Profile:
    """Adds to `notes` whatever the profile says that a sheet cannot."""
    _require_additive(xml)
    elements, weights = by_index(xml, "issue"), by_index(xml, "weight")
    for number in elements.keys() - {each.number for each in issues}:
        xml.place(elements[number]).fail(f"the domain has no issue {number}; {_OTHER_DOMAIN}")
    if not weights:
        xml.place(xml.root).fail("the profile has no weights")
    points = []
    for each in issues:
        name = quote(each.issue.name)
        if each.number not in elements:
            xml.place(xml.root).fail(f"it has no issue {each.number}, {name}; {_OTHER_DOMAIN}")
        weight = _ZERO
        if each.number in weights:
            weight = xml.attribute(weights[each.number], "value").number()
        else:
            notes.append(f"{xml.path.stem}: {name} has no weight, and counts 0 as in GENIUS.")
        points.append(_points(xml, elements[each.number], each, weight))
    notes += (f"{xml.path.stem}: {note}" for note in _left_out(xml))
    return Profile(xml.path, points, _setting(xml, "reservation"))


def _require_additive(xml: Xml) -> None:
    shape = next(xml.root.iter("ufun", "hyperRectangle"), None)
    if shape is not None or xml.root.get("type", "").lower() in ("nonlinear", "constraint"):
        xml.place(xml.root).fail(
            "this profile is nonlinear. A zopa sheet adds up points issue by issue, so only"
            " additive profiles can be imported"
        )


def _setting(xml: Xml, tag: str) -> Fraction:
    element = next(xml.root.iter(tag), None)
    if element is None:
        return _ZERO
    place = xml.place(element)
    if "value" not in element.attrib and (text := element.findtext("value")):
        return place.holding(text).number()
    return xml.attribute(element, "value").number()


def _left_out(xml: Xml) -> Iterator[str]:
    discount = _setting(xml, "discount_factor")
    if 0 < discount < 1:
        yield f"its discount factor of {show(discount)} is left out; scores do not fall with time."
    parents = (xml.root, *xml.root.iter("objective"))
    tags = {str(child.tag) for each in parents for child in each.iterchildren("*")}
    if unread := sorted(tags - set(_READ)):
        yield f"left out: {listing(f'<{tag}>' for tag in unread)}."


def _points(xml: Xml, element: Element, each: DomainIssue, weight: Fraction) -> Points:
    if isinstance(each.issue, Numeric):
        return curve_points(each.issue, _curve(xml, element), weight)
    items = by_value(xml, element)
    if missing := [quote(value) for value in each.values if value not in items]:
        xml.place(element).fail(f"no evaluation of {listing(missing)}; {_OTHER_DOMAIN}")
    worth = {value: xml.attribute(item, "evaluation").number() for value, item in items.items()}
    top = max(worth.values())
    return listed_points(weight * worth[value] / top if top > 0 else _ZERO for value in each.values)


def _curve(xml: Xml, issue: Element) -> Curve:
    evaluator = issue.find("evaluator")
    if evaluator is None:
        xml.place(issue).fail("a numeric issue needs an <evaluator>")

    def number(name: str) -> Fraction:
        return xml.attribute(evaluator, name).number()

    if "slope" in evaluator.attrib or "offset" in evaluator.attrib:
        start = bound(xml, issue, "lowerbound").number()
        return _clipped(number("offset") - number("slope") * start, number("slope"))
    shapes = ("linear", "constant", "triangular")
    shape = xml.attribute(evaluator, "ftype").choice(shapes, "kind of evaluator")
    first = number("parameter0")
    if shape == "constant":
        return Curve(lambda _: first)
    if shape == "linear":
        return _clipped(first, number("parameter1"))
    return _triangle(first, number("parameter2"), number("parameter1"))


def _clipped(intercept: Fraction, slope: Fraction) -> Curve:
    kinks = [(edge - intercept) / slope for edge in (0, 1)] if slope else []
    return Curve(lambda x: min(_ONE, max(_ZERO, intercept + slope * x)), kinks)


def _triangle(start: Fraction, peak: Fraction, end: Fraction) -> Curve:
    def height(x: Fraction) -> Fraction:
        if start <= x < peak:
            return (x - start) / (peak - start)
        return (end - x) / (end - peak) if max(start, peak) <= x < end else _ZERO

    return Curve(height, (start, peak, end))
