"""The top of an episode's page: one sentence, and the tiles."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from zopa.document import joined, plural
from zopa.episode import Transcript, is_unread
from zopa.referee import ADDED_METRICS, METRICS, EpisodeScores
from zopa.report.formats import number, percent, points, score
from zopa.report.html.bill import Bill
from zopa.report.html.deal_map import Nearest
from zopa.report.html.oracles import OracleValues
from zopa.report.html.story import Story
from zopa.report.html.wording import STATUSES, in_a_line, metric_unit, terms

_MOST_TERMS = 6
_AUCTION = "if the best rival just matched the second"


class Tile(NamedTuple):
    """A `private` one tells of the sheets or the calls, and is no part of the public record."""

    label: str
    value: str
    note: str | None = None
    tone: str | None = None
    unit: str | None = None
    private: bool = False


def what_happened(transcript: Transcript, story: Story) -> str:
    """One sentence on how the negotiation ended, from the public record alone."""
    game, turns, deal = transcript.game, len(transcript.turns), transcript.ending.deal
    after = f" after {plural(turns, 'turn')}" if turns else ""
    walkers = joined([game.names[seat] for seat in sorted(transcript.ending.walked)])
    if transcript.failure and is_unread(transcript):
        return f"The outcome is unknown, and has no score: {transcript.failure['reason']}."
    if transcript.status == "unknown":
        return f"Play stopped{after or ' at once'}, so the outcome is unknown and has no score."
    if deal is None:
        walked = "Every thread was left" if game.threads else f"{walkers or 'A party'} walked away"
        endings = {
            "walked": walked,
            "deadline": "Time ran out",
            "breakdown": "The talks broke down by chance",
        }
        return f"{endings[transcript.status]}{after} with no deal."
    what = "a deal"
    if offer := story.agreed:
        what = f"the offer of {'the mediator' if offer.seat is None else game.names[offer.seat]}"
    unbound = f" It does not bind {walkers}, who walked." * bool(walkers)
    agreed = in_a_line(terms(game, deal), _MOST_TERMS)
    if (partner := transcript.ending.partner(game)) is not None:
        pair = joined(game.threads[partner].names)
        return f"{pair} agreed{after} on {what} ({agreed}). It binds nobody else."
    return f"The parties agreed{after} on {what} ({agreed}).{unbound}"


def judgement(scores: EpisodeScores, no_zone: bool) -> str:
    """One sentence on how good the outcome is, which needs the private sheets."""
    if not scores["known"]:
        return ""
    if scores["deal"] is None:
        return "That is right: no deal could close." if no_zone else "One could have closed."
    if scores["below_threshold"]:  # its efficiency may well be high, and would read as praise
        return f"It leaves {joined(scores['below_threshold'])} worse off than with no deal."
    if scores["efficiency"] is None:
        return "There was no value to gain."
    place = "falls short of" if scores["pareto_distance"] else "lies on"
    captured = percent(round(scores["efficiency"], 9))
    return f"It captures {captured} of the value on offer and {place} the frontier."


def outcome_tiles(scores: EpisodeScores, on_chart: Mapping[str, Nearest]) -> list[Tile]:
    status, tone = STATUSES[scores["status"]]
    absent = "undefined" if scores["known"] else "unknown"

    def tile(key: str, shown: str, note: str | None = None) -> Tile:
        metric = METRICS[key]
        if scores.get(key) is not None:
            return Tile(metric.title, shown, note or metric.meaning, unit=metric_unit(key))
        why = "there is no deal" if scores["deal"] is None else "no deal suits all"
        explained = scores["known"] and metric not in ADDED_METRICS
        return Tile(metric.title, absent, why if explained else None, "absent")

    def distance(key: str, value: float | None) -> Tile:
        flat = len(scores["seats"]) > 2 and key in on_chart
        note = f"in scaled surplus; {on_chart[key].distance:.3f} on the chart" if flat else None
        return tile(key, number(value, 3), note)

    below = scores["below_threshold"] or []
    losers = tile("below_threshold", str(len(below)), joined(below) or "no party")
    figures = [
        tile("efficiency", number(scores["efficiency"], 3)),
        distance("pareto_distance", scores["pareto_distance"]),
        distance("nash_distance", scores["nash_distance"]),
        tile("joint_welfare", points(scores["joint_welfare"])),
        tile("worst_off", points(scores["worst_off"])),
        tile("nash_welfare", points(scores["nash_welfare"])),
        tile("gini", number(scores["gini"], 3)),
        losers._replace(tone="bad") if below else losers,
        *(
            [Tile("At auction", points(scores["auction"]), _AUCTION, unit="points")]
            if "auction" in scores
            else []
        ),
        *(tile(each.name, score(scores.get(each.name))) for each in ADDED_METRICS),
    ]
    outcome = Tile("Outcome", status, None if scores["known"] else "not a walk-away", tone)
    return [outcome, *map(_private, figures)]


def play_tiles(transcript: Transcript, story: Story, valued: Sequence[OracleValues]) -> list[Tile]:
    forfeits = sum(step.kind == "forfeited" for step in story.steps)
    moves = plural(len(story.offers), "offer") + f", {forfeits:,} forfeited" * bool(forfeits)
    turns = Tile("Turns", f"{len(transcript.turns):,}", moves)
    regret = Tile("Hindsight regret", "undefined", "no turn was valued", "absent")
    for oracle in (each for each in valued if each.name == "hindsight"):
        total = points(sum(turn.regret for turn in oracle.turns))
        regret = Tile("Hindsight regret", total, "over the turns played", unit="points")
    if not story.steps:
        turns = Tile("Turns", "not recorded", "only the outcome is known", "absent")
    regrets = [] if transcript.game.threads else [_private(regret)]
    return [turns, *regrets, _private(_bill_tile(Bill.of(story.calls)))]


def _private(tile: Tile) -> Tile:
    return tile._replace(private=True)


def _bill_tile(bill: Bill) -> Tile:
    if not bill.calls:
        return Tile("Tokens and cost", "none recorded", "no model calls on record", "absent")
    tokens = f"{bill.tokens(bill.tokens_in)} tokens in, {bill.tokens(bill.tokens_out)} out"
    return Tile("Tokens and cost", bill.cost, f"{tokens}; {plural(bill.calls, 'call')}")
