"""Everything that can sit at the table, behind one interface."""

from zopa.seats.agent import (
    REFERENCE_MARK,
    Agent,
    AgentSource,
    Recipe,
    resolve_agent,
    restore_agent,
    seat_agents,
)
from zopa.seats.loading import installed
from zopa.seats.players import (
    AnyPlayer,
    Identity,
    Remote,
    RemoteSeat,
    Scripted,
    SeatKind,
    Strategy,
    play_scripts,
    take_seats,
)
from zopa.seats.spec import Versions, stored_style
from zopa.seats.talking import hear
