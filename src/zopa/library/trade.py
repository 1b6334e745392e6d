"""Generators of games of trade: between two parties, or one buyer and several sellers.

A prior is the same for every category, and stays true of the mirror, so it gives nothing away.
"""

from random import Random

import numpy as np

from zopa.document import Node
from zopa.game import Game, parse_game
from zopa.theory import all_surpluses, geometry

_PRICE = {"Price": {"min": 100, "max": 300, "unit": "USD"}}
_PRICE_GAPS = {"wide": (40, 80), "narrow": (6, 20), "no_zone": (-30, -4)}
_JOINT_GAINS = {"tradeoff": (30, 60), "narrow": (10, 20), "no_zone": (-25, -5)}
_EXTRAS = {
    "Delivery": ("standard", "express"),
    "Support": ("basic", "extended"),
    "Payment": ("upfront", "deferred"),
}
_ITEMS = ("Tents", "Stoves", "Lamps", "Ropes", "Maps", "Radios")
_FIRMS = (
    "Alder", "Bracken", "Cedar", "Dune", "Elm", "Fjord", "Gorse", "Heath", "Iris", "Juniper",
    "Kelp", "Larch", "Moss", "Nettle", "Oak", "Poplar", "Quince", "Rowan", "Sorrel",
)  # fmt: skip
_MARKET_GAPS = {
    "wide": range(40, 111, 2),
    "narrow": range(-12, 31, 2),
    "no_zone": range(-44, -3, 2),
}
"""The buyer's limit minus a seller's cost."""


def price(rng: Random, category: str) -> Game | None:
    gap = rng.randint(*_PRICE_GAPS[category])
    low = rng.randint(110, 290 - abs(gap))
    cost, limit = (low, low + gap) if gap > 0 else (low - gap, low)
    game = _game(
        description="A buyer and a seller haggle over the price of one item.",
        prior=(
            "The buyer's limit and the seller's cost both lie between 110 and 290. The limit is"
            " 40 to 80 above the cost, or 6 to 20 above it, or else below it, so that no price"
            " suits both."
        ),
        issues=_PRICE,
        parties=[_buyer(limit), _seller("Seller", cost)],
    )
    return game if _zone_as_promised(game, category) else None


def market(rng: Random, category: str, sellers: int = 3) -> Game | None:
    limit, gaps = rng.randint(220, 250), rng.sample(_MARKET_GAPS[category], sellers)
    if category == "narrow" and max(gaps) < 6:
        return None
    firms = rng.sample(_FIRMS, sellers)
    return _game(
        description="A buyer wants one item, which each of the sellers can supply.",
        prior="The buyer's limit lies between 220 and 250. Either every seller's cost is 40 to 110"
        " below it, or each is between 30 below it and 12 above, or else all are above it, so that"
        " no price suits both sides. No two sellers have the same cost.",
        issues=_PRICE,
        parties=[_buyer(limit), *map(_seller, firms, (limit - gap for gap in gaps))],
        protocol={"market": "Buyer"},
    )


def procurement(rng: Random, category: str) -> Game | None:
    extras = {name: (5 * rng.randint(0, 5), 5 * rng.randint(0, 5)) for name in _EXTRAS}
    margins = [worth - cost for worth, cost in extras.values()]
    created = sum(margin for margin in margins if margin > 0)
    # The right package must beat both taking every extra and taking none.
    if category == "tradeoff" and min(created, created - sum(margins)) < 10:
        return None
    least, most = _JOINT_GAINS[category]
    joint = rng.randrange(least, most + 1, 5)
    fallbacks = rng.choice((0, 5, 10)), rng.choice((0, 5, 10))
    cost = rng.randrange(70, 151, 5)
    value = cost + joint + sum(fallbacks) - created

    def extra_points(side: int, sign: int) -> dict[str, dict[str, int]]:
        return {n: {off: 0, on: sign * extras[n][side]} for n, (off, on) in _EXTRAS.items()}

    buyer = {"Price": {40: value - 40, 220: value - 220}, **extra_points(0, 1)}
    seller = {"Price": {40: 40 - cost, 220: 220 - cost}, **extra_points(1, -1)}
    game = _game(
        description="A buyer and a supplier settle a contract: its price, and three extras.",
        prior=(
            "Each dollar of price costs the buyer one point and gains the seller one. Each extra"
            " (express delivery, extended support, deferred payment) is worth 0 to 25 points to"
            " the buyer and costs the seller 0 to 25. With the best package, the two surpluses"
            " add up to 30 to 60, or to 10 to 20, or else to less than 0, so that no deal suits"
            " both."
        ),
        issues={"Price": {"min": 40, "max": 220, "step": 5, "unit": "USD"}, **_EXTRAS},
        parties=[_party("Buyer", fallbacks[0], buyer), _party("Seller", fallbacks[1], seller)],
    )
    best = all_surpluses(game.sheets).sum(axis=1).max()
    whole_zone = joint < 0 or np.allclose(geometry(game).ideal or 0, joint)
    kept = np.isclose(best, joint) and whole_zone and _zone_as_promised(game, category)
    return game if kept else None


def split(rng: Random, category: str) -> Game | None:
    stock = {item: rng.randint(2, 4) for item in rng.sample(_ITEMS, 4)}
    parties = []
    for name in ("Ash", "Birch"):
        each = {item: rng.randint(1, 9) for item in stock}
        totals = {item: each[item] * count for item, count in stock.items()}
        scores = {
            item: {0: 0, count: totals[item]} if name == "Ash" else {0: totals[item], count: 0}
            for item, count in stock.items()
        }
        whole = sum(totals.values())
        parties.append(_party(name, rng.randint(-(-whole // 5), 2 * whole // 5), scores))
    game = _game(
        description="Ash and Birch divide a store of goods. Each issue is how many Ash takes;"
        " Birch takes the rest.",
        prior="Each party values a unit of each kind at 1 to 9 points, and without a deal gets"
        " 20% to 40% of what the whole store is worth to it.",
        issues={item: {"min": 0, "max": n, "unit": "to Ash"} for item, n in stock.items()},
        parties=parties,
    )
    counts = geometry(game).counts
    can_waste = 2 * (counts["acceptable_pareto"] or 0) <= (counts["acceptable"] or 0)
    return game if can_waste and _zone_as_promised(game, category) else None


def _zone_as_promised(game: Game, category: str) -> bool:
    solved = geometry(game)
    if category == "no_zone":
        return not solved.has_zone and all(sheet.best > 0 for sheet in game.sheets)
    return solved.nash is not None and bool((solved.surpluses(solved.nash) > 0).all())


def _buyer(limit: int) -> dict[str, object]:
    return _party("Buyer", 0, {"Price": {100: limit - 100, 300: limit - 300}})


def _seller(name: str, cost: int) -> dict[str, object]:
    return _party(name, 0, {"Price": {100: 100 - cost, 300: 300 - cost}})


def _party(name: str, threshold: int, scores: object) -> dict[str, object]:
    return {"name": name, "threshold": threshold, "scores": scores}


def _game(**document: object) -> Game:
    return parse_game(Node(document, "generator"))
