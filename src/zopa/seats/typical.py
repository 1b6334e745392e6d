"""How many tokens a model's turns typically take. benchmarks/RESULTS.md has the measurements."""

from collections.abc import Iterator

from zopa.chat import Style, narration, reply_schema, system_prompt
from zopa.protocol import View
from zopa.providers import ModelSettings, byte_count

_BYTES_A_TOKEN = 4
_MESSAGE, _SCRATCHPAD = 240, 400  # bytes: the medians of recorded models' means
_MOVE, _EVENT, _OFFER = 80, 40, 90  # bytes around a deal's terms: in a reply, and in the news
_THINKING = {"minimal": 100, "low": 400, "medium": 1200, "high": 3000, "xhigh": 6000, "max": 10_000}


def typical_tokens(
    view: View, settings: ModelSettings, style: Style, talkers: int
) -> Iterator[tuple[int, int]]:
    """The input and output of each turn up to the deadline. `talkers` other seats say things."""
    rules, seats = view.rules, len(view.names)
    terms = byte_count(narration.terms(view.space, 0))
    message = _MESSAGE if rules.talk else 0
    reply = _MOVE + terms + message + (_SCRATCHPAD if style.scratchpad else 0)
    reply = _MESSAGE if style.reader else reply
    reply = min(reply, settings.max_tokens * _BYTES_A_TOKEN)
    output = min(reply // _BYTES_A_TOKEN + _thinking(settings), settings.max_tokens)
    news = byte_count(narration.news(view, ())) + seats * (_EVENT + terms) + talkers * message
    schema = None if settings.as_text else reply_schema(view, style)
    size = byte_count(system_prompt(view, style), schema)
    for turn in range(view.board.most_turns):
        offers = 1 + (seats * turn if rules.offers == "standing" else 0)
        size += news + offers * (_OFFER + terms)
        yield min(size // _BYTES_A_TOKEN, settings.max_input_tokens), output
        size += reply


def _thinking(settings: ModelSettings) -> int:
    budget = settings.thinking_budget
    return _THINKING.get(settings.reasoning or "none", 0) if budget is None else budget // 2
