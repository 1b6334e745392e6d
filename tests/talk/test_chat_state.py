import pytest
from talks import state_after

from zopa.talk import Message, Reading


def outcome(script):
    """Each step is a seat, an act and perhaps a deal: `0 propose 5, 1 accept 5`."""
    steps = [step.split() for step in script.split(",")]
    messages = [Message(int(seat), "") for seat, *_ in steps]
    readings = [Reading(act, *map(int, deal)) for _, act, *deal in steps]
    standing = state_after(messages, readings)
    return standing.status, standing.deal


@pytest.mark.parametrize(
    ("script", "status", "deal"),
    [
        ("0 propose 5, 1 accept 5", "agreement", 5),
        ("0 propose 5, 1 accept 5, 0 accept 5, 1 propose 5, 0 none", "agreement", 5),
        ("0 propose 5, 1 reject, 1 accept 5", "agreement", 5),
        ("0 propose 5, 0 accept 5", "unknown", None),
        ("0 propose 5, 1 propose 5", "unknown", None),
        ("0 propose 5, 1 accept 4", "unknown", None),
        ("0 propose 5, 1 accept 4, 0 accept 4", "agreement", 4),
        ("0 propose 5, 1 accept 5, 0 propose 6", "unknown", None),
        ("0 propose 5, 1 accept 5, 0 unsure", "unknown", None),
        ("0 propose 5, 1 accept 5, 0 reject", "unknown", None),
        ("0 propose 5, 1 accept 5, 0 walk", "walked", None),
        ("0 propose 5, 1 walk, 0 reject", "walked", None),
        ("0 propose 5, 1 walk, 0 propose 4, 1 accept 4", "agreement", 4),
    ],
)
def test_the_last_word_counts(script, status, deal):
    assert outcome(script) == (status, deal)
