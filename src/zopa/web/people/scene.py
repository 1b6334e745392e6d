"""The state that a participant's page is sent on each change, built from their view alone."""

import time
from typing import Literal, NotRequired, TypedDict

from zopa.game import Deal
from zopa.protocol import Action, Event, Offer, PassRule, Phase, View, thread_of
from zopa.study.people import People
from zopa.web.people.live_episode import LiveEpisode, Visitor
from zopa.web.people.lobby import Lobby
from zopa.web.people.shown_deals import ShownDeal, amount, shown_deal

Stage = Literal["arrived", "queued", "briefing", "waiting", "playing", "over"]


class ShownEvent(TypedDict):
    """`to` is the rival to whom a market's hub made the move."""

    seat: int
    to: int | None
    round: int
    action: Action
    offer: str | None
    deal: ShownDeal | None
    message: str | None


class StillNeeded(TypedDict):
    """An offer passes once all of `seats` accept it, and `more` of those `among` the rest."""

    seats: list[int]
    more: int
    among: list[int]


class ShownOffer(TypedDict):
    """`closes` is true if this seat's acceptance would make the offer the deal."""

    id: str
    proposer: int | None
    deal: ShownDeal
    supporters: list[int]
    refusers: list[int]
    closes: bool
    needs: StillNeeded


class BoardState(TypedDict):
    """`turn` counts the moves made. `answerable` is true if an offer made now could still pass.

    `gone` has the seat of each person whose page is closed, and for how many seconds. Another
    seat's clock is sent only then, since it would show that the seat is a person's. `answering` is
    the rival whose thread it is, for a market's hub.
    """

    turn: int
    round: int
    phase: Phase
    mover: int
    answering: int | None
    yours: bool
    last_turn: bool
    answerable: bool
    seconds_left: float | None
    gone: list[tuple[int, float]]
    paused: bool
    actions: tuple[Action, ...]
    offers: list[ShownOffer]
    events: list[ShownEvent]


class Closing(TypedDict):
    """`how` is a key of `ENDINGS` in endings.js. Once it is `final`, it will not change.

    `payoff` is the size of the seat's gain or loss after its discount, if delay has changed it.
    """

    how: str
    final: bool
    again: bool
    deal: ShownDeal | None
    binds: bool
    payoff: str | None
    questions: bool
    debrief: bool
    code: str | None
    url: str | None


class Scene(TypedDict):
    stage: Stage
    table: NotRequired[int | None]
    held: NotRequired[bool]
    missing: NotRequired[int]
    play: NotRequired[BoardState]
    closing: NotRequired[Closing]


def scene(visitor: Visitor, lobby: Lobby) -> Scene:
    visit, held = visitor.visit, lobby.links.held
    if visit.departure:  # someone else may be playing their seat
        return {"stage": "over", "closing": _closing(visitor, lobby)}
    if visitor.table is None:
        return {"stage": "queued" if visit.ready else "arrived", "held": held}
    live, number = visitor.table, visitor.table.number
    if not visit.ready:
        return {"stage": "briefing", "table": number}
    if not live.started:
        missing = len(live.people) - sum(each.can_begin for each in live.holders.values())
        return {"stage": "waiting", "table": number, "held": held, "missing": missing}
    if not visitor.is_done:
        return {"stage": "playing", "table": number, "play": _play(visitor)}
    closing = _closing(visitor, lobby)
    return {"stage": "over", "table": number, "play": _play(visitor), "closing": closing}


def how_it_ended(live: LiveEpisode) -> str | None:
    """The episode's status, with the ways in which a final vote can fail told apart."""
    table = live.public.table
    if live.is_unknown:
        return "unknown"
    if table.status == "deadline" and table.board.phase in ("ballot", "vote"):
        return "voted_down" if table.board.ballot else "no_ballot"
    return table.status


def has_questions(visitor: Visitor, people: People) -> bool:
    excused = visitor.visit.departure or visitor.dropped_out
    return bool(people.questions) and visitor.visit.answers is None and not excused


def has_debrief(visitor: Visitor, people: People) -> bool:
    """The debrief waits for the closing questions, since it would influence their answers."""
    known = visitor.visit.started and visitor.live.public.table.status is not None
    return people.debrief != "none" and bool(known) and not has_questions(visitor, people)


def _closing(visitor: Visitor, lobby: Lobby) -> Closing:
    departure, people = visitor.visit.departure, lobby.people
    how = departure or ("gave_up" if visitor.dropped_out else how_it_ended(visitor.live) or "out")
    deal = None if departure else visitor.live.public.table.deal
    binds = deal is not None and visitor.visit.seat in visitor.live.public.table.board.present
    if binds and visitor.live.game.threads:
        deal = visitor.view.board.history[-1].deal  # which knows its thread
    elif not departure and not visitor.dropped_out and visitor.is_rival:
        left = len(visitor.view.board.present) < 2
        how, deal = "walked" if left else "outbid" if deal is not None else how, None
    questions = has_questions(visitor, people)
    earned = departure == "unmatched" if departure else not (questions or visitor.dropped_out)
    return {
        "how": how,
        "final": bool(departure) or visitor.live.public.over,
        "again": lobby.visits.can_try_again(visitor),
        "deal": None if deal is None else _shown(visitor.view, deal),  # they may have had no seat
        "binds": binds,
        "payoff": _payoff(visitor.view, deal) if deal is not None and binds else None,
        "questions": questions,
        "debrief": has_debrief(visitor, people),
        "code": people.completion_code if earned else None,
        "url": people.completion_url if earned else None,
    }


def _payoff(view: View, deal: Deal) -> str | None:
    kept = view.discount**view.round
    return amount(abs(view.surplus(deal)) * kept) if kept < 1 else None


def _play(holder: Visitor) -> BoardState:
    live, view = holder.live, holder.view
    board, turn = view.board, live.turn_of(holder)
    seats = {each: holder.seat_in_view(each.visit.seat) for each in live.gone()}
    gone = {each: seat for each, seat in seats.items() if each is not holder and seat is not None}
    mover = holder.seat_in_view(live.public.seat)
    clock = turn or next(filter(None, map(live.turn_of, gone)), None)
    later = board.yet_to_move(board.round, view.seat) if turn else ()
    return {
        "turn": holder.turns_seen,
        "round": board.round,
        "phase": board.phase,
        "mover": 1 - view.seat if mover is None else mover,
        "answering": None if view.rules.market is None else view.counterpart,
        "yours": turn is not None,
        "last_turn": not view.turns_left,
        "answerable": board.passes({view.seat, *later}),
        "seconds_left": clock.deadline - time.monotonic() if clock and clock.deadline else None,
        "gone": [(seat, each.presence.seconds_gone) for each, seat in gone.items()],
        "paused": live.paused,
        "actions": view.actions,
        "offers": [_offer(view, offer) for offer in view.offers],
        "events": [_event(view, event) for event in board.history],
    }


def _event(view: View, event: Event) -> ShownEvent:
    return {
        "seat": event.seat,
        "to": thread_of(event) if event.seat == view.rules.market else None,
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
        "deal": shown_deal(view.sheet_for(offer.deal), offer.deal),
        "supporters": sorted(offer.supporters),
        "refusers": sorted(offer.refusers),
        "closes": view.board.passes(offer.supporters | {view.seat}),
        "needs": _still_needed(view.board.pass_rule, offer.supporters),
    }


def _still_needed(rule: PassRule, supporters: frozenset[int]) -> StillNeeded:
    others, short = rule.present - supporters, rule.needed - len(rule.present & supporters)
    seats = others if short >= len(others) else others & rule.vetoes
    more = max(0, short - len(seats))
    return {"seats": sorted(seats), "more": more, "among": sorted(others - seats) if more else []}


def _shown(view: View, deal: Deal | None) -> ShownDeal | None:
    return None if deal is None else shown_deal(view.sheet_for(deal), deal)
