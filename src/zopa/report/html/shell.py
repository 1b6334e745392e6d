"""The frame that every page shares: templates, the stylesheet, and the theme switch."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from zopa.document import plural
from zopa.report import formats
from zopa.report.grid import Badge, Moments

_HERE = Path(__file__).parent
_BASE_STYLES = ("theme.css", "base.css")
_BASE_SCRIPTS = ("theme.js",)
_FILTERS = ("number", "points", "percent", "count", "span", "dollars", "spend")
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def render_page(
    template: str,
    title: str,
    context: Mapping[str, Any],
    *,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    data: object = None,
    folder: Path = _HERE,
    linked: str | None = None,
) -> str:
    """A whole page, from a template that extends `base.html`.

    The template fills the block `main`, and if it likes `nav` (links in the top bar). It can
    import the macros of `parts.html`, and has `_FILTERS` and `plural` as filters. Values are
    escaped, and their control characters are spelled out.

    Files are looked for in `templates/`, `styles/` and `scripts/`, under `folder` and then here.
    `styles` and `scripts` follow the shared ones, inside the page. Scripts share one scope, and
    find `data` as JSON in the element `#data`. With `linked`, the page instead refers to the files
    `{linked}.css` and `{linked}.js`, which the caller writes from `stylesheet` and `script`.
    """
    shell = {
        "title": title,
        "linked": linked,
        "stylesheet": Markup(stylesheet(tuple(styles), folder)),
        "script": Markup(script(tuple(scripts), folder)),
        "data": None if data is None else Markup(_embedded(data)),
    }
    return _environment(folder).get_template(template).render(context, shell=shell)


@cache
def stylesheet(names: tuple[str, ...], folder: Path = _HERE) -> str:
    return _joined("styles", (*_BASE_STYLES, *names), folder)


@cache
def script(names: tuple[str, ...], folder: Path = _HERE) -> str:
    return f'(() => {{\n"use strict";\n{_joined("scripts", (*_BASE_SCRIPTS, *names), folder)}}})();'


def visible(text: str) -> str:
    """Spells out the characters that would steer a terminal, or reorder the text around them."""
    return _UNSEEN.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def _joined(kind: str, names: Sequence[str], folder: Path) -> str:
    homes = (folder if (folder / kind / name).exists() else _HERE for name in names)
    paths = (home / kind / name for home, name in zip(homes, names, strict=True))
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _embedded(data: object) -> str:
    """Without a `<`, no text can close the script element or open a comment in it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _finalize(value: object) -> object:
    return visible(value) if type(value) is str else value


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder / "templates", _HERE / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update({name: getattr(formats, name) for name in _FILTERS}, plural=plural)
    environment.tests["badge"] = lambda cell: isinstance(cell, Badge)
    environment.tests["moments"] = lambda cell: isinstance(cell, Moments)
    return environment
