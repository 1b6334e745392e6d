import re
from pathlib import Path

import pytest

import zopa
from zopa.settlement import result_text


def failures(scenario):
    result = zopa.settle(scenario, runs=400, out="page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    rows = re.findall(r'<code class="note">(\w+)</code>(.*?)</li>', page, re.DOTALL)
    return result, page, dict(rows)


def test_the_main_bottleneck_is_named_and_a_limit_that_is_off_has_no_rate(cli):
    result, page, rows = failures("five-party")
    silent = result["failures"]["verification_bottleneck"] / 400
    sentence = f"The main bottleneck, in {silent:.1%} of runs, is that a required party"
    assert sentence in page
    assert "Most often at fault: Regulator" in page
    off = [reason for reason, row in rows.items() if "Switched off" in row]
    assert off == ["latency_cascade", "incomplete_evidence_review", "trust_threshold_not_met"]
    assert not any("0.0%" in rows[reason] for reason in off)
    terminal = cli("settle", "five-party", "--runs", "400").stdout
    assert re.search(r"latency_cascade +- +off", terminal)
    assert sentence in terminal


def test_a_limit_that_is_on_and_never_binds_keeps_its_rate():
    assert "0.0%" in failures("five-party-stressed")[2]["incomplete_evidence_review"]


@pytest.mark.parametrize(
    ("failed", "says"),
    [
        ({"breach": 2, "latency_cascade": 2}, "tie, each in 20.0% of runs"),
        ({"breach": 4, "latency_cascade": 2}, "at fault: AI, Lab (20.0% of runs each)."),
    ],
)
def test_a_tie_names_all_who_share_it(failed, says):
    result = {"runs": 10, "failures": failed, "at_fault": {"breach": {"AI": 2, "Lab": 2}}}
    assert says in result_text.main_bottleneck(result)
