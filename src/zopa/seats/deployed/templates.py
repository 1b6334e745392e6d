"""The `{{...}}` in a deployed agent's settings, and the keys that they take from the environment.

Each text is a template of its own, filled in after the file is parsed. So nothing that is said at
the table can change the shape of a request, or be taken for a template.
"""

import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any
from urllib.parse import quote as percent_encoded

from jinja2 import StrictUndefined, TemplateError, Undefined, meta
from jinja2.sandbox import SandboxedEnvironment

from zopa.document import Node, quote, unknown
from zopa.errors import InputError
from zopa.providers.http import load_keys, spellings

Fill = Callable[[Mapping[str, object]], Any]
"""Gives a setting, with these values in the place of its variables."""

_ONE_EXPRESSION = re.compile(r"\{\{((?:(?!\}\}).)*)\}\}", re.DOTALL)
_SHORTEST_KEY = 6  # a shorter value, such as a port, may be in a reply by chance


class _Environment:
    """The `env` of a template. It notes each value that it gives out."""

    def __init__(self, given_out: set[str]) -> None:
        self._given_out = given_out

    def __getitem__(self, name: str) -> str:
        if not (value := os.environ.get(name, "").strip()):
            raise InputError(f"the environment variable {name} is not set")
        if not value.isprintable():
            raise InputError(f"the environment variable {name} holds a line break or the like")
        self._given_out.add(value)
        return value


class Templates:
    """Those of one agent. `variables` are the ones that they use."""

    def __init__(self) -> None:
        load_keys()
        self.variables: set[str] = set()
        self._keys: set[str] = set()

    def data(self, node: Node, allowed: Collection[str]) -> Fill:
        """JSON data. A text that is one `{{...}}` and no more keeps the type of its value."""
        if node.is_mapping:
            fields = {key: self.data(each, allowed) for key, each in node.pairs()}
            return lambda values: {key: fill(values) for key, fill in fields.items()}
        if node.is_list:
            elements = [self.data(each, allowed) for each in node.elements()]
            return lambda values: [fill(values) for fill in elements]
        if not isinstance(constant := node.data(), str):
            return lambda values: constant
        return self._compiled(node, allowed, _as_text, keeps_type=True)

    def text(self, node: Node, allowed: Collection[str]) -> Fill:
        return self._compiled(node, allowed, _as_text)

    def url(self, node: Node, allowed: Collection[str]) -> Fill:
        """Values are percent-encoded, but one from the environment may hold a whole address."""

        def encoded(value: object) -> str:
            text = _as_text(value)
            return percent_encoded(text, safe=":/?=&@%[]" if text in self._keys else "")

        return self._compiled(node, allowed, encoded)

    def without_keys(self, text: str, shortest: int = _SHORTEST_KEY) -> str:
        """A service may repeat what it was sent."""
        for key in sorted(self._keys, key=len, reverse=True):
            if len(key) >= shortest:
                text = spellings(key).sub("[key]", text)
        return text

    def _compiled(
        self,
        node: Node,
        allowed: Collection[str],
        shown: Callable[[object], str],
        keeps_type: bool = False,
    ) -> Fill:
        source = node.text()
        jinja = SandboxedEnvironment(
            undefined=StrictUndefined, finalize=shown, keep_trailing_newline=True
        )
        jinja.globals.clear()
        try:
            used = meta.find_undeclared_variables(jinja.parse(source))
            whole = keeps_type and _ONE_EXPRESSION.fullmatch(source)
            render: Callable[..., object] = (
                jinja.compile_expression(whole[1].strip("-"), undefined_to_none=False)
                if whole
                else jinja.from_string(source).render
            )
        except TemplateError as error:
            node.fail(f"{quote(source)} is not a template: {error}")
        for name in sorted(used - {*allowed, "env"}):
            node.fail(unknown("variable", name, [*allowed, "env.NAME"]))
        self.variables |= used

        def fill(values: Mapping[str, object]) -> object:
            try:
                value = render(**values, env=_Environment(self._keys))
                _as_text(value)  # which raises unless it is JSON data
            except Exception as error:
                node.fail(self.without_keys(str(error), 1))
            return value

        return fill


def _as_text(value: object) -> str:
    if isinstance(value, str | Undefined):
        return str(value)
    return json.dumps(value, ensure_ascii=False)
