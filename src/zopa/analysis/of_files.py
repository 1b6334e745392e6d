"""The analysis of outcomes from anywhere: a CSV, or transcripts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zopa.analysis.conduct import conduct_by_agent
from zopa.analysis.findings import (
    DEFAULT_METRIC,
    Request,
    Row,
    category_weights,
    grouped,
    weighted_estimate,
)
from zopa.analysis.labels import agents_of, labelled
from zopa.analysis.metrics import find_metric
from zopa.analysis.outcome_table import read_outcomes
from zopa.analysis.sentences import sentences
from zopa.document import Node
from zopa.episode import Transcript
from zopa.referee import outcome


def analyze_table(path: Path, request: Request) -> dict[str, Any]:
    metric = request.metric or "value"
    table = read_outcomes(path, metric, request.by or ())
    rows = [Row(seen, seen.category, key, seen.value is None) for seen, key in table]
    return _unplanned(metric, rows, request)


def analyze_transcripts(transcripts: Sequence[Transcript], request: Request) -> dict[str, Any]:
    metric = find_metric(request.metric or DEFAULT_METRIC, (each.game for each in transcripts))
    every = ((transcript, labelled(transcript)) for transcript in transcripts)
    originals = [(each, place) for each, place in every if not place.labels.get("retry_of")]
    names = dict.fromkeys(name for _, place in originals for name in place.labels)
    by = [Node(name, "by").choice(names, "grouping") for name in request.by or ()]
    rows = []
    for transcript, (setting, seat, labels) in originals:
        missing = transcript.status == "unknown"
        scores = None if missing else outcome(transcript.game, transcript.ending)
        agreed = None if missing else transcript.status == "agreement"
        key = {name: labels.get(name) for name in by}
        rows.append(Row(metric.of(setting, scores, seat), setting.category, key, missing, agreed))
    agents = sorted({agent for each, _ in originals for agent in agents_of(each)})
    conduct = conduct_by_agent((each for each, _ in originals), agents)
    return _unplanned(metric.name, rows, request, len(transcripts) - len(originals)) | conduct


def _unplanned(
    metric: str, rows: Sequence[Row], request: Request, retries: int = 0
) -> dict[str, Any]:
    weights = category_weights(request.weights, (row.category for row in rows))
    found = {"metric": metric, **weighted_estimate(rows, weights, request.gap), "exploratory": None}
    found |= {"groups": grouped(rows, None) if request.by else [], "retries_left_out": retries}
    return {**found, "summary": sentences(found)}
