"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import zopa

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(name):
    return BLOCK.findall((ROOT / "docs" / name).read_text())


@pytest.mark.parametrize("page", ["tutorial.md", "agents.md", "commands.md"])
def test_examples_run_in_order(page, cli):
    examples = [block for block in blocks(page) if block[0] != "text"]
    assert examples
    for language, title, text in examples:
        if title:
            Path(title).write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            for line in text.splitlines():
                assert cli(*shlex.split(line)[1:]).stdout


def test_the_file_that_opens_each_format_page_is_valid():
    for page, name in {"games": "g.yaml", "studies": "s.yaml", "transcripts": "t.json"}.items():
        Path(name).write_text(blocks(f"{page}.md")[0][2])
    assert zopa.solve("g.yaml")["counts"]["deals"] == 12_003
    assert zopa.run("s.yaml", dry_run=True)["families"] == 9
    assert zopa.score("t.json")[0]["status"] == "agreement"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_manual_lists_every_public_name():
    text = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in zopa.__all__ if not re.search(rf"`(zopa\.)?{name}`", text)] == []
