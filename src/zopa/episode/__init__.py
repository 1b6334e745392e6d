"""One negotiation: played step by step, and the transcript that it leaves."""

from zopa.episode.episode import BLOCKED, Episode
from zopa.episode.transcript import (
    AFTER_THE_END,
    Ending,
    Failure,
    Transcript,
    Turn,
    apply_turn,
    ending_of,
    is_unread,
    last_round,
    origin_of,
    reading_of,
    replay,
    table_before_play,
)
from zopa.episode.transcript_file import ONLY_TALK, game_finder, parse_transcript, read_transcripts
