"""The referee: a pure function of a game and its moves."""

from zopa.referee.opportunities import Opportunity, opportunities
from zopa.referee.registry import ADDED_METRICS, FLAGS, METRICS
from zopa.referee.regret import ORACLES, regrets
from zopa.referee.scores import (
    OUTCOME_KEYS,
    REFEREE_VERSION,
    Scores,
    agrees,
    current_scores,
    outcome,
)
from zopa.referee.solution import Solution, solution
from zopa.referee.verdict import EpisodeScores, score
