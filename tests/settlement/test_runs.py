"""Single runs: what the log holds, and what is detected from it."""

import pytest

import zopa
from zopa.settlement.message_log import RunLimits, ending_of, pool
from zopa.settlement.scenario_file import load_scenario
from zopa.settlement.simulation import clean_run, replay, simulate

SILENT, SLOW = {"honor_rate": 0}, {"latency": 50}
FIRST, SHAKY = {"after": []}, {"honor_rate": 0.999999}
BOARD = [{"name": "board", "members": ["A", "B", "C"], "need": 2}]
GROUPED = {"groups": BOARD, "review": "grouped"}
SETTLED, BREACH = "Closed:settled", "Failed:breach"
BOTTLENECK, LATE = "Failed:verification_bottleneck", "Timeout:latency_cascade"
MEMORY, TRUST = "Failed:incomplete_evidence_review", "Failed:trust_threshold_not_met"

ENDINGS = {
    "silent agent": ({"AI": SILENT}, {}, BREACH, ["AI"]),
    "silent lead": ({"Lab": SILENT}, {"reminders": 2}, BREACH, ["Lab"]),
    "silent checker": ({"B": SILENT}, {}, BOTTLENECK, ["B"]),
    "waiting is no fault": ({"A": SILENT, "B": {"after": "A"}}, {}, BOTTLENECK, ["A"]),
    "an agent that waits": ({"AI": {"after": "A"}, "A": SILENT | FIRST}, {}, BOTTLENECK, ["A"]),
    "short group": ({"A": SILENT, "C": SILENT}, {"groups": BOARD}, BOTTLENECK, ["A", "C"]),
    "spare silent": ({"A": SILENT}, {"groups": BOARD}, SETTLED, []),
    "spare slow": ({"A": SLOW}, {"groups": BOARD, "timeout": 10}, SETTLED, []),
    "slow and needed": ({"A": SLOW, "B": SILENT}, {"groups": BOARD, "timeout": 10}, LATE, ["A"]),
    "slow agent": ({"AI": SLOW}, {"timeout": 49}, LATE, ["AI"]),
    "slow lead": ({"Lab": SLOW}, {"timeout": 49}, LATE, ["Lab"]),
    "delays add up": ({"AI": SLOW, "C": SLOW}, {"timeout": 99}, LATE, ["C"]),
    "just in time": ({"AI": SLOW, "C": SLOW}, {"timeout": 100}, SETTLED, []),
    "too much to read": ({}, {"memory_limit": 13}, MEMORY, ["Lab"]),
    "just enough memory": ({}, {"memory_limit": 14}, SETTLED, []),
    "own evidence": ({"Lab": {"evidence_contributed": 1}}, {"memory_limit": 14}, MEMORY, ["Lab"]),
    "a summary": ({}, GROUPED | {"memory_limit": 9}, SETTLED, []),
    "a summary counts": ({}, GROUPED | {"memory_limit": 8}, MEMORY, ["Lab"]),
    "late post unread": ({"A": SLOW}, {"groups": BOARD, "memory_limit": 12}, SETTLED, []),
    "no trust": ({"A": SHAKY}, {"trust_threshold": 1}, TRUST, []),
    "full trust": ({}, {"trust_threshold": 1}, SETTLED, []),
    "breach first": ({"AI": SILENT, "A": SILENT | FIRST}, {}, BREACH, ["AI"]),
    "silence before delay": ({"A": SILENT, "B": SLOW}, {"timeout": 1}, BOTTLENECK, ["A"]),
    "delay before memory": ({"B": SLOW}, {"timeout": 1, "memory_limit": 0}, LATE, ["B"]),
    "memory first": ({"A": SHAKY}, {"memory_limit": 0, "trust_threshold": 1}, MEMORY, ["Lab"]),
    "unseen silence": ({"AI": SLOW, "A": SILENT}, {"timeout": 1}, LATE, ["AI"]),
}  # fmt: skip


@pytest.mark.parametrize(
    ("parties", "settings", "state", "at_fault"), ENDINGS.values(), ids=ENDINGS
)
def test_each_ending_occurs_alone(design, parties, settings, state, at_fault):
    result = zopa.settle(design(parties, **settings), runs=20, out="page.html")
    reason = state.partition(":")[2]
    assert (result["first_run"]["state"], result["first_run"]["at_fault"]) == (state, at_fault)
    assert result["failures"] == {key: 20 * (key == reason) for key in result["failures"]}
    assert result["at_fault"].get(reason, {}) == dict.fromkeys(at_fault, 20)


@pytest.mark.parametrize(
    ("dropped", "reason", "at_fault"),
    [
        (lambda m: False, "settled", ()),
        (lambda m: m.kind in ("start", "evidence"), "breach", ("AI",)),
        (lambda m: m.sender == "Regulator", "verification_bottleneck", ("Regulator",)),
        (
            lambda m: (m.sender, m.kind) == ("Regulator", "evidence"),
            "latency_cascade",
            ("Regulator",),
        ),
    ],
)
def test_the_ending_follows_the_log_when_it_is_edited(dropped, reason, at_fault):
    scenario = load_scenario("five-party")
    log = [message for message in clean_run(scenario).log if not dropped(message)]
    assert ending_of(scenario, 1, RunLimits(), log)[1:] == (reason, at_fault)


def test_memory_is_judged_from_the_artifacts_in_the_log():
    scenario = load_scenario("five-party")
    log, limits = clean_run(scenario).log, RunLimits(memory_limit=14)
    padded = [m._replace(artifacts=(*m.artifacts, "x")) if m.sender == "AI" else m for m in log]
    assert ending_of(scenario, 1, limits, log).reason == "settled"
    assert ending_of(scenario, 1, limits, padded).reason == "incomplete_evidence_review"


@pytest.mark.parametrize(
    ("name", "messages", "artifacts"),
    [("three-party", 16, 10), ("five-party", 28, 14), ("ten-party", 58, 25)],
)
def test_clean_runs(name, messages, artifacts):
    log = clean_run(load_scenario(name)).log
    assert (len(log), len(pool(log))) == (messages, artifacts)


def test_a_checker_has_six_messages_and_the_escrow_four(design):
    log = replay(load_scenario(design()), 0).log
    kinds = {who: [m.kind for m in log if who in m[2:4]] for who in ("B", "(escrow)")}
    assert kinds["B"] == ["offer", "accept", "start", "evidence", "verdict", "acknowledgement"]
    assert kinds["(escrow)"] == ["deposit", "attestation", "release", "payment"]


def test_a_reminder_costs_two_messages_and_a_failure_refunds(design):
    without, reminded = (
        replay(load_scenario(design({"B": SILENT}, reminders=n)), 0).log for n in (0, 3)
    )
    assert (len(without), len(reminded)) == (26, 32)
    assert {m.kind for m in reminded} & {"refund", "payment"} == {"refund"}


def test_a_spare_member_still_posts_after_payment(design):
    log = replay(load_scenario(design({"A": SLOW}, groups=BOARD)), 0).log
    assert len(log) == 28
    assert [m.time for m in log if m.kind == "payment"] == [0]
    assert log[-1][:3] == (50, "evidence", "A")


def test_the_verdict_on_a_late_run_comes_at_the_timeout(design):
    log = replay(load_scenario(design({"A": SLOW}, timeout=12.5)), 0).log
    assert {m.time for m in log if m.kind == "verdict"} == {12.5}


def test_run_i_is_the_run_of_seed_plus_i():
    scenario = load_scenario("ten-party-stressed")
    runs = list(simulate(scenario, 11, -5))
    assert runs == [replay(scenario, seed) for seed in range(-5, 6)]
    assert len({run.limits for run in runs}) == 11
