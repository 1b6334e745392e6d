"""What the listener hears in each message of an episode, as its page words it."""

from collections.abc import Iterator

from zopa.document import listing, show
from zopa.episode import Transcript
from zopa.game import DealSpace
from zopa.talk.listener import Heard, Listener


def heard_by_turn(transcript: Transcript) -> dict[int, str]:
    """Turns in which nothing is heard are left out, and so is every turn of a game without talk."""
    space, listener, found = transcript.game.space, Listener(transcript.game.space), {}
    for number, turn in enumerate(transcript.turns if transcript.game.rules.talk else ()):
        if said := "; ".join(_in_words(space, listener.hear(turn.seat, turn.move.message))):
            found[number] = said
    return found


def _in_words(space: DealSpace, heard: Heard) -> Iterator[str]:
    for rank, issues in (("top", heard.most), ("low", heard.least)):
        if issues:
            yield f"{rank} priority {listing(space.issues[i].name for i in sorted(issues))}"
    if heard.limit:
        yield f"a limit of {show(heard.limit.value)} on {space.issues[heard.limit.issue].name}"
    if heard.asks:
        yield "a question about priorities"
