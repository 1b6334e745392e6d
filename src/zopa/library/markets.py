"""The generator of markets in which one buyer shops among several sellers."""

from random import Random

from zopa.document import Node
from zopa.game import MAX_PARTIES, Game, parse_game

MAX_SELLERS = MAX_PARTIES - 1

_FIRMS = (
    "Alder", "Bracken", "Cedar", "Dune", "Elm", "Fjord", "Gorse", "Heath", "Iris", "Juniper",
    "Kelp", "Larch", "Moss", "Nettle", "Oak", "Poplar", "Quince", "Rowan", "Sorrel",
)  # fmt: skip
_GAPS = {"wide": range(40, 111, 2), "narrow": range(-12, 31, 2), "no_zone": range(-44, -3, 2)}
"""The buyer's limit minus a seller's cost."""
_PRIOR = (
    "The buyer's limit lies between 220 and 250. Either every seller's cost is 40 to 110 below it,"
    " or each is between 30 below it and 12 above, or else all are above it, so that no price suits"
    " both sides. No two sellers have the same cost."
)


def draw(rng: Random, category: str, sellers: int = 3) -> Game | None:
    limit, gaps = rng.randint(220, 250), rng.sample(_GAPS[category], sellers)
    if category == "narrow" and max(gaps) < 6:
        return None
    lines = {"Buyer": (limit - 100, limit - 300)}
    for firm, gap in zip(rng.sample(_FIRMS, sellers), gaps, strict=True):
        lines[firm] = (100 - limit + gap, 300 - limit + gap)
    document = {
        "description": "A buyer wants one item, which each of the sellers can supply.",
        "prior": _PRIOR,
        "issues": {"Price": {"min": 100, "max": 300, "unit": "USD"}},
        "parties": [
            {"name": name, "threshold": 0, "scores": {"Price": {100: low, 300: high}}}
            for name, (low, high) in lines.items()
        ],
        "protocol": {"market": "Buyer"},
    }
    return parse_game(Node(document, "generator"))
