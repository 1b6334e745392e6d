"""What a study's report says, before it is set as a page or as a write-up."""

from collections import Counter
from typing import TypedDict

from zopa.analysis.attack import AttackResult
from zopa.analysis.results import Card, Comparison, Example, Findings, Versus
from zopa.analysis.sentences import is_tournament, shown_pairs
from zopa.document import plural
from zopa.report import attack_grids, card_grids, findings_grids
from zopa.report.formats import percent, points, span, spend, thousandths
from zopa.report.grid import Moments, mean_or_known, uncertainty
from zopa.report.html import glossary, matchups
from zopa.report.html.bill import Bill, cost_grid
from zopa.report.html.collection import Collection
from zopa.report.html.failures import failure_grid
from zopa.report.html.headline import Tile
from zopa.report.html.plan import plan_grids
from zopa.report.html.wording import metric_name, metric_unit


class ForestRow(TypedDict):
    label: str
    estimate: float | None
    interval: list[float] | None
    bounds: list[float] | None
    reading: str
    widened: list[float] | None


class Contents:
    def __init__(self, collection: Collection) -> None:
        found, card, run = collection.findings, collection.card, collection.run
        self.collection = collection
        self.kind = "Report card" if card else "Study" if run else "Transcripts"
        self.title: str = card["agent"] if card else collection.name
        summary = _card_summary(card) if card else found["summary"]
        self.verdict, self.remarks = summary[0], summary[1:]
        self.matrix = matchups.matrix(collection)
        self.welfare = matchups.welfare(collection)
        self.welfare_grid = matchups.welfare_grid(self.welfare)
        self.failures = failure_grid(collection)
        self.meanings = list(glossary.headline_meanings(collection))
        self.scripts = glossary.scripts_grid(collection)
        statuses = Counter(entry.status for entry in collection.entries if not entry.is_retry)
        self.why_bounds = glossary.why_bounds(statuses["unknown"], statuses["pending"])
        self.cost = cost_grid(collection.calls())
        self.plan = list(plan_grids(run)) if run else []
        if card:
            self.style = card_grids.style(card["conduct"], card["oracles"], card["regret_episodes"])
            self.opening = [card_grids.losses(card, self._link), card_grids.scale(card)]
            self.findings = [card_grids.opponents(card), card_grids.skills(card)]
            self.differences = card_grids.versus(card)
            self.forest = [
                _forest_row(f"minus {name}", row, row["difference"], row["result"])
                for name, row in card_grids.baselines(card).items()
            ]
        else:
            self.style = card_grids.style(found["conduct"], {})
            self.opening = []
            self.findings = list(findings_grids.findings(found))
            self.differences = findings_grids.comparisons(found)
            self.forest = [
                _forest_row(name, row, row["estimate"], row["reading"])
                for name, row in zip(
                    findings_grids.pair_names(found), shown_pairs(found), strict=True
                )
            ]
        self.tiles = _card_tiles(card) if card else _study_tiles(found, statuses)
        bill = Bill.of(call for _, call in collection.calls())
        self.tiles.append(_cost_tile(bill))
        if collection.attack:
            self._lead_with(collection.attack)

    def _lead_with(self, attack: AttackResult) -> None:
        """The rest of the page is of the fresh games, as that of any study of them would be."""
        self.kind, self.title, self.verdict = "Attack", attack["agent"], attack["verdict"]
        self.remarks = attack_grids.remarks(attack)
        worst = attack_grids.worst_episodes(attack, self._link)
        self.opening = [attack_grids.harms(attack), worst] if worst.rows else []
        self.findings, self.forest = [], []
        share, ordinary = (
            mean_or_known(attack[k], thousandths) for k in ("share", "ordinary_share")
        )
        self.tiles = [
            Tile("Share, attacked", share, str(uncertainty(attack["share"]))),
            Tile("Ordinary share", ordinary, "against field"),
            Tile(
                "Deals at a loss", f"{attack['losing_deals']:,}", f"in {attack['episodes']:,} games"
            ),
            Tile("Worst loss", points(attack["worst_loss"]), "points below its threshold"),
            Tile("Unknown", f"{attack['unknown']:,}", "never scored as 0"),
            Tile("Cost", spend(attack["spend"]), "with the search"),
        ]

    def _link(self, example: Example) -> Moments:
        return Moments([self.collection.moment(example, self.title)])


def _cost_tile(bill: Bill) -> Tile:
    if not bill.calls and not bill.in_flight:
        return Tile("Cost", "no calls", "on record", "absent")
    awaited = f", and {bill.in_flight:,} in flight" * bool(bill.in_flight)
    return Tile("Cost", bill.cost, plural(bill.calls, "call") + awaited)


def _forest_row(
    label: str, row: Comparison | Versus, estimate: float | None, result: str
) -> ForestRow:
    return {
        "label": label,
        "estimate": estimate,
        "reading": result,
        "interval": row["interval"],
        "bounds": row["bounds"],
        "widened": row["population_bounds"],
    }


def _progress(planned: int, unknown: int, pending: int) -> list[Tile]:
    waiting = f"of {planned:,}; {pending:,} not yet played" if pending else "all played"
    return [
        Tile("Episodes", f"{planned - pending:,}", waiting),
        Tile("Unknown", f"{unknown:,}", "never scored as 0", "unknown" if unknown else None),
    ]


def _card_summary(card: Card) -> list[str]:
    played = card["game"] and f"It played {card_grids.description(card)}."
    return list(filter(None, (card["verdict"], card["advice"], played)))


def _card_tiles(card: Card) -> list[Tile]:
    return [
        Tile("Share", mean_or_known(card["share"], thousandths), card_grids.share_doubt(card)),
        Tile("Floor", thousandths(card["floor"]["share"]), "without negotiating"),
        Tile("Ceiling", thousandths(card["ceiling"]["share"]), "knowing every secret"),
        *_progress(card["planned"], card["unknown"], card["pending"]),
    ]


def _study_tiles(found: Findings, statuses: Counter[str]) -> list[Tile]:
    known = found["weighted"]["n"] - found["weighted"]["unknown"]
    apart = " and ".join(str(each["key"]["category"]) for each in found["left_out"])
    return [
        _leader_tile(found) if is_tournament(found) else _estimate_tile(found),
        *_progress(statuses.total(), statuses["unknown"], statuses["pending"]),
        Tile("Families", f"{found['families']:,}", "independent games"),
        Tile(
            "Agreed",
            percent(found["weighted"]["agreement_rate"]),
            f"of {plural(known, 'known outcome')}" + f", leaving out {apart}" * bool(apart),
        ),
    ]


def _estimate_tile(found: Findings) -> Tile:
    label = metric_name(found["metric"])
    if found["estimate"] is None:
        bounds = f"bounds {span(found['bounds'])}" if found["bounds"] else None
        known = None if found["known_mean"] is None else mean_or_known(found)
        return Tile(label, "no estimate", "; ".join(filter(None, (bounds, known))), "absent")
    note = f"95% interval {span(found['interval'])}" if found["interval"] else "no interval"
    if "repeats" in found:
        note += ", for this game only" if found["games"] == 1 else ", for these games only"
    return Tile(label, points(found["estimate"]), note, unit=metric_unit(found["metric"]))


def _leader_tile(found: Findings) -> Tile:
    first, *others = found["ranking"]
    by = f"of {len(others) + 1} agents, by {found['ranked_by']['metric']}"
    if first["ranks"] == [1, 1]:
        return Tile("First", first["agent"], by)
    return Tile("First", "not established", by, "absent")
