"""Issues, score sheets, deals and game files."""

from zopa.game.conditions import Clause, Condition, Indices, describe_clause
from zopa.game.deals import Deal, DealSpace, Terms
from zopa.game.game import MAX_PARTIES, Game, Party, Rules
from zopa.game.game_file import (
    GAME_FILE,
    MAX_OPTIONS,
    RULES,
    parse_deal,
    parse_game,
    parse_seat,
    parse_sheet,
    with_rules,
)
from zopa.game.issues import Issue, Listed, Numeric
from zopa.game.mandate import MANDATE, check_mandate, locate_terms
from zopa.game.mirror import mirror, mirror_deal
from zopa.game.ranges import GamePool, Template
from zopa.game.scoring import Floats, Interaction, Points
from zopa.game.sheet import Sheet
from zopa.game.writing import game_document, game_yaml
