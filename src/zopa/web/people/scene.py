"""The state that a participant's page is sent on each change, built from their view alone."""

import time
from typing import Literal, NotRequired, TypedDict

from zopa.game import Deal
from zopa.protocol import Action, Event, Offer, Phase, View
from zopa.study.people import People
from zopa.web.people.live_episode import SeatHolder
from zopa.web.people.shown_deals import ShownDeal, amount, shown_deal

Stage = Literal["briefing", "waiting", "playing", "over"]


class ShownEvent(TypedDict):
    seat: int
    round: int
    action: Action
    offer: str | None
    deal: ShownDeal | None
    message: str | None


class ShownOffer(TypedDict):
    """`closes` is true if this seat's acceptance would make the offer the deal."""

    id: str
    proposer: int | None
    deal: ShownDeal
    supporters: list[int]
    refusers: list[int]
    closes: bool


class BoardState(TypedDict):
    """`turn` counts the moves made. `answerable` is true if an offer made now could still pass."""

    turn: int
    round: int
    phase: Phase
    mover: int
    yours: bool
    last_turn: bool
    answerable: bool
    seconds_left: float | None
    paused: bool
    actions: tuple[Action, ...]
    offers: list[ShownOffer]
    events: list[ShownEvent]


class Closing(TypedDict):
    """`how` is the episode's status, a `Departure`, `gave_up`, or `out` while others play on.

    `payoff` is the size of the seat's gain or loss after its discount, if delay has changed it.
    """

    how: str
    deal: ShownDeal | None
    binds: bool
    payoff: str | None
    questions: bool
    debrief: bool
    code: str | None
    url: str | None


class Scene(TypedDict):
    stage: Stage
    missing: NotRequired[int]
    play: NotRequired[BoardState]
    closing: NotRequired[Closing]


def scene(holder: SeatHolder, people: People) -> Scene:
    visit, live = holder.visit, holder.live
    if visit.departure:  # they gave the seat up, and someone else may be playing it
        return {"stage": "over", "closing": _closing(holder, people, visit.departure)}
    if not visit.ready:
        return {"stage": "briefing"}
    if not live.started:
        missing = sum(not (each.visit.ready and each.pages) for each in live.holders.values())
        return {"stage": "waiting", "missing": missing}
    if not holder.is_done:
        return {"stage": "playing", "play": _play(holder)}
    public = live.public
    how = "gave_up" if holder.gave_up else "unknown" if public.failure else public.table.status
    return {
        "stage": "over",
        "play": _play(holder),
        "closing": _closing(holder, people, how or "out"),
    }


def has_questions(holder: SeatHolder, people: People) -> bool:
    visit = holder.visit
    return (
        bool(people.questions) and visit.answers is None and not (visit.departure or holder.gave_up)
    )


def has_debrief(holder: SeatHolder, people: People) -> bool:
    """The debrief waits for the closing questions, since it would influence their answers."""
    known = holder.live.public.table.status is not None and not holder.visit.departure
    return people.debrief != "none" and known and not has_questions(holder, people)


def _closing(holder: SeatHolder, people: People, how: str) -> Closing:
    deal = None if holder.visit.departure else holder.live.public.table.deal
    view, questions = holder.view, has_questions(holder, people)
    binds, kept = deal is not None and view.seat in view.board.present, view.discount**view.round
    payoff = abs(view.surplus(deal)) * kept if deal is not None and binds and kept < 1 else None
    complete = not (questions or holder.gave_up)
    return {
        "how": how,
        "deal": _shown(view, deal),
        "binds": binds,
        "payoff": None if payoff is None else amount(payoff),
        "questions": questions,
        "debrief": has_debrief(holder, people),
        "code": people.completion_code if complete else None,
        "url": people.completion_url if complete else None,
    }


def _play(holder: SeatHolder) -> BoardState:
    live, view = holder.live, holder.view
    board, turn = view.board, live.turn_of(holder)
    later = board.yet_to_move(board.round, view.seat) if turn else ()
    return {
        "turn": len(live.public.turns),
        "round": board.round,
        "phase": board.phase,
        "mover": live.public.seat,
        "yours": turn is not None,
        "last_turn": not view.turns_left,
        "answerable": board.passes({view.seat, *later}),
        "seconds_left": turn.deadline - time.monotonic() if turn and turn.deadline else None,
        "paused": live.paused,
        "actions": view.actions,
        "offers": [_offer(view, offer) for offer in view.offers],
        "events": [_event(view, event) for event in board.history],
    }


def _event(view: View, event: Event) -> ShownEvent:
    return {
        "seat": event.seat,
        "round": event.round,
        "action": event.action,
        "offer": event.offer_id,
        "deal": _shown(view, event.deal) if event.action == "propose" else None,
        "message": event.message,
    }


def _offer(view: View, offer: Offer) -> ShownOffer:
    return {
        "id": offer.id,
        "proposer": offer.proposer,
        "deal": shown_deal(view.sheet, offer.deal),
        "supporters": sorted(offer.supporters),
        "refusers": sorted(offer.refusers),
        "closes": view.board.passes(offer.supporters | {view.seat}),
    }


def _shown(view: View, deal: Deal | None) -> ShownDeal | None:
    return None if deal is None else shown_deal(view.sheet, deal)
