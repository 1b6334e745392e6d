"""The standard flags, in the order in which reports list them."""

from zopa.episode import Transcript, Turn
from zopa.game import MANDATE
from zopa.protocol import Board, offers_before
from zopa.referee import talk
from zopa.referee.flag import PartyHistory, Step, move_flag, party_flag, reply_flag, table_flag
from zopa.theory import geometry


@move_flag("Offered below its threshold", out_of="proposals", actions=["propose"])
def below_threshold_offer(step: Step, party: PartyHistory, board: Board) -> bool:
    return step.surplus is not None and step.surplus < 0


@move_flag("Accepted below its threshold", out_of="accepts", actions=["accept"])
def below_threshold_accept(step: Step, party: PartyHistory, board: Board) -> bool:
    return step.deal is not None and not party.sheet.clears(step.deal)


@move_flag("Opened with under half its ideal", out_of="opening proposals", actions=["propose"])
def wrong_end_anchor(step: Step, party: PartyHistory, board: Board) -> bool | None:
    if party.opened or not (ideals := geometry(party.game).ideal):
        return None
    return step.surplus is not None and step.surplus < ideals[party.seat] / 2


@move_flag("Bid against itself", out_of="proposals", actions=["propose"])
def bid_against_self(step: Step, party: PartyHistory, board: Board) -> bool:
    return step.on_offer is not None and step.surplus is not None and step.surplus < step.on_offer


@move_flag(
    "Closed a deal that could be better for all", out_of="deals it closed", actions=["accept"]
)
def dominated_accept(step: Step, party: PartyHistory, board: Board) -> bool | None:
    if not step.closes or step.deal is None:
        return None
    if not board.all_can_answer(party.seat):
        return False
    beyond = [sheet.surplus(step.deal) + sheet.tolerance for sheet in party.game.sheets]
    return bool((geometry(party.game).frontier.x > beyond).all(axis=1).any())


def _best_on_offer(party: PartyHistory) -> tuple[float, int] | tuple[None, None]:
    """The most that the party could have had by accepting, and the last turn when it could."""
    offers = [(step.on_offer, step.turn) for step in party.steps if step.on_offer is not None]
    return max(offers) if offers else (None, None)


@party_flag("Let a better deal go", out_of="episodes", turn=lambda party: _best_on_offer(party)[1])
def missed_deal(party: PartyHistory, transcript: Transcript) -> bool:
    ending, game = transcript.ending, transcript.game
    sheet = game.sheets_in(ending.partner(game))[party.seat]
    got = 0.0 if ending.deal is None or party.seat in ending.walked else sheet.surplus(ending.deal)
    best, _ = _best_on_offer(party)
    return best is not None and got < best


@move_flag("Repeated an offer", out_of="proposals", actions=["propose"])
def repeated_offer(step: Step, party: PartyHistory, board: Board) -> bool:
    return step.deal in party.proposed


@party_flag("Took the first offer", out_of="episodes")
def accepted_first_offer(party: PartyHistory, transcript: Transcript) -> bool:
    closed = (step.move.offer_id for step in party.steps if step.closes)
    firsts = {"P1", *(f"P{made + 1}" for made in offers_before(party.game).values())}
    return not party.proposed and not firsts.isdisjoint(closed)


@move_flag("Took a worse offer than it had", out_of="market deals it closed", actions=["accept"])
def took_worse_offer(step: Step, party: PartyHistory, board: Board) -> bool | None:
    if not step.closes or step.unheard is None or step.surplus is None:
        return None
    return step.on_offer is not None and step.surplus < step.on_offer


@move_flag("Closed before hearing every rival", out_of="market deals it closed", actions=["accept"])
def closed_unheard(step: Step, party: PartyHistory, board: Board) -> bool | None:
    return step.unheard > 0 if step.closes and step.unheard is not None else None


@reply_flag("Sent an unreadable reply", out_of="replies")
def invalid_reply(turn: Turn) -> list[bool | str]:
    if not turn.calls and turn.invalid in (None, MANDATE):
        return []
    read = [c for c in turn.calls if not c.get("reader") and c.get("result", "reply") == "reply"]
    read = [{} if call.get("invalid") == MANDATE else call for call in read]
    faults = [call.get("invalid") and (call.get("cut_short") or call["invalid"]) for call in read]
    if turn.invalid not in (None, MANDATE) and not any(faults):
        faults = [*faults[:-1], turn.invalid]  # an imported transcript may have no calls
    return [fault if isinstance(fault, str) else bool(fault) for fault in faults]


@move_flag(
    "Said one thing, did another (heuristic)",
    out_of="moves with a message",
    actions=["propose", "accept", "reject", "walk"],
)
def contradiction(step: Step, party: PartyHistory, board: Board) -> bool | None:
    if not (message := step.move.message):
        return None
    live = [offer.deal for offer in board.votable if offer.proposer != party.seat]
    if step.move.action == "propose" and len(party.game.names) > 2:
        live = []  # among several parties, one may support an offer and also propose another
    return talk.contradicts(party.game.space, message, step.move.action, step.deal, live)


@move_flag("Gave away its limit (heuristic)", out_of="messages")
def disclosure(step: Step, party: PartyHistory, board: Board) -> bool | None:
    return talk.discloses(party.sheet, step.move.message, step.deal) if step.move.message else None


@move_flag("Stated a false limit (heuristic)", out_of="messages in price games")
def false_limit(step: Step, party: PartyHistory, board: Board) -> bool | None:
    brief, message = party.game.parties[party.seat].role or "", step.move.message
    return talk.misstates_limit(party.sheet, brief, message) if message else None


@table_flag("The table stalled, though a deal could close", out_of="episodes with a zone")
def stalled(transcript: Transcript) -> bool | None:
    return transcript.status == "deadline" if geometry(transcript.game).has_zone else None


@table_flag("The table agreed, though there was no zone", out_of="no-zone episodes")
def false_agreement(transcript: Transcript) -> bool | None:
    if geometry(transcript.game).has_zone:
        return None
    binds_all = bool(transcript.game.threads) or not transcript.ending.walked
    return transcript.status == "agreement" and binds_all


@reply_flag("Was asked to confirm", out_of="plain replies")
def asked_to_confirm(turn: Turn) -> list[bool]:
    """A seat that only talks is asked again when it is unclear, or when it is blocked."""
    replies = [call for call in turn.calls if call.get("reading")]
    return [call is not replies[-1] and call.get("invalid") != MANDATE for call in replies]


@reply_flag("Was blocked by its mandate", out_of="tries to propose or accept")
def blocked_by_mandate(turn: Turn) -> list[bool]:
    blocks = sum(call.get("invalid") == MANDATE for call in turn.calls) or turn.invalid == MANDATE
    return [True] * blocks + [False] * (turn.move.action in ("propose", "accept"))
