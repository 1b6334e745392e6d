"""Where a talk between two parties stands. Unlike formal play, it can go on after its end."""

from typing import Literal

from zopa.game import Deal
from zopa.talk.reader import Doubt, Reading, unsure


class ChatState:
    """The last word counts: a deal or a walk holds until a later message unsettles it.

    - A proposal replaces the offer on the table, and reopens a talk that had ended.
    - To accept the other's offer is a deal. To accept any other terms is to propose them.
    - To repeat the terms of a deal, or to accept them again, changes nothing.
    - A rejection leaves the offer on the table, but takes back a deal.
    - An unsure message makes the outcome unknown, until a later acceptance or walk settles it.
    """

    def __init__(self) -> None:
        self.status: Literal["agreement", "walked", "unknown"] = "unknown"
        self.offer: Deal | None = None
        self.proposer: int | None = None
        self.doubt: str | None = None

    @property
    def deal(self) -> Deal | None:
        return self.offer if self.status == "agreement" else None

    @property
    def clear_offer(self) -> Deal | None:
        """None after an unsure message, which may have been another offer."""
        return None if self.doubt else self.offer

    def with_terms(self, seat: int, reading: Reading) -> Reading:
        """An acceptance that names no terms is of the other party's offer, or of the deal."""
        if reading.act != "accept" or reading.deal is not None:
            return reading
        if self.clear_offer is None or (seat == self.proposer and self.status != "agreement"):
            return unsure(Doubt.NO_OFFER, reading.span)
        return reading._replace(deal=self.offer)

    def follow(self, seat: int, reading: Reading) -> None:
        act = reading.act
        if act in ("propose", "accept"):
            self._name_terms(seat, reading)
        elif act == "walk":
            self.status, self.doubt = "walked", None
        elif act == "unsure":
            self.status, self.doubt = "unknown", reading.reason or "no reason given"
        elif act == "reject" and self.status == "agreement":
            self.status = "unknown"

    def _name_terms(self, seat: int, reading: Reading) -> None:
        self.doubt = None
        same = reading.deal == self.offer
        if same and self.status == "agreement":
            return
        if same and reading.act == "accept" and seat != self.proposer:
            self.status = "agreement"
        else:
            self.status, self.offer, self.proposer = "unknown", reading.deal, seat
