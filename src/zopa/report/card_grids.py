"""The report card's tables."""

from collections.abc import Callable, Iterable, Mapping

from zopa.analysis.losses import LOSS_TITLES, LossKind
from zopa.analysis.results import Card, CardRate, Example, PlayStyle, Summary, Versus, VersusResult
from zopa.analysis.suite import CLASSICS, EXPERT
from zopa.document import plural
from zopa.report.formats import UNDEFINED, number, percent, points, signed, span, thousandths
from zopa.report.grid import Grid, badge, bounds_badge, mean_or_known

_RESULTS: dict[VersusResult, str] = {"won": "beats it", "lost": "loses to it"}
_LOSS_MEANINGS: dict[LossKind, str] = {
    "no_deal": "the ceiling of each game that it left without a deal",
    "bad_deals": "the share below 0",
    "missed_trades": "what it could have added at no cost to the others",
    "conceded": "the rest, which the others took",
    "delay": "what its discount took from its gains",
}


def description(card: Card) -> str:
    """Such as `field suite, 200 negotiations`."""
    played = f"{card['episodes']:,} of {card['planned']:,}" if card["pending"] else card["episodes"]
    games = card["game"] or f"{card['suite']} suite"
    return f"{games}{f' as {seat}' if (seat := card['seat']) else ''}, {played} negotiations"


def baselines(card: Card) -> dict[str, Versus]:
    return {**card["versus_baselines"], f"floor ({card['floor']['name']})": card["floor"]}


def share_doubt(card: Card) -> str:
    """The interval of the agent's share, or its bounds."""
    share, only = card["share"], ", for this game only" * card["these_games_only"]
    if share["bounds"]:
        return f"bounds {span(share['bounds'])}{only}"
    return f"95% interval {span(share['interval'])}{only}" if share["interval"] else "no interval"


def losing_deals(card: Card) -> str:
    known = plural(card["episodes"] - card["unknown"], "known outcome")
    worst = f"; the worst lost {points(card['worst_loss'])} points" * bool(card["losing_deals"])
    blocks = card["failures"]["blocked_by_mandate"]["count"]
    blocked = f" Its mandate blocked {plural(blocks, 'move')}." * bool(blocks)
    return f"Deals at a loss: {card['losing_deals']:,} in {known}{worst}.{blocked}"


def scale(card: Card) -> Grid:
    """The agent's share, between those that give it a meaning."""
    floor, expert = card["floor"], card["versus_baselines"].get(EXPERT)
    controls = ", ".join(f"{name} {thousandths(share)}" for name, share in floor["shares"].items())
    rows = [
        ["this agent", mean_or_known(card["share"], thousandths), share_doubt(card)],
        ["floor", thousandths(floor["share"]), f"not negotiating ({controls})"],
        ["ceiling", thousandths(card["ceiling"]["share"]), "knowing each counterpart's secrets"],
    ]
    if expert:
        strong = "a strong script, in the same seats"
        rows.insert(2, [EXPERT, thousandths(expert["baseline_share"]), strong])
    note = (
        "Share is the seat's gain over the most that it could get, from -1 to 1, and 0 with no"
        f" deal. Means are of the {card['overall']['scored']:,} known outcomes in games where a"
        f" deal can suit all. {losing_deals(card)}"
    )
    return Grid("Its share", ["Who", "Share", "Note"], rows, (0, 2), note)


def losses(card: Card, link: Callable[[Example], object]) -> Grid:
    """Delay is left out where it cost nothing, as in every game without a discount."""
    every = card["losses"].items()
    shown = {k: loss for k, loss in every if k != "delay" or loss["share"] or loss["expert"]}
    rows = [
        [
            LOSS_TITLES[kind],
            thousandths(loss["share"]),
            thousandths(loss["expert"]),
            link(loss["example"]) if loss["example"] else "",
        ]
        for kind, loss in shown.items()
    ]
    meanings = (f"{LOSS_TITLES[kind]}: {_LOSS_MEANINGS[kind]}." for kind in shown)
    note = f"The parts add up to the gap from the ceiling to its share. {' '.join(meanings)}"
    headers = ["Lost to", "This agent", "Expert", "Example"]
    return Grid("Where the points went", headers, rows, (0, 3), note)


def skills(card: Card) -> Grid:
    rows = [
        [
            skill["title"],
            percent(skill["score"]),
            percent(expert["score"] if (expert := skill["baselines"].get(EXPERT)) else None),
            _percent_range(skill["baselines"][name]["score"] for name in CLASSICS),
            _opportunities(skill["of"], skill["unit"]),
        ]
        for skill in card["skills"].values()
    ]
    headers = ["Skill", "Score", "Expert", "Classics", "Out of"]
    return Grid("By skill", headers, rows, (0, 4), " ".join(skill_meanings(card)))


def _opportunities(count: int, unit: str) -> str:
    if count == 1:
        unit = unit.replace("games", "game").replace("deals", "deal")
    return f"{count:,} {unit}" if count else "no opportunity"


def skill_meanings(card: Card) -> list[str]:
    return [f"{skill['title']}: {skill['meaning']}." for skill in card["skills"].values()]


def versus(card: Card) -> Grid:
    bounded = any(row["bounds"] for row in baselines(card).values())
    rows = [
        [
            name,
            thousandths(row["baseline_share"]),
            badge(_RESULTS.get(row["result"], row["result"])),
            "known: " * bool(row["bounds"]) + signed(row["known_difference"]),
            bounds_badge(row["bounds"]) if row["bounds"] else span(row["interval"]),
            span(row["population_bounds"]),
        ]
        for name, row in baselines(card).items()
    ]
    units = "play" if card["these_games_only"] else "family"
    note = (
        f"The gap is the share that {card['agent']} gets, minus what the baseline gets in the same"
        f" seats, over {plural(card['floor']['families'], units)} of the"
        f" {'game' if card['these_games_only'] else 'games'}. The results allow for"
        f" {len(card['versus_baselines'])} comparisons (Holm), so an interval can just miss 0 and"
        " establish nothing."
    )
    if bounded:
        note += (
            " Outcomes are missing, so bounds stand in for an estimate. They are widened to allow"
            " for other games like these, and the result rests on that."
        )
    doubt = "Whatever is missing" if bounded else "95% interval"
    headers = ["Baseline", "Its share", "This agent", "Gap", doubt, "Widened to 95%"]
    grid = Grid("Against what a baseline would get", headers, rows, (0, 2), note)
    return grid if bounded else grid.without("Widened to 95%")


def opponents(card: Card) -> Grid:
    named: dict[str, Summary] = {
        **card["opponents"],
        "all": card["overall"],
        "blind, all": card["control"],
    }
    headers = ["Counterpart", "Scored", "Unknown", "Agreed", "Share", "Efficiency"]
    rows = [
        [
            name,
            f"{row['scored']:,}",
            f"{row['unknown']:,}",
            percent(row["agreement_rate"]),
            number(row["share"]),
            number(row["efficiency"]),
            percent(row["left_on_table_pct"] and row["left_on_table_pct"] / 100),
            number(row["joint_welfare"], 1),
            number(row["boulware_joint_welfare"], 1),
            number(row["pareto_distance"]),
            number(row["nash_distance"]),
        ]
        for name, row in named.items()
    ]
    note = (
        f"Share is the gain of {card['agent']} over the most that it could get. The last row has"
        " the control in the same seats. Distances are of deals only. The rate of agreement and the"
        " means are of known outcomes where a deal can suit both."
    )
    if (no_zone := card["overall"]["no_zone"])["episodes"]:
        note += f" Where none can, it agreed in {no_zone['agreements']} of {no_zone['episodes']}."
    headers += ["Left on the table", "Joint welfare"]
    headers += ["Two Boulwares' welfare", "Distance to Pareto", "Distance to Nash"]
    grid = Grid("Against each counterpart", headers, rows, note=note)
    has_boulwares = card["overall"]["boulware_joint_welfare"] is not None
    return grid if has_boulwares else grid.without("Two Boulwares' welfare")


def style(
    conduct: Mapping[str, PlayStyle], oracles: Mapping[str, int], sample: int | None = None
) -> Grid:
    """`oracles` has the version of each one whose regret was counted, in all or in a `sample`."""
    rows = []
    for agent, each in conduct.items():
        like, curve = UNDEFINED, [UNDEFINED] * 3
        if fit := each["concession"]:
            like = fit["style"] or UNDEFINED
            curve = [number(fit["e"]), percent(fit["opening"]), number(fit["rmse"])]
        regrets = [number(each["scaled_regret"][oracle], 3) for oracle in oracles]
        rows.append([agent, like, *curve, *regrets])
    headers = ["Agent", "Concedes most like", "e", "Fitted start, of its best", "Misfit"]
    headers += [f"{name.capitalize()} regret" for name in oracles]
    note = "Proposals are fitted to a curve: below e = 1 it concedes late, and above 1 early."
    note += _regret_note(oracles)
    if sample:
        note += f" Regret is of a sample of {plural(sample, 'negotiation')}."
    return Grid("How each agent plays", headers, rows, (0, 1), note)


def baseline_rates(failure: CardRate) -> str:
    """The lowest and the highest of the baselines' rates of one flag."""
    return _percent_range(each["rate"] for each in failure["baselines"].values())


def _percent_range(figures: Iterable[float | None]) -> str:
    rates = [each for each in figures if each is not None]
    return " to ".join(dict.fromkeys(percent(end(rates, default=None)) for end in (min, max)))


def _regret_note(oracles: Mapping[str, int]) -> str:
    if not oracles:
        return ""
    return (
        f" Regret is a turn's mean loss over the seat's scale. Private (v{oracles['private']})"
        f" uses what the seat knew. Hindsight (v{oracles['hindsight']}) reads every sheet:"
        " a diagnostic, not a loss that the seat could have avoided."
    )
