"""The rules reader keeps to its stated limits on talks whose outcome was recorded."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

bench = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/readers.py")))


@pytest.mark.parametrize(
    ("names", "most_unknown"), [(["people-price", "models-price"], 0.2), (["people-items"], 0.3)]
)
def test_few_outcomes_are_wrong_and_most_are_read(shared, names, most_unknown):
    texts = ((shared / "chats" / f"{name}.jsonl").read_text(encoding="utf-8") for name in names)
    chats = [json.loads(line) for text in texts for line in text.splitlines()]
    counts = bench.tally(chats, bench.by_rules(chats))
    assert counts["wrong"] <= 0.02 * len(chats)
    assert counts["unknown"] <= most_unknown * len(chats)
