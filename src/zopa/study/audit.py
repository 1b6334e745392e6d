"""Checking a run against itself. It needs no key and no network."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypedDict

from zopa.calls import Call, Spend, SpendTotals
from zopa.chat import Style, read_reply
from zopa.chat.talk import Talk
from zopa.episode import Transcript, Turn, apply_turn, ending_of
from zopa.errors import Illegal, InputError
from zopa.protocol import Move, Table, View
from zopa.providers import call_problems
from zopa.referee import agrees
from zopa.seats import frozen_as_remote, frozen_style
from zopa.seats.talking import retell
from zopa.store import FILE, StoredRun, digest
from zopa.store.episodes import EpisodeRow, read_episode, stored_transcript
from zopa.store.file import Store, reading
from zopa.store.journal import every_call, read_calls
from zopa.store.plan import cohort_hash, statuses, versions_of

_MAX_PROBLEMS = 50


class CallCounts(TypedDict):
    """`applied` counts the saved replies that finished episodes have used, valid or not."""

    attempted: int
    saved: int
    applied: int
    unresolved: int


class Audit(TypedDict):
    ok: bool
    problems: list[str]
    calls: CallCounts
    spend: SpendTotals | None


def audit(folder: Path) -> Audit:
    calls = CallCounts(attempted=0, saved=0, applied=0, unresolved=0)
    spend = None
    try:
        with reading(folder) as store:
            # Rows that were tampered with may not have the shape that the other checks expect.
            problems = list(islice(store.damage(), _MAX_PROBLEMS))
            if not problems:
                run = StoredRun(folder)
                problems = list(islice(_problems(run, store), _MAX_PROBLEMS))
                spend = _count(store, calls).to_json()
    except InputError as error:
        if not (folder / FILE).is_file():
            raise
        problems = [str(error)]
    return {"ok": not problems, "problems": problems, "calls": calls, "spend": spend}


def _count(store: Store, counts: CallCounts) -> Spend:
    spend, ended = Spend(), statuses(store)
    for episode, call in every_call(store):
        spend.add(call.to_json())
        counts["attempted"] += 1
        counts["saved"] += call.result == "reply"
        counts["applied"] += call.result == "reply" and episode in ended
        counts["unresolved"] += call.charge == "unresolved"
    return spend


def _problems(run: StoredRun, store: Store) -> Iterator[str]:
    for _, cohort in store.rows("cohorts"):
        members = [each for each in run.planned if each.cohort == cohort["name"]]
        if cohort_hash(cohort["head"], members) != cohort["hash"]:
            yield f"cohort {cohort['name']} does not match the hash that it was frozen with"
    for key, row in store.rows("games"):
        if digest(row) != key:
            yield f"game {key} does not match its hash"
    styles = {
        label: frozen_style(identity, versions_of(run.head, label))
        for label, identity in run.head["agents"].items()
        if frozen_as_remote(identity, versions_of(run.head, label))
    }
    for assignment in run.planned:
        row, calls = read_episode(store, assignment.id), read_calls(store, assignment.id)
        setting, seated = run.settings[assignment.game], [styles.get(s) for s in assignment.seats]
        found = list(_call_problems(calls, dict(zip(setting.game.names, seated, strict=True))))
        if row:
            transcript = stored_transcript(assignment, setting, row, calls)
            found += _episode_problems(transcript, row, seated)
        yield from (f"episode {assignment.id}: {problem}" for problem in found)


def _call_problems(calls: Sequence[Call], styles: Mapping[str, Style | None]) -> Iterator[str]:
    if [call.number for call in calls] != list(range(len(calls))):
        yield "a call is missing"
    for call in calls:
        style = styles.get(call.party)
        first_reading = style is not None and style.reading_version == 1
        yield from (f"call {call.number} {each}" for each in call_problems(call, first_reading))


def _episode_problems(
    transcript: Transcript, row: EpisodeRow, styles: Sequence[Style | None]
) -> Iterator[str]:
    """`styles` has that of each remote seat, by which its replies were read."""
    game = transcript.game
    table = Table(game, transcript.opener, transcript.sealed_order)
    views = [View(game, seat, table.board) for seat in range(len(styles))]
    checks = [style and _check(view, style) for view, style in zip(views, styles, strict=True)]
    for number, turn in enumerate(transcript.turns):
        if (follows := checks[turn.seat]) and not follows(turn):
            yield f"turn {number} is not the move that its saved reply holds"
        try:
            apply_turn(table, turn, game)
        except Illegal as error:
            yield f"turn {number}: {error}"
            return
    if ending_of(table) != transcript.ending:
        yield "the moves do not lead to the stored outcome"
    elif not agrees(game, transcript.ending, row["scores"], row["referee"]):
        yield "the stored scores are not the referee's"


def _check(view: View, style: Style) -> Callable[[Turn], bool]:
    if style.reader:
        return partial(_follows_from_talk, talk=Talk(view, style))
    return partial(_follows_from_reply, view=view, style=style)


def _follows_from_talk(turn: Turn, talk: Talk) -> bool:
    if any(call["result"] == "reply" and call["reply"] is None for call in turn.calls):
        return True  # a public copy
    return retell(talk, turn.calls) == (turn.move, None, None)


def _follows_from_reply(turn: Turn, view: View, style: Style) -> bool:
    replies = [call for call in turn.calls if call["result"] == "reply"]
    if not replies or replies[-1]["invalid"] != turn.invalid:
        return False
    if replies[-1]["reply"] is None:  # a public copy
        return True
    reply, truncated = replies[-1]["reply"], replies[-1]["cut_short"] == "truncated"
    try:
        return read_reply(reply, view, style, truncated) == (turn.move, turn.scratchpad, None)
    except Illegal:
        return turn.move == Move("none") and turn.invalid is not None
