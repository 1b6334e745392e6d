"""Estimates, intervals and bounds: functions of tables, which know nothing of negotiation."""

from zopa.stats.classic import bootstrap_intervals
from zopa.stats.estimator import ALPHA, FEWEST_WITHOUT_LIMITS, Estimate, EstimateJson, Estimator
from zopa.stats.pairs import Pair, Side, corrected, differences, holm, pair_up, paired, sign_test
from zopa.stats.planning import families_needed, families_range
from zopa.stats.sample import Observation, Sample, defined_mean
