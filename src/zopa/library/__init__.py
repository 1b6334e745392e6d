"""Built-in games and studies, the generators, and finding games however they are named."""

from zopa.library.generators import GENERATORS, MAX_FAMILIES, generate
from zopa.library.sources import (
    GAME_ENTRY,
    GAMES,
    STUDIES,
    GameSource,
    card_games,
    draw_games,
    load_game,
    load_template,
    parse_games,
    parse_templates,
    resolve_game,
)
