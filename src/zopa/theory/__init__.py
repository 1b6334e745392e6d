"""What can be known of a game before anyone plays it."""

from zopa.theory.geometry import Geometry, MarketGeometry, geometry, outline
from zopa.theory.hindsight import hindsight, is_subgame_perfect, own_surplus, table_welfare
from zopa.theory.oracle import OfferMatrix, Valuation
from zopa.theory.surpluses import all_legal, all_surpluses
