import json
import re
import shutil
from pathlib import Path

import pytest
from mock_provider import Provider, Raw, last_prompt, patient

import zopa

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright runs, it holds this thread's event loop."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, or asks for anything but its own files."""
    contexts, faults = [], []

    def open_page(target, width=1400, theme="light"):
        address = target.resolve().as_uri() if isinstance(target, Path) else target
        in_folder = address.endswith(("/", "index.html")) or "/episodes/" in address
        home = address.split("/episodes/")[0].removesuffix("index.html") if in_folder else address
        context = browser.new_context(viewport={"width": width, "height": 900}, color_scheme=theme)
        context.set_default_timeout(15_000)
        contexts.append(context)
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda each: each.url.startswith(home) or faults.append(each.url))
        page.goto(address)
        return page

    yield open_page
    seen = list(faults)
    for context in contexts:
        context.close()
    assert seen == []


@pytest.fixture
def sit(browser):
    """Opens a link in a browser of its own. A script's error or an outside request fails it."""
    contexts, faults = [], []

    def open_link(url, width, watch=lambda page: None):
        home = re.match(r"http://[^/]+/", url)[0]
        context = browser.new_context(viewport={"width": width, "height": 740})
        context.set_default_timeout(30_000)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda each: each.url.startswith(home) or faults.append(each.url))
        watch(page)
        page.goto(url)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def saved():
    """Clicks a button, and gives the text of the file that it saves."""

    def save(button):
        with button.page.expect_download() as download:
            button.click()
        return Path(download.value.path()).read_text(encoding="utf-8")

    return save


@pytest.fixture(scope="session")
def troubled(tmp_path_factory):
    """A run of 24 episodes. Of the model's 12, the first 3 are unknown, and it forfeits turns."""
    provider, folder = Provider(), tmp_path_factory.mktemp("troubled") / "run"
    provider.script = [
        Raw(400, {"error": {"message": "The prompt is too long: refused by policy"}})
    ] * 3

    def reply(body):
        muddled = "round 2 of" in last_prompt(body) or "could not be used" in last_prompt(body)
        return "Sure 😀 <b>thing</b>" if muddled else patient(body)

    provider.policy = reply
    study = {
        "name": "troubled",
        "games": [{"generate": "procurement", "families": 3, "category": "tradeoff"}],
        "agents": {"mock": provider.agent()},
        "lineups": [["mock", "linear"], ["boulware", "linear"]],
        "cross": ["opener", "seat"],
        "protocol": {"rounds": 4},
        "concurrency": 1,
        "guard": {"consecutive": 9, "total": 9},
        "analysis": {"metric": "efficiency", "by": ["lineup"]},
    }
    try:
        assert zopa.run(study, folder)["unknown"] == 3
    finally:
        provider.stop()
    return zopa.load(folder)


@pytest.fixture
def write_records():
    def write(*records, name="records.jsonl"):
        Path(name).write_text("\n".join(map(json.dumps, records)))
        return Path(name)

    return write
