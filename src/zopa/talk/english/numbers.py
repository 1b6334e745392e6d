"""Numbers as people write them: 1,250.50, 3k, 2.5 million, twelve hundred and fifty."""

import re
from decimal import Decimal

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(_ONES.split())}
_SMALL |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)} | {"fourty": 40}
SCALES = {"hundred": 100, "k": 10**3, "thousand": 10**3, "grand": 10**3}
SCALES |= {"million": 10**6, "mil": 10**6, "billion": 10**9}
NUMBER_WORDS = frozenset(_SMALL) | frozenset(SCALES)

_PLAIN = re.compile(r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,6}|[0-9]{0,24})(?:\.[0-9]{1,12})?")
_THE = ("the", "that", "your", "extra", "last", "another")  # "that hundred and fifty"
_LONGEST = 12  # words in one number


def amount(word: str) -> Decimal | None:
    """None for digits that are no plain number, such as 4:30, 1/2 or 1.200,50."""
    return Decimal(word.replace(",", "")) if _PLAIN.fullmatch(word) else None


def is_figure(word: str) -> bool:
    return word[0] in "0123456789."


def in_digits(words: list[str]) -> list[str]:
    """The same words, with each number that is partly or wholly spelt out as one figure."""
    written, at = [], 0
    while at < len(words):
        word, scaled = words[at], at + 1 < len(words) and words[at + 1] in SCALES
        if word in _SMALL:
            first: Decimal | None = Decimal(_SMALL[word])
        elif (scaled and word == "a") or (word in _THE and words[at + 1 : at + 2] == ["hundred"]):
            first = Decimal(1)
            written += [word] * (word != "a")
        else:
            first = amount(word) if scaled and is_figure(word) else None
        if first is None:
            written.append(word)
            at += 1
        else:
            value, length = _spelt(first, words[at + 1 : at + _LONGEST])
            follows = word in _SMALL and at and words[at - 1] in _SMALL
            if follows and 5 <= Decimal(written[-1]) < 100:  # "ten-five" is 10,500
                value = Decimal(written.pop()) * 1000 + value * (100 if value < 10 else 1)
            written.append(f"{value.normalize():f}")
            at += 1 + length
    return written


def _spelt(first: Decimal, following: list[str]) -> tuple[Decimal, int]:
    """The number that begins with `first`, and how many more words it takes."""
    total, group, used = Decimal(0), first, 0
    room = 10 if first >= 20 and first % 10 == 0 else 0  # what is added must be less than this
    for at, word in enumerate(following):
        is_comma = total and following[at:][:3:2] == [",", "hundred"]
        if at == used and (is_comma or (word == "and" and room >= 100)):
            continue
        if word == "hundred" and 0 < group < 100:
            group, room = group * 100, 100
        elif SCALES.get(word, 0) > 100 and group:
            total, group, room = total + group * SCALES[word], Decimal(0), 1000
        elif word in _SMALL and _SMALL[word] < room:
            group, room = group + _SMALL[word], 10 if _SMALL[word] >= 20 else 0
        elif _SMALL.get(word, 0) >= 10 and 0 < group < 100 and not total:  # "sixteen fifty"
            group, room = group * 100 + _SMALL[word], 10 if _SMALL[word] >= 20 else 0
        else:
            break
        used = at + 1
    return total + group, used
