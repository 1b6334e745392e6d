"""GeniusWeb profiles: JSON files that each hold a party's utilities and a copy of the domain."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from zopa.document import Node, quote, read_document
from zopa.errors import Illegal
from zopa.game import Issue, Listed, Numeric, Points
from zopa.interop.imported import Imported, choose_profiles, entry, files_in, folder_of, optional
from zopa.interop.utility import Curve, Profile, build_game, grid, listed_points

_ADDITIVE = "LinearAdditiveUtilitySpace"
_ZERO = Fraction(0)


def read_geniusweb(path: Path, profiles: Sequence[str] = ()) -> Imported:
    folder = folder_of(path)
    files = {each: read_document(each) for each in files_in(folder, ".json")}
    found = [each for each, node in files.items() if _is_profile(node)]
    spaces = [(each, _additive(files[each])) for each in choose_profiles(folder, found, profiles)]
    first, issues = spaces[0][0], _issues(spaces[0][1])
    for _, space in spaces:
        if set(map(_unordered, _issues(space))) != set(map(_unordered, issues)):
            entry(space, "domain").fail(f"it differs from the domain in {first.name}")
    sheets = [_profile(file, space, issues) for file, space in spaces]
    notes = [
        f"{sheet.file.stem}: its reservation bid is kept only as a threshold, the bid's utility."
        for sheet in sheets
        if sheet.reservation
    ]
    domains = [each for each, node in files.items() if "issuesValues" in _entries(node)]
    return Imported([build_game(folder, issues, sheets)], notes, [*found, *domains])


def _entries(node: Node) -> dict[str, Node]:
    return node.items() if node.is_mapping else {}


def _is_profile(node: Node) -> bool:
    return any(k == _ADDITIVE or "domain" in _entries(v) for k, v in _entries(node).items())


def _additive(node: Node) -> Node:
    kinds = node.items()
    if _ADDITIVE not in kinds:
        node.fail(
            f"a {quote(next(iter(kinds)))} profile is nonlinear, or gives no utilities. A zopa"
            f" sheet adds up points issue by issue, so only a {_ADDITIVE} can be imported"
        )
    return kinds[_ADDITIVE]


def _issues(space: Node) -> list[Issue]:
    listed = entry(entry(space, "domain"), "issuesValues").items()
    return [_issue(name, node) for name, node in listed.items()]


def _issue(name: str, node: Node) -> Issue:
    given = node.items()
    if "range" not in given:
        return Listed(name, tuple(value.name() for value in entry(node, "values").elements()))
    span = given["range"]
    parts = span.elements() if span.is_list else [entry(span, k) for k in ("low", "high", "step")]
    if len(parts) != 3:
        span.fail("expected low, high and step")
    low, high, step = (part.number() for part in parts)
    return grid(name, low, high, step, span)


def _unordered(issue: Issue) -> object:
    return (issue.name, frozenset(issue.options)) if isinstance(issue, Listed) else issue


def _profile(file: Path, space: Node, issues: Sequence[Issue]) -> Profile:
    utilities, weights = entry(space, "issueUtilities"), entry(space, "issueWeights")
    for table in (utilities, weights):
        table.named((issue.name for issue in issues), "issue")
    points = [
        _points(issue, entry(utilities, issue.name), entry(weights, issue.name).number())
        for issue in issues
    ]
    bid = optional(space, "reservationBid")
    return Profile(file, points, _worth(bid, issues, points) if bid else _ZERO)


def _points(issue: Issue, node: Node, weight: Fraction) -> Points:
    # The one key names a Java class, which GeniusWeb's versions spell differently.
    inner = list(node.items().values())
    if len(inner) != 1:
        node.fail("expected one set of utilities, such as DiscreteValueSetUtilities")
    if isinstance(issue, Numeric):
        return _line(inner[0], issue.step).points(issue, weight)
    given = entry(inner[0], "valueUtilities").named(issue.options, "value")
    # GeniusWeb counts a value without a utility as 0.
    return listed_points(weight * given[o].number() if o in given else _ZERO for o in issue.options)


def _line(node: Node, step: Fraction) -> Curve:
    """Straight between its two ends, and 0 outside them."""
    keys = ("lowValue", "highValue", "lowUtility", "highUtility")
    low, high, first, last = (entry(node, key).number() for key in keys)
    if high <= low:
        node.fail("highValue must be above lowValue")
    slope = (last - first) / (high - low)
    return Curve(
        lambda x: first + slope * (x - low) if low <= x <= high else _ZERO,
        (low, high, high + step),
    )


def _worth(bid: Node, issues: Sequence[Issue], points: Sequence[Points]) -> Fraction:
    """A bid may leave issues open, and those add nothing."""
    terms = entry(bid, "issuevalues").named((issue.name for issue in issues), "issue")
    pairs = zip(issues, points, strict=True)
    try:
        return sum(
            (p.at(i.index(terms[i.name].text())) for i, p in pairs if i.name in terms), _ZERO
        )
    except Illegal as error:
        bid.fail(str(error))
