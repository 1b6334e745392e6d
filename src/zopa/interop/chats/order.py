"""Puts a chat's messages in the order in which they were sent. A log may have the newest first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from zopa.document import Node, quote, to_decimal
from zopa.errors import InputError
from zopa.interop.chats.keys import Keys, advice, first
from zopa.interop.chats.messages import Said

ORDER = ("turn", "order", "sequence", "seq")

_DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)[-/.](\d\d?)[-/.]\d")
_A_TIME = re.compile(r"\d{9,}(?:\.\d+)?|.{0,20}(?:\d:\d\d|\d[-/.]\d\d?[-/.]\d).{0,20}")
_NO_DATE = datetime(1904, 1, 1, tzinfo=UTC)
_HALF_A_DAY = 12 * 3600
_FIRST_EPOCH = 10**8  # a smaller number under a vague name such as `time` may be a duration
_AS_IT_STANDS = "or keep the file's order with --fields time=-"


def in_order(said: Sequence[Said], keys: Keys) -> Sequence[Said]:
    if len(said) < 2 or not any(each.fields for each in said):
        return said
    for count in () if "time" in keys.declared else ORDER:
        places = [to_decimal(x.fields[count].value) if count in x.fields else None for x in said]
        if None not in places and len(set(places)) == len(said):
            return sorted(said, key=lambda each: each.fields[count].decimal())
    column = next((name for name in keys.time if any(name in x.fields for x in said)), None)
    if column is None:
        if "time" not in keys.declared:
            for name in said[0].fields:
                _refuse_if_falling(name, said)
        elif keys.time:
            said[0].place.fail(f"no message has that time; {advice(said[0].fields, 'time')}")
        return said
    timed = [number for number, each in enumerate(said) if column in each.fields]
    times = [_time_of(said[number], column) for number in timed]
    orders = {_order(_seconds(times, day_first)) for day_first in _date_styles(times)}
    if len(orders) > 1:
        times[0].fail(
            f"the order depends on whether {quote(times[0].text())} has the day or the month first;"
            f" write the dates as 2024-03-04, {_AS_IT_STANDS}"
        )
    order = orders.pop()
    if order == tuple(range(len(timed))):
        return said
    _check_sure(times, column, order, keys)
    untimed = [each for each in said if column not in each.fields]
    if lost := next((x for x in untimed if x.text and "system" not in x.names), None):
        lost.place.fail(f"it has no {column}, and the others are out of order; give it one")
    return [*untimed, *(said[timed[at]] for at in order)]


def refuse_if_untimed(said: Sequence[Said], keys: Keys, page: Node) -> None:
    """For a `page` of a list from OpenAI's API, which does not say which way it runs."""
    if "time" not in keys.declared and not any(first(each.fields, keys.time) for each in said):
        page.fail(
            "OpenAI lists items newest first by default, and these have no times."
            " List them with order=asc, and give --fields time=-"
        )


def _refuse_if_falling(name: str, said: Sequence[Said]) -> None:
    """A key that is not known may hold the time, or some other date."""
    times = [each.fields[name] for each in said if name in each.fields]
    if len(times) == len(said) and all(_A_TIME.fullmatch(str(time.value)) for time in times):
        falls = False
        with suppress(InputError):
            styles = (_seconds(times, day_first) for day_first in _date_styles(times))
            falls = any(x[0] > x[-1] and x == sorted(x, reverse=True) for x in styles)
        if falls:
            times[0].fail(
                "this may be the time, with the newest message first. If so, name its key with"
                f" --fields time=KEY, {_AS_IT_STANDS}"
            )


def _time_of(said: Said, column: str) -> Node:
    time = said.fields[column]
    if column == "date" and "time" in said.fields:
        return time.holding(f"{time.text()} {said.fields['time'].text()}")
    return time


def _date_styles(times: Sequence[Node]) -> list[bool]:
    """Whether the day comes first: both answers, unless some date allows only one."""
    dates = [found for time in times if (found := _DAY_AND_MONTH.search(time.text()))]
    styles = [first for first in (False, True) if all(int(d[1 + first]) <= 12 for d in dates)]
    return styles if dates and styles else [False]


def _seconds(times: Sequence[Node], day_first: bool) -> list[float]:
    from dateutil import parser

    seconds = []
    for time in times:
        if (number := to_decimal(time.value)) is not None:
            seconds.append(float(number))
            continue
        text = time.text()
        try:
            moment = parser.parse(
                text,
                default=_NO_DATE,
                dayfirst=day_first and bool(_DAY_AND_MONTH.search(text)),
                tzinfos=lambda name, offset: offset or 0,
            )
            seconds.append(moment.timestamp())
        except (ValueError, OverflowError):
            time.fail(f"{quote(text)} is no time; write it as 2024-03-04 11:04, {_AS_IT_STANDS}")
    return seconds


def _order(seconds: Sequence[float]) -> tuple[int, ...]:
    """If the newest comes first, so it does among those that tie."""
    places = range(len(seconds))[:: -1 if seconds[0] > seconds[-1] else 1]
    return tuple(sorted(places, key=seconds.__getitem__))


def _check_sure(times: Sequence[Node], column: str, order: tuple[int, ...], keys: Keys) -> None:
    """A clock without a date starts again at noon or midnight, and a number may be a duration."""
    seconds = _seconds(times, day_first=False)
    reversed_only = order == tuple(range(len(order)))[::-1]
    if to_decimal(times[0].value) is not None:
        vague = column in ("time", "sent", "date", "at") and "time" not in keys.declared
        unsure = vague and max(seconds) < _FIRST_EPOCH
    else:
        undated = min(seconds) < _NO_DATE.timestamp() + 2 * _HALF_A_DAY
        unsure = undated and not (reversed_only and max(seconds) - min(seconds) < _HALF_A_DAY / 2)
    if unsure:
        times[0].fail(
            f"the messages are not in the order of {quote(column)}, which gives no date; write it"
            f" as 2024-03-04 11:04, {_AS_IT_STANDS}"
        )
