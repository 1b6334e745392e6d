"""What a study asks of the people who take its seats: the `people` of a study file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Annotated, Literal, get_args

from zopa.document import Node, fold, quote
from zopa.document.shapes import (
    FLAG,
    NAME,
    PROSE,
    Count,
    RecordShape,
    Shape,
    choice,
    either,
    list_of,
    mapping_of,
    real,
)
from zopa.errors import InputError

DebriefLevel = Literal["none", "own", "full"]
_DEBRIEFS: tuple[DebriefLevel, ...] = get_args(DebriefLevel)

_A_WEEK = 604_800
_SECONDS = real(0.01, _A_WEEK)
_OPTIONS = list_of(NAME, Count("options", 2, 50))


def _options(node: Node) -> list[str]:
    options = _OPTIONS(node)
    for place, option in enumerate(options):
        if option in options[:place]:
            node.fail(f"{quote(option)} is listed twice")
    return options


@dataclass(frozen=True)
class Question:
    ask: Annotated[str, NAME, "The question."]
    options: Annotated[
        Sequence[str], Shape(_options, _OPTIONS.schema), "Without any, the answer is free text."
    ] = ()
    required: Annotated[bool, FLAG, "Whether it must be answered."] = False


_QUESTION = RecordShape(Question)


def _question(node: Node) -> Question:
    return _QUESTION(node) if node.is_mapping else Question(node.name())


def _seconds(node: Node) -> float | None:
    return None if fold(node.text()) == "unlimited" else _SECONDS(node)


def _address(node: Node) -> str:
    if not node.name().lower().startswith(("https://", "http://")):
        node.fail(f"expected an address that starts with https://, found {quote(node.name())}")
    return node.name()


def _debrief(node: Node) -> DebriefLevel:
    with suppress(InputError):
        return "own" if node.flag() else "none"
    return node.choice(_DEBRIEFS, "debrief")


_LIMIT = either(_seconds, _SECONDS, choice(["unlimited"], "limit"))


@dataclass(frozen=True)
class People:
    consent: Annotated[str | None, PROSE, "A text to agree to before anything else."] = None
    ask_name: Annotated[
        bool, FLAG, "Whether to ask for a name, which the host sees and the people table keeps."
    ] = False
    turn_seconds: Annotated[
        float | None, _LIMIT, "A person who takes longer over a turn has abandoned the game."
    ] = 900
    reading_seconds: Annotated[
        float | None,
        real(0, _A_WEEK),
        "Added to the first move of those who get their part as play begins. By default, one turn.",
    ] = None
    wait_seconds: Annotated[
        float | None, _LIMIT, "How long those who come by the open link may wait for play to begin."
    ] = 900
    questions: Annotated[
        Mapping[str, Question],
        mapping_of(either(_question, NAME, _QUESTION), Count("questions", 0, 50)),
        "Asked after the game, by the names of their columns.",
    ] = field(default_factory=dict)
    debrief: Annotated[
        DebriefLevel,
        either(_debrief, choice(_DEBRIEFS, "debrief"), FLAG),
        "`own` uses only what a person knew. `full` reads every sheet, and gives limits away.",
    ] = "own"
    completion_code: Annotated[str | None, NAME, "Shown to those who finish."] = None
    completion_url: Annotated[
        str | None, Shape(_address, {"type": "string"}), "A link for those who finish."
    ] = None

    @property
    def time_to_read(self) -> float:
        return (self.turn_seconds or 0) if self.reading_seconds is None else self.reading_seconds

    def for_the_log(self) -> dict[str, object]:
        """The log goes into a public copy, so it holds nothing that earns a payment."""
        logged = asdict(self)
        del logged["completion_code"], logged["completion_url"]
        for question in logged["questions"].values():
            question["options"] = list(question["options"])
        return logged


PEOPLE = RecordShape(People)
