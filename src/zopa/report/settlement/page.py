"""From a settlement result to its page."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zopa.report.html.shell import render_page
from zopa.report.settlement.charts import message_chart, rate_chart
from zopa.report.settlement.timeline import timeline
from zopa.settlement import REASONS, Scenario, best_known, wording

_TONES = {"met": "good", "missed": "bad", "undecided": "unknown"}


def settlement_page(scenario: Scenario, result: Mapping[str, Any]) -> str:
    seeds, sweep = result["example_seeds"], result.get("sweep")
    notes = {**scenario.notes, **scenario.party_notes}
    context = {
        "result": result,
        "design": result["design"],
        "words": wording,
        "tones": _TONES,
        "best_known": best_known,
        "timelines": [timeline(scenario, seeds[k]) for k in ("settled", *REASONS) if k in seeds],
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
