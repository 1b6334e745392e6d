"""Reading scenarios: what is accepted, what is kept as a note, and what is refused."""

import json
from pathlib import Path

import pytest

from zopa import InputError
from zopa.settlement.scenario_file import SCENARIOS, load_scenario


def group(**changes):
    return {"groups": [{"name": "board", "members": ["A", "B"], "need": 1, **changes}]}


@pytest.mark.parametrize(
    ("parties", "settings", "message"),
    [
        ({"AI": {"after": "B"}}, {}, "cycle: '(AI|B)' waits for '(AI|B)' waits for"),
        ({"A": {"after": "A"}}, {}, "cycle: 'A' waits for 'A'"),
        ({"A": {"after": "board"}}, group(), "cycle: .*'A' waits for 'board'"),
        ({"A": {"after": "Lap"}}, {}, r"A\.after: unknown party .*'Lap'; did you mean 'Lab'"),
        ({}, {"agent": "Nobody"}, "agent: unknown party 'Nobody'"),
        ({}, {"agent": "lab"}, "both the lead and the agent"),
        ({}, group(members=["A", "Zed"]), r"board\.members\[1\]: unknown party 'Zed'"),
        ({}, group(members=["A", "a"]), "'A' is listed twice"),
        ({}, group(members=["A", "AI"]), "'AI' is always required"),
        ({}, group(need=3), "group 'board' needs 3 members but has 2"),
        ({}, group(name="c"), "'c' is a duplicate"),
        ({"B": {"honor_rate": 1.2}}, {}, r"parties\.B\.honor_rate: 1.2 is not a rate from 0 to 1"),
        ({"B": {"honor_rate": -0.1}}, {}, r"B\.honor_rate: -0.1 is not a rate"),
        ({"B": {"honor_rate": float("nan")}}, {}, r"B\.honor_rate: expected a number"),
        ({"B": {"honor_rate": None}}, {}, r"parties\.B: 'honor_rate' is missing"),
        ({"B": {"party_id": "(Pool)"}}, {}, "reserved"),
        ({"Lab": {"after": "A"}}, {}, "waits for nobody"),
        ({"B": {"latency": {"median": 1, "sigm": 1}}}, {}, "did you mean 'sigma'"),
        ({"B": {"evidence_contributed": 10**9}}, {}, "over the limit of 1,000"),
        ({}, {"timeout": [5, 1]}, "low end"),
        ({}, {"timeout": [1, 2, 3]}, r"a number, or \[low, high\]"),
        ({}, {"memory_limit": 1.5}, "whole number"),
        ({}, {"reminders": 21}, "over the limit of 20"),
        ({}, {"near_limit": 0.9}, "above the target"),
        ({}, {"expected_failure_modes": {"latency_cascad": 0.1}}, "did you mean 'latency_cascade'"),
        ({"B": {"honor_rat": 0.5}}, {}, "did you mean 'honor_rate'"),
        ({"B": {"honourRate": 0.5}}, {}, "did you mean 'honor_rate'"),
        ({"B": {"depends_on": ["A"]}}, {}, "did you mean 'after'"),
        ({"B": {"timeout": 5}}, {}, "'timeout' belongs at the top"),
        ({}, {"latency": 5}, "'latency' belongs inside a party"),
        ({}, {"timout": 5}, "did you mean 'timeout'"),
        ({}, {"timeout_seconds": 5}, "did you mean 'timeout'"),
        ({}, {"trust-threshold": 0.5}, "did you mean 'trust_threshold'"),
    ],
)  # fmt: skip
def test_bad_input_is_named(design, parties, settings, message):
    with pytest.raises(InputError, match=message):
        load_scenario(design(parties, **settings))


def test_too_many_parties_are_refused_before_any_is_read(design):
    with pytest.raises(InputError, match="101 parties is over the limit of 100"):
        load_scenario(design() | {"parties": [None] * 101})


def test_groups_too_entangled_for_an_exact_prior_are_refused(design):
    names = [f"P{i}" for i in range(19)]
    document = design(groups=[{"name": name, "members": names, "need": 1} for name in "GH"])
    document["parties"] += [{"party_id": name, "honor_rate": 0.5} for name in names]
    with pytest.raises(InputError, match=r"19 group members .* limit of 18"):
        load_scenario(document)


def test_descriptive_keys_are_kept_and_named(design, cli):
    notes = {"success_criteria": {"timeout": 3}, "target_audience": "regulators", "name": "x"}
    own = {"role": "checks", "responsibilities": ["reads"], "description": "a firm"}
    Path("s.json").write_text(json.dumps(design({"A": own}, **notes)))
    kept = cli("settle", "s.json", "--runs", 1, "--json").json["design"]
    assert (kept["notes"], kept["party_notes"], kept["timeout"]) == (notes, {"A": own}, None)
    assert "success_criteria" in cli("settle", "s.json", "--runs", 1).stdout


@pytest.mark.parametrize(
    "modes",
    [
        {"latency_cascade": [0.1, 0.15]},
        {"Latency cascade": "10-15%"},
        {"latency_cascade": {"probability": "10% to 15%", "why": "slow"}},
        [{"mode": "latency_cascade", "rate": [0.1, 0.15]}, "fraud"],
        [{"latency_cascade": [0.1, 0.15]}, {"breach": "rare"}],
    ],
)
def test_predictions_are_read_in_several_shapes(design, modes):
    expected = load_scenario(design(expected_failure_modes=modes)).expected
    assert expected == {"latency_cascade": (0.1, 0.15)}


def test_an_error_gives_the_file_and_line(cli):
    Path("s.yaml").write_text(
        "lead: no\nagent: 3.10\nparties:\n"
        "  - {party_id: no, honor_rate: 1}\n  - {party_id: 3.10, honor_rate: 95}\n"
    )
    error = cli("settle", "s.yaml", status=2).stderr
    assert error == "Error: s.yaml, line 5: parties.3.10.honor_rate: 95 is not a rate from 0 to 1\n"


def test_the_built_in_scenarios_are_listed_and_suggested():
    assert len(SCENARIOS.files()) == 5
    assert all(load_scenario(name).description for name in SCENARIOS.files())
    with pytest.raises(InputError, match="did you mean 'five-party'"):
        load_scenario("five_party")
