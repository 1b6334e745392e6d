"""The rules of play, written once, and what a seat may see of a negotiation."""

from zopa.protocol.board import Board
from zopa.protocol.moves import ACTIONS, Event, Move, Offer, pack, proposal
from zopa.protocol.table import Table
from zopa.protocol.view import View

__all__ = ["ACTIONS", "Board", "Event", "Move", "Offer", "Table", "View", "pack", "proposal"]
