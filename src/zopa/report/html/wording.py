"""What the pages call things, and how they explain them."""

from collections.abc import Mapping
from typing import NamedTuple

from zopa.document import plural
from zopa.game import Deal, Game, Numeric
from zopa.referee import FLAGS, METRICS, Scores
from zopa.report.formats import points
from zopa.seats import REFERENCE_MARK
from zopa.talk import HowRead

STATUSES = {
    "agreement": ("Agreement", "good"),
    "walked": ("Walk-away", ""),
    "deadline": ("Out of time", ""),
    "breakdown": ("Breakdown", ""),
    "unknown": ("Unknown", "unknown"),
    "pending": ("Not yet played", "unknown"),
}
"""Each status in words, with its tone."""

_IN_POINTS = ("surplus", "payoff", "surplus_gap", "joint_welfare", "worst_off", "nash_welfare")


class ReferenceName(NamedTuple):
    name: str
    short: str
    definition: str


REFERENCE_NAMES = {
    "nash": ReferenceName(
        "Nash", "Nash", "The acceptable deal with the greatest product of surpluses."
    ),
    "kalai_smorodinsky": ReferenceName(
        "Kalai-Smorodinsky",
        "KS",
        "The acceptable deal that does best for whoever gets the least share of their ideal.",
    ),
    "egalitarian": ReferenceName(
        "Egalitarian",
        "Egal.",
        "The acceptable deal with the greatest smallest surplus. It depends on the sheets' scales.",
    ),
    "utilitarian": ReferenceName(
        "Utilitarian",
        "Util.",
        "The acceptable deal with the greatest sum of surpluses. It depends on the sheets' scales.",
    ),
    "normalized_egalitarian": ReferenceName(
        "Normalized egalitarian",
        "N. egal.",
        "The acceptable deal with the greatest smallest normalized surplus.",
    ),
    "max_nash_welfare": ReferenceName(
        "Maximum Nash welfare", "MNW", "As Nash, but among all deals, acceptable or not."
    ),
}


def flag_name(flag: str) -> str:
    return FLAGS[flag].title


def metric_name(metric: str) -> str:
    return METRICS[metric].title if metric in METRICS else metric


def metric_unit(metric: str) -> str | None:
    """None for a ratio, or where the unit is not known."""
    return "points" if metric.partition(".")[0] in _IN_POINTS else None


def with_units(game: Game, terms: Mapping[str, object]) -> dict[str, str]:
    units = {each.name: each.unit for each in game.space.issues if isinstance(each, Numeric)}
    return {name: f"{term} {units.get(name) or ''}".rstrip() for name, term in terms.items()}


def terms(game: Game, deal: Deal) -> dict[str, str]:
    return with_units(game, game.space.terms(deal))


def agreed_terms(game: Game, scores: Scores) -> dict[str, str]:
    """The terms of a known outcome by issue, with their units."""
    nothing = {issue.name: "no deal" for issue in game.space.issues}
    return with_units(game, scores["deal"]) if scores["deal"] else nothing


def surpluses(scores: Scores) -> dict[str, str]:
    gains = scores["surplus"] or {}
    return {f"Surplus of {party}": f"{points(gain)} points" for party, gain in gains.items()}


def in_a_line(named: Mapping[str, str], most: int | None = None) -> str:
    said = [f"{name}: {term}" for name, term in named.items()]
    rest = len(said[most:]) if most else 0
    return "; ".join(said[:most]) + f"; and {plural(rest, 'more term')}" * bool(rest)


def is_reference(label: str | None) -> bool:
    return label is not None and label.endswith(REFERENCE_MARK)


_ACTS = {
    "propose": "an offer",
    "accept": "an acceptance",
    "reject": "a refusal",
    "walk": "a walk",
    "none": "no move",
}


def reading(how: HowRead, move: str) -> str:
    """What was made of a message, and why the move differs if it does."""
    which = f"Message {how['message']}" if "message" in how else "The reply"
    if how["act"] == "unsure":
        return f"{which} is unclear: {how.get('reason', 'no reason given')}."
    verb = "is corrected to" if how.get("corrected") else "is read as"
    if how["act"] == move:
        return f"{which} {verb} {_ACTS[move]}."
    if move == "propose":
        return f"{which} {verb} an acceptance, of terms that were not on the table."
    return f"{which} {verb} {_ACTS[how['act']]}, which did not settle anything."
