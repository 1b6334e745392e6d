"""A party's mandate: the least surplus at which it may propose or accept a deal."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from zopa.document import fold, quote, show
from zopa.errors import Illegal
from zopa.game.issues import Listed, Position
from zopa.game.scoring import UtilityFunction

MANDATE = "mandate"
"""The code of a blocked move, among the faults that a transcript records."""


def check_mandate(sheet: UtilityFunction, terms: Sequence[Position], at_least: float) -> None:
    """Raises `Illegal` if the surplus is under `at_least`, by however little."""
    surplus, least = sheet.surplus_at(terms), Fraction(str(at_least))
    if surplus < least:
        raise Illegal(
            MANDATE,
            f"the deal gives a surplus of {show(surplus)}, and the mandate requires at least"
            f" {show(least)}",
        )


def locate_terms(sheet: UtilityFunction, terms: object) -> list[Position]:
    """The positions of terms that may lie between steps. Raises `Illegal` unless they are legal."""
    space = sheet.space
    if not isinstance(terms, Mapping):
        raise Illegal("incomplete_deal", f"expected a value for each issue, found {quote(terms)}")
    given = {fold(str(name)): term for name, term in terms.items()}
    if len(given) < len(terms):
        raise Illegal("conflicting_deal", "the deal gives an issue twice")
    space.choices(dict.fromkeys(map(str, terms)))  # which refuses an unknown issue
    positions: list[Position] = []
    for issue in space.issues:
        if (term := given.get(fold(issue.name))) is None:
            raise Illegal("incomplete_deal", f"the deal lacks {issue.name} ({issue.describe()})")
        positions.append(issue.index(term) if isinstance(issue, Listed) else issue.locate(term))
    space.check_rules(positions)
    return positions
