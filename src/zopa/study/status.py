"""How far a run has come."""

from dataclasses import dataclass, field
from typing import Any

from zopa.study.spend import Spend


@dataclass
class Status:
    """Each assignment is finished, unknown or pending. `stopped` says why the run ended early."""

    assignments: int
    finished: int = 0
    unknown: int = 0
    spend: Spend = field(default_factory=Spend)
    stopped: str | None = None

    @property
    def pending(self) -> int:
        return self.assignments - self.finished - self.unknown

    def to_json(self) -> dict[str, Any]:
        return {
            "assignments": self.assignments,
            "finished": self.finished,
            "unknown": self.unknown,
            "pending": self.pending,
            "spend": self.spend.to_json(),
            "stopped": self.stopped,
        }
