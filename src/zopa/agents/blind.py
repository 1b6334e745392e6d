"""The control: what a party gets without negotiating at all."""

from zopa.protocol import Move, View


def blind(view: View) -> Move:
    """Accepts what clears it; else tables the middle of every issue, if that clears it."""
    good = [offer for offer in view.offers if view.sheet.clears(offer.deal)]
    if good:
        new = [offer for offer in good if view.seat not in offer.supporters] or good
        return view.accept(max(new, key=lambda o: (len(o.supporters), view.surplus(o.deal))))
    if "propose" in view.actions and view.sheet.clears(view.space.middle):
        return view.propose(view.space.middle)
    return view.wait()
