"""See `zopa.talk.built_in`."""

from zopa.talk.built_in import RULES, rules_reader

__all__ = ["RULES", "rules_reader"]
