"""The sentences about a result, which the terminal and the page share."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

from zopa.document import listing, plural
from zopa.settlement.exact_rate import reaches
from zopa.settlement.result_types import (
    DealWorth,
    Design,
    RunRecord,
    SettledRate,
    Settlement,
    Trial,
)
from zopa.settlement.scenario import BOTTLENECK, BREACH, LATENCY, MEMORY, TRUST, Reason
from zopa.settlement.summary import best_known

Counted = TypeVar("Counted")

CAUSES: dict[str, str] = {
    BREACH: "the agent or the lead did not perform",
    BOTTLENECK: "a required party or group stayed silent",
    LATENCY: "work was still under way at the timeout",
    MEMORY: "the lead had more to read than its memory limit",
    TRUST: "the prior chance of success was below the trust threshold",
}
_LIMITS: dict[Reason, Literal["timeout", "memory_limit", "trust_threshold"]] = {
    LATENCY: "timeout",
    MEMORY: "memory_limit",
    TRUST: "trust_threshold",
}
ALL_TO_ALL = "All-to-all sends each party's evidence to every other party, in place of one post."


def rate(value: float | None) -> str:
    """Rounding never turns a rare event into none, or a near certainty into one."""
    if value is None:
        return "-"
    return "<0.1%" if 0 < value < 0.001 else ">99.9%" if 0.999 < value < 1 else f"{value:.1%}"


def as_given(value: float) -> str:
    """A rate from the scenario, with as many digits as it was given."""
    return f"{100 * value:.6g}%"


def between(ends: Sequence[float]) -> str:
    return f"{rate(ends[0])} to {rate(ends[1])}"


def predicted(ends: Sequence[float] | None) -> str:
    if ends is None:
        return "-"
    low, high = map(as_given, ends)
    return low if ends[0] == ends[1] else f"{low.removesuffix('%')}-{high}"


def headline(result: Settlement) -> str:
    target = f"The target of {as_given(result['target'])}"
    settled = f"{rate(result['settled_rate'])} of {plural(result['runs'], 'run')} settled"
    exact, aside = result["exact_rate"], ""
    if exact is not None:
        truth = "met" if reaches(exact, result["target"]) else "missed"
        aside = f" By the exact rate, {exact:.2%}, it is {truth}." * (truth != result["verdict"])
    if result["verdict"] != "undecided":
        caveat = " in this sample" if aside else ""
        return f"{target} is {result['verdict']}{caveat}: {settled}.{aside}"
    needed = result["runs_to_decide"]
    more = f"about {needed:,} runs would" if needed else "no number of runs would"
    return f"{target} is undecided: {settled}. At this rate {more} decide it.{aside}"


def observed(result: Settlement) -> str:
    gap = 100 * (result["settled_rate"] - result["target"])
    if abs(gap) < 1e-9:
        return "at the target"
    words = f"{abs(gap):.{1 if abs(gap) >= 0.1 else 3}f} points {'above' if gap > 0 else 'below'}"
    if result["near_limit"] is None or result["observed"] == "on_target":
        return f"{words} the target"
    side = "but within" if result["observed"] == "near_limit" else "and below"
    return f"{words} the target, {side} the near limit of {as_given(result['near_limit'])}"


def setting(result: Settlement) -> str:
    design = result["design"]
    reminders = plural(design["reminders"], "reminder") if design["reminders"] else "no reminders"
    return f"{len(design['parties'])} parties, {reminders}, {design['review']} review"


def switched_off(design: Design, reason: Reason) -> str | None:
    """Why the scenario rules this failure out, if it does. Its 0% would look like a finding."""
    if reason in _LIMITS and design[_LIMITS[reason]] is None:
        return f"no {_LIMITS[reason].replace('_', ' ')} is set"
    if reason == BOTTLENECK and set(design["parties"]) <= {design["lead"], design["agent"]}:
        return "there is nobody but the lead and the agent"
    return None


def main_bottleneck(result: Settlement) -> str | None:
    """The commonest way to fail, and who is most often behind it. Ties are all named."""
    reasons = _commonest(result["failures"])
    if not reasons:
        return None
    share = rate(result["failures"][reasons[0]] / result["runs"])
    causes = " or ".join(CAUSES[reason] for reason in reasons)
    if len(reasons) > 1:
        return f"The main bottlenecks tie, each in {share} of runs: {causes}."
    faults = result["at_fault"][reasons[0]]
    blamed = ""
    if names := _commonest(faults):
        own = f"{rate(faults[names[0]] / result['runs'])} of runs{' each' * (len(names) > 1)}"
        blamed = f" Most often at fault: {listing(names)} ({own})."
    return f"The main bottleneck, in {share} of runs, is that {causes}.{blamed}"


def _commonest(counts: Mapping[Counted, int]) -> list[Counted]:
    return [key for key, count in counts.items() if count == max(counts.values()) > 0]


def culprits(result: Settlement, reason: Reason, most: int = 3) -> str:
    ranked = sorted(result["at_fault"][reason].items(), key=lambda entry: -entry[1])
    more = f" and {len(ranked) - most} more" if len(ranked) > most else ""
    return ", ".join(name for name, _ in ranked[:most]) + more or "-"


def kept_notes(design: Design) -> str | None:
    own = (key for notes in design["party_notes"].values() for key in notes)
    keys = dict.fromkeys((*design["notes"], *own))
    return f"Kept as notes, with no effect on the result: {listing(keys)}." if keys else None


def sweep_finding(result: Settlement) -> str:
    sizes, target = result["sweep"]["sizes"], as_given(result["target"])
    first = result["sweep"]["first_missed"]
    met = [row["parties"] for row in sizes if row["verdict"] == "met"]
    holds = f"is met with {_ranges(met)} parties" if met else "is met at no size"
    falls = f"first falls below it at {first}" if first else "never clearly falls below it"
    small, large = (row["messages"] for row in (sizes[0], sizes[-1]))
    return (
        f"The target of {target} {holds}; the rate {falls}. From {sizes[0]['parties']} to"
        f" {sizes[-1]['parties']} parties a clean run grows from {small['clean']} to"
        f" {large['clean']} messages with the pool, and from {small['all_to_all']['clean']} to"
        f" {large['all_to_all']['clean']} all-to-all."
    )


def improve_finding(result: Settlement) -> str:
    found, target = result["improve"], as_given(result["target"])
    if not found["needed"]:
        return f"The target of {target} is met as it stands, so no change is needed."
    cut = "" if found["complete"] else " The search stopped at its limit of trials."
    if found["ranked"]:
        best = found["ranked"][0]
        doubts = (row for row in found["not_enough"] if row["verdict"] == "undecided")
        if cheaper := next((row for row in doubts if row["steps"] < best["steps"]), None):
            cut = f" More runs may show that {changes(cheaper)} is enough.{cut}"
        return (
            f"The cheapest change shown to meet {target} is {changes(best)},"
            f" which settles {rate(best_known(best))}.{cut}"
        )
    best = max((found["baseline"], *found["not_enough"]), key=best_known)
    worst = max(best["failures"], key=lambda reason: best["failures"][reason])
    left = f"; the commonest failure is then {worst}" if best["failures"][worst] else ""
    return (
        f"No change tried is shown to meet {target}. The best is {rate(best_known(best))},"
        f" with {changes(best)}{left}.{cut}"
    )


def method(row: SettledRate) -> str:
    judge = "interval" if row["exact_rate"] is None else "exact rate"
    return f"Each row has {row['runs']:,} runs, and is judged by its {judge}."


def changes(row: Trial) -> str:
    return " + ".join(row["changes"]) or "no change"


def deal_finding(deal: DealWorth) -> str:
    kind = "exact" if deal["interval"] is None else "simulated"
    return (
        f"The deal is carried out with a chance of {rate(deal['chance'])} ({kind})."
        " Otherwise every surplus is 0."
    )


def ending(run: RunRecord) -> str:
    reason = run["state"].partition(":")[2]
    if reason not in CAUSES:
        return "The evidence sufficed, and the agent was paid."
    blamed = f" At fault: {listing(run['at_fault'])}." if run["at_fault"] else ""
    return f"{CAUSES[reason].capitalize()}.{blamed}"


def _ranges(numbers: Sequence[int]) -> str:
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ", ".join(f"{a} to {b}" if a < b else f"{a}" for a, b in zip(starts, ends, strict=True))
