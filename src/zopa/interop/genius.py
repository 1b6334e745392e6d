"""GENIUS and ANAC domains: a folder with one domain file, and a profile for each party."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from zopa.document import Node, fold, listing, plain_spaces, quote
from zopa.errors import InputError
from zopa.game import Issue, Listed, Numeric, Points
from zopa.interop.genius_nonlinear import is_nonlinear, read_rectangles
from zopa.interop.imported import Imported, choose_profiles, distinct, files_in, folder_of
from zopa.interop.loose_xml import Element, Xml, read_xml
from zopa.interop.utility import Curve, Profile, build_game, discount_a_round, grid, listed_points

_ZERO, _ONE = Fraction(0), Fraction(1)
_ROUNDING = 1e-9
_READ = ("objective", "issue", "weight", "reservation", "discount_factor", "utility")
_DOMAIN_ENDING = re.compile(r"[\W_]*(domain|template)$")
_OTHER_DOMAIN = "if this profile belongs to another domain, choose others with --profiles"
_KINDS = ("discrete", "integer", "real")


class _GeniusIssue(NamedTuple):
    """Profiles name an issue by its `number`, and its options by their `values` as written."""

    number: int
    kind: str
    issue: Issue
    values: tuple[str, ...] = ()


def read_genius(
    path: Path, profiles: Sequence[str] = (), encoding: str | None = None, uncapped: bool = False
) -> Imported:
    """`path` is the folder, or its domain file where the folder has several."""
    folder = folder_of(path)
    # GENIUS keeps a frontier in pareto.xml, which for all its name is not XML.
    paths = [each for each in files_in(folder, ".xml") if each.stem.lower() != "pareto"]
    files = {each: read_xml(each, encoding) for each in paths}
    domains = list(_rooted(files, "negotiation_template").values())
    domain, found = _domain_file(path, domains), _rooted(files, "utility_space")
    own, notes = list(found), []
    if (rivals := [xml for xml in domains if xml is not domain]) and not profiles:
        own = _own_profiles(domain, rivals, found)
        notes.append(
            f"The folder has several domains. Of its {len(found)} profiles, those taken for this"
            f" one's are {listing(each.stem for each in own)}; --profiles seats others."
        )
    chosen = [found[each] for each in choose_profiles(folder, own, profiles)]
    for xml in (domain, *chosen):
        xml.check()
        xml.remove("similarity_function")  # hints for agents, whose items are no evaluations
    issues = _read_domain(domain)
    reals = (each.issue for each in issues if each.kind == "real")
    notes += (f"The real issue {quote(each.name)} is now {each.describe()}." for each in reals)
    sheets = [_read_profile(xml, issues, notes) for xml in chosen]
    notes += _cap_note(sheets, uncapped)
    if uncapped:
        sheets = [each._replace(cap=None) for each in sheets]
    game = build_game(folder, [each.issue for each in issues], sheets)
    if stray := [xml.path.name for xml in (domain, *chosen) if xml.has_stray_bytes]:
        notes.append(
            f"{listing(stray)}: bytes that are not text were read as \N{REPLACEMENT CHARACTER}."
            " No number is touched. To get the names right, give their --encoding."
        )
    if others := [p.name for p in files if p not in (*found, *(xml.path for xml in domains))]:
        notes.append(f"{listing(others)}: left out, as neither a profile nor the domain.")
    return Imported([game], notes, list(files))


def _rooted(files: dict[Path, Xml | None], tag: str) -> dict[Path, Xml]:
    return {path: xml for path, xml in files.items() if xml and xml.root.tag == tag}


def _read_domain(xml: Xml) -> list[_GeniusIssue]:
    elements = _by_index(xml, "issue")
    if not elements:
        xml.place(xml.root).fail("the domain has no issues")
    names = distinct(xml.attribute(each, "name").name() for each in elements.values())
    pairs = zip(elements.items(), names, strict=True)
    return [_issue(xml, element, number, name) for (number, element), name in pairs]


def _by_index(xml: Xml, tag: str) -> dict[int, Element]:
    found: dict[int, Element] = {}
    for element in xml.root.iter(tag):
        index = xml.attribute(element, "index")
        if found.setdefault(index.whole(), element) is not element:
            index.fail(f"an earlier {tag} has the index {index.whole()} too")
    return found


def _by_value(xml: Xml, issue: Element) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for item in issue.iter("item"):
        if found.setdefault(xml.attribute(item, "value").name(), item) is not item:
            advice = "; give the file's --encoding" if xml.has_stray_bytes else ""
            xml.place(item).fail(f"the issue lists this value twice{advice}")
    return found


def _bound(xml: Xml, issue: Element, name: str) -> Node:
    """A bound stands on the issue itself, or on a range inside it."""
    inner = issue.find("range")
    return xml.attribute(issue if name in issue.attrib or inner is None else inner, name)


def _issue(xml: Xml, element: Element, number: int, name: str) -> _GeniusIssue:
    key = next((key for key in ("type", "vtype", "etype") if key in element.attrib), None)
    kind = xml.attribute(element, key).choice(_KINDS, "kind of issue") if key else "discrete"
    place = xml.place(element)
    if kind == "discrete":
        values = tuple(_by_value(xml, element)) or place.fail("the issue has no items")
        return _GeniusIssue(number, kind, Listed(name, tuple(distinct(values))), values)
    ends = _bound(xml, element, "lowerbound"), _bound(xml, element, "upperbound")
    low, high = (Fraction(end.whole()) if kind == "integer" else end.number() for end in ends)
    step = _ONE if kind == "integer" else None
    return _GeniusIssue(number, kind, grid(name, low, high, step, place))


def _read_profile(xml: Xml, issues: Sequence[_GeniusIssue], notes: list[str]) -> Profile:
    """Adds to `notes` whatever the profile says that a sheet cannot."""
    elements = _by_index(xml, "issue")
    for number in elements.keys() - {each.number for each in issues}:
        xml.place(elements[number]).fail(f"the domain has no issue {number}; {_OTHER_DOMAIN}")
    reservation = _setting(xml, "reservation")
    if is_nonlinear(xml):
        base, interactions = read_rectangles(xml, {each.number: each.issue for each in issues})
        points = list(map(_no_points, issues))
        profile = Profile(xml.path, points, reservation, base, interactions, _ONE)
    else:
        points = _weighted_points(xml, elements, issues, notes)
        can_pass = sum(max(each.values) for each in points) > 1 + _ROUNDING
        profile = Profile(xml.path, points, reservation, cap=_ONE if can_pass else None)
    if 0 < (factor := _setting(xml, "discount_factor")) < 1:
        profile = profile._replace(discount=discount_a_round(xml.path.stem, factor, True, notes))
    notes += (f"{xml.path.stem}: {note}" for note in _left_out(xml))
    return profile


def _no_points(each: _GeniusIssue) -> Points:
    if isinstance(each.issue, Numeric):
        return Curve(lambda _: _ZERO).points(each.issue, _ZERO)
    return listed_points(_ZERO for _ in each.values)


def _weighted_points(
    xml: Xml, elements: Mapping[int, Element], issues: Sequence[_GeniusIssue], notes: list[str]
) -> list[Points]:
    weights = _by_index(xml, "weight")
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
    return points


def _setting(xml: Xml, tag: str) -> Fraction:
    element = next(xml.root.iter(tag), None)
    if element is None:
        return _ZERO
    place = xml.place(element)
    if "value" not in element.attrib and (text := element.findtext("value")):
        return place.holding(text).number()
    return xml.attribute(element, "value").number()


def _left_out(xml: Xml) -> Iterator[str]:
    parents = (xml.root, *xml.root.iter("objective"))
    tags = {str(child.tag) for each in parents for child in each.iterchildren("*")}
    if unread := sorted(tags - set(_READ)):
        yield f"left out: {listing(f'<{tag}>' for tag in unread)}."


def _points(xml: Xml, element: Element, each: _GeniusIssue, weight: Fraction) -> Points:
    if isinstance(each.issue, Numeric):
        return _curve(xml, element).points(each.issue, weight)
    items = _respelled(_by_value(xml, element), each.values)
    if missing := [quote(value) for value in each.values if value not in items]:
        xml.place(element).fail(f"no evaluation of {listing(missing)}; {_OTHER_DOMAIN}")
    worth = {value: xml.attribute(item, "evaluation").number() for value, item in items.items()}
    top = max(worth.values())
    return listed_points(weight * worth[value] / top if top > 0 else _ZERO for value in each.values)


def _respelled(items: dict[str, Element], values: Sequence[str]) -> dict[str, Element]:
    """Matches items to values by their ASCII, for a profile saved in another encoding."""

    def outline(value: str) -> str:
        return re.sub(r"[^\0-\x7f]+", "?", plain_spaces(value))

    lost = [value for value in values if value not in items]
    found = {outline(value): value for value in lost}
    spare = [outline(value) for value in items if value not in values]
    if len(found) < len(lost) or sorted(spare) != sorted(found):
        return items
    return {v if v in values else found[outline(v)]: item for v, item in items.items()}


def _curve(xml: Xml, issue: Element) -> Curve:
    evaluator = issue.find("evaluator")
    if evaluator is None:
        xml.place(issue).fail("a numeric issue needs an <evaluator>")

    def number(name: str) -> Fraction:
        return xml.attribute(evaluator, name).number()

    if "slope" in evaluator.attrib or "offset" in evaluator.attrib:
        start = _bound(xml, issue, "lowerbound").number()
        return _clipped(number("offset") - number("slope") * start, number("slope"))
    shapes = ("linear", "constant", "triangular")
    shape = xml.attribute(evaluator, "ftype").choice(shapes, "kind of evaluator")
    first = number("parameter0")
    if shape == "constant":
        return Curve(lambda _: first)
    if shape == "linear":
        return _clipped(first, number("parameter1"))
    return Curve.triangle(first, number("parameter2"), number("parameter1"))


def _clipped(intercept: Fraction, slope: Fraction) -> Curve:
    kinks = [(edge - intercept) / slope for edge in (0, 1)] if slope else []
    return Curve(lambda x: min(_ONE, max(_ZERO, intercept + slope * x)), kinks)


def _cap_note(profiles: Sequence[Profile], uncapped: bool) -> Iterator[str]:
    if names := listing(each.file.stem for each in profiles if each.cap is not None):
        yield f"GENIUS caps utility at 1, which can matter for {names}. " + (
            "The cap is left out, so the frontier may differ from GENIUS's."
            if uncapped
            else "The game has that cap; --uncapped drops it."
        )


def _domain_file(path: Path, domains: Sequence[Xml]) -> Xml:
    """`path` is the folder, or the domain file itself."""
    named = [xml for xml in domains if path.is_dir() or xml.path.samefile(path)]
    if not named:
        raise InputError(f"{path}: found no GENIUS domain, an XML file with <negotiation_template>")
    if len(named) > 1:
        names = listing((xml.path.name for xml in named), most=len(named))
        raise InputError(f"{path}: it holds several domains; give the path of one: {names}")
    return named[0]


def _own_profiles(domain: Xml, rivals: Sequence[Xml], profiles: Mapping[Path, Xml]) -> list[Path]:
    """The profiles of one domain among several. Those of its `rivals` may well fit it too."""
    named = _named_by_agents(domain, profiles)
    # A domain that was copied from another often still names the other's profiles.
    is_copy = any(_named_by_agents(rival, profiles) == named for rival in rivals)
    by_name = [
        path
        for path in profiles
        if _shared_name(domain, path) > max(_shared_name(rival, path) for rival in rivals)
    ]
    by_issues = [
        path
        for path, xml in profiles.items()
        if _outline(xml) == _outline(domain) not in map(_outline, rivals)
    ]
    for found in (by_name, named, by_issues) if is_copy else (named, by_name, by_issues):
        if len(found) > 1:
            return found
    raise InputError(
        f"{domain.path}: its folder holds several domains, and nothing says which profiles are"
        f" this one's; choose with --profiles from {listing(path.stem for path in profiles)}"
    )


def _named_by_agents(domain: Xml, profiles: Mapping[Path, Xml]) -> list[Path]:
    places = (agent.get("utility_space", "") for agent in domain.root.iter("agent"))
    names = {fold(re.split(r"[/\\:]", place)[-1]) for place in places}
    return [path for path in profiles if fold(path.name) in names]


def _shared_name(domain: Xml, profile: Path) -> int:
    """The length of the domain's name, if the profile's begins with it; `Car-A` is no `Car-AB`."""
    name = _DOMAIN_ENDING.sub("", fold(domain.path.stem))
    return len(name) * bool(re.match(rf"{re.escape(name)}([\W_]|prof|util|$)", fold(profile.stem)))


def _outline(xml: Xml) -> set[tuple[str | None, frozenset[str]]]:
    """The number and the options of each issue, by which a profile fits a domain."""
    return {
        (issue.get("index"), frozenset(i.get("value", "").strip() for i in issue.iter("item")))
        for issue in xml.root.iter("issue")
    }
