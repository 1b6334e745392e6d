"""Importing logs of plain talk."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict

from zopa.api.arguments import Money, at_once, money, writable
from zopa.api.importing import transcripts_text
from zopa.calls import Spend, SpendTotals
from zopa.document import Node, listing, plural, quote, split_pairs
from zopa.errors import InputError
from zopa.files import write_file
from zopa.interop.chats import (
    Chat,
    Corrections,
    Keys,
    Refereed,
    Speakers,
    has_sides_reversed,
    read_corrections,
    read_log,
    refereed,
    unread,
)
from zopa.library import GameSource, load_game
from zopa.progress import Progress
from zopa.seats import AgentSource
from zopa.seats.readers import RemoteReader, resolve_reader
from zopa.study import Confirm
from zopa.study.remote_reading import ChatToRead, ReadingOptions, Readings, read_remotely
from zopa.talk import ChatSetting, Reading
from zopa.talk.proof import proven
from zopa.talk.rules import read_chat

_TOO_MANY = "readers follow two parties, and it has more"
_SWAPPED = "its sides seem to be the wrong way round; see --parties"
_PENDING = "the import stopped before it was read"


class UnreadChat(TypedDict):
    id: str
    reason: str
    message: int | None


class ChatSummary(TypedDict):
    """`read` chats have an outcome. `calls` and `spend` are of every import into this file."""

    format: Literal["chat"]
    out: str
    reader: str
    reader_version: int
    records: int
    read: int
    unknown: int
    outcomes: dict[str, int]
    reasons: dict[str, int]
    unread: list[UnreadChat]
    corrections: str
    corrected: int
    calls: int
    spend: SpendTotals
    stopped: str | None
    notes: list[str]


def import_chat(
    log: str | Path,
    out: str | Path,
    *,
    game: GameSource | None = None,
    reader: AgentSource = "rules",
    parties: Mapping[str, str] | str | None = None,
    fields: Mapping[str, str] | str | None = None,
    corrections: str | Path | None = None,
    budget: Money | None = None,
    base_url: str | None = None,
    concurrency: int = 8,
    retry_unknown: bool = False,
    progress: Progress | None = None,
    confirm: Confirm | None = None,
) -> ChatSummary:
    """Reads the moves from logs of plain talk, and writes them as transcripts.

    A chat whose outcome is not sure is written as unknown, and the result says why.
    """
    source, target = Path(log), Path(out)
    if target.suffix.lower() not in (".jsonl", ".json"):
        raise InputError(f"{target}: the name must end in .jsonl or .json")
    fixes = target.with_suffix(".corrections.yaml") if corrections is None else Path(corrections)
    inputs = (Path(each) for each in (source, fixes, game) if isinstance(each, str | Path))
    if target.resolve() in (each.resolve() for each in inputs):
        raise InputError(f"{target}: the import would replace its own input; name another file")
    options = ReadingOptions(money(budget), at_once(concurrency), retry_unknown, progress, confirm)
    chosen = resolve_reader(Node(reader, "reader"), Path(), base_url)
    pairs = split_pairs(parties, "user=Buyer,bot=Seller") if isinstance(parties, str) else parties
    speakers = Speakers(Node(pairs or {}, "parties").items())
    named = split_pairs(fields, "speaker=nickname,text=body") if isinstance(fields, str) else fields
    keys = Keys.named(Node(named or {}, "fields"))
    chats = read_log(source, None if game is None else load_game(game), speakers, keys)
    known = read_corrections(fixes, chats) if corrections or fixes.exists() else {}
    writable(target)
    logs = [
        ChatToRead(chat.id, ChatSetting.of(chat.game), chat.messages, known.get(chat.id, {}))
        for chat in chats
        if len(chat.game.names) == 2
    ]
    is_guess = bool(speakers.assumed) and not speakers.has_placed_a_side
    by_rules = logs if is_guess or not isinstance(chosen, RemoteReader) else []
    read = Readings({x.id: read_chat(*x[1:]) for x in by_rules}, 0, Spend(), None)
    swapped = _swapped(source, chats, read.by_chat, speakers) if is_guess else set()
    if isinstance(chosen, RemoteReader):
        logs = [each for each in logs if each.id not in swapped]
        read = read_remotely(chosen, logs, target.with_suffix(".journal"), options)
    by = {"reader": chosen.name, "reader_version": chosen.version}
    results = [
        unread(chat, _SWAPPED, by)
        if chat.id in swapped
        else _result(chat, read.by_chat.get(chat.id), known, by)
        for chat in chats
    ]
    text = transcripts_text([each.transcript for each in results], target)
    write_file(target, text, backup=True)
    left = [
        UnreadChat(id=each.transcript.id, reason=each.reason, message=each.message)
        for each in results
        if each.reason
    ]
    return {
        "format": "chat",
        "out": str(out),
        "reader": chosen.name,
        "reader_version": chosen.version,
        "records": len(chats),
        "read": len(chats) - len(left),
        "unknown": len(left),
        "outcomes": dict(Counter(e.transcript.status for e in results if not e.reason)),
        "reasons": dict(Counter(each["reason"] for each in left).most_common()),
        "unread": left,
        "corrections": str(fixes),
        "corrected": sum(map(len, known.values())),
        "calls": read.calls,
        "spend": read.spend.to_json(),
        "stopped": read.stopped,
        "notes": list(_notes(chats, results, speakers, known)),
    }


def _swapped(
    source: Path, chats: Sequence[Chat], readings: Mapping[str, list[Reading]], speakers: Speakers
) -> set[str]:
    """The chats whose talk belies the sides that were assumed. If most do, the log is refused."""
    verdicts = {c.id: has_sides_reversed(c, readings[c.id]) for c in chats if c.id in readings}
    swapped = [name for name, verdict in verdicts.items() if verdict]
    if swapped and len(swapped) >= list(verdicts.values()).count(False):
        role, party = next(iter(speakers.assumed.items()))
        game = next(chat.game for chat in chats if chat.id == swapped[0])
        other = next(name for name in game.names if name != party)
        raise InputError(
            f"{source}: chat {quote(swapped[0])}: by custom {role} would be {party}, but the talk"
            f" shows the reverse; say who is who, as in --parties {quote(f'{role}={other}')}"
        )
    return set(swapped)


def _result(
    chat: Chat, readings: list[Reading] | None, known: Corrections, by: Mapping[str, object]
) -> Refereed:
    if readings is not None:
        corrected = known.get(chat.id, ())
        checked = proven(
            ChatSetting.of(chat.game), chat.messages, readings, corrected, chat.unspoken
        )
        return refereed(chat, checked, corrected, by)
    return unread(chat, _PENDING if len(chat.game.names) == 2 else _TOO_MANY, by)


def _notes(
    chats: Sequence[Chat], results: Sequence[Refereed], speakers: Speakers, known: Corrections
) -> Iterator[str]:
    if speakers.assumed:
        taken = " and ".join(f"{role} is {party}" for role, party in speakers.assumed.items())
        yield f"It is assumed that {taken}. If not, say who is who with --parties."
    pairs = zip(chats, results, strict=True)
    if changed := sum(chat.game is not each.transcript.game for chat, each in pairs):
        yield (
            f"The game's protocol was changed to fit the talk in {plural(changed, 'chat')}: the"
            " parties take turns, for as many rounds as they took."
        )
    if still := [e.transcript.id for e in results if e.reason and e.transcript.id in known]:
        yield (
            f"Corrected, and still unknown: {listing(still, 5)}. A deal takes a proposal and the"
            " other's acceptance, with no unsure message between or after them."
        )
