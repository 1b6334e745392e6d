"""A run as conversations to fine-tune on: one for each seat that moved in each episode.

A seat that held a conversation gets it as it was stored. For any other, such as a script, one is
built from today's prompts.
"""

from collections.abc import Iterator, Mapping

from zopa.calls import CallRecord
from zopa.chat import Style, as_messages, kept_reply, write_reply
from zopa.document import Node
from zopa.episode import Episode, Transcript
from zopa.referee import outcome
from zopa.seats import stored_style
from zopa.seats.talking import conversation_for
from zopa.store import StoredRun


def chats(run: StoredRun, agent: str | None = None) -> Iterator[dict[str, object]]:
    """The conversations of every agent, or only of the one with this label."""
    agents, kinds = run.head["agents"], run.head["kinds"]
    wanted = agents if agent is None else [Node(agent, "agent").choice(agents, "agent")]
    styles = {label: stored_style(agents[label], kinds[label]) for label in wanted}
    played = run.played([each for each in run.assignments if styles.keys() & each.lineup])
    return (chat for _, each in played if each for chat in _chats(each, styles))


def _chats(transcript: Transcript, styles: Mapping[str, Style]) -> Iterator[dict[str, object]]:
    game = transcript.game
    shares = outcome(game, transcript.ending)["share"] or {}
    for seat, label in enumerate(transcript.seats):
        turns = [turn for turn in transcript.turns if turn.seat == seat]
        if label is None or label not in styles or not turns:
            continue
        replies = [call for turn in turns for call in turn.calls if _is_own_reply(call)]
        system = transcript._prompts[seat]
        if system is not None and replies:
            texts = [text for call in replies for text in _exchange(call, styles[label])]
        else:  # the public copy of a released run has a system prompt, but no replies
            today, *texts = _built(transcript, seat, styles[label])
            system = system or today
        metadata = {  # what one would choose conversations by
            "episode": transcript.id,
            "game": game.name,
            "party": game.names[seat],
            "agent": label,
            "status": transcript.status,
            "share": shares.get(game.names[seat]),
            "invalid_replies": sum(call["invalid"] is not None for call in replies),
        }
        yield {"messages": as_messages([system, *texts]), "metadata": metadata}


def _is_own_reply(call: CallRecord) -> bool:
    return call["result"] == "reply" and call["reply"] is not None and not call.get("reader")


def _exchange(call: CallRecord, style: Style) -> tuple[str, str]:
    return call["prompt"], kept_reply(call["reply"], style, call["invalid"] is not None)


def _built(transcript: Transcript, seat: int, style: Style) -> list[str]:
    """The conversation in which the seat would have made its moves."""
    episode = Episode.for_replay(transcript)
    view = episode.views[seat]
    conversation = conversation_for(view, style)
    for turn in transcript.turns:
        if turn.seat == seat:
            conversation.ask()
            said = turn.move.message or ""
            conversation.texts.append(said if style.reader else write_reply(turn.move, view, style))
        episode.apply(turn.move)
    return conversation.texts
