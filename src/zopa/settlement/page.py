"""A result as an offline HTML page."""

import json
from pathlib import Path

from zopa.report.html.shell import render_page
from zopa.settlement import result_tables, result_text
from zopa.settlement.message_log import SETTLED
from zopa.settlement.page_figures import message_chart, rate_chart, timeline
from zopa.settlement.result_types import Settlement
from zopa.settlement.scenario import REASONS, Scenario


def settlement_page(scenario: Scenario, result: Settlement) -> str:
    seeds, sweep = result["example_seeds"], result.get("sweep")
    notes = {**scenario.notes, **scenario.party_notes}
    context = {
        "result": result,
        "design": result["design"],
        "words": result_text,
        "tables": result_tables,
        "tone": result_tables.VERDICTS[result["verdict"]].tone,
        "timelines": [
            timeline(scenario, seeds[k]) for k in (SETTLED.reason, *REASONS) if k in seeds
        ],
        "charts": sweep
        and (rate_chart(sweep["sizes"], scenario.target), message_chart(sweep["sizes"])),
        "notes": notes and json.dumps(notes, indent=2, ensure_ascii=False, default=str),
    }
    return render_page(
        "settlement.html",
        f"Settlement: {scenario.name}",
        context,
        styles=["settlement.css"],
        folder=Path(__file__).parent,
    )
