"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from itertools import filterfalse
from pathlib import Path

import pytest
from shop import KEY, Shop

import zopa
from zopa.web.people.serving import Serving
from zopa.web.viewer import Viewer

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
OTHERS = ("README", "CONTRIBUTING", "CHANGELOG", "benchmarks/RESULTS", "examples/README")
PAGES = [*(ROOT / f"{page}.md" for page in OTHERS), *MANUAL]
BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


# These install zopa, run these tests, or take minutes.
NOT_RUN = re.compile(r"pip install|uv run (pytest|.*benchmarks/)")
OUTSIDE_DATA = (
    "negmas/Coffee",
    "genius/Laptop",
    "geniusweb/domain00",
    "llm-deliberation/base",
    "casino/casino.json",
)


def name(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    if page.name in ("CONTRIBUTING.md", "RESULTS.md"):  # test_extending.py; benchmarks
        return []
    return [block for block in BLOCK.findall(page.read_text()) if block[0] != "text"]


@pytest.fixture
def shell(cli, provider, monkeypatch, small_suites):
    """Runs a line of the manual, with the mock in the place of every model."""
    for prefix in ("OPENAI", "MOCK"):
        monkeypatch.setenv(f"{prefix}_API_KEY", "dummy")
        monkeypatch.setenv(f"{prefix}_BASE_URL", provider.url)
    for variable in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(Path("home").resolve()))
    provider.policy = lambda body: '{"action": "walk"}'
    monkeypatch.setattr(Viewer, "wait", Viewer.close)
    monkeypatch.setattr(Serving, "wait", Serving.close)

    def run(line):
        line = re.sub(r"^uv run (--no-dev )?", "", line)
        line = line.replace("http://127.0.0.1:8080/v1", provider.url)
        program, *words = shlex.split(line, comments=True)
        if program == "zopa":
            words += ["--runs", "200"] if words[0] == "settle" else []
            assert cli(*words, status=3 if words[0] == "serve" else 0).stdout  # nobody comes
            return
        if program == "inspect":
            words[words.index("--model") + 1] = "openai-api/mock/model"
            words += ["--limit", "1", "--display", "none"]
        calls = len(provider.requests)
        subprocess.run([Path(sys.executable).with_name(program), *words], check=True, timeout=120)
        assert program != "inspect" or len(provider.requests) > calls

    return run


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
def test_examples_run_in_order(page, shell, request):
    if page.name == "importing.md":
        for source in map(request.getfixturevalue("shared").joinpath, OUTSIDE_DATA):
            Path(source.name).symlink_to(source)
    addresses = {}
    if page.name == "deployed.md":
        request.addfinalizer((shop := Shop()).stop)
        request.getfixturevalue("monkeypatch").setenv("SHOP_TOKEN", KEY)
        addresses["http://127.0.0.1:8000/chat"] = shop.url
        shop.say = lambda heard: "I am leaving. No deal."
    unused = set()
    for language, title, text in examples(page):
        for shown, real in addresses.items():
            text = text.replace(shown, real)
        unused = {file for file in unused if file not in text}
        if title:
            Path(title).write_text(text)
            unused.add(title)
        elif language == "python":
            exec(text, {"__name__": "__main__"})
        else:
            assert language == "sh", "a file needs a title"
            for line in filterfalse(NOT_RUN.match, text.splitlines()):
                shell(line)
    assert not unused, "no example reads these files"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_no_command_hides_in_a_block_that_is_not_run(page):
    shown = "".join(text for kind, _, text in BLOCK.findall(page.read_text()) if kind == "text")
    assert not re.search(r"\bzopa \w", shown)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert heading in anchors, target


def test_the_tutorial_s_agent_does_as_well_as_it_says():
    for _, title, text in examples(ROOT / "docs" / "start" / "tutorial.md"):
        if title:
            Path(title).write_text(text)
    results = zopa.evaluate("mine.py:patient")["versus_baselines"]
    assert [results[name]["result"] for name in ("boulware", "conceder")] == ["won", "won"]
    assert results["expert"]["result"] != "won"
    zopa.run("study.yaml", "run")
    best = zopa.analyze("run")["ranking"][0]
    assert (best["agent"], best["ranks"]) == ("mine", [1, 1])


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {index.parent / target for target in re.findall(r"\]\((.*?)\)", index.read_text())}
    assert set(MANUAL) - listed == {index}
