"""Aliases are counted, and never written out."""

from pathlib import Path

import pytest

import zopa
from zopa.document import read_document


def read(*lines):
    Path("a.yaml").write_text("\n".join(lines))
    return read_document(Path("a.yaml"))


def chain(first, step, length):
    return [
        f"a0: &a0 {first}",
        *(f"a{n + 1}: &a{n + 1} {step.replace('@', f'*a{n}')}" for n in range(length)),
    ]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (chain("[x, x]", "[@, @]", 40), "3,000,000 values"),
        (chain("{x: 1}", "{<<: [@, @]}", 40), "3,000,000 values"),
        (chain("x" * 5_000, "[@, @]", 16), "characters"),
        (chain("x", "[@]", 150), "nested too deeply"),
        (["x: 1", "a: &a [*a, *a]"], "line 2: an alias contains itself"),
        (["a: &a {<<: *a}"], "contains itself"),
    ],
)
def test_a_bomb_is_refused(lines, cause):
    with pytest.raises(zopa.InputError, match=cause):
        read(*lines)


def test_an_alias_shares_its_value_and_keeps_its_own_place():
    found = read("a: &sheet {x: 1}", "b: *sheet").items()
    assert found["a"].value is found["b"].value
    assert (found["b"].line, found["b"].items()["x"].path) == (2, "b.x")
