"""Words of other languages, which the rules would misread as English."""

import re

from zopa.talk.english.cues import Sentence
from zopa.talk.english.words import word_set

# The denials and small words of bargaining in other languages, without those that English shares.
_SMALL_WORDS = word_set(
    """pas je veux peux trop mais c'est vous nein nicht kein keine ich ist aber zu und pero puedo
    quiero tengo demasiado muy que es não nao muito posso troppo sono niet geen ik maar nie inte
    ikke tidak"""
)
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f]{2}")


def is_foreign(sentences: list[Sentence]) -> bool:
    """The game's own names may be in any language."""
    for sentence in sentences:
        words = sentence.words
        if not (_SMALL_WORDS.isdisjoint(words) and "".join(words).isascii()):
            named = {at for cue in sentence.cues for at in range(cue.start, cue.end)}
            others = (word for at, word in enumerate(words) if at not in named)
            if any(word in _SMALL_WORDS or _OTHER_SCRIPT.search(word) for word in others):
                return True
    return False
