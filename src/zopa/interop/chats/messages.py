"""One message of a log: who spoke, what was said aloud, and any price beside the words."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from zopa.chat.reasoning import without_reasoning
from zopa.document import Node, fold, quote, to_decimal
from zopa.interop.chats.keys import Fields, Keys, fields_of, first, plain_key, unnested

_LABEL = r"(?:^|(?<=[\s.!?]))[*#\[]{{0,3}}(?:{})s?[*\]]{{0,2}}:\**[ \t]*"
_THOUGHT = re.compile(
    _LABEL.format(
        "(?:Inner |Private |Internal )?(?:Thought|Thinking|Reasoning|Scratchpad|Monologue)"
        "|(?:Private|Internal) (?:Note|Plan|Strategy)|Note to self"
    ),
    re.IGNORECASE,
)
_ALOUD = re.compile(
    _LABEL.format(
        r"(?:Talk|Say|Speak|Speech|Message|Response|Reply|Utterance)(?: to \w+)?|(?P<action>Action)"
    ),
    re.IGNORECASE,
)
_ASIDE = re.compile(r"[*(\[](?:thinks|thinking|(?:note )?to (?:my)?self)\b[^*()\[\]]*+[*)\]]", re.I)
_PRICE_KEY = re.compile(
    r"price|offer|quote|bid|amount|discount|fee(?!d|l)|^total(cents|usd|due)?$|coupon"
)
_ARGUMENTS = ("arguments", "args", "input", "parameters")
_NO_OFFER_KEY = re.compile(r"min|max|floor|reserv|limit|list|target|cost|token|market|(?<!b)id$")

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AaPp]\.?[Mm]\.?)?"
_DATE = (
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|(?:[A-Z][a-z]{2,8},? )?(?:\d\d? [A-Z][a-z]{2,8}"
    r"|[A-Z][a-z]{2,8}\.? \d\d?)(?:,? \d{4})?)"
)
_TIME = rf"(?:{_DATE}(?:(?:,? |T| at ){_CLOCK}(?:Z|[-+]\d\d:?\d\d)?)?|{_CLOCK})"
_NAMED_LINE = re.compile(
    rf"\u200e?(?:[\[(]?(?P<time>{_TIME})[\])]?(?: [-|]|[,:])?\s+)?[*<]{{0,2}}"
    rf"(?P<name>[^\W\d][\w.']{{0,30}}(?: [\w.']{{1,30}}){{0,2}})[*>]{{0,2}}"
    rf"(?: [\[(](?P<after>{_TIME})[\])])?:\**(?:\s+|$)"
)
_NO_SPEAKER = re.compile(
    r"(?i:note|ps|p\.s\.|subject|re|to|from|cc|date|offer|total|terms)|.* [a-z].*"
)


class Said(NamedTuple):
    """A speaker may go by several `names`, such as a role and a party's.

    `fields` has its other keys, such as a time or a tool call.
    """

    names: tuple[str, ...]
    text: str
    place: Node
    fields: Mapping[str, Node] = {}


def said_in(message: Node, keys: Keys) -> Said:
    match message.value:  # nearly every message is just this, and a large log has a great many
        case (("party" | "role", str(name)), ("text" | "content", str(text))) if (
            name and message.is_mapping and not keys.declared
        ):
            return Said((name.strip(),), message.holding(text).text().strip(), message)
        case (str(name), str(text)) if message.is_list:
            return Said((name.strip(),), message.holding(text).text().strip(), message)
    return said_by_fields(fields_of(unnested(message.items())), message, keys)


def said_by_fields(given: Fields, place: Node, keys: Keys) -> Said:
    if (action := given.get("action")) and fold(str(action.value)) in ("propose", "accept"):
        place.fail("it has formal moves already, and `zopa score` takes it as it is")
    kind = given["type"].text() if "type" in given else ""
    if (inner := first(given, ("data", "kwargs"))) and inner.is_mapping and kind:  # LangChain
        if kind == "constructor" and "id" in given:
            kind = given["id"].one_or_more()[-1].text().partition("Message")[0]
        given = fields_of(inner.items())
    names = [name for key in keys.speaker if key in given for name in _names(given[key])]
    if kind and "speaker" not in keys.declared and not first(given, keys.speaker[:-1]):
        names.append(kind)
    return Said(tuple(names), _words(first(given, keys.text)), place, given)


def _names(speaker: Node) -> list[str]:
    if not speaker.is_mapping:
        return [speaker.name()]
    inner = fields_of(speaker.items())
    return [inner[key].name() for key in ("role", "name", "id") if key in inner]


def _words(content: Node | None) -> str:
    """Providers give a list of parts, of which only the plain text was said."""
    if content is None or content.value is None:
        return ""
    if content.is_list:
        return "\n".join(filter(None, map(_words, content.elements())))
    if not content.is_mapping:
        return content.text().strip()
    part = fields_of(content.items())
    is_text = "type" not in part or part["type"].text().endswith("text")
    is_thought = "thought" in part and part["thought"].value is True
    return _words(first(part, ("text", "content", "parts"))) if is_text and not is_thought else ""


def aloud(text: str) -> str:
    """The text without what its speaker only thought, in tags or after a label like `Thought:`."""
    text = _ASIDE.sub("", without_reasoning(text)).strip()
    if ":" not in text:
        return text
    kept, at, spoken = [], 0, _ALOUD.search(text)
    for thought in _THOUGHT.finditer(text):
        if spoken and spoken.start() < thought.end():
            spoken = _ALOUD.search(text, thought.end())
        opens_a_line = text[max(0, thought.start() - 1) : thought.start()] in "\n"
        if thought.start() < at or not (opens_a_line or spoken):
            continue
        kept.append(text[at : thought.start()])
        if spoken:
            at = spoken.start() if spoken["action"] else spoken.end()
        else:
            ends = (text.find(gap, thought.end()) for gap in ("\n\n", "\n"))
            at = next((end for end in ends if end >= 0), len(text))
    return "".join([*kept, text[at:]]).strip()


def prices_in(value: object, key: str = "") -> Iterator[Decimal]:
    """The figures under keys such as `price`, at any depth, and in JSON that is kept as text."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        called = plain_key(str(value.get("name", "")))  # as in `apply_discount(percent=10)`
        for name, inner in value.items():
            is_generic = name in ("value", "percent", "percentage")
            named = called if name in _ARGUMENTS else key if is_generic else plain_key(name)
            yield from prices_in(inner, named)
    elif isinstance(value, list):
        for inner in value:
            yield from prices_in(inner, key)
    elif _PRICE_KEY.search(key) and not _NO_OFFER_KEY.search(key):
        figure = to_decimal(re.sub(r"[^\d.-]", "", str(value)))
        yield from [figure] if figure and figure > 0 else []


def said_in_lines(text: Node, labels: Container[str]) -> list[Said]:
    """Lines of `Name: words`, perhaps with a time. Any other line continues the one before.

    Names among `labels`, as in `Price: 80`, are no speakers. If the first line has a time, neither
    is a name without one.
    """
    said: list[tuple[Said, list[str]]] = []
    for number, line in enumerate(text.text().splitlines()):
        found = _NAMED_LINE.match(line)
        place = Node(line, text.source, text.path, text.line and text.line + number)
        time = found and (found["time"] or found["after"])
        untimed = not time and said and "timestamp" in said[0][0].fields
        if found and not untimed and (time or not said or _is_a_speaker(found["name"], labels)):
            given = {"timestamp": place.holding(time)} if time else {}
            said.append((Said((found["name"],), "", place, given), [line[found.end() :]]))
        elif said:
            said[-1][1].append(line)
        elif line.strip() and number > 2:  # a title may stand above the talk
            place.fail(f"expected lines of 'Name: words', found {quote(line)}")
    return [each._replace(text="\n".join(lines).strip()) for each, lines in said]


def _is_a_speaker(name: str, labels: Container[str]) -> bool:
    is_label = _THOUGHT.match(f"{name}:") or _ALOUD.match(f"{name}:") or _NO_SPEAKER.fullmatch(name)
    return not (is_label or fold(name) in labels)
