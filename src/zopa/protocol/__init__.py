"""The rules of play, written once, and what a seat may see of a negotiation."""

from zopa.protocol.board import Board, PassRule, Phase, pass_rule
from zopa.protocol.market import Market, new_table, offers_before, thread_of
from zopa.protocol.moves import ACTIONS, Action, Event, Move, Offer, from_fields
from zopa.protocol.table import Table
from zopa.protocol.view import (
    PrivateView,
    View,
    clone_view,
    seat_views,
    thread_views,
    view_before_play,
)
