"""Estimates, intervals and bounds: functions of tables, which know nothing of negotiation."""

from zopa.stats.bootstrap import describe_groups
from zopa.stats.welch import Estimate, Observation, estimate, families_needed, lowest_mean

__all__ = [
    "Estimate",
    "Observation",
    "describe_groups",
    "estimate",
    "families_needed",
    "lowest_mean",
]
