"""NegMAS scenarios: a folder of YAML files, with the issues in one and a profile in each other."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from zopa.document import Node, fold, listing, quote, read_document, show, to_decimal
from zopa.errors import InputError
from zopa.game import MAX_OPTIONS, Issue, Listed, Numeric, Points
from zopa.interop.imported import (
    Imported,
    choose_profiles,
    distinct,
    entry,
    files_in,
    folder_of,
    optional,
)
from zopa.interop.utility import Curve, Profile, build_game, discount_a_round, grid, listed_points

_ZERO, _ONE = Fraction(0), Fraction(1)
_ADDITIVE = "LinearAdditiveUtilityFunction"
_AFFINE = ("AffineUtilityFunction", "LinearUtilityFunction")
_DISCOUNTED = ("ExpDiscountedUFun", "LinDiscountedUFun")
_CURVES = ("AffineFun", "LinearFun", "IdentityFun", "ConstFun", "TriangularFun")
_IDENTITY = Curve(lambda x: x)


class _NegmasIssue(NamedTuple):
    """Tables name the options by their `values` as written."""

    issue: Issue
    values: Sequence[Node] = ()


def read_negmas(path: Path, profiles: Sequence[str] = ()) -> Imported:
    folder = folder_of(path)
    paths = sorted(each for suffix in (".yml", ".yaml") for each in files_in(folder, suffix))
    # NegMAS keeps what it has computed of a scenario beside it, as in _stats.yaml.
    files = {each: read_document(each) for each in paths if not each.name.startswith("_")}
    keys = {each: node.items() if node.is_mapping else {} for each, node in files.items()}
    domain = _domain_file(path, [each for each in files if _is_domain(keys[each])])
    found = [each for each in files if "type" in keys[each] and not _is_domain(keys[each])]
    notes: list[str] = []
    issues = _issues(keys[domain]["issues"], notes)
    chosen = choose_profiles(folder, found, profiles)
    sheets = [_profile(each, files[each], issues, notes) for each in chosen]
    if others := [p.name for p in files if p not in (domain, *found) and "parties" not in keys[p]]:
        notes.append(f"{listing(others)}: left out, as neither a profile nor the domain.")
    game = build_game(folder, [each.issue for each in issues], sheets)
    return Imported([game], notes, [domain, *found])


def _is_domain(keys: Mapping[str, Node]) -> bool:
    """A game file has `issues` too, and an earlier import may have left one in the folder."""
    return "issues" in keys and not keys.keys() & {"parties", "reserved_value", "weights"}


def _domain_file(path: Path, domains: Sequence[Path]) -> Path:
    if not domains:
        raise InputError(f"{path}: found no NegMAS domain, a YAML file with 'issues'")
    if domains[1:]:
        names = listing(each.name for each in domains)
        raise InputError(f"{path}: a scenario has one domain, and this folder has several: {names}")
    return domains[0]


def _kind(node: Node) -> str:
    """The name of the class, which may come with that of its module."""
    return entry(node, "type").name().rpartition(".")[2]


def _issues(node: Node, notes: list[str]) -> list[_NegmasIssue]:
    entries = node.elements()
    names = distinct(entry(each, "name").name() for each in entries)
    return [_issue(each, name, notes) for each, name in zip(entries, names, strict=True)]


def _issue(node: Node, name: str, notes: list[str]) -> _NegmasIssue:
    kind, place = _kind(node), entry(node, "values")
    values = place.elements()
    if kind not in ("ContiguousIssue", "ContinuousIssue"):
        if not kind.startswith(("Categorical", "Discrete")):
            entry(node, "type").fail(f"a {quote(kind)} lists no options and gives no range")
        return _NegmasIssue(Listed(name, tuple(distinct(v.name() for v in values))), values)
    if len(values) != 2:
        place.fail("expected the lowest value and the highest")
    if kind == "ContiguousIssue":
        low, high = (Fraction(end.whole()) for end in values)
        return _NegmasIssue(grid(name, low, high, _ONE, place))
    issue = grid(name, values[0].number(), values[1].number(), None, place)
    notes.append(f"The continuous issue {quote(name)} is now {issue.describe()}.")
    return _NegmasIssue(issue)


def _profile(file: Path, root: Node, issues: Sequence[_NegmasIssue], notes: list[str]) -> Profile:
    """Adds to `notes` whatever the profile says that a sheet cannot."""
    layers, discounts = [root], list[float]()
    while _kind(layers[-1]) in _DISCOUNTED:
        discounts += _discount(file.stem, layers[-1], notes)
        layers.append(entry(layers[-1], "ufun"))
    discount = math.prod(discounts) if discounts else None
    points, base = list(_all_points(layers[-1], issues)), _number(layers[-1], "bias", 0)
    reserved = next(filter(None, (optional(layer, "reserved_value") for layer in layers)), None)
    if reserved and fold(reserved.text()) not in ("-.inf", "-inf", "-infinity"):
        return Profile(file, points, reserved.number(), base, discount=discount)
    threshold = _below_every_deal(points, base)
    notes.append(
        f"{file.stem}: its reserved value is minus infinity, so its threshold is"
        f" {show(threshold)}, just below its worst deal. Every deal clears it."
    )
    return Profile(file, points, threshold, base, discount=discount)


def _discount(name: str, layer: Node, notes: list[str]) -> Iterator[float]:
    """The layer's discount for a round, if a game can hold it. NegMAS calls a round a step."""
    exponential, given = _kind(layer) == "ExpDiscountedUFun", optional(layer, "factor")
    rate = _number(layer, "discount", 1) if exponential else _number(layer, "cost", 0)
    clock = given.text() if given else "step"
    if exponential and 0 < rate < 1 and clock in ("step", "relative_time"):
        yield discount_a_round(name, rate, clock == "relative_time", notes)
    elif rate != (1 if exponential else 0):
        discount = f"discount of {show(rate)} by {quote(clock)}"
        what = discount if exponential else "linear cost of time"
        notes.append(f"{name}: its {what} is dropped; a game has only a factor below 1 a round.")


def _below_every_deal(points: Sequence[Points], base: Fraction) -> Fraction:
    """A round threshold that lies below the worst deal by about a hundredth of the range."""
    worst, best = (base + sum(end(each.values) for each in points) for end in (min, max))
    step = Fraction(10) ** (round(math.log10(best - worst or 1)) - 2)
    return (round(worst / step) - 1) * step


def _number(node: Node, key: str, default: int) -> Fraction:
    return found.number() if (found := optional(node, key)) else Fraction(default)


def _all_points(node: Node, issues: Sequence[_NegmasIssue]) -> Iterator[Points]:
    kind, weights = _kind(node), node.items().get("weights")
    if kind not in (_ADDITIVE, *_AFFINE):
        entry(node, "type").fail(
            f"a {quote(kind)} cannot be imported, only a {listing((_ADDITIVE, *_AFFINE))}"
        )
    if kind == _ADDITIVE and weights and weights.is_null:
        factors = [_ONE] * len(issues)
    else:
        factors = [each.number() for each in _by_issue(entry(node, "weights"), issues)]
    if kind in _AFFINE:
        pairs = zip(issues, factors, strict=True)
        return (_along(_IDENTITY, each, weight) for each, weight in pairs)
    return map(_points, _by_issue(entry(node, "values"), issues), issues, factors)


def _by_issue(node: Node, issues: Sequence[_NegmasIssue]) -> list[Node]:
    """One entry for each issue, whether they are listed in order or by name."""
    names = [each.issue.name for each in issues]
    if node.is_mapping:
        given = node.named(names, "issue")
        found = [given[name] for name in names if name in given]
    else:
        found = node.elements()
    if len(found) != len(names):
        node.fail(f"expected one for each of the {len(names)} issues, found {len(found)}")
    return found


def _points(node: Node, each: _NegmasIssue, weight: Fraction) -> Points:
    kind = node.holding(_kind(node)).choice(("TableFun", *_CURVES), "kind of value function")
    if kind == "TableFun":
        return listed_points(weight * worth for worth in _look_up(entry(node, "mapping"), each))
    bias = _number(node, "bias", 0)
    if kind == "TriangularFun":
        shape = Curve.triangle(*(entry(node, key).number() for key in ("start", "middle", "end")))
        scale = _number(node, "scale", 1)
        return _along(Curve(lambda x: bias + scale * shape.at(x), shape.kinks), each, weight)
    if kind == "IdentityFun":
        return _along(_IDENTITY, each, weight)
    if kind == "ConstFun" and each.values:
        return listed_points(weight * bias for _ in each.values)
    slope = _ZERO if kind == "ConstFun" else entry(node, "slope").number()
    return _along(Curve(lambda x: bias + slope * x), each, weight)


def _along(curve: Curve, each: _NegmasIssue, weight: Fraction) -> Points:
    if isinstance(each.issue, Numeric):
        return curve.points(each.issue, weight)
    return listed_points(weight * curve.at(value.number()) for value in each.values)


def _look_up(table: Node, each: _NegmasIssue) -> Iterator[Fraction]:
    """Letter case tells options apart in NegMAS, and `1.0` is the same option as `1`."""
    issue, values = each.issue, [value.text() for value in each.values]
    if isinstance(issue, Numeric):
        if issue.size > MAX_OPTIONS:
            table.fail(f"a table of {issue.size:,} values is over the limit of {MAX_OPTIONS:,}")
        values = [show(issue.value(index)) for index in range(issue.size)]
    worth: dict[str, Node] = {}
    for key, child in table.pairs():
        if worth.setdefault(key, child) is not child:
            child.fail(f"duplicate of {quote(key)}")
    by_number = {n: child for key, child in worth.items() if (n := to_decimal(key)) is not None}
    for value in values:
        number = to_decimal(value)
        found = worth.get(value) or (None if number is None else by_number.get(number))
        yield (found or table.fail(f"no value for {quote(value)} of {issue.name}")).number()
