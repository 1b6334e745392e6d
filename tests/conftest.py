import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from mock_provider import Provider
from typer.testing import CliRunner

from zopa.cli import app

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def _strict(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _strict((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """A whole file can be skipped too, before it has any tests."""
    return _strict((yield), collector.config)


@pytest.fixture(scope="session")
def shared():
    """Outside test input with right answers, which lies beside the checkout if anywhere."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside test data is not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    """Each test works in an empty folder, and sees none of the user's keys or endpoints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN")):
            monkeypatch.delenv(name)


@pytest.fixture
def small_suites(monkeypatch):
    """For tests that need a card, and do not care how many games it has."""
    from zopa.analysis.suite import SUITES  # numpy must not load before its threads are set

    monkeypatch.setitem(SUITES, "quick", (2, 0, 0, 2, 0, 1, 0))
    monkeypatch.setitem(SUITES, "field", (4, 0, 0, 4, 0, 4, 4))


@pytest.fixture
def provider():
    server = Provider()
    yield server
    server.stop()


@pytest.fixture
def cli():
    """Runs a command here, checks its exit status, and gives the result with `.json` parsed."""

    def run(*arguments, status=0, input=None):
        words = [str(each) for each in arguments]
        result = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        if "--json" in words and result.stdout:
            result.lines = [json.loads(line) for line in result.stdout.splitlines()]
            result.json = result.lines[0]
        return result

    return run
