"""Scores that a run has kept, beside those that the referee gives today."""

import json

import pytest
from builders import haggle

from zopa.episode import Ending
from zopa.library import load_game
from zopa.referee import OUTCOME_KEYS, REFEREE_VERSION, agrees, current_scores, outcome
from zopa.referee.registry import ADDED_METRICS, METRICS

GAME, ENDING = load_game(haggle()), Ending("agreement", 40)
FRESH = outcome(GAME, ENDING)


@pytest.fixture
def stored():
    return json.loads(json.dumps(FRESH))


def test_whole_scores_of_this_referee_are_used_as_they_are(stored):
    assert current_scores(GAME, ENDING, stored, REFEREE_VERSION) is stored
    assert agrees(GAME, ENDING, stored, REFEREE_VERSION)


@pytest.mark.parametrize("key", OUTCOME_KEYS)
def test_a_metric_that_is_missing_is_computed_and_is_a_fault_if_its_referee_gave_it(stored, key):
    del stored[key]
    assert current_scores(GAME, ENDING, stored, REFEREE_VERSION) == FRESH
    was_added_since = METRICS[key] in ADDED_METRICS
    assert agrees(GAME, ENDING, stored, REFEREE_VERSION) == was_added_since


def test_a_metric_of_another_installation_is_left_out_and_is_no_fault(stored):
    stored["envy"] = 1.0
    assert current_scores(GAME, ENDING, stored, REFEREE_VERSION) == FRESH
    assert agrees(GAME, ENDING, stored, REFEREE_VERSION)


@pytest.mark.parametrize("key", FRESH)
def test_a_wrong_score_is_a_fault_unless_another_referee_gave_it(stored, key):
    stored[key] = 0.123
    assert not agrees(GAME, ENDING, stored, REFEREE_VERSION)
    assert agrees(GAME, ENDING, stored, 3) == (key in ("share", "payoff"))
    assert agrees(GAME, ENDING, stored, 1) == (key in ("share", "payoff", "pareto_distance"))
    assert current_scores(GAME, ENDING, stored, 3) == FRESH
