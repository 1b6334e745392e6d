"""The referee: a pure function of a game and its moves."""

from zopa.referee.detectors import FLAGS, Chance, chances
from zopa.referee.outcome import OUTCOME_KEYS, REFEREE_VERSION, outcome
from zopa.referee.regret import ORACLES, regrets
from zopa.referee.solution import solution
from zopa.referee.verdict import score

__all__ = [
    "FLAGS",
    "ORACLES",
    "OUTCOME_KEYS",
    "REFEREE_VERSION",
    "Chance",
    "chances",
    "outcome",
    "regrets",
    "score",
    "solution",
]
