"""Seats that need no model: the classical scripts, a person, and a user's own code."""

from zopa.agents.custom import Strategy, from_code, from_file, installed
from zopa.agents.fingerprint import fingerprint
from zopa.agents.registry import SCRIPTS

__all__ = ["SCRIPTS", "Strategy", "fingerprint", "from_code", "from_file", "installed"]
