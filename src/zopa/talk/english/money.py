"""The words for money."""

import re

from zopa.document.numbers import CURRENCY_SIGNS
from zopa.game import DealSpace, Numeric
from zopa.talk.english.words import word_set

_NAMES = """usd $ dollar dollars buck bucks; cad $ dollar dollars buck bucks; eur € euro euros;
    aud $ dollar dollars buck bucks; gbp £ pound pounds quid; jpy ¥ yen; cny ¥ yuan rmb;
    inr ₹ rupee rupees; chf franc francs; mxn $ peso pesos"""
_CURRENCIES = [word_set(names) for names in _NAMES.split(";")]
MONEY = frozenset(CURRENCY_SIGNS).union(*_CURRENCIES)
PRICE_NAMES = word_set("price rent salary cost wage pay amount bonus budget")
"""An issue with one of these in its name is a sum of money, unless its unit says otherwise."""

_ANY = "|".join(map(re.escape, sorted(MONEY, key=lambda word: (-len(word), word))))
_BY_A_FIGURE = re.compile(rf"(?<![a-z])({_ANY}) ?(?=[0-9])|[0-9]k? ?({_ANY})(?![a-z0-9])")


def names_another_currency(space: DealSpace, text: str) -> bool:
    """Whether a figure is in another currency than the game's. A game that names none takes any."""
    own = space.derive(_own_currency)
    named = (before or after for before, after in _BY_A_FIGURE.findall(text.lower()))
    return bool(own) and not own.issuperset(named)


def _own_currency(space: DealSpace) -> frozenset[str]:
    units = (x.unit.lower() for x in space.issues if isinstance(x, Numeric) and x.unit)
    words = {word for unit in units for word in re.findall(r"[a-z]+|\S", unit)}
    return frozenset[str]().union(*(names for names in _CURRENCIES if words.intersection(names)))
