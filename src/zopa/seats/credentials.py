"""Keeping keys and passwords out of what a run stores and prints."""

import os
import re
from urllib.parse import unquote

from zopa.document import Node

_SECRET_NAME = re.compile(
    r"(.*(secrets?|passwords?|passwd|passphrase|authorization|credentials?|cookies?|api_?keys?)"
    r"|.*(api|access|auth|secret|private|bearer|session|refresh)(key|token)"
    r"|(.*_)?(key|token|auth|authentication|bearer|jwt|pwd)|(.*_)?(db|user|smtp)_pass)"
    r"(_(value|string|header|\d+))?\d*"
)
_HARMLESS_NAME = re.compile(
    r"(.*_)?(sort|cache|primary|foreign|dict|json|lookup|group|issue|state|memory|input|output"
    r"|reply|response|result|text|content|message|idempotency|public"
    r"|stop|start|end|eos|bos|pad|sep|unk|mask|max|per)_(key|token)"
)
_URL_PASSWORD = re.compile(r"://([^/?#\s@]*:[^/?#\s]+|[^/?#\s@]{16,})@")
_URL_SIGNATURE = re.compile(r"://\S*[?&]([\w-]*[-_])?(sig|signature|pass)=[^&#\s]", re.IGNORECASE)
_PARAMETER = re.compile(r"\b([\w%-]+)=[^&#\s]")
_PAIR = re.compile(r"""[{(\[,?&]\s*["']?([\w-]+)["']?\s*[:=](?!\s*(?:None|''|"")[,)}])""")
_HEADER = re.compile(r"^\s*([\w-]*(authorization|api-key)\s*:|Bearer\s+\S+\s*$)", re.IGNORECASE)
_API_KEY = re.compile(r"\bsk-[\w-]{20,}")
_PLACEHOLDER = re.compile(r"\{\{[\w\s.]*\}\}")
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8
_ADVICE = (
    "settings are stored with the run, so they may hold no key and no password; put it in"
    " an environment variable, and have the agent read it from there, or write {{env.NAME}} for"
    " a deployed one"
)


def is_secret_name(name: str) -> bool:
    """The last word decides, so `api_key` is one, and `api_key_env` and `max_tokens` are not."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", "_", name).strip("_").lower()
    return bool(_SECRET_NAME.fullmatch(words)) and not _HARMLESS_NAME.fullmatch(words)


def refuse_secrets(setting: Node, name: str = "") -> None:
    """Raises `InputError`, naming the place and never the value, at any depth of the settings."""
    value = setting.value
    if setting.is_null or isinstance(setting.data(), bool):
        return
    if isinstance(value, str) and _PLACEHOLDER.search(value):  # only the rest of it is stored
        value, name = _PLACEHOLDER.sub("", value), ""
    if is_secret_name(name) and not callable(value) and str(value):
        setting.fail(_ADVICE)
    if setting.is_mapping:
        for key, each in setting.pairs():
            refuse_secrets(each, key)
    elif setting.is_list:
        elements = setting.elements()
        is_pair = len(elements) == 2 and isinstance(value[0], str) and setting.path.endswith("]")
        for each in elements:  # headers may be given as a list of pairs
            refuse_secrets(each, value[0] if is_pair else "")
    elif _holds_secret(value):
        setting.fail(_ADVICE)


def _holds_secret(value: object) -> bool:
    """Prose, such as a persona, may use any word. Any other value is searched for names."""
    text = str(value)
    if any(each.search(text) for each in (_URL_PASSWORD, _URL_SIGNATURE, _HEADER, _API_KEY)):
        return True
    is_prose = isinstance(value, str) and not text.lstrip().startswith(("{", "["))
    names = (_PARAMETER if is_prose else _PAIR).findall(text)
    return any(is_secret_name(unquote(name)) for name in names)


def without_keys(text: str) -> str:
    """The text, with every key that is in the environment taken out."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(value.strip()) >= _SHORTEST_SECRET:
            text = text.replace(value.strip(), "[key]")
    return text
