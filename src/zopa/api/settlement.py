"""Simulating what happens after the handshake."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from zopa.api.arguments import EpisodeSource, is_run, one_transcript, writable
from zopa.api.closing import DisplayDict
from zopa.document import Node, fold, read_document, split_pairs
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.files import write_file
from zopa.progress import Progress
from zopa.settlement.deal import deal_scenario, deal_worth, signatories, with_honor
from zopa.settlement.improve import improvements
from zopa.settlement.page import settlement_page
from zopa.settlement.result_types import Settlement
from zopa.settlement.scenario import Scenario
from zopa.settlement.scenario_file import SCENARIOS, ScenarioSource, load_scenario, with_settings
from zopa.settlement.summary import summarize
from zopa.settlement.sweep import check_sweepable, sweep_sizes
from zopa.settlement.terminal_view import settlement_view

_RUNS = 10_000
_RUNS_FOR_EACH_VARIANT = 2_000
_MAX_RUNS = 1_000_000


def settle(
    scenario: ScenarioSource | EpisodeSource | None = None,
    *,
    runs: int | None = None,
    seed: int = 0,
    reminders: int | None = None,
    target: float | None = None,
    sweep: bool = False,
    improve: bool = False,
    deal: EpisodeSource | None = None,
    episode: str | None = None,
    honor: Mapping[str, float] | float | str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Settlement:
    """How often a scenario settles, why it fails, and how many messages it takes.

    `runs` is 10,000, and 2,000 for each size of a `sweep` or change tried by `improve`, unless it
    is given. A transcript as `deal` adds each party's expected surplus; with no scenario, its own
    parties settle it at the rates in `honor`. `out` names an HTML report to write.
    """
    count = None if runs is None else Node(runs, "runs").whole(1, _MAX_RUNS)
    first_seed = Node(seed, "seed").whole()
    loaded, transcript = _subject(scenario, deal, episode, _honor(honor))
    changes = {"reminders": reminders, "target": target}
    loaded = _changed(loaded, {key: Node(v, key) for key, v in changes.items() if v is not None})
    if sweep:
        check_sweepable(loaded)
    page = None if out is None else _page(out)

    summary = summarize(loaded, count or _RUNS, first_seed, progress)
    result = cast(Settlement, DisplayDict(summary, settlement_view))
    if transcript:
        result["deal"] = deal_worth(transcript, result)
    variants = (loaded, count or _RUNS_FOR_EACH_VARIANT, first_seed, progress)
    if sweep:
        result["sweep"] = sweep_sizes(*variants)
    if improve:
        result["improve"] = improvements(*variants)
    if page:
        write_file(page, settlement_page(loaded, result))
        result["report"] = str(page)
    return result


def _subject(
    source: Any, deal: EpisodeSource | None, episode: str | None, honor: Node | None
) -> tuple[Scenario, Transcript | None]:
    if deal is None and _holds_episodes(source):
        source, deal = None, source
    transcript = None if deal is None else one_transcript(deal, episode)
    if transcript:
        signatories(transcript)
    elif episode is not None:
        raise InputError("an episode is chosen from the transcripts of a deal; give those too")
    if source is not None:
        loaded = load_scenario(source)
        return (with_honor(loaded, honor) if honor else loaded), transcript
    if transcript is None:
        names = ", ".join(SCENARIOS.files())
        raise InputError(f"name a scenario file, a transcript, or one of {names}")
    return deal_scenario(transcript, honor), transcript


def _holds_episodes(source: object) -> bool:
    if isinstance(source, Mapping):
        return _is_transcript(Node(source, "scenario"))
    if not isinstance(source, str | Path):
        return source is not None
    path = SCENARIOS.find(Node(source, ""))
    if is_run(path) or path.suffix.lower() == ".jsonl":
        return True
    if path.suffix.lower() != ".json":
        return False
    records = read_document(path).one_or_more()
    return bool(records) and _is_transcript(records[0])


def _is_transcript(record: Node) -> bool:
    keys = set(map(fold, record.items()))
    return "game" in keys and "lead" not in keys


def _honor(honor: Mapping[str, float] | float | str | None) -> Node | None:
    if not isinstance(honor, str) or "=" not in honor:
        return None if honor is None else Node(honor, "honor")
    return Node(split_pairs(honor, "Buyer=0.95,Seller=0.9"), "honor")


def _changed(scenario: Scenario, changes: Mapping[str, Node]) -> Scenario:
    changed = with_settings(scenario, changes)
    overtaken = changed.near_limit is not None and changed.near_limit > changed.target
    return replace(changed, near_limit=None) if overtaken else changed


def _page(out: str | Path) -> Path:
    """Checks the page's file ending, so that a typo cannot overwrite a scenario."""
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the report is one HTML file; give a name that ends in .html")
    return writable(out)
