"""The control: what a party gets without negotiating at all."""

from zopa.opponents import given_anchor
from zopa.protocol import Move, View
from zopa.scripts.bids import bids
from zopa.scripts.script import Script


class Blind:
    """Accepts any offer that meets its threshold, and otherwise proposes each issue's midpoint.

    A midpoint hangs on the range that was typed, so given an anchor it asks for half of that.
    """

    def __init__(self, view: View) -> None:
        middle, anchor = view.space.middle, given_anchor(view)
        if anchor is not None:
            middle = bids(view.sheet, anchor).cheapest(anchor / 2, {})
        will_do = view.space.allows(middle) and view.sheet.clears(middle)
        self._proposal = view.propose(middle) if will_do else None

    def move(self, view: View) -> Move:
        good = [offer for offer in view.offers if view.sheet.clears(offer.deal)]
        if good:
            new = [offer for offer in good if view.seat not in offer.supporters] or good
            return view.accept(max(new, key=lambda o: (len(o.supporters), view.surplus(o.deal))))
        return self._proposal if self._proposal and "propose" in view.actions else view.wait()


BLIND = Script("blind", "A control: accepts any gain, or proposes each issue's midpoint", Blind)
