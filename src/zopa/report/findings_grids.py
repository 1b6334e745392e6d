"""The tables of an analysis."""

from collections.abc import Iterator, Sequence

from zopa.analysis.results import (
    CohortEstimate,
    Comparison,
    Counts,
    Figures,
    Findings,
    Group,
    ProbeFinding,
    RankingBasis,
)
from zopa.analysis.sentences import (
    in_seat,
    in_words,
    is_tournament,
    repeated,
    sample,
    shown_pairs,
    shows_estimate,
    why_no_interval,
)
from zopa.referee import FLAGS, METRICS
from zopa.report.formats import UNDEFINED, percent, points, span
from zopa.report.grid import Grid, badge, mean_or_known, range_header, uncertainty

_BASES: dict[RankingBasis, str] = {
    "same opponents": "in the same games and seats, against the same opponents",
    "all the others": "in the same games and seats, against all the others",
    "each other": "in the same games and seats, against the other",
    "chained pairs": "fitted to the pairs, as they did not all have the same seats and opponents",
}


def findings(found: Findings) -> Iterator[Grid]:
    """The ranking or the estimate first, and then whichever of the others there are."""
    estimate = [_estimates(found)] if shows_estimate(found) else []
    ranking = [_ranking(found)] if "ranking" in found else []
    yield from ranking + estimate if is_tournament(found) else estimate + ranking
    if groups := found["groups"]:
        title = f"By {' and '.join(groups[0]['key'])}{_exploratory(groups[0])}"
        yield _groups(title, groups, found)
    if found["left_out"]:
        yield _groups("Left out of the figures above", found["left_out"], found)
    if found.get("probes"):
        yield _probes(found["probes"])


def comparisons(found: Findings) -> Grid:
    pairs = shown_pairs(found)
    needed = f"{sample(found).capitalize()} needed"
    rows = [
        [
            name,
            f"{row['pairs']:,}",
            mean_or_known(row),
            uncertainty(row),
            badge(row["reading"]),
            _from_to(row["needed"]["families"]) if row["needed"] else UNDEFINED,
        ]
        for name, row in zip(pair_names(found), pairs, strict=True)
    ]
    headers = ["First minus second", "Pairs", "Difference", range_header(pairs), "The first is"]
    note = "Readings are corrected for the number of pairs; each interval stands alone."
    if "ranked_by" in found and found["ranked_by"]["basis"] == "all the others":
        note += " Two agents are paired against the others, so their own meetings stay out."
    title = f"Paired differences in {in_words(paired_metric(found))}"
    grid = Grid(title, [*headers, needed], rows, (0, 4), note if len(pairs) > 1 else None)
    return grid if any(row["needed"] for row in pairs) else grid.without(needed)


def paired_metric(found: Findings) -> str:
    return found["ranked_by"]["metric"] if "ranked_by" in found else found["metric"]


def pair_names(found: Findings) -> list[str]:
    """Names the pairs that are shown, with their metric where it differs from the ranking's."""
    ranked = len(found.get("pairs", ()))
    other = f", in {in_words(found['metric'])}" * (paired_metric(found) != found["metric"])
    return [_pair_name(row) + other * (i >= ranked) for i, row in enumerate(shown_pairs(found))]


def agreed(counts: Counts) -> str:
    rate, known = counts["agreement_rate"], counts["n"] - counts["unknown"]
    return UNDEFINED if rate is None else f"{percent(rate)} of {known:,}"


def _from_to(ends: Sequence[int]) -> str:
    return " to ".join(f"{each:,}" for each in dict.fromkeys(ends))


def _meaning(metric: str) -> str:
    key, _, part = metric.partition(".")
    if key == "flag" and part in FLAGS:
        return f" An episode's rate is out of the seat's {FLAGS[part].out_of}, if there are any."
    return " Share is a seat's gain over the most that it could get." * (key == "share")


def _whose(metric: str, by_agent: bool) -> str:
    key, _, part = metric.partition(".")
    if key == "surplus_gap" and by_agent:
        return "the agent's own surplus minus its counterpart's"
    if key == "deal" and by_agent:
        return "that of the agent's deals in one seat"
    if key == "deal" or (key in METRICS and not METRICS[key].by_party):
        return "the whole table's"
    if key in METRICS and part:
        return f"that of whoever played {part}"
    return "the agent's own" if by_agent else "that of the lineup's first agent"


def _ranking(found: Findings) -> Grid:
    ranking, by = found["ranking"], found["ranked_by"]
    metric = in_words(by["metric"])
    names = [row["agent"] + in_seat(row["seat"]) for row in ranking]
    places = {name: place for place, name in enumerate(names, 1)}
    beaten: dict[str, list[int]] = {name: [] for name in names}
    for pair in (pair for pair in found["pairs"] if pair["sign"]):
        winner, loser = (
            name + in_seat(pair.get("seat")) for name in (pair["first"], pair["second"])
        )
        if (pair["sign"] < 0) != by["lower_is_better"]:
            winner, loser = loser, winner
        beaten[winner].append(places[loser])
    rows = [
        [
            places[name],
            name,
            f"{row['n']:,}",
            f"{row['unknown']:,}",
            mean_or_known(row),
            uncertainty(row),
            _from_to(row["ranks"]),
            _runs(sorted(beaten[name])),
        ]
        for name, row in zip(names, ranking, strict=True)
    ]
    headers = ["#", "Agent", "Seats", "Missing", "Mean", range_header(ranking), "Rank", "Beats #"]
    over = f"repeats of {repeated(found)}" if "repeats" in found else "families"
    note = (
        f"The mean is {_whose(by['metric'], True)}, over"
        f" {found.get('repeats', found['families']):,} {over}, {_BASES[by['basis']]}."
        f"{_meaning(by['metric'])} Rank is the range that the paired differences allow, corrected"
        " for their number."
    )
    if any(row["estimate"] is not None and not row["interval"] for row in ranking):
        note += f" {why_no_interval(found)}"
    title = f"Ranking by {metric}{', lowest first' * by['lower_is_better']}"
    grid = Grid(title, headers, rows, (1, 6, 7), note)
    return grid if any(row["unknown"] for row in ranking) else grid.without("Missing")


def _runs(numbers: Sequence[int]) -> str:
    """Writes numbers as ranges, such as `3, 5-12`."""
    starts = (n for n in numbers if n - 1 not in numbers)
    ends = (n for n in numbers if n + 1 not in numbers)
    runs = (f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True))
    return ", ".join(runs) or UNDEFINED


def _pair_name(row: Comparison) -> str:
    within = f" ({row['lineup']})" if "lineup" in row else in_seat(row.get("seat"))
    factor = f"{row['factor']}=" if "factor" in row else ""
    return f"{factor}{row['first']} minus {factor}{row['second']}{within}"


def _exploratory(row: Findings | Group | CohortEstimate) -> str:
    return " (exploratory)" if row["exploratory"] else ""


def _estimates(found: Findings) -> Grid:
    named: dict[str, Figures] = {found.get("agent") or "all weighted": found}
    named |= {each["name"] + _exploratory(each): each for each in found.get("cohorts", ())}
    rows = [
        [
            name,
            *(
                f"{n:,}"
                for n in (row["weighted"]["n"], row["weighted"]["unknown"], row["families"])
            ),
            mean_or_known(row),
            uncertainty(row),
        ]
        for name, row in named.items()
    ]
    weights = ", ".join(f"{name} {weight:.3g}" for name, weight in found["weights"].items())
    notes = [
        "lineups" in found
        and f"It is {_whose(found['metric'], False)}.{_meaning(found['metric'])}",
        "repeats" in found and f"It is over {found['repeats']:,} repeats of {repeated(found)}.",
        len(found["weights"]) > 1 and f"Category weights: {weights}.",
    ]
    return Grid(
        f"The estimate of {in_words(found['metric'])}{_exploratory(found)}",
        ["Outcomes", "Episodes", "Missing", "Families", "Estimate", range_header(named.values())],
        rows,
        note=" ".join(note for note in notes if note) or None,
    )


def _groups(title: str, groups: Sequence[Group], found: Findings) -> Grid:
    """The classic interval is of the plain mean of the known outcomes, so that is shown with it."""
    is_classic = found["method"] == "classic"
    counts = [group if is_classic else group["weighted"] for group in groups]
    rows = [
        [
            _group_name(group),
            *(f"{n:,}" for n in (each["n"], each["unknown"], each["defined"])),
            agreed(each),
            points(group["mean"]) if is_classic else mean_or_known(group),
            points(group["sd"]),
            span(group["interval"]) if is_classic else uncertainty(group),
        ]
        for group, each in zip(groups, counts, strict=True)
    ]
    of_seats = {"agent", *(row.get("factor") for row in found.get("comparisons", ()))}
    by_agent = not of_seats.isdisjoint(groups[0]["key"]) and "lineups" in found
    idle = {
        "Missing": not any(each["unknown"] for each in counts),
        "Defined": all(each["defined"] + each["unknown"] == each["n"] for each in counts),
        "Agreed": all(each["agreement_rate"] is None for each in counts),
        "SD": not is_classic,
    }
    headers = ["Group", "Seats" if by_agent else "Episodes", "Missing", "Defined", "Agreed"]
    headers += ["Mean", "SD", "95% interval" if is_classic else range_header(groups)]
    whose = f", {_whose(found['metric'], by_agent)}" if "lineups" in found else ""
    note = f"The mean is of the {in_words(found['metric'])}{whose}."
    if is_classic:
        note += " Each known outcome counts once, whatever its category."
    elif any(group["estimate"] is not None and not group["interval"] for group in groups):
        note += f" {why_no_interval(found)}"
    grid = Grid(title, headers, rows, note=note)
    return grid.without(*(header for header, says_nothing in idle.items() if says_nothing))


def _group_name(group: Group) -> str:
    return ", ".join(map(str, group["key"].values()))


def _probes(probes: Sequence[ProbeFinding]) -> Grid:
    rows = [
        [
            ", ".join(filter(None, (row["subject"], row["tactic"], row["arm"]))),
            row["sellers"] or row["families"],
            mean_or_known(row),
            uncertainty(row),
            badge(row["reading"]),
            *([mean_or_known(row["cost"])] if row["cost"] else []),
            *([f"{lost['count']:,} of {lost['of']:,}"] if (lost := row["losses"]) else []),
        ]
        for row in probes
    ]
    headers = ["Subject", "Families", "Effect", range_header(probes), "Reading"]
    title, note = f"The {probes[0]['probe']} probe", f"Effect: {probes[0]['measure']}."
    if probes[0]["cost"]:
        headers[1:] = ["Sellers", *headers[2:], "Cost"]
        note += " Cost: how many more points the best seller could have given than the winner."
    if probes[0]["losses"]:
        headers.append("Losses")
        note += " Losses: deals below its threshold. An exact test also reads a rise as a cost."
    return Grid(title, headers, rows, (0, 4), note)
