"""What happens after the handshake: escrow, evidence, review and payment, simulated."""

from zopa.settlement.shelf import builtin_scenarios, load_scenario

__all__ = ["builtin_scenarios", "load_scenario"]
