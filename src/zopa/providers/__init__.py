"""Messages become a model's reply and a bill, or a classified failure."""

from zopa.providers.audit import call_problems
from zopa.providers.body import is_strict
from zopa.providers.completion import Completion, take_answer
from zopa.providers.service import FRAMING_TOKENS, Service, byte_count
from zopa.providers.settings import (
    DEFAULTS_VERSION,
    MODEL_KEYS,
    MODEL_SETTINGS,
    ModelSettings,
    parse_settings,
)
