"""What an episode's page says of its game: the protocol, its size, the sheets, its key deals."""

from collections.abc import Iterator
from typing import NamedTuple

from zopa.document import joined, plural, show
from zopa.game import Deal, Game, Listed
from zopa.referee import solution
from zopa.referee.solution import ReferencePoints, Solution, named_points
from zopa.report.formats import count, number, percent
from zopa.report.html.wording import REFERENCE_NAMES, ReferenceName
from zopa.theory import geometry

_MOST_OPTIONS = 40


class Reference(NamedTuple):
    """`seat` is the party whose best deal this is, if it is one."""

    about: ReferenceName
    deal: Deal
    seat: int | None = None


class SheetPart(NamedTuple):
    """One issue: a row of every party's points for each option, or at each knot of a number."""

    issue: str
    rows: list[tuple[str, list[str]]]
    note: str | None


class GameFacts:
    """The same for every episode of a game."""

    def __init__(self, game: Game) -> None:
        solved = solution(game, geometry(game))
        self.no_zone = solved["no_zone"]
        self.references = list(_references(solved["reference_points"]))
        self.size = _size(solved)
        self.protocol = _protocol(game)
        self.sheets = [_sheet_part(game, issue) for issue in range(len(game.space.issues))]
        self.bases = [show(sheet.base) for sheet in game.sheets]
        self.forbidden = solved.get("forbidden", [])
        self.interactions = solved.get("interactions", {})
        self.caps = ["" if sheet.cap is None else show(sheet.cap) for sheet in game.sheets]
        self.discounts = ["" if p.discount is None else f"{p.discount:g}" for p in game.parties]
        self.bonuses = [(p.name, name, show(x)) for p in game.parties for name, x in p.bonuses]
        self.thresholds = [show(sheet.threshold) for sheet in game.sheets]


def _references(points: ReferencePoints) -> Iterator[Reference]:
    for key, named in named_points(points).items():
        yield Reference(REFERENCE_NAMES[key], named["number"])
    for seat, (name, point) in enumerate(points["best_for"].items()):
        if point:
            meaning = f"The acceptable deal that gives {name} the most."
            about = ReferenceName(f"Best for {name}", f"Best for {name}", meaning)
            yield Reference(about, point["number"], seat)


def _size(solved: Solution) -> dict[str, str]:
    counts = solved["counts"]
    fine, efficient = counts["acceptable"], counts["acceptable_pareto"]
    wasteful = "not counted" if fine != 0 else "no deal is acceptable"
    if fine and efficient is not None:
        wasteful = f"{percent((fine - efficient) / fine)} ({fine - efficient:,} of {fine:,})"
    return {
        "Deals": count(counts["deals"]),
        "On the frontier": count(counts["pareto"])
        if solved["frontier"] == "exact"
        else "a continuous range",
        "Acceptable to all": count(fine),
        "Able to close": count(counts["closable"]),
        "Acceptable, but wasting value": wasteful,
        "Overlap of interests": "no listed issues"
        if solved["overlap"] is None
        else number(solved["overlap"]),
    }


def _protocol(game: Game) -> dict[str, str]:
    rules, vetoes = game.rules, [party.name for party in game.parties if party.veto]
    quorum = (
        f"{rules.quorum} of {len(game.parties)} parties" if rules.quorum else "everyone present"
    )
    openings = [
        *["the mediator tables P1"] * (rules.opening is not None),
        *["round 1 is sealed"] * rules.sealed_openings,
    ]
    facts = {
        "Length": plural(rules.rounds, "round") + ", then a final vote" * rules.final_vote,
        "Order": "the same each round" if rules.order == "fixed" else "the first speaker rotates",
        "Offers": "all stay live" if rules.offers == "standing" else "only the latest is live",
        "A deal needs": quorum + (f", including {joined(vetoes)}" if vetoes else ""),
        "Talk": "public messages" if rules.talk else "none",
        "Sheets": "open to all" if rules.information == "full" else "each sees only its own",
        "Opening": "; ".join(openings),
        "Discount": f"{rules.discount:g} a round" * (rules.discount != 1),
        "Risk of breakdown": f"{rules.breakdown_risk:g} a round" * bool(rules.breakdown_risk),
    }
    if (hub := rules.market) is not None:
        facts["A deal needs"] = f"{game.names[hub]} and any one other party"
        facts["Talk"] = "messages within each thread" if rules.talk else "none"
    return {name: fact for name, fact in facts.items() if fact}


def _sheet_part(game: Game, index: int) -> SheetPart:
    issue, lines = game.space.issues[index], [sheet.points[index] for sheet in game.sheets]
    knots = sorted({knot for line in lines for knot in line.knots})
    rows = [
        (
            issue.term(int(knot)) if isinstance(issue, Listed) else show(issue.value(knot)),
            [
                show(line.values[line.knots.index(knot)]) if knot in line.knots else ""
                for line in lines
            ],
        )
        for knot in knots[:_MOST_OPTIONS]
    ]
    notes = [
        *([] if isinstance(issue, Listed) else [f"{issue.describe()}; straight lines in between"]),
        *[f"the first {_MOST_OPTIONS} of {len(knots):,}"] * (len(knots) > _MOST_OPTIONS),
    ]
    return SheetPart(issue.name, rows, "; ".join(notes) or None)
