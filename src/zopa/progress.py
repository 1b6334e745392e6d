"""How long work tells of its progress."""

from collections.abc import Callable
from typing import Any

Progress = Callable[[dict[str, Any]], None]
"""Is told the `phase`, `phase_done` and `phase_total`, and by a run also its status."""
