"""Holding the request that a library built to the settings that the user gave."""

import logging
import re

from zopa.errors import InputError
from zopa.llm.settings import ModelSettings


def check_body(settings: ModelSettings, body: str) -> None:
    """Libraries drop or bend settings that a model does not take. This looks at what is left."""
    model, note = settings.model, logging.getLogger("zopa").warning
    if not re.search(rf'"max\w*[tT]okens":\s*{settings.max_tokens}\b', body):
        raise InputError(f"{model}: max_tokens would not be sent as given, so cost has no limit")
    for name, keys in (("temperature", '"temperature"'), ("reasoning", '"(reasoning|thinking)')):
        if getattr(settings, name) not in (None, "none") and not re.search(keys, body):
            note(f"{model} takes no {name}, so none is sent")
    if thinking := re.search(r'"budget_tokens":\s*(\d+)', body):
        effort = (
            f"{model}: reasoning {settings.reasoning} is sent as {thinking[1]} tokens of thinking"
        )
        if int(thinking[1]) >= settings.max_tokens:
            raise InputError(f"{effort}, so max_tokens must be greater than that")
        note(f"{effort}; a budget that would not fit max_tokens is cut to 1024")
