"""Reading a game file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, NamedTuple

from zopa.document import Node, fold, listing, quote, show
from zopa.document.shapes import (
    FLAG,
    NAME,
    PROSE,
    TEXT,
    Count,
    RecordShape,
    Shape,
    any_of,
    list_of,
    mapping_of,
)
from zopa.errors import Illegal
from zopa.game.clause_entries import (
    AMOUNT,
    BETWEEN,
    ENDS,
    FORBIDDEN,
    INTERACTIONS,
    NUMBER,
    ReadAmount,
    parse_interaction,
    parse_rule,
)
from zopa.game.deals import NO_LEGAL_DEAL, Deal, DealSpace
from zopa.game.game import MAX_PARTIES, Game, Party, Range, Rules
from zopa.game.issues import Issue, Listed, Numeric
from zopa.game.scoring import Points
from zopa.game.sheet import Sheet

MAX_ISSUES = 64
MAX_OPTIONS = 10_000
MAX_STEPS = 10**15  # beyond this a float cannot tell neighbouring values apart


def _step(node: Node) -> Fraction:
    step = node.number()
    return step if step > 0 else node.fail("the step must be above 0")


_STEP = Shape(_step, NUMBER.schema)


class _NumericEntry(NamedTuple):
    min: Annotated[Fraction, NUMBER, "The lowest value."]
    max: Annotated[Fraction, NUMBER, "The highest value."]
    step: Annotated[Fraction, _STEP, "It must divide the range."] = Fraction(1)
    unit: Annotated[str | None, TEXT, "Such as USD."] = None


class _DrawnFrom(NamedTuple):
    what: Annotated[str, TEXT, "The number, in words."]
    between: Annotated[tuple[Fraction, Fraction], ENDS, "The range that it was drawn from."]


class _GameParty(NamedTuple):
    name: Annotated[str, NAME, "What the others call this party."]
    threshold: Annotated[Node, AMOUNT, "What no deal is worth."]
    scores: Annotated[
        Node | None,
        mapping_of(mapping_of(AMOUNT)).deferred(),
        "By issue: points for every option, or at values from min to max with straight lines"
        " between.",
    ] = None
    role: Annotated[str | None, PROSE, "Who this party is; only its own seat is told."] = None
    base: Annotated[Node | None, AMOUNT, "Added to the score of every deal."] = None
    veto: Annotated[bool, FLAG, "No deal closes without this party."] = False
    interactions: Annotated[
        Sequence[Node], INTERACTIONS, "Points that depend on several issues at once."
    ] = ()
    cap: Annotated[Node | None, AMOUNT, "No deal scores more than this."] = None
    discount: Annotated[
        Node | None, AMOUNT, "From 0 to 1. It replaces the protocol's discount for this party."
    ] = None
    with_: Annotated[
        Mapping[str, Node],
        mapping_of(AMOUNT),
        "For the party that 'market' names: points for dealing with each counterpart.",
    ] = {}
    anchor: Annotated[
        Fraction | None, NUMBER, "Written by report cards: the surplus that scripts aim from."
    ] = None
    drawn_from: Annotated[
        Sequence[_DrawnFrom],
        list_of(RecordShape(_DrawnFrom)),
        "Written when a game is drawn: the ranges, which every seat is told.",
    ] = ()


RULES = RecordShape(Rules)
_PROTOCOL = RULES.named("protocol").deferred()
_RANGE = RecordShape(_NumericEntry)
_PARTY_KEYS = RecordShape(_GameParty)
_PARTY = _PARTY_KEYS.with_schema(anyOf=[{"required": ["scores"]}, {"required": ["interactions"]}])
_OPTIONS = list_of(NAME, Count("options", 1, MAX_OPTIONS)).with_schema(uniqueItems=True)


class _GameFile(NamedTuple):
    issues: Annotated[
        dict[str, Node],
        mapping_of(any_of(_OPTIONS, _RANGE.named("range")), Count("issues", 1, MAX_ISSUES)),
        "Each issue is a list of options, or a range of numbers.",
    ]
    parties: Annotated[
        list[Node],
        list_of(_PARTY.named("party").deferred(), Count("parties", 2, MAX_PARTIES)),
        "In seat order.",
    ]
    name: Annotated[str | None, NAME, "By default, the name of the file."] = None
    protocol: Annotated[Node | None, _PROTOCOL, "The rules of play."] = None
    description: Annotated[str | None, PROSE, "The story, which every seat is told."] = None
    prior: Annotated[str | None, PROSE, "What every seat is told of the others' sheets."] = None
    family: Annotated[
        str | None, PROSE, "Games of one family count as one unit in statistics. Hidden from seats."
    ] = None
    category: Annotated[str | None, PROSE, "The stratum in statistics. Hidden from seats."] = None
    forbidden: Annotated[
        Sequence[Node], FORBIDDEN, "A deal that meets every condition of an entry is not legal."
    ] = ()


GAME_FILE = RecordShape(_GameFile)


Pick = Callable[[Range, bool], Fraction]
"""Chooses a value from a range. It is also told whether a higher one helps a deal."""


def parse_game(node: Node, default_name: str = "game", pick: Pick | None = None) -> Game:
    """Without `pick`, a file with ranges is refused."""
    file = GAME_FILE(node)
    space = _space(file.issues, file.forbidden)
    if space.legal_size == 0:
        file.forbidden[0].at("forbidden").fail(NO_LEGAL_DEAL)
    parties = tuple(_party(entry, space, pick) for entry in file.parties)
    _distinct(file.parties, [party.name for party in parties])
    notes = (file.description, file.prior, file.family, file.category)
    game = Game(file.name or default_name, space, parties, Rules(), *notes)
    if file.protocol is not None:
        game = with_rules(game, RULES.nodes(file.protocol), file.protocol)
    return _with_bonuses(game, file.parties)


def _with_bonuses(game: Game, entries: Sequence[Node]) -> Game:
    """Checks the names under `with`, and spells them as the parties do."""
    parties = list(game.parties)
    for seat, (party, entry) in enumerate(zip(parties, entries, strict=True)):
        if party.bonuses:
            if game.rules.market != seat:
                entry.fail("'with' is only for the party that the protocol's 'market' names")
            others = [name for name in game.names if name != party.name]
            given = entry.named(_PARTY_KEYS.keys, "key")["with"].named(others, "counterpart")
            points = (points for _, points in party.bonuses)
            parties[seat] = replace(party, bonuses=tuple(zip(given, points, strict=True)))
    return game if tuple(parties) == game.parties else replace(game, parties=tuple(parties))


def parse_sheet(node: Node, party: Node) -> Sheet:
    """One party's sheet. The other parties are not read, and need not be there."""
    given = GAME_FILE.nodes(node)
    entries = given.pop("parties").elements()
    file = GAME_FILE.values(given)
    keys = ({fold(key): value for key, value in each.items().items()} for each in entries)
    names = [
        (each.get("name") or entry.fail("'name' is missing")).name()
        for each, entry in zip(keys, entries, strict=True)
    ]
    _distinct(entries, names)
    own = entries[names.index(party.choice(names, "party"))]

    def refuse(between: Range, helps: bool) -> Fraction:
        own.fail(f"its {between.what} is a range; a party's own numbers must be known")

    found = _party(own, _space(file["issues"], file.get("forbidden", ())), refuse)
    # The counterpart is not known here, so only the least of the bonuses can be counted on.
    least = min([Fraction(0), *(points for _, points in found.bonuses)])
    return replace(found.sheet, base=found.sheet.base + least)


def _space(named: Mapping[str, Node], forbidden: Sequence[Node]) -> DealSpace:
    issues = tuple(_issue(name, issue) for name, issue in named.items())
    return DealSpace(issues, tuple(parse_rule(rule, issues) for rule in forbidden))


def with_rules(game: Game, changes: Mapping[str, Node], place: Node) -> Game:
    """The game with some of its protocol options replaced."""
    values = RULES.values(changes)
    if opening := values.get("opening"):
        values["opening"] = (
            _middle(changes["opening"], game.space)
            if opening == "middle"
            else parse_deal(opening, game.space)
        )
    if (values.get("quorum") or 0) > len(game.parties):
        changes["quorum"].fail(f"{values['quorum']} is more than the {len(game.parties)} parties")
    if market := values.get("market"):
        values["market"] = None if market.is_null else parse_seat(market, game)
    rules = replace(game.rules, **values)
    if rules.market is not None:
        _check_market(game, rules, place)
    if rules.rounds == 0 and not rules.final_vote:
        place.fail("'rounds: 0' needs 'final_vote: true', or nobody would ever move")
    if rules.rounds == 0 and rules.sealed_openings:
        place.fail("'sealed_openings' needs at least one round")
    return replace(game, rules=rules)


def _check_market(game: Game, rules: Rules, place: Node) -> None:
    for_one_table = {
        "quorum": rules.quorum,
        "final_vote": rules.final_vote,
        "order: rotating": rules.order == "rotating",
        "opening": rules.opening is not None,
        "veto": game.vetoes - {rules.market},
    }
    if key := next((key for key, is_set in for_one_table.items() if is_set), None):
        place.fail(f"a market's threads are plain two-party talks, so it cannot have '{key}'")


def parse_deal(node: Node, space: DealSpace) -> Deal:
    terms = node.items().items()
    try:
        deal = space.deal({key: None if term.value is None else term.text() for key, term in terms})
        return space.allowed(deal)
    except Illegal as error:
        node.fail(str(error))


def _middle(node: Node, space: DealSpace) -> Deal:
    try:
        return space.allowed(space.middle)
    except Illegal as error:
        node.fail(f"the middle cannot be tabled, since {error}; give the terms of another deal")


def parse_seat(node: Node, game: Game) -> int:
    """The seat of the party that is named."""
    return game.names.index(node.choice(game.names, "party"))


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
    options = tuple(_OPTIONS(node))
    _distinct(node.elements(), options)
    return Listed(name, options)


def _numeric(name: str, node: Node) -> Numeric:
    low, high, step, unit = _RANGE(node)
    if high <= low:
        node.fail(f"max ({show(high)}) must be above min ({show(low)})")
    if (high - low) % step:
        node.fail(f"{show(low)} to {show(high)} is not a whole number of steps of {show(step)}")
    Count("steps", 1, MAX_STEPS).check(node, (high - low) // step)
    return Numeric(name, low, high, step, unit)


def _party(node: Node, space: DealSpace, pick: Pick | None) -> Party:
    entry = _PARTY(node)
    if entry.scores is None and not entry.interactions:
        node.fail("'scores' is missing; only a party with 'interactions' can do without it")
    ranges = [Range(what, *ends) for what, ends in entry.drawn_from]

    def amount(given: Node, what: str, helps: bool) -> Fraction:
        if not given.is_mapping or pick is None:
            return given.number()
        ranges.append(Range(what, *BETWEEN(given).between))
        return pick(ranges[-1], helps)

    threshold = amount(entry.threshold, "threshold", False)
    base = amount(entry.base, "points for any deal", True) if entry.base else Fraction(0)
    names = (issue.name for issue in space.issues)
    scores = entry.scores.named(names, "issue") if entry.scores else {}
    points = tuple(
        _listed_points(issue, scores.get(issue.name), amount)
        if isinstance(issue, Listed)
        else _numeric_points(issue, scores.get(issue.name), amount)
        for issue in space.issues
    )
    interactions = tuple(parse_interaction(i, space.issues, amount) for i in entry.interactions)
    cap = amount(entry.cap, "highest possible score", True) if entry.cap else None
    sheet = Sheet(space, points, threshold, base, interactions, cap)
    anchor = None if entry.anchor is None else float(entry.anchor)
    discount = _discount(entry.discount, amount) if entry.discount else None
    bonuses = tuple(
        (name, amount(points, f"points for dealing with {name}", True))
        for name, points in entry.with_.items()
    )
    return Party(
        entry.name, sheet, entry.role, entry.veto, anchor, tuple(ranges), discount, bonuses
    )


def _discount(node: Node, amount: ReadAmount) -> float:
    ends = BETWEEN(node).between if node.is_mapping else [node.number()]
    if min(ends) < 0 or max(ends) > 1:
        node.fail("a discount must be from 0 to 1; 0.9 takes 10% off the payoff in each round")
    return float(amount(node, "discount", True))


def _listed_points(issue: Listed, node: Node | None, amount: ReadAmount) -> Points:
    knots = tuple(range(issue.size))
    if node is None:
        return Points(knots, (Fraction(0),) * issue.size)
    given = node.named(issue.options, "option")
    missing = [option for option in issue.options if option not in given]
    if missing:
        node.fail(f"no score for {listing(map(quote, missing))}; every option needs one")
    values = (amount(given[o], f"points for {issue.name} = {o}", True) for o in issue.options)
    return Points(knots, tuple(values))


def _numeric_points(issue: Numeric, node: Node | None, amount: ReadAmount) -> Points:
    if node is None:
        return Points((0, issue.size - 1), (Fraction(0), Fraction(0)))
    points: dict[Fraction, Fraction] = {}
    for key, child in node.items().items():
        value = child.holding(key).number()
        if value in points:
            child.fail(f"duplicate of {show(value)}")
        points[value] = amount(child, f"points for {issue.name} = {key}", True)
    values = sorted(points)
    if not values or (values[0], values[-1]) != (issue.low, issue.high):
        node.fail(f"the points must start at {show(issue.low)} and end at {show(issue.high)}")
    return Points(tuple(map(issue.position, values)), tuple(points[value] for value in values))
