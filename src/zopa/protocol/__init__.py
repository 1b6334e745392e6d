"""The rules of play, written once, and what a seat may see of a negotiation."""

from zopa.protocol.board import Board, Phase
from zopa.protocol.market import Market, MarketBoard, new_table, offers_before, thread_of
from zopa.protocol.moves import ACTIONS, Action, Event, Move, Offer
from zopa.protocol.pass_rule import PassRule, pass_rule
from zopa.protocol.private_view import PrivateView
from zopa.protocol.table import Table, TableStatus
from zopa.protocol.view import View, clone_view, seat_views, thread_views, view_before_play

__all__ = [
    "ACTIONS",
    "Action",
    "Board",
    "Event",
    "Market",
    "MarketBoard",
    "Move",
    "Offer",
    "PassRule",
    "Phase",
    "PrivateView",
    "Table",
    "TableStatus",
    "View",
    "clone_view",
    "new_table",
    "offers_before",
    "pass_rule",
    "seat_views",
    "thread_of",
    "thread_views",
    "view_before_play",
]
