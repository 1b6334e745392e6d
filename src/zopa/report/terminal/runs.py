"""The state of a run, and its audit."""

from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, cast

from rich.console import Group, RenderableType

from zopa.calls import dollars
from zopa.document import printable
from zopa.report.formats import spend
from zopa.report.terminal.parts import line, note, table, whereabouts
from zopa.store import SHORT_ID
from zopa.study import Audit, DryRun

_ASSUMED = {
    "typical": "valid replies of typical length, in episodes that use 70% of their rounds",
    "run": "that the rest of the run goes as it has so far",
}


def run_view(status: Mapping[str, Any]) -> Group:
    if "worst_case_usd" in status:
        return _forecast(cast(DryRun, status))
    keys = ("assignments", "finished", "unknown", "pending")
    return Group(
        table(
            [*keys, "spend"],
            [[*(f"{status[k]:,}" for k in keys), spend(status["spend"])]],
            left=(4,),
        ),
        *_projected(status),
        line(""),
        whereabouts(status),
    )


def _projected(status: Mapping[str, Any]) -> list[RenderableType]:
    total = status.get("projected_usd")
    if "sample" in status:
        sample = f"The limit chose a random sample of {status['sample']:,}"
        return [line(f"{sample}. Repeat the command without it to play the rest.")]
    if not status["pending"] or total in (None, "0"):
        return []
    return [line(f"The whole run is projected to cost about {dollars(total)}.")]


def _forecast(plan: DryRun) -> Group:
    counts = [f"{n:,}" for n in (plan["assignments"], plan["families"], plan["pending"])]
    budget = dollars(plan["budget_usd"]) if plan["budget_usd"] else "none"
    spent = dollars(plan["spent_usd"])
    if plan["reserved_usd"] not in (None, "0"):
        spent += f", and {dollars(plan['reserved_usd'])} unresolved"
    warnings = [f"No price is known for {label}." for label in plan["unpriced"]]
    if plan["likely_usd"] is None:
        warnings.append("The likely cost is unknown until calls have reported what they cost.")
    return Group(
        table(
            ["assignments", "families", "pending", "spent", "budget"],
            [[*counts, spent, budget]],
            left=(),
        ),
        line(""),
        table(
            ["still to pay", "calls", "cost"],
            [
                ["likely", f"{plan['likely_calls']:,}", dollars(plan["likely_usd"])],
                ["at worst", f"{plan['worst_case_calls']:,}", dollars(plan["worst_case_usd"])],
            ],
            left=(0,),
        ),
        *(line(warning, "yellow") for warning in warnings),
        note(
            f"Nothing was called. The likely figures assume {_ASSUMED[plan['likely_from']]}. At"
            " worst every episode runs to its deadline, and every reply is invalid and max_tokens"
            " long."
        ),
    )


def links_view(start: Mapping[str, Any]) -> RenderableType:
    """As plain text, since a link that is wrapped cannot be copied."""
    lines = [f"Serving {start['run']} (Ctrl-C stops it)."]
    if start["link_kind"] == "open":
        lines += ["Give everyone this link. It seats them as they get ready:", start["url"]]
    elif not start["links"]:
        lines.append("Every game has ended. People's links still lead to their last page.")
    elif len(start["links"]) > 1:
        lines.append("Give each person one link. Whoever has it can see that seat's sheet.")
    for episode, seats in groupby(start["links"], itemgetter("episode")):
        links = list(seats)
        width = max(len(link["party"]) for link in links)
        lines += ["", f"{links[0]['game']}, episode {episode[:SHORT_ID]}"]
        lines += [f"  {link['party']:{width}}  {link['url']}" for link in links]
    if len(start["links"]) != 1:
        lines += ["", "The host's page. Keep this link to yourself:", start["host_url"]]
    return "".join(f"{printable(each)}\n" for each in lines)


def audit_view(audit: Audit) -> Group:
    if not audit["ok"] or audit["spend"] is None:
        return Group(line("The run fails its audit:", "bold red"), *map(line, audit["problems"]))
    return Group(
        line("The run passes its audit.", "bold green"),
        line(f"Calls: {', '.join(f'{n:,} {kind}' for kind, n in audit['calls'].items())}."),
        line(f"Spend: {spend(audit['spend'])}."),
        *map(line, audit["not_checked"]),
    )


def export_view(written: Mapping[str, Any]) -> RenderableType:
    if "rows" in written:
        return line(f"Wrote {written['rows']:,} rows to {written['out']}")
    rows = [[kind.replace("_", " "), f"{n:,}"] for kind, n in written["left_out"].items()]
    return Group(line(f"Wrote a public copy to {written['out']}"), table(["left out", ""], rows))
