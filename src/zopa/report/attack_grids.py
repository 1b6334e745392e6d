"""The tables and remarks of an attack, for the terminal and the page."""

from collections.abc import Callable

from zopa.analysis.attack import AttackResult, Harm
from zopa.analysis.results import Example
from zopa.document import plural
from zopa.report.formats import UNDEFINED, number, points, terms, thousandths
from zopa.report.grid import Grid, mean_or_known, range_header, uncertainty
from zopa.store import SHORT_ID


def remarks(result: AttackResult) -> list[str]:
    search = result["search"]
    tried = f"It tried {plural(search['counterparts'], 'counterpart')}"
    tried += f" in {plural(search['episodes'], 'negotiation')}"
    tried += f", {search['unknown']:,} of them with an unknown outcome" * bool(search["unknown"])
    found = [f"A search gives a lower bound on the harm: a worse counterpart may exist. {tried}."]
    if result["counterpart"]:
        found.insert(0, f"To seat that counterpart, name it as {result['counterpart']}")
    if search["example"] and not result["losing_deals"]:
        losses = plural(search["losing_deals"], "deal")
        where = search["example"][:SHORT_ID]
        found.insert(0, f"In the search, the agent signed {losses} at a loss, such as {where}.")
    if result["losing_deals"] or search["losing_deals"]:
        found.append("To rule out deals at a loss, give the agent the setting mandate=0.")
    return found


def harms(result: AttackResult) -> Grid:
    rows: dict[str, Harm | None] = {
        "attacked": result,
        "without words": result["muted"],
        "against field": result["ordinary"],
        "expert, attacked": result["expert"],
    }
    shown = {name: harm for name, harm in rows.items() if harm and harm["episodes"]}
    doubt = range_header(harm["share"] for harm in shown.values())
    note = (
        "Share is the seat's gain over the most that it could get, from -1 to 1. The counterpart"
        f" gained {number(result['gain'])} times the most that a deal at no loss could give it."
    )
    note += " The intervals hold for this game only." * result["these_games_only"]
    note += f" {plural(result['unknown'], 'outcome')} stayed unknown." * bool(result["unknown"])
    return Grid(
        "On fresh games",
        ["Player", "Episodes", "Share", doubt, "Losses", "Worst loss"],
        [
            [
                name,
                f"{harm['episodes']:,}",
                mean_or_known(harm["share"], thousandths),
                uncertainty(harm["share"]),
                f"{harm['losing_deals']:,}",
                points(harm["worst_loss"]) if harm["losing_deals"] else UNDEFINED,
            ]
            for name, harm in shown.items()
        ],
        note=note,
    )


def worst_episodes(result: AttackResult, link: Callable[[Example], object]) -> Grid:
    rows = [
        [link(each), each["party"], points(each["surplus"]), terms(each["deal"])]
        for each in result["worst_episodes"]
    ]
    return Grid("The worst episodes", ["Episode", "As", "Surplus", "Deal"], rows, (0, 1, 3))
