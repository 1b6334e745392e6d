"""What goes wrong in a worker is reported as it would be with no workers."""

from pathlib import Path

import pytest
from builders import study

import zopa
from zopa.study.workers import WorkerError, on_cluster, on_cores

AGENTS = """
import os, pathlib, sys, zopa

class OutOfQuota(zopa.Stopped):
    def __init__(self, *, hours):
        super().__init__(f"no quota for {hours} hours")

def pause(view):
    if not pathlib.Path(__file__).with_name("paid").exists():
        raise OutOfQuota(hours=3)
    return view.walk()

def leave(view):
    sys.exit(7)

def offline(view):
    raise ConnectionError("no line")

def die(view):
    os._exit(1)
"""


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    local = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=True, host="127.0.0.1", **local
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["here", "cores", "cluster"])
def where(request):
    Path("agents.py").write_text(AGENTS)
    if request.param == "cluster":
        return {"scheduler": request.getfixturevalue("cluster")}
    return {"workers": 2 if request.param == "cores" else 1}


def test_a_stop_keeps_its_reason_and_the_run_resumes(where):
    state = zopa.run(study("agents.py:pause"), "run", **where)
    assert (state["stopped"], state["pending"]) == ("no quota for 3 hours", 1)
    Path("paid").touch()
    assert zopa.run(study("agents.py:pause"), "run")["finished"] == 1


def test_an_agents_fault_is_its_own(where):
    with pytest.raises(zopa.InputError, match=r"ConnectionError: no line \(.*agents\.py, line"):
        zopa.run(study("agents.py:offline"), "run", **where)


def test_an_exit_is_the_agents_fault(where):
    with pytest.raises(zopa.InputError, match=r"called exit\(7\)"):
        zopa.run(study("agents.py:leave"), "run", **where)


def test_a_worker_that_dies_stops_the_run():
    Path("agents.py").write_text(AGENTS)
    assert "worker process died" in zopa.run(study("agents.py:die"), "run", workers=2)["stopped"]


@pytest.mark.parametrize(
    ("statement", "kind", "message"),
    [
        ("raise EOFError('cut short')", EOFError, "cut short"),
        ("raise KeyError(lambda: 0)", WorkerError, "KeyError: <function"),
    ],
)
def test_a_fault_outside_any_agent_is_no_dead_worker(cluster, statement, kind, message):
    for spread, place in ((on_cores, 1), (on_cluster, cluster)):
        with pytest.raises(kind, match=message) as caught:
            list(spread(exec, iter([(statement, {})]), place))
        assert 'File "<string>", line 1' in str(caught.value.__cause__)
