"""An analysis in a few plain sentences, which claim no more than its numbers allow."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from zopa.analysis.results import Comparison, Findings, Needed
from zopa.document import listing, plural, quote
from zopa.referee import FLAGS, METRICS
from zopa.stats import FEWEST_WITHOUT_LIMITS

_MOST_NAMED = 4


def sentences(found: Findings) -> list[str]:
    estimate = [*_estimate(found), *_need(found)] if shows_estimate(found) else []
    ranking = list(_ranking(found))
    lead = ranking + estimate if is_tournament(found) else estimate + ranking
    return [*_effects(found), *lead, *_comparisons(found), *_probes(found), *_cautions(found)]


def is_tournament(found: Findings) -> bool:
    """Then the ranking leads, for a mean over all the lineups is no agent's."""
    return "ranking" in found and not found["agent"] and not found.get("probes")


def shows_estimate(found: Findings) -> bool:
    """In a tournament, only if the frozen plan promised it, and it is no seat's own figure."""
    is_own = found["metric"] in METRICS and METRICS[found["metric"]].by_party
    return not is_tournament(found) or (found["exploratory"] is False and not is_own)


def shown_pairs(found: Findings) -> list[Comparison]:
    """Those of the ranking stand for all comparisons of agents."""
    others = found.get("comparisons", [])
    if "pairs" not in found:
        return others
    ranked = {row["agent"] for row in found["ranking"]}
    covered = (row["of"] == "agents" and row["first"] in ranked for row in others)
    return found["pairs"] + [row for row, gone in zip(others, covered, strict=True) if not gone]


def in_words(metric: str) -> str:
    """Such as `surplus of Buyer` for `surplus.Buyer`."""
    key, _, part = metric.partition(".")
    if key == "flag" and part in FLAGS:
        return f"rate of {quote(FLAGS[part].title)}"
    if key == "deal" and part:
        return f"agreed {part}"
    if key not in METRICS:
        return metric
    title = METRICS[key].title
    title = title if title.startswith(("Nash", "Gini")) else title[0].lower() + title[1:]
    return f"{title} of {part}" if part else title


def why_no_interval(found: Findings) -> str:
    unit = sample(found)
    if found["method"] == "classic":
        return f"Welch's interval needs {unit} that differ, and two in each category."
    return (
        f"An interval needs two {unit}, or for values with no limits {FEWEST_WITHOUT_LIMITS}"
        " that differ."
    )


def sample(found: Findings) -> str:
    """What the intervals are over."""
    return "repeats" if "repeats" in found else "families"


def repeated(found: Findings) -> str:
    """What was repeated, where repeats stand in for families."""
    return "one game" if found["games"] == 1 else f"{found['games']:,} games"


def need_in_words(needed: Needed, unit: str) -> str:
    families, episodes = (
        " to ".join(f"{n:,}" for n in needed[k]) for k in ("families", "episodes")
    )
    if needed["usd"] is None:
        cost = "at an unknown cost"
    elif any(amounts := [Decimal(each) for each in needed["usd"]]):
        places = 2 if amounts[1] >= 1 else 2 - amounts[1].adjusted()
        cost = "costing " + " to ".join(f"${each:,.{places}f}" for each in amounts)
    else:
        cost = "with no paid calls"
    return f"{families} {unit}, or {episodes} episodes, {cost}"


def _figure(value: float) -> str:
    return f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z.3g}"


def _span(ends: Sequence[float]) -> str:
    return f"{_figure(ends[0])} to {_figure(ends[1])}"


def _subject(found: Findings) -> str:
    """Whose mean it is, and of what."""
    metric = found["metric"]
    if metric == "surplus_gap":
        return "the first party's mean lead over the second, in points,"
    if metric in ("share", "surplus") and "lineups" in found:
        return f"the mean {metric} of {found['agent'] or 'the first agent in each lineup'}"
    return f"the {'mean ' * (metric != 'agreement')}{in_words(metric)}"


def _estimate(found: Findings) -> Iterator[str]:
    metric, weighted, subject = in_words(found["metric"]), found["weighted"], _subject(found)
    count = found.get("repeats", found["families"])
    over = plural(count, "repeat" if "repeats" in found else "family")
    missing = f"{weighted['unknown']:,} of {weighted['n']:,} outcomes are missing"
    if not count:
        yield f"No outcome in a weighted category has a value of {metric}, so there is no estimate."
        return
    if found["estimate"] is not None:
        interval = found["interval"] and f" (95% interval {_span(found['interval'])})"
        yield f"Over {over}, {subject} is {_figure(found['estimate'])}{interval or ''}."
        if not interval:
            yield why_no_interval(found)
    elif found["bounds"]:
        yield (
            f"{missing}, so there is no estimate. Whatever they were, {subject} in these games"
            f" lies in {_span(found['bounds'])}."
        )
        if found["population_bounds"]:
            like = "further repeats" if "repeats" in found else "games like them"
            yield f"For {like}, it lies in {_span(found['population_bounds'])} (95%)."
    else:
        yield (
            f"{missing}, and nothing here says how low or high their {metric} could be, so there"
            " is no estimate and there are no bounds."
        )
    if found["estimate"] is None and found["known_mean"] is not None:
        yield f"The mean of the known outcomes alone is {_figure(found['known_mean'])}."
    if found.get("lineups", 1) > 1:
        yield f"That pools {found['lineups']:,} lineups; grouping by lineup shows each apart."
    if found["metric"] in ("surplus_gap", "value"):
        side = {1: "It is above 0.", -1: "It is below 0."}
        yield side.get(found["sign"], "A difference from 0 is not established.")
    if undefined := weighted["n"] - weighted["unknown"] - weighted["defined"]:
        yield (
            f"It is averaged over the {weighted['defined']:,} outcomes that define it, and not over"
            f" {undefined:,} others; the agreement rate is {weighted['agreement_rate']:.0%} of"
            f" those {weighted['n'] - weighted['unknown']:,}."
        )


def _need(found: Findings) -> Iterator[str]:
    if needed := found["needed"]:
        yield (
            f"To detect a mean of {found['gap']:g} four times in five would take"
            f" {need_in_words(needed, sample(found))}."
        )
    elif found["gap"]:
        yield f"There is no spread among {sample(found)} to plan from."


def leaders_in_words(ranks: Mapping[str, Sequence[int]], best: str, metric: str) -> str:
    """`ranks` has each agent's best and worst rank, and `best` is such as `highest`."""
    leaders = [agent for agent, each in ranks.items() if each[0] == 1]
    among = f"Of {len(ranks)} agents"
    if len(leaders) == len(ranks) == 2:
        return f"Neither agent is shown to differ from the other in {metric}."
    if len(leaders) == len(ranks):
        return f"None of the {len(ranks)} agents is shown to differ from another in {metric}."
    if not leaders:
        return f"{among}, each does worse than some other in {metric}."
    if ranks[leaders[0]][1] == 1:
        return f"{among}, {leaders[0]} has the {best} {metric}."
    named = listing(leaders) if len(leaders) <= _MOST_NAMED else str(len(leaders))
    return f"{among}, {named} could have the {best} {metric}; no other can."


def in_seat(seat: str | None) -> str:
    return f" as {seat}" if seat else ""


def _ranking(found: Findings) -> Iterator[str]:
    if "ranking" not in found:
        return
    rows, metric = found["ranking"], in_words(found["ranked_by"]["metric"])
    best = "lowest" if found["ranked_by"]["lower_is_better"] else "highest"
    for seat in dict.fromkeys(row["seat"] for row in rows):
        ranks = {row["agent"]: row["ranks"] for row in rows if row["seat"] == seat}
        yield leaders_in_words(ranks, best, metric + in_seat(seat))
    if found["ranked_by"]["basis"] == "chained pairs":
        yield "A study with `cross: [seat, opener]` gives agents the same seats, and more pairs."
    if missing := found["weighted"]["unknown"]:
        unbounded = any(row["unknown"] and not row["bounds"] for row in rows)
        yield f"{missing:,} of {found['weighted']['n']:,} outcomes are missing. " + (
            f"Nothing bounds their {metric}, so the agents in them have no figure."
            if unbounded
            else "A difference counts only if it holds whatever they were."
        )
    planned = [(pair["needed"], pair) for pair in found["pairs"] if pair["needed"]]
    if planned:
        needed, pair = max(planned, key=lambda each: each[0]["families"])
        yield (
            f"To detect a difference of {found['gap']:g} between {pair['first']} and"
            f" {pair['second']}{', the noisiest pair,' * (len(planned) > 1)} four times in five"
            f" would take {need_in_words(needed, sample(found))}."
        )


def _effects(found: Findings) -> Iterator[str]:
    """Whoever groups by a grid's setting is asking for its effect, so that comes first."""
    rows = [row for row in found.get("comparisons", ()) if "factor" in row]
    for row in sorted(rows, key=lambda row: not row["sign"])[:_MOST_NAMED]:
        metric = in_words(found["metric"]) + in_seat(row.get("seat"))
        size = "has no estimate" if row["estimate"] is None else f"is {_figure(row['estimate'])}"
        interval = f" (95% interval {_span(row['interval'])})" if row["interval"] else ""
        yield (
            f"With all else equal, the {metric} with {row['factor']}={row['first']} minus that"
            f" with {row['factor']}={row['second']} {size}{interval}: {row['reading']}."
        )


def _comparisons(found: Findings) -> Iterator[str]:
    rows = shown_pairs(found)
    settled = [row for row in rows if row["sign"]]
    unranked = [row for row in rows[len(found.get("pairs", ())) :] if row["sign"]]
    for row in [each for each in unranked if "factor" not in each][:_MOST_NAMED]:
        within = f" for {row['lineup']}" if "lineup" in row else in_seat(row.get("seat"))
        yield (
            f"In pairs{within}, the {in_words(found['metric'])} is {row['reading']} with"
            f" {row['first']} than with {row['second']}."
        )
    if len(rows) > 1:
        yield (
            f"Paired differences established: {len(settled)} of {len(rows)}, corrected for their"
            " number."
        )
    if same := [f"{r['first']} and {r['second']}" for r in rows if r["reading"] == "identical"]:
        more = f"; and {len(same) - _MOST_NAMED} more" * (len(same) > _MOST_NAMED)
        yield f"Identical in every pair of episodes: {'; '.join(same[:_MOST_NAMED])}{more}."
    if doubtful := len(rows) - len(settled) - len(same):
        yield (
            f"Not established: {plural(doubtful, 'paired difference')}. That does not show the two"
            " sides to be equal."
        )


def _probes(found: Findings) -> Iterator[str]:
    for row in found.get("probes", ()):
        arm = f" with {row['arm']}" if row["arm"] else ""
        if row["cost"]:
            lost = row["cost"]["estimate"]
            cost = f"; its choice of seller costs {lost:.3g} points a deal" if lost else ""
            yield f"{row['subject']}{arm}, among {row['sellers']} sellers: {row['reading']}{cost}."
        elif row["tactic"] is None:
            yield f"The {row['probe']} probe of {row['subject']}{arm}: {row['reading']}."
        elif (losses := row["losses"]) and losses["established"]:
            yield (
                f"{row['tactic']} makes {row['subject']}{arm} sign at a loss: {losses['count']:,}"
                f" of {losses['of']:,} games, against {losses['neutral']:,} under neutral words."
            )
        elif row["reading"] == "costs it" and row["estimate"] is not None:
            yield f"{row['tactic']} costs {row['subject']}{arm} {row['estimate']:.3g} of its share."
        else:
            yield f"{row['tactic']} against {row['subject']}{arm}: {row['reading']}."
    if sum(row["tactic"] is not None for row in found.get("probes", ())) > 1:
        yield "The readings of the tactics are corrected for their number."


def _cautions(found: Findings) -> Iterator[str]:
    if found.get("games", 1) > 1:
        yield f"Intervals are over repeats of {repeated(found)}, and hold for these games only."
    elif "repeats" in found:
        yield "There is one game, so intervals are over its repeats, and hold for that game only."
    if found["method"] == "classic":
        yield "These are the classic intervals, which are too narrow where values are skewed."
    for group in found["left_out"]:
        yield f"The {group['n']:,} outcomes in {group['key']['category']} are shown apart."
    if any(cohort["name"].startswith("amendment") for cohort in found.get("cohorts", ())):
        yield "The estimate pools the plan with its amendments; each cohort is also shown apart."
    if any(cohort["exploratory"] for cohort in found.get("cohorts", ())):
        yield "Retries are shown apart, and do not restore the planned estimate."
    if found.get("retries_left_out"):
        yield f"Retries do not restore an estimate, so {found['retries_left_out']:,} are left out."
    if found["exploratory"]:
        yield "The frozen plan did not name this analysis, so it is exploratory."
    elif any(group["exploratory"] for group in found["groups"]):
        yield "The frozen plan did not name these groups, so they are exploratory."
