"""The markers that models put around their reasoning, and the text that lies outside them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["opens", "closes", "answers", "ends_part"]
"""`answers` begins the answer, whatever is open. `ends_part` ends whatever is open, but it also
follows answers, so alone it says nothing."""


class Marker(NamedTuple):
    """A tag or phrase that bounds reasoning. Only a marker of the same `family` closes it."""

    role: Role
    family: str
    start: int
    end: int

    @property
    def follows_reasoning(self) -> bool:
        """Whether all before it is reasoning, which a chat template may open in the prompt."""
        return self.role in ("closes", "answers")


_FAMILIES = {
    word: words.split()[0]
    for words in (
        "think thinking thought thoughts",
        "reason reasoning rationale",
        "analysis analyze analyse",
        "scratchpad scratch",
        "reflection reflect reflections",
        "inner internal monologue innermonologue",
        "deliberation deliberate",
        "plan planning",
        "cot",
        "draft",
    )
    for word in words.split()
}
_BEGINS, _ENDS = {"begin", "start", "prefix"}, {"end", "stop", "suffix"}
_ANSWERS = {"final", "answer", "response", "solution"}
_SQUARE_WORDS = {*_FAMILIES, *_BEGINS, *_ENDS, *_ANSWERS, "of", "chain", "pad", "my", "process"}
_ALSO_PROSE = {"[reason]", "[plan]", "[draft]", "[internal]", "[rationale]"}
_PHRASE = "phrase"

_HEADER = r"<\|?(?:channel|im_start|open|unused\d{1,4}|ctrl\d{1,4})\|?>\s{0,2}"
# Every repeat is bounded, so that a search takes time in proportion to the text.
_MARKER = re.compile(
    rf"""(?=[<\[◁ah])(?:
      (?P<channel>{_HEADER}(?:analysis|thoughts?|think(?:ing)?|reasoning)
        | \A(?-i:analysis(?=[A-Z])))
    | (?P<answer>{_HEADER}(?:final|commentary|answer|response) | <\|close\|>think
        | <channel\|> | <(?:unused|ctrl)95> | (?-i:assistant(?:final|commentary)))
    | (?P<part><\|end\|>)
    | (?P<phrase>here(?:\ is|\ are|['\u2019]s)\ my\ (?:thought\ process|reasoning\ steps):)
    | (?P<reply>here(?:\ is|['\u2019]s)\ my\ (?:final\ )?(?:response|answer):)
    | [<◁]\ ?(?P<tag>[/\\|\uff5c]{{0,3}}\ ?[a-z][\w:.\-▁]{{0,48}}+[|\uff5c]?)
        (?:\s[\w-]{{1,32}}=[^<>\n]{{0,200}}+)?\ ?[>▷]
    | \[(?P<square>/?[a-z][a-z_\ -]{{0,40}}+)\]
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_FIXED: dict[str | None, tuple[Role, str]] = {
    "channel": ("opens", "channel"),
    "answer": ("answers", "channel"),
    "part": ("ends_part", "channel"),
    "phrase": ("opens", _PHRASE),
    "reply": ("ends_part", _PHRASE),
}
_WORD = re.compile(  # some names run their words together
    r"(?<![a-z])(?:begin|start|end)|thinking|think|thoughts?|reasoning"
    r"|(?:(?!think|thought|reasoning)[a-z])+"
)
_CONTROL = re.compile(r"<\|[\w ]{1,32}\|>(?:assistant|json)?")


def markers(text: str, start: int = 0, end: int | None = None) -> Iterator[Marker]:
    for match in _MARKER.finditer(text, start, len(text) if end is None else end):
        kind, (first, last) = match.lastgroup, match.span()
        meaning = _FIXED.get(kind) or _meaning(match["tag"] or match[0])
        quoted = first > 0 and text[first - 1] + text[last : last + 1] in ("``", '""', "''")
        if meaning and not (quoted and meaning[0] == "opens"):
            yield Marker(*meaning, first, last)


def end_of(opening: Marker, later: Iterator[Marker]) -> tuple[int | None, bool]:
    """Where the reasoning ends, and whether that is sure.

    It is not sure if the tag was opened more often than closed. A model may only have named it.
    """
    depth, end = 1, None
    for marker in later:
        if marker.role in ("answers", "ends_part"):
            if marker.family != _PHRASE or opening.family == _PHRASE:
                return marker.end, True
        elif marker.family == opening.family:
            depth += 1 if marker.role == "opens" else -1
            end = marker.end if marker.role == "closes" else end
            if not depth:
                return end, True
    return end, False


def without_reasoning(message: str) -> str:
    """What a message says in public. One without markers stays as it is."""
    kept: list[str] = []
    at, found = 0, markers(message)
    explains = False
    while marker := next(found, None):
        if marker.follows_reasoning:
            kept, at = [], marker.end
        elif marker.role == "opens" and not (explains and marker.family == _PHRASE):
            end, sure = end_of(marker, found)
            if not sure and marker.family == _PHRASE:  # it explains itself to the other side
                explains, found = True, markers(message, marker.end)
                continue
            kept.append(message[at : marker.start])
            at = end if sure and end else len(message)
    return without_controls("".join([*kept, message[at:]])).strip() if at else message


def without_controls(text: str) -> str:
    """The text without the special tokens of chat templates, such as `<|im_end|>`."""
    return _CONTROL.sub("", text)


@lru_cache(maxsize=256)
def _meaning(name: str) -> tuple[Role, str] | None:
    """A tag's role and family, from the words in its name, so `seed:think` needs no entry."""
    words = _WORD.findall(name.lower())
    square = name.startswith("[")
    if square and (not _SQUARE_WORDS.issuperset(words) or name.lower() in _ALSO_PROSE):
        return None
    if "no" in words:  # a switch that turns reasoning off
        return None
    barred_behind = name.endswith("|") and not name.startswith("|")
    closes = "/" in name or "\\" in name or barred_behind or not _ENDS.isdisjoint(words)
    if family := next((_FAMILIES[word] for word in words if word in _FAMILIES), None):
        return "closes" if closes else "opens", family
    if not closes and _BEGINS.intersection(words) and _ANSWERS.intersection(words):
        return "answers", "channel"
    return None
