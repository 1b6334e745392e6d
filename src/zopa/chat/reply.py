"""From a model's reply to a legal move."""

import json
from typing import NamedTuple

from zopa.chat.extract import find_object, unquoted_deal
from zopa.chat.reasoning import without_reasoning
from zopa.chat.style import Style
from zopa.document import Entries, Node, fold, listing
from zopa.errors import Illegal
from zopa.game import Deal, check_mandate
from zopa.protocol import Move, View

_USUAL = Style()


class ParsedReply(NamedTuple):
    """`invalid` is the fault for which the turn was forfeited."""

    move: Move
    scratchpad: str | None = None
    invalid: str | None = None


def read_reply(
    text: str, view: View, style: Style = _USUAL, truncated: bool = False
) -> ParsedReply:
    """Raises `Illegal`, with a message that names the fault and the legal values."""
    fields = find_object(text, truncated)
    action = fold(_text(fields.get("action")) or "")
    if action in ("", "propose", "accept"):
        fields["deal"] = unquoted_deal(fields.get("deal"))
    if not action:
        _check_nothing_is_meant(fields, view)
    if not style.verbatim and (message := _text(fields.get("message"))):
        fields["message"] = without_reasoning(message)
    reading = _reading(action or "none", fields, view)
    check_move(reading.move, view, style.mandate)
    return reading


def check_move(move: Move, view: View, mandate: float | None) -> None:
    """Raises `Illegal` if a legal move would support a deal that the seat's mandate rules out."""
    supports = mandate is not None and move.action in ("propose", "accept")
    if supports and (deal := view.board.deal_of(move)) is not None:
        check_mandate(view.sheet_for(deal), view.space.indices(deal), mandate or 0)


def _check_nothing_is_meant(fields: dict[str, object], view: View) -> None:
    terms = _terms(fields.get("deal"))
    has_deal = terms is None or any(terms.values())
    if has_deal or (_text(fields.get("offer_id")) or "").strip():
        given = "a deal" if has_deal else "an offer_id"
        raise Illegal(
            "no_action", f'it gives {given} but no "action" (possible: {listing(view.actions)})'
        )


def _reading(action: str, fields: dict[str, object], view: View) -> ParsedReply:
    offer_id = None
    if action in ("accept", "reject"):
        offer_id = (_text(fields.get("offer_id")) or "").strip().upper() or None
    action = view.board.check(action, offer_id)
    deal = None
    if action == "propose":
        deal = view.space.allowed(view.space.deal(_terms(fields.get("deal")) or {}))
    if action == "accept" and offer_id:
        _check_same_terms(fields.get("deal"), view, offer_id, view.board.live[offer_id].deal)
    message = _text(fields.get("message")) if view.rules.talk else None
    return ParsedReply(Move(action, deal, offer_id, message), _text(fields.get("scratchpad")))


def _text(value: object) -> str | None:
    if isinstance(value, str):  # JSON can spell half a surrogate pair, which nothing accepts
        return value.encode(errors="replace").decode() or None
    if value in (None, [], ()):
        return None
    node = Node(value, "")
    if not (node.is_mapping or node.is_list):
        return node.text()
    try:
        return Node(json.dumps(node.data(), ensure_ascii=False), "").text()
    except RecursionError:
        raise Illegal("bad_json", "it is nested too deeply") from None


def _terms(value: object) -> dict[str, str | None] | None:
    """The terms as text; None if the field holds something other than terms."""
    if isinstance(value, Entries):
        return {name.strip(): _text(term) for name, term in value}
    return None if _text(value) else {}


def _check_same_terms(value: object, view: View, offer_id: str, deal: Deal) -> None:
    terms, offered = _terms(value), view.space.indices(deal)
    try:
        chosen = view.space.choices(terms or {})
        if terms is not None and all(offered[issue] == index for issue, index in chosen.items()):
            return
    except Illegal:
        pass
    raise Illegal(
        "conflicting_deal",
        f"it accepts {offer_id} but gives other terms; to accept set deal to null, or else propose",
    )
