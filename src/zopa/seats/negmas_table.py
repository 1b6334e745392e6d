"""A NegMAS mechanism that shadows a negotiation for one seat. It needs the `negmas` extra.

The agent sits in NegMAS's own alternating offers, so it gets every callback that it would get
there. Across from it sits a stand-in, which has no sheet and repeats what is on zopa's table.
"""

from itertools import product
from typing import Any

import numpy as np
from negmas.outcomes import make_issue, make_os
from negmas.preferences import LinearAdditiveUtilityFunction, MappingUtilityFunction
from negmas.sao import ResponseType, SAOMechanism, SAONegotiator, SAOResponse, SAOState

from zopa.errors import InputError
from zopa.game import Sheet
from zopa.protocol import Move, Offer, View
from zopa.scripts.bids import bids
from zopa.seats.code import Keywords
from zopa.theory import all_legal, all_surpluses

NegmasOutcome = tuple[str, ...]


def utility_function(sheet: Sheet) -> LinearAdditiveUtilityFunction | MappingUtilityFunction:
    return _weighted_sum(sheet) if sheet.is_additive else _deal_by_deal(sheet)


def _deal_by_deal(sheet: Sheet) -> MappingUtilityFunction:
    """From 0 for the worst legal deal to 1 for the best. A forbidden one is worth 0 too."""
    span = sheet.best - sheet.worst
    worth = (all_surpluses([sheet])[:, 0] - sheet.worst) / span if span else 1.0
    options = [list(map(str, range(size))) for size in sheet.space.shape]
    issues = [make_issue(each, i.name) for each, i in zip(options, sheet.space.issues, strict=True)]
    utilities = np.where(all_legal(sheet.space), worth, 0).tolist()
    return MappingUtilityFunction(
        dict(zip(product(*options), utilities, strict=True)),
        outcome_space=make_os(issues),
        reserved_value=max(0.0, -sheet.worst / span) if span else 2.0 * (sheet.best < 0),
    )


def _weighted_sum(sheet: Sheet) -> LinearAdditiveUtilityFunction:
    """As in ANAC: each issue is worth 0 to 1, and the weights add up to 1.

    An option is named by its index. The reserved value is the threshold on the same scale.
    """
    issues, values, spans = [], {}, {}
    for issue, points in zip(sheet.space.issues, sheet.points, strict=True):
        options = [str(index) for index in range(issue.size)]
        worth = points.floats(range(issue.size))
        span = spans[issue.name] = float(np.ptp(worth))
        scaled = (worth - worth.min()) / span if span else np.ones(issue.size)
        values[issue.name] = dict(zip(options, scaled.tolist(), strict=True))
        issues.append(make_issue(options, issue.name))
    if total := sum(spans.values()):
        weights = {name: span / total for name, span in spans.items()}
        reserved = max(0.0, -sheet.worst / total)
    else:
        weights = dict.fromkeys(spans, 1 / len(spans))
        reserved = 0.0 if sheet.best >= 0 else 2.0
    return LinearAdditiveUtilityFunction(
        values, weights, outcome_space=make_os(issues), reserved_value=reserved
    )


class NegmasTable:
    """Each turn of the seat is one round of the mechanism: the stand-in, and then the agent."""

    def __init__(self, view: View, agent: type, keywords: Keywords, own_clock: bool) -> None:
        self._view = view
        self._offered: NegmasOutcome | None = None
        self._answer: SAOResponse | None = None
        utility = utility_function(view.sheet)
        self._mechanism = SAOMechanism(
            outcome_space=utility.outcome_space, n_steps=view.board.last_round + 1, sync_calls=True
        )

        def relay(_: object, state: SAOState, dest: str | None = None) -> SAOResponse:
            return _carry_on(self._offered)

        def answer(negotiator: Any, state: SAOState, *args: object, **more: object) -> SAOResponse:
            if not own_clock:
                state.relative_time = view.board.elapsed(view.seat, view.round)
            self._answer = response = agent.__call__(negotiator, state, *args, **more)
            # Only zopa's rules end the negotiation: an acceptance may not be enough to close it.
            accepted = response.response == ResponseType.ACCEPT_OFFER
            return _carry_on(self._offered if accepted else response.outcome)

        self._mechanism.add(type("StandIn", (SAONegotiator,), {"__call__": relay})())
        seated = type(agent.__name__, (agent,), {"__call__": answer})(**keywords)
        if not self._mechanism.add(seated, preferences=utility):
            raise InputError("it refused to join the negotiation")

    def move(self) -> Move:
        view, offer = self._view, self._on_the_table()
        self._offered = offer and tuple(map(str, view.space.indices(offer.deal)))
        self._answer = None
        state = self._mechanism.step()
        if self._answer is None:
            raise InputError(f"NegMAS did not let it move: {state.error_details}")
        return self._translate(self._answer, offer)

    def _on_the_table(self) -> Offer | None:
        """The offer that it is asked about: the best supported of the others', then the newest."""
        view = self._view
        theirs = [offer for offer in reversed(view.offers) if view.seat not in offer.supporters]
        return max(theirs, key=lambda offer: len(offer.supporters), default=None)

    def _translate(self, answer: SAOResponse, offer: Offer | None) -> Move:
        view = self._view
        if answer.response in (ResponseType.END_NEGOTIATION, ResponseType.LEAVE):
            return view.walk()
        if answer.response == ResponseType.ACCEPT_OFFER:
            return view.accept(offer) if offer else view.wait()
        if answer.outcome is not None and "propose" in view.actions:
            deal = view.space.number(map(int, answer.outcome))
            if view.space.allows(deal):
                return view.propose(deal)
            # NegMAS knows of no forbidden outcome, so a legal one of the same worth stands in.
            if view.sheet.best >= 0:
                return view.propose(bids(view.sheet).cheapest(view.surplus(deal), {0: deal}))
        return view.reject(offer) if offer else view.wait()


def _carry_on(outcome: NegmasOutcome | None) -> SAOResponse:
    """NegMAS ends a negotiation at a turn with no offer, unless something is said."""
    return SAOResponse(ResponseType.REJECT_OFFER, outcome, None if outcome else {"text": "pass"})
