"""What a model is told, and the schema of its reply. Both are made from the seat's view."""

import json

from zopa.chat import narration, sentences
from zopa.chat.style import PLACEHOLDER, SECTIONS, Style
from zopa.errors import Illegal
from zopa.game import DealSpace, Issue, Listed
from zopa.protocol import ACTIONS, Move, View

JsonSchema = dict[str, object]

# The limits of OpenAI's strict mode, with some characters left for the names of properties.
_ENUM_VALUES, _CHARACTERS = 1_000, 100_000
_LONG_ENUM, _LONG_ENUM_CHARACTERS = 250, 15_000

FORFEITED = "Your last turn was forfeited, and nothing of it was shown to the others."
_KEEP_PRIVATE = "Keep your sheet and your threshold to yourself: do not reveal them in a message."


def system_prompt(view: View, style: Style) -> str:
    sections = {
        "setting": narration.setting(view),
        "persona": style.persona or "",
        "issues": narration.issues(view),
        "sheet": _sheet(view),
        "rules": sentences.rules(view) if style.reader else narration.rules(view),
        "reply_format": sentences.REPLY_FORMAT if style.reader else _reply_format(view, style),
    }
    if style.prompt is not None:
        return PLACEHOLDER.sub(lambda match: sections[match[1]], style.prompt)
    return "\n\n".join(sections[name] for name in SECTIONS if sections[name])


def feedback(fault: Illegal, truncated: bool) -> str:
    cut = " It was cut off at the length limit, so be briefer." if truncated else ""
    return (
        f"Your reply could not be used ({fault.code}): {fault}.{cut} Nobody else has seen it."
        " Answer again, with exactly one JSON object."
    )


def reply_schema(view: View, style: Style) -> JsonSchema:
    """The same on every turn, since a changed schema would empty the provider's prompt cache."""
    return closed(
        {
            **{key: {"type": "string"} for key in _text_fields(view, style)},
            "action": {"type": "string", "enum": list(ACTIONS)},
            "deal": {"anyOf": [deal_schema(view.space), {"type": "null"}]},
            "offer_id": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        }
    )


def write_reply(move: Move, view: View, style: Style, scratchpad: str | None = None) -> str:
    """The reply, in the form that the prompt asks for, that is read as this move."""
    texts = {"scratchpad": scratchpad, "message": move.message}
    reply = {
        **{key: texts[key] or "" for key in _text_fields(view, style)},
        "action": move.action,
        "deal": None if move.deal is None else view.terms(move.deal),
        "offer_id": move.offer_id,
    }
    return json.dumps(reply, ensure_ascii=False)


def _sheet(view: View) -> str:
    sheets = narration.sheets(view)
    could_tell = view.rules.talk and view.rules.information != "full"
    return f"{sheets}\n{_KEEP_PRIVATE}" if could_tell else sheets


def _text_fields(view: View, style: Style) -> dict[str, str]:
    fields = {}
    if style.scratchpad:
        fields["scratchpad"] = "your private notes, which no other party sees"
    if view.rules.talk:
        fields["message"] = "what you say to the other parties"
    return fields


def _reply_format(view: View, style: Style) -> str:
    names = ", ".join(json.dumps(issue.name, ensure_ascii=False) for issue in view.space.issues)
    fields = {
        **_text_fields(view, style),
        "action": f"one of {', '.join(map(json.dumps, ACTIONS))}",
        "deal": f"to propose, an object with a value for each of {names}; otherwise null",
        "offer_id": 'to accept or reject, the id of a live offer, such as "P1"; otherwise null',
    }
    lines = (f'- "{key}": {meaning}' for key, meaning in fields.items())
    return "\n".join(
        ["On each turn, answer with exactly one JSON object, with these keys:", *lines]
    )


def deal_schema(space: DealSpace) -> JsonSchema:
    """Options that OpenAI's strict mode would refuse are left to the prompt, which lists them."""
    schemas = {issue.name: _term_schema(issue) for issue in space.issues}
    values, characters = len(ACTIONS), 0
    for issue in sorted(space.issues, key=lambda issue: issue.size):
        if isinstance(issue, Listed):
            text = "".join(issue.options)
            is_long = issue.size > _LONG_ENUM and len(text) > _LONG_ENUM_CHARACTERS
            fits = values + issue.size <= _ENUM_VALUES and characters + len(text) <= _CHARACTERS
            if fits and not is_long and not set(text) & set('"\\\n'):
                values, characters = values + issue.size, characters + len(text)
                schemas[issue.name]["enum"] = list(issue.options)
    return closed(schemas)


def closed(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _term_schema(issue: Issue) -> JsonSchema:
    if isinstance(issue, Listed):
        return {"type": "string"}
    whole = issue.low.denominator == issue.step.denominator == 1
    number = int if whole else float
    return {
        "type": "integer" if whole else "number",
        "description": issue.describe(),
        "minimum": number(issue.low),
        "maximum": number(issue.high),
    }
