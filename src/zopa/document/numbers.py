"""Converts between text and exact numbers, without the rounding of floats."""

import re
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Real

DECIMAL = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
CURRENCY_SIGNS = "$€£¥₹"


def to_decimal(value: object) -> Decimal | None:
    """The finite number that `value` spells, or None. A float counts as its shortest spelling."""
    if isinstance(value, bool) or not isinstance(value, str | Real | Decimal):
        return None
    text = (show(value) if isinstance(value, Fraction) else str(value)).strip()
    try:
        return Decimal(text) if DECIMAL.fullmatch(text) else None
    except InvalidOperation:  # an exponent too long even for Decimal
        return None


def show(number: Fraction) -> str:
    """The exact decimal, or ten significant digits where there is none (as for a third)."""
    denominator = number.denominator
    if denominator == 1:
        return str(number.numerator)
    places = denominator.bit_length()
    scaled, rest = divmod(number.numerator * 10**places, denominator)
    if rest:
        return f"{float(number):.10g}"
    return f"{Decimal(f'{scaled}e-{places}'):f}".rstrip("0")


def plain(number: Fraction) -> int | float | str:
    """A decimal for JSON or YAML. It is text only where a float would lose digits."""
    if number.denominator == 1:
        return number.numerator
    return float(number) if Fraction(repr(float(number))) == number else show(number)


def usd(amount: Decimal) -> str:
    """Money as it is stored and printed in JSON."""
    return f"{amount.normalize():f}"
