"""An agent behind HTTP, or an Agent2Agent service. Their libraries are imported only if needed."""

import os

from zopa.document import fold
from zopa.errors import needs
from zopa.seats.players import Remote
from zopa.seats.spec import HTTP, AgentKind, Spec


def _http(spec: Spec) -> Remote:
    from zopa.seats.deployed.http import HttpAgent

    return HttpAgent(spec)


def _agent2agent(spec: Spec) -> Remote:
    os.environ.setdefault("OTEL_INSTRUMENTATION_A2A_SDK_ENABLED", "false")
    with needs("a2a"):
        from zopa.seats.deployed.agent2agent import A2aAgent

    return A2aAgent(spec)


HTTP_KIND = AgentKind(lambda spec: not spec.code and spec.name == HTTP, _http)
A2A_KIND = AgentKind(
    lambda spec: not spec.code and fold(spec.name).startswith("a2a:"), _agent2agent
)
