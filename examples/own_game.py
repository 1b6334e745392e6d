"""Solve a game of your own, play it, and have the referee score it."""

from pathlib import Path

import zopa

GAME = Path(__file__).with_name("lease.yaml")

solved = zopa.solve(GAME)
print(f"{solved['counts']['acceptable']} of {solved['counts']['deals']} deals suit both parties")
print("Nash deal:", solved["reference_points"]["nash"]["deal"])

transcript = zopa.play(GAME, "boulware,linear")
(score,) = zopa.score(transcript)
print("Played:", score["status"], score["deal"], f"at efficiency {score['efficiency']:.2f}")
