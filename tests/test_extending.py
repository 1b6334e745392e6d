"""The files in CONTRIBUTING.md work when they are dropped into a copy of the package."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from builders import haggle

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w+) title=(\S+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
BLOCKS = BLOCK.findall((ROOT / "CONTRIBUTING.md").read_text())

# What the extended package is asked. Every entry of `seen` comes back to the tests as JSON.
SESSION = """
import json
import zopa
from zopa import analysis
from zopa.analysis import suite
from zopa.report.terminal import as_text, card_view, scores_view

seen = {"package": zopa.__file__}
seen["scores"] = zopa.score("talks.jsonl")
seen["score_texts"] = [as_text(scores_view(seen["scores"][:n])) for n in (1, 2)]
seen["analysis"] = zopa.analyze("talks.jsonl", metric="envy.Seller")
seen["analysis_text"] = repr(seen["analysis"])
zopa.write_report("talks.jsonl", "report")

seen["old_audit"] = zopa.verify("old")
seen["old_scores"] = zopa.score("old")
seen["old_analysis"] = zopa.analyze("old", metric="envy")
zopa.export("old", out="old.csv")

analysis.SUITES["field"] = (4, 0, 0, 0, 0, 0, 0)
seen["card"] = zopa.evaluate("linear", out="card", limit=3)
seen["card_text"] = as_text(card_view(seen["card"], full=True))
seen["new_audit"] = zopa.verify("card")
seen["catalog"] = zopa.catalog()["agents"]
study = {"games": ["price"], "lineups": [["midpoint", "program:bot:max_cost_usd=0.01"]]}
seen["starts"] = [zopa.run(study, "seats", budget=0.02)]
zopa.export("seats", out="pending.csv")
seen["starts"] += [zopa.run(study, "seats", budget=1) for _ in range(2)]
seen["seats_audit"] = zopa.verify("seats")
seen["seats_turns"] = next(zopa.load("seats").transcripts()).to_json()["turns"]
print(json.dumps(seen))
"""
BOT = """#!/bin/sh
grep -c '"role": "system"' >> asked.log
echo '{"action": "none"}'
"""


def offer(party, price):
    return {"party": party, "action": "propose", "deal": {"Price": price}}


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if line[0] == " ")
        assert text.count(before) == 1, before
        text = text.replace(before, "".join(line[1:] for line in lines))
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    shutil.copytree(ROOT / "src" / "zopa", folder / "src" / "zopa")
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", folder / "old")
    for language, name, text in BLOCKS:
        file = folder / name
        assert file.exists() == (language == "diff")
        file.write_text(patched(file.read_text(), text) if language == "diff" else text)
    turns = [offer("Buyer", 45), offer("Seller", 65), offer("Buyer", 40)]
    turns[0]["message"] = "Would you take this?"
    accept = {"party": "Seller", "action": "accept", "offer_id": "P3"}
    talks = [
        {"id": "agreed", "game": haggle(), "turns": [*turns, accept]},
        {"id": "stopped", "game": haggle(), "turns": turns[:1], "status": "unknown"},
    ]
    (folder / "talks.jsonl").write_text("\n".join(map(json.dumps, talks)))
    (folder / "bot").write_text(BOT)
    (folder / "bot").chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def seen(folder):
    environment = {**os.environ, "PYTHONPATH": str(folder / "src")}
    done = subprocess.run(
        [sys.executable, "-c", SESSION], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert Path(seen["package"]).is_relative_to(folder)
    return seen


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_new_metric_is_scored_after_the_standard_ones(seen):
    agreed, stopped = seen["scores"]
    assert agreed["envy"] == {"Buyer": 0, "Seller": 20}
    assert stopped["envy"] is None
    assert list(agreed).index("envy") == list(agreed).index("surplus_gap") + 1
    assert "Envy: Buyer 0, Seller 20" in seen["score_texts"][0]
    assert "envy" in seen["score_texts"][1]


def test_a_new_metric_bounds_an_unknown_episode_by_its_span(seen):
    widest = 70 + 30  # the most that a party can gain, and the most that the seller can lose
    assert seen["analysis"]["bounds"] == pytest.approx([20 / 2, (20 + widest) / 2])


def test_an_old_run_verifies_and_gives_the_new_metric(seen, folder):
    assert seen["old_audit"]["problems"] == seen["new_audit"]["problems"] == []
    exported = {row["id"]: row for row in rows(folder / "old.csv")}
    agreed = [each for each in seen["old_scores"] if each["deal"]]
    originals = [each for each in agreed if not each["labels"]["retry_of"]]
    assert seen["old_analysis"]["defined"] == len(originals) > 0
    for each in agreed:
        for party, surplus in each["surplus"].items():
            behind = pytest.approx(max(each["surplus"].values()) - surplus)
            assert each["envy"][party] == float(exported[each["id"]][f"envy.{party}"]) == behind


def test_pending_episodes_are_exported_with_the_same_columns(seen, folder):
    exported = rows(folder / "pending.csv")
    assert any(row["status"] == "pending" for row in exported)
    assert {name for name in exported[0] if "envy" in name} == {"envy.Buyer", "envy.Seller"}


def test_a_new_flag_is_raised_and_counted_out_of_its_opportunities(seen):
    flag = "retracted_concession"
    assert {"flag": flag, "party": "Buyer", "turn": 2} in seen["scores"][0]["flags"]
    rate = seen["analysis"]["conduct"]["unnamed"]["failures"][flag]
    assert (rate["count"], rate["of"], rate["unit"]) == (1, 1, "later proposals")
    assert list(seen["card"]["failures"])[-1] == flag
    for text in (*seen["score_texts"], seen["analysis_text"], seen["card_text"]):
        assert re.search(r"Took back a\s.*?concession", text, re.IGNORECASE | re.DOTALL)
        assert flag not in text


def test_the_pages_word_a_new_metric_and_a_new_flag(seen, folder):
    for page in ("index.html", "episodes/agreed.html"):
        text = (folder / "report" / page).read_text(encoding="utf-8")
        assert "Envy" in text
        assert "Took back a concession" in text


def test_a_new_section_is_on_an_episodes_page(seen, folder):
    page = (folder / "report" / "episodes" / "agreed.html").read_text(encoding="utf-8")
    section = page.partition("Who said how much")[2].partition("</section>")[0]
    assert re.findall(r">(\w+)</th><td>(\d+)<", section) == [("Buyer", "4"), ("Seller", "0")]


def test_a_new_script_is_listed_and_plays(seen):
    asked = [turn["deal"]["Price"] for turn in seen["seats_turns"] if "deal" in turn]
    steps = [later - earlier for earlier, later in pairwise(asked[:4])]
    assert "midpoint" in seen["catalog"]
    assert steps == pytest.approx([steps[0], steps[0] / 2, steps[0] / 4], abs=1)
    assert steps[0] > 0


def test_a_new_kind_of_seat_is_budgeted_resumed_and_audited(seen, folder):
    stopped, finished, again = seen["starts"]
    assert ("budget" in stopped["stopped"], finished["finished"], again) == (True, 1, finished)
    calls = seen["seats_audit"]["calls"]["attempted"]
    assert (folder / "asked.log").read_text().split() == ["1"] * calls
    assert (calls, seen["seats_audit"]["ok"]) == (len(seen["seats_turns"]) // 2, True)
