"""Words and money that the rules would misread as English, or as the game's own currency."""

import re

from zopa.game import DealSpace, Numeric
from zopa.talk.english.cues import Sentence
from zopa.talk.english.words import word_set

# The denials and small words of bargaining in other languages, without those that English shares.
_SMALL_WORDS = word_set(
    """pas je veux peux trop mais c'est vous nein nicht kein keine ich ist aber zu und pero puedo
    quiero tengo demasiado muy que es não nao muito posso troppo sono niet geen ik maar nie inte
    ikke tidak"""
)
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f]{2}")

_DOLLARS = r"\$|dollars?|bucks?"
_NAMES = {
    "usd": f"usd|{_DOLLARS}",
    "cad": f"cad|{_DOLLARS}",
    "aud": f"aud|{_DOLLARS}",
    "eur": "eur|€|euros?",
    "gbp": "gbp|£|pounds?|quid",
    "jpy": "jpy|¥|yen",
    "cny": "cny|¥|yuan|rmb",
    "inr": "inr|₹|rupees?",
    "chf": "chf|francs?",
    "mxn": r"mxn|\$|pesos?",
}
_ANY = "|".join(_NAMES.values())
_BY_A_FIGURE = re.compile(rf"(?<![a-z])({_ANY}) ?(?=[0-9])|[0-9]k? ?({_ANY})(?![a-z0-9])")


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


class Currencies:
    """Those that a game's units name. A game that names none takes any."""

    def __init__(self, space: DealSpace) -> None:
        units = (x.unit.lower() for x in space.issues if isinstance(x, Numeric) and x.unit)
        words = [word for unit in units for word in re.findall(r"[a-z]+|\S", unit)]
        own = [names for names in _NAMES.values() if any(re.fullmatch(names, w) for w in words)]
        self._own = re.compile("|".join(own)) if own else None

    def has_another(self, text: str) -> bool:
        named = (before or after for before, after in _BY_A_FIGURE.findall(text.lower()))
        return self._own is not None and not all(map(self._own.fullmatch, named))
