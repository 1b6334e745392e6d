"""Checking a run against itself. It needs no key and no network."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypedDict

from zopa.calls import Spend, SpendTotals
from zopa.chat import PROMPT_VERSION, READING_VERSION, Style, read_reply
from zopa.chat.questions import QUESTIONS_VERSION
from zopa.chat.talk import Talk
from zopa.episode import Transcript, Turn, apply_turn, ending_of, table_before_play
from zopa.errors import Illegal, InputError
from zopa.protocol import Move, View, seat_views
from zopa.providers import call_problems
from zopa.referee import agrees
from zopa.referee.scores import CHANGED_IN
from zopa.seats import Versions, stored_style
from zopa.seats.talking import retell
from zopa.store import FILE, Head, StoredRun, digest
from zopa.store.episodes import EpisodeRow, read_episode, stored_transcript
from zopa.store.file import Store, reading
from zopa.store.journal import every_call, read_calls
from zopa.store.plan import cohort_hash, frozen_assignments, statuses, versions_of
from zopa.talk import RULES

_MAX_PROBLEMS = 50
_NOT_READ_AGAIN = (
    "The replies of {} turns were not read again, since another version of zopa read them. Their"
    " moves were checked against the rules."
)
_NOT_COUNTED_AGAIN = "The tokens of {} calls were not counted again from the provider's answer."
_SCORED_AFRESH = (
    "Some stored scores of {} episodes have been redefined since. They were not compared, and are"
    " worked out afresh wherever the run is used."
)


class CallCounts(TypedDict):
    """`applied` counts the saved replies that finished episodes have used, valid or not."""

    attempted: int
    saved: int
    applied: int
    unresolved: int


class Audit(TypedDict):
    """`not_checked` says what another version of zopa wrote, and this one cannot work out again."""

    ok: bool
    problems: list[str]
    not_checked: list[str]
    calls: CallCounts
    spend: SpendTotals | None


def audit(folder: Path) -> Audit:
    calls = CallCounts(attempted=0, saved=0, applied=0, unresolved=0)
    spend, skipped = None, Counter[str]()
    try:
        with reading(folder) as store:
            # Rows that were tampered with may not have the shape that the other checks expect.
            problems = list(islice(store.damage(), _MAX_PROBLEMS))
            if not problems:
                run = StoredRun(folder)
                problems = list(islice(_problems(run, store, skipped), _MAX_PROBLEMS))
                spend = _count(store, calls).to_json()
    except InputError as error:
        if not (folder / FILE).is_file():
            raise
        problems = [str(error)]
    notes = [note.format(f"{count:,}") for note, count in skipped.items() if count]
    return Audit(ok=not problems, problems=problems, not_checked=notes, calls=calls, spend=spend)


def _count(store: Store, counts: CallCounts) -> Spend:
    spend, ended = Spend(), statuses(store)
    for episode, call in every_call(store):
        spend.add(call.to_json())
        counts["attempted"] += 1
        counts["saved"] += call.result == "reply"
        counts["applied"] += call.result == "reply" and episode in ended
        counts["unresolved"] += call.charge == "unresolved"
    return spend


def _problems(run: StoredRun, store: Store, skipped: Counter[str]) -> Iterator[str]:
    """Counts in `skipped` what cannot be checked."""
    frozen = frozen_assignments(store)
    for _, cohort in store.rows("cohorts"):
        members = [each for each in frozen if each.cohort == cohort["name"]]
        if cohort_hash(cohort["head"], members) != cohort["hash"]:
            yield f"cohort {cohort['name']} does not match the hash that it was frozen with"
    for key, row in store.rows("games"):
        if digest(row) != key:
            yield f"game {key} does not match its hash"
    heads = {cohort["name"]: cohort["head"] for cohort in run.cohorts}
    styles = {name: _styles_to_read_by(head) for name, head in heads.items()}
    carried = {key: row["calls"] for key, row in store.rows("carried")}
    for each in run.planned:
        row, calls = read_episode(store, each.id), read_calls(store, each.id)
        setting, head, old_calls = (
            run.settings[each.game],
            heads[each.cohort],
            carried.get(each.id, 0),
        )
        seats = dict(zip(setting.game.names, each.seats, strict=True))
        found = ["a call is missing"] * any(n != call.number for n, call in enumerate(calls))
        for call in calls:
            reading = versions_of(head, seats[call.party]).get("reading")
            recount = reading == READING_VERSION and call.number >= old_calls
            skipped[_NOT_COUNTED_AGAIN] += bool(call.usage and call.response and not recount)
            found += (f"call {call.number} {fault}" for fault in call_problems(call, recount))
        if row:
            transcript = stored_transcript(each, setting, row, calls)
            seated = [styles[each.cohort].get(label) for label in each.seats]
            remote = [head["kinds"][label] != "script" for label in each.seats]
            found += _episode_problems(transcript, row, seated, remote, old_calls, skipped)
        yield from (f"episode {each.id}: {problem}" for problem in found)


def _styles_to_read_by(head: Head) -> dict[str, Style]:
    """Of the agents whose replies this version reads just as the run's did."""
    styles = {}
    for label, kind in head["kinds"].items():
        style = stored_style(head["agents"][label], kind)
        today: Versions = {"reading": READING_VERSION}
        if style.reader:  # a reader also hears what the seat was told
            reader = QUESTIONS_VERSION if style.reader == "remote" else RULES.version
            today |= {"prompt": PROMPT_VERSION, "reader": reader}
        if today.items() <= versions_of(head, label).items():
            styles[label] = style
    return styles


def _episode_problems(
    transcript: Transcript,
    row: EpisodeRow,
    styles: Sequence[Style | None],
    remote: Sequence[bool],
    old_calls: int,
    skipped: Counter[str],
) -> Iterator[str]:
    """`styles` has one for each seat whose replies can be read again.

    The first `old_calls` were made under another version, before the episode was carried over.
    """
    game = transcript.game
    table = table_before_play(transcript)
    views = seat_views(game, table.board)
    checks = [style and _check(view, style) for view, style in zip(views, styles, strict=True)]
    for number, turn in enumerate(transcript.turns):
        check = checks[turn.seat]
        follows = check(turn) if check else False
        if remote[turn.seat] and not any(call["result"] == "reply" for call in turn.calls):
            yield f"turn {number} has no saved reply"
        elif remote[turn.seat] and (not check or turn.calls[0]["number"] < old_calls):
            skipped[_NOT_READ_AGAIN] += 1
        elif check and not follows:
            yield f"turn {number} is not the move that its saved reply holds"
        try:
            apply_turn(table, turn, game)
        except Illegal as error:
            yield f"turn {number}: {error}"
            return
    skipped[_SCORED_AFRESH] += row["referee"] < max(CHANGED_IN.values())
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
    return retell(talk, turn.calls) == (turn.move, None, turn.invalid)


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
