"""A negotiator of your own, and its report card.

The command `zopa eval examples/own_agent.py:haggler` gives the same card.
"""

import zopa


def haggler(view: zopa.View) -> zopa.Move:
    """Asks for a share of its best surplus, which falls evenly as its turns run out."""
    aim = max(0, view.sheet.best) * view.turns_left / (view.turns_left + view.round + 1)
    for offer in view.offers:
        if view.seat not in offer.supporters and view.surplus(offer.deal) >= aim:
            return view.accept(offer, "That works for us.")
    # Deals are numbers, and a game may have too many to go through.
    drawn = (view.rng.randrange(view.space.size) for _ in range(200))
    enough = [deal for deal in drawn if view.surplus(deal) >= aim]
    if enough and "propose" in view.actions:
        return view.propose(min(enough, key=view.surplus))
    return view.wait()


if __name__ == "__main__":
    print(zopa.evaluate(haggler))
