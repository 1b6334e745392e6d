"""Finding the one JSON object in a reply. Wrapping is tolerated; nothing is repaired."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

from zopa.chat.reasoning import end_of, markers, without_controls
from zopa.document import Bare, Entries, Node, fold
from zopa.errors import Illegal, InputError

KEYS = ("scratchpad", "message", "action", "deal", "offer_id")
_ANY_KEY = "|".join(KEYS)

# A brace in prose opens nothing, unless what follows it looks like the start of JSON.
_JSON_START = re.compile(
    rf"""(?:\[\s*)?\{{\s*(?:["'\u201c{{]|/[/*]|(?:{_ANY_KEY})\s*:)""", re.IGNORECASE
)
_FENCE = re.compile("```(?:json)?", re.IGNORECASE)
_NAMES_A_KEY = re.compile(rf"""\b(?:{_ANY_KEY})["'\u201d]?\s*:""", re.IGNORECASE)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_STRICT = json.JSONDecoder(parse_int=str, parse_constant=_no_constant)
_LENIENT = json.JSONDecoder(
    object_pairs_hook=Entries,
    parse_float=Bare,
    parse_int=Bare,
    parse_constant=_no_constant,
    strict=False,
)


def is_strict_json(text: str) -> bool:
    """Whether the whole reply is exactly one JSON value."""
    try:
        _STRICT.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def leaves_no_answer(text: str) -> bool:
    """Whether a reply holds nothing but reasoning, closed or not, and white space."""
    answer = _answer(text)
    return not answer.found and not without_controls("".join(answer.prose)).strip()


def find_object(text: str, truncated: bool) -> dict[str, object]:
    """The reply's fields, by their names in lower case."""
    answer = _answer(text)
    if not answer.found and answer.unfinished:
        raise Illegal("no_object", "its reasoning is never closed, so no JSON object follows it")
    fields = _fields(answer.found)
    # No list of markers is complete, and a reply that ran out of room was most likely reasoning.
    if truncated and (answer.unfinished or not answer.is_bare):
        raise Illegal("no_object", "its JSON object stands in unfinished text, and may be a draft")
    return fields


def unquoted_deal(deal: object) -> object:
    """A deal that was sent as a string of JSON, or else the value as it is."""
    if not isinstance(deal, str):
        return deal
    try:
        value = _LENIENT.decode(deal)
    except (ValueError, RecursionError):
        return deal
    if isinstance(value, Entries):
        _refuse_duplicates(value, "deal")
    return value if value is None or isinstance(value, Entries) else deal


@dataclass
class _Answer:
    """What lies outside a reply's reasoning. `found` has each object, or a broken one's fault."""

    found: list[Entries | str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    unfinished: bool = False

    @property
    def is_bare(self) -> bool:
        return not _FENCE.sub("", without_controls("".join(self.prose))).strip()


def _answer(text: str) -> _Answer:
    with suppress(ValueError, RecursionError):
        if _is_move(whole := _LENIENT.decode(text)):
            return _Answer([whole])
    answer, at, doubtful = _Answer(), 0, False
    start = -1
    while at < len(text):
        if start < at:
            start = bracket.start() if (bracket := _JSON_START.search(text, at)) else len(text)
        marker = next(markers(text, at, start), None)
        answer.prose.append(text[at : marker.start if marker else start])
        if marker is None:
            at = _closing(text, start)
            if (end := _take(text, start, at, answer)) is not None:
                answer, at = _Answer(), end
        elif marker.role == "opens":
            end, sure = end_of(marker, markers(text, marker.end))
            if end is None:
                answer.unfinished = True
                break
            at, doubtful = end, doubtful or not sure
        else:
            answer, at = _Answer() if marker.follows_reasoning else answer, marker.end
    # After a tag that was opened more often than closed, any words may be more reasoning.
    if doubtful and (answer.unfinished or not answer.is_bare):
        return _Answer(unfinished=True)
    return answer


def _take(text: str, start: int, end: int, answer: _Answer) -> int | None:
    """Adds the bracketed text to the answer. If reasoning ends inside it, gives that position."""
    piece = text[start:end]
    try:
        value = _LENIENT.decode(piece)
    except (ValueError, RecursionError) as error:
        if ends := [each.end for each in markers(text, start, end) if each.follows_reasoning]:
            return ends[-1]
        if _NAMES_A_KEY.search(piece):
            answer.found.append(str(error))
            return None
    else:
        if _is_move(value):
            answer.found.append(value)
            return None
    answer.prose.append(piece)
    return None


def _is_move(value: object) -> bool:
    return isinstance(value, Entries) and any(fold(key) in KEYS for key, _ in value)


def _fields(found: list[Entries | str]) -> dict[str, object]:
    objects = [each for each in found if isinstance(each, Entries)]
    if len(objects) > 1:
        raise Illegal("several_objects", f"it holds {len(objects)} JSON objects, not one")
    if faults := [each for each in found if isinstance(each, str)]:
        raise Illegal("bad_json", f"it is not valid JSON: {faults[0]}")
    if not objects:
        raise Illegal("no_object", f"it holds no JSON object with the keys {', '.join(KEYS)}")
    fields = {fold(key): value for key, value in objects[0]}
    if len(fields) < len(objects[0]):
        _refuse_duplicates(objects[0], "")
    if isinstance(deal := fields.get("deal"), Entries):
        _refuse_duplicates(deal, objects[0][list(fields).index("deal")][0].strip())
    return fields


def _refuse_duplicates(entries: Entries, path: str) -> None:
    if len({fold(key) for key, _ in entries}) < len(entries):
        try:
            Node(entries, "", path).items()
        except InputError as error:
            raise Illegal("bad_json", f"a key is given twice ({error})") from None


def _closing(text: str, start: int) -> int:
    """Where the bracket at `start` closes, or the end of the text."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            return token.end()
    return len(text)
