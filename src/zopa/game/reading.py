"""From a game file's nodes to a game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

from zopa.document import Node, fold, listing, quote, show, to_decimal
from zopa.errors import Illegal
from zopa.game.deals import Deal, DealSpace
from zopa.game.game import Game, Party, Rules
from zopa.game.issues import Issue, Listed, Numeric
from zopa.game.sheet import Points, Sheet

MAX_PARTIES = 20
MAX_ISSUES = 64
MAX_OPTIONS = 1_000
MAX_ROUNDS = 10_000
MAX_STEPS = 10**15  # beyond this a float cannot tell neighbouring values apart

RULE_KEYS = tuple(field.name for field in fields(Rules))
_NOTES = ("description", "prior", "family", "category")


def parse_game(node: Node, default_name: str = "game") -> Game:
    given = node.fields(("issues", "parties"), ("name", "protocol", *_NOTES))
    issues = given["issues"].items()
    _count(given["issues"], len(issues), 1, MAX_ISSUES, "issues")
    space = DealSpace(tuple(_issue(name, issue) for name, issue in issues.items()))
    entries = given["parties"].elements()
    _count(given["parties"], len(entries), 2, MAX_PARTIES, "parties")
    parties = tuple(_party(entry, space) for entry in entries)
    _distinct(entries, [party.name for party in parties])
    name = given["name"].name() if "name" in given else default_name
    notes = {key: given[key].text().strip() for key in _NOTES if key in given}
    game = Game(name, space, parties, Rules(), **notes)
    if "protocol" not in given:
        return game
    return with_rules(game, given["protocol"].fields((), RULE_KEYS), given["protocol"])


def with_rules(game: Game, changes: Mapping[str, Node], place: Node) -> Game:
    """The game with some of its protocol options replaced."""
    readers: dict[str, Callable[[Node], Any]] = {
        "rounds": lambda node: node.whole(0, MAX_ROUNDS),
        "order": lambda node: node.choice(("fixed", "rotating"), "order"),
        "offers": lambda node: node.choice(("latest", "standing"), "kind of offers"),
        "quorum": lambda node: _quorum(node, len(game.parties)),
        "final_vote": Node.flag,
        "talk": Node.flag,
        "information": lambda node: node.choice(("private", "full"), "kind of information"),
        "discount": lambda node: float(node.number(0, 1)),
        "breakdown_risk": lambda node: float(node.number(0, 1)),
        "opening": lambda node: _opening(node, game.space),
        "sealed_openings": Node.flag,
    }
    rules = replace(game.rules, **{key: readers[key](node) for key, node in changes.items()})
    if rules.rounds == 0 and not rules.final_vote:
        place.fail("'rounds: 0' needs 'final_vote: true', or nobody would ever move")
    if rules.rounds == 0 and rules.sealed_openings:
        place.fail("'sealed_openings' needs at least one round")
    return replace(game, rules=rules)


def parse_deal(node: Node, space: DealSpace) -> Deal:
    terms = node.items().items()
    try:
        return space.deal({key: None if term.value is None else term.text() for key, term in terms})
    except Illegal as error:
        node.fail(str(error))


def parse_seat(node: Node, game: Game) -> int:
    """The seat of the party that is named."""
    return game.names.index(node.choice(game.names, "party"))


def _count(node: Node, count: int, least: int, most: int, things: str) -> None:
    if count < least:
        node.fail(f"too few {things}: {count} given, at least {least} needed")
    if count > most:
        node.fail(f"{count:,} {things} is over the limit of {most:,}")


def _distinct(nodes: Sequence[Node], names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for node, name in zip(nodes, names, strict=True):
        if fold(name) in seen:
            node.fail(f"{quote(name)} is a duplicate of {quote(seen[fold(name)])}")
        seen[fold(name)] = name


def _issue(name: str, node: Node) -> Issue:
    if not name:
        node.fail("an issue needs a name")
    if node.is_mapping:
        return _numeric(name, node)
    if not node.is_list:
        node.fail("expected a list of options, or a range such as {min: 0, max: 100}")
    _count(node, len(node.value), 1, MAX_OPTIONS, "options")
    entries = node.elements()
    options = tuple(entry.name() for entry in entries)
    _distinct(entries, options)
    return Listed(name, options)


def _numeric(name: str, node: Node) -> Numeric:
    given = node.fields(("min", "max"), ("step", "unit"))
    low, high = given["min"].number(), given["max"].number()
    step = given["step"].number() if "step" in given else Fraction(1)
    if step <= 0:
        given["step"].fail("the step must be above 0")
    if high <= low:
        node.fail(f"max ({show(high)}) must be above min ({show(low)})")
    if (high - low) % step:
        node.fail(f"{show(low)} to {show(high)} is not a whole number of steps of {show(step)}")
    _count(node, (high - low) // step, 1, MAX_STEPS, "steps")
    return Numeric(name, low, high, step, given["unit"].text() if "unit" in given else None)


def _party(node: Node, space: DealSpace) -> Party:
    given = node.fields(("name", "threshold", "scores"), ("role", "base", "veto"))
    scores = given["scores"].named((issue.name for issue in space.issues), "issue")
    points = tuple(
        _listed_points(issue, scores.get(issue.name))
        if isinstance(issue, Listed)
        else _numeric_points(issue, scores.get(issue.name))
        for issue in space.issues
    )
    base = given["base"].number() if "base" in given else Fraction(0)
    return Party(
        given["name"].name(),
        Sheet(space, points, given["threshold"].number(), base),
        role=given["role"].text().strip() if "role" in given else None,
        veto="veto" in given and given["veto"].flag(),
    )


def _listed_points(issue: Listed, node: Node | None) -> Points:
    knots = tuple(range(issue.size))
    if node is None:
        return Points(knots, (Fraction(0),) * issue.size)
    given = node.named(issue.options, "option")
    missing = [option for option in issue.options if option not in given]
    if missing:
        node.fail(f"no score for {listing(map(quote, missing))}; every option needs one")
    return Points(knots, tuple(given[option].number() for option in issue.options))


def _numeric_points(issue: Numeric, node: Node | None) -> Points:
    if node is None:
        return Points((0, issue.size - 1), (Fraction(0), Fraction(0)))
    points: dict[Fraction, Fraction] = {}
    for key, child in node.items().items():
        value = child.holding(key).number()
        if value in points:
            child.fail(f"duplicate of {show(value)}")
        points[value] = child.number()
    values = sorted(points)
    if not values or (values[0], values[-1]) != (issue.low, issue.high):
        node.fail(f"the points must start at {show(issue.low)} and end at {show(issue.high)}")
    return Points(tuple(map(issue.position, values)), tuple(points[value] for value in values))


def _quorum(node: Node, parties: int) -> int | None:
    if fold(node.text()) == "all":
        return None
    if to_decimal(node.value) is None:
        node.fail(f"expected 'all' or a number of parties, found {quote(node.text())}")
    quorum = node.whole(1)
    return (
        quorum if quorum <= parties else node.fail(f"{quorum} is more than the {parties} parties")
    )


def _opening(node: Node, space: DealSpace) -> Deal | None:
    if node.is_null:
        return None
    if node.is_mapping:
        return parse_deal(node, space)
    node.choice(("middle",), "opening")
    return space.middle
