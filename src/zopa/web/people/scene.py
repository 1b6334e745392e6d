"""What a seat's page is told as play goes on. It is made from the seat's view and its visit."""

import time
from typing import Literal, NotRequired, TypedDict

from zopa.game import Deal
from zopa.protocol import Action, Event, Offer, Phase, View
from zopa.study.people import People
from zopa.web.people.sitting import Guest
from zopa.web.people.wording import ShownDeal, shown_deal

Stage = Literal["briefing", "waiting", "playing", "over"]


class ShownEvent(TypedDict):
    seat: int
    round: int
    action: Action
    offer: str | None
    deal: ShownDeal | None
    message: str | None


class ShownOffer(TypedDict):
    """`closes` says that this seat's support would make it the deal."""

    id: str
    proposer: int | None
    deal: ShownDeal
    supporters: list[int]
    refusers: list[int]
    closes: bool


class Play(TypedDict):
    """`turn` counts the moves made. `answerable`: an offer made now could still pass."""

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
    """`how` is the episode's status, a `Departure`, `gave_up`, or `out` while others play on."""

    how: str
    deal: ShownDeal | None
    binds: bool
    questions: bool
    debrief: bool
    code: str | None
    url: str | None


class Scene(TypedDict):
    stage: Stage
    missing: NotRequired[int]
    play: NotRequired[Play]
    closing: NotRequired[Closing]


def scene(guest: Guest, people: People) -> Scene:
    visit, sitting = guest.visit, guest.sitting
    if visit.departure:  # the game is another person's now
        return {"stage": "over", "closing": _closing(guest, people, visit.departure)}
    if not visit.ready:
        return {"stage": "briefing"}
    if not sitting.started:
        missing = sum(not (each.visit.ready and each.pages) for each in sitting.guests.values())
        return {"stage": "waiting", "missing": missing}
    if not guest.is_done:
        return {"stage": "playing", "play": _play(guest)}
    public = sitting.public
    how = "gave_up" if guest.gave_up else "unknown" if public.failure else public.table.status
    return {"stage": "over", "play": _play(guest), "closing": _closing(guest, people, how or "out")}


def has_questions(guest: Guest, people: People) -> bool:
    visit = guest.visit
    return (
        bool(people.questions) and visit.answers is None and not (visit.departure or guest.gave_up)
    )


def has_debrief(guest: Guest, people: People) -> bool:
    """It comes after the questions, whose answers it would colour."""
    known = guest.sitting.public.table.status is not None and not guest.visit.departure
    return people.debrief != "none" and known and not has_questions(guest, people)


def _closing(guest: Guest, people: People, how: str) -> Closing:
    deal = None if guest.visit.departure else guest.sitting.public.table.deal
    view, questions = guest.view, has_questions(guest, people)
    complete = not (questions or guest.gave_up)
    return {
        "how": how,
        "deal": _shown(view, deal),
        "binds": deal is not None and view.seat in view.board.present,
        "questions": questions,
        "debrief": has_debrief(guest, people),
        "code": people.completion_code if complete else None,
        "url": people.completion_url if complete else None,
    }


def _play(guest: Guest) -> Play:
    sitting, view = guest.sitting, guest.view
    board, turn = view.board, sitting.turn_of(guest)
    later = board.yet_to_move(board.round, view.seat) if turn else ()
    return {
        "turn": len(sitting.public.turns),
        "round": board.round,
        "phase": board.phase,
        "mover": sitting.public.seat,
        "yours": turn is not None,
        "last_turn": not view.turns_left,
        "answerable": board.passes({view.seat, *later}),
        "seconds_left": turn.deadline - time.monotonic() if turn and turn.deadline else None,
        "paused": sitting.paused,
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
