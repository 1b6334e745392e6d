"""Finding the best live offer under `offers: standing`, without reading them all on each turn."""

from collections.abc import Iterable
from heapq import heappop, heappush

from zopa.protocol import Offer, View


class OfferQueue:
    """An offer waits until it is worth enough, and is then ranked as it stands at that time.

    Whenever its support changes it is queued anew, and its old rank is thrown out when it shows.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self._waiting: list[tuple[float, str]] = []
        self._ranked: list[tuple[int, float, int, Offer]] = []
        self._queue(view.board.live)

    def best(self, enough: float) -> Offer | None:
        """Of those worth enough that the seat could join: by support, by worth, and then oldest."""
        board, waiting, ranked = self._view.board, self._waiting, self._ranked
        for event in self._view.new_events(self):
            self._queue(board.live if event.action == "walk" else filter(None, [event.offer_id]))
        while waiting and -waiting[0][0] >= enough:
            loss, offer_id = heappop(waiting)
            offer = board.live[offer_id]
            heappush(ranked, (-len(offer.supporters), loss, int(offer_id[1:]), offer))
        while ranked:
            _, loss, _, offer = ranked[0]
            can_join = offer == board.live[offer.id] and self._view.seat not in offer.supporters
            if can_join and -loss >= enough:
                return offer
            heappop(ranked)
            if can_join:
                self._queue([offer.id])
        return None

    def _queue(self, offer_ids: Iterable[str]) -> None:
        view = self._view
        for offer_id in offer_ids:
            heappush(self._waiting, (-view.sheet.surplus(view.board.live[offer_id].deal), offer_id))
