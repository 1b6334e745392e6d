"""What a seat can infer from its own sheet and the public moves, and what moves are then worth.

Against one opponent: `rival_sheets` guesses, `rival` learns and `duel` values. At a table of three
or more, `crowd_sheets`, `crowd` and `council` do the same.
"""
