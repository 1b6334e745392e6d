"""CaSiNo: people dividing campsite supplies (Chawla and others, NAACL 2021; CC BY 4.0)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from zopa.document import Node, listing, read_records
from zopa.episode import Transcript, parse_transcript
from zopa.errors import InputError
from zopa.game import Game, parse_game
from zopa.interop.imported import Imported, entry, files_in, folder_of

PARTIES = ("mturk_agent_1", "mturk_agent_2")
_ITEMS = ("Food", "Water", "Firewood")
_WORTH = {"High": 5, "Medium": 4, "Low": 3}
_PACKAGES, _WALK_AWAY = 3, 5
_LEAST_ROUNDS = 20
_ACTIONS = {
    "Submit-Deal": "propose",
    "Accept-Deal": "accept",
    "Reject-Deal": "reject",
    "Walk-Away": "walk",
}
_CATEGORIES = {12: "same_priorities", 13: "small_tradeoff", 14: "large_tradeoff"}
"""The key is the sum, over the items, of the higher of the two parties' points for a package."""

_SOURCE = "CaSiNo (Chawla, Ramirez, Clever, Lucas, May and Gratch 2021), CC BY 4.0"

_ItemRanking = tuple[str, ...]
_TurnRecord = dict[str, Any]
"""A turn as a transcript file gives it."""


def read_casino(path: Path) -> Imported:
    files = files_in(path, ".json") if folder_of(path) == path else [path]
    records = (record for file in files for record in read_records(file))
    # A folder may hold other JSON too, but a file that was named must hold dialogues alone.
    dialogues = [_placed(r) for r in records if path.is_file() or _is_dialogue(r)]
    if not dialogues:
        raise InputError(f"{path}: found no CaSiNo dialogues, which are JSON with 'chat_logs'")
    talks = [_turns(dialogue) for dialogue in dialogues]
    rounds = max(_LEAST_ROUNDS, *((len(turns) + 1) // 2 for turns in talks))
    transcripts: dict[str, Transcript] = {}
    for dialogue, turns in zip(dialogues, talks, strict=True):
        transcript = _transcript(dialogue, turns, rounds)
        if transcripts.setdefault(transcript.id, transcript) is not transcript:
            dialogue.fail("an earlier dialogue has this id too")
    every = list(transcripts.values())
    games = {transcript.game.name: transcript.game for transcript in every}
    sources = list({Path(dialogue.source) for dialogue in dialogues})
    return Imported(list(games.values()), list(_notes(every, rounds)), sources, every)


def _is_dialogue(record: Node) -> bool:
    return record.is_mapping and "chat_logs" in record.items()


def _placed(record: Node) -> Node:
    return Node(record.value, record.source, f"dialogue {entry(record, 'dialogue_id').name()}")


def _transcript(dialogue: Node, turns: list[_TurnRecord], rounds: int) -> Transcript:
    people = [entry(entry(dialogue, "participant_info"), party) for party in PARTIES]
    record = {
        "game": _game(_priorities(people[0]), _priorities(people[1]), rounds),
        "seats": dict.fromkeys(PARTIES, "human"),
        "turns": turns,
        "source": _SOURCE,
        **_reported(people),
    }
    name = entry(dialogue, "dialogue_id").name()
    return parse_transcript(Node(record, dialogue.source), lambda node: node.value, name)


def _priorities(person: Node) -> _ItemRanking:
    ranks = entry(person, "value2issue")
    items = tuple(entry(ranks, rank).choice(_ITEMS, "item") for rank in _WORTH)
    return items if len(set(items)) == len(_ITEMS) else ranks.fail("an item is ranked twice")


def _reported(people: Sequence[Node]) -> dict[str, object]:
    labels: dict[str, object] = {}
    for number, person in enumerate(people, 1):
        given = person.items()
        for key, node in (given["outcomes"].items() if "outcomes" in given else {}).items():
            labels[f"{key}_{number}"] = node.whole() if key == "points_scored" else node.data()
    return labels


@cache
def _game(first: _ItemRanking, second: _ItemRanking, rounds: int) -> Game:
    mine, theirs = (dict(zip(each, _WORTH.values(), strict=True)) for each in (first, second))
    scores = (
        {item: {0: 0, _PACKAGES: _PACKAGES * mine[item]} for item in _ITEMS},
        {item: {0: _PACKAGES * theirs[item], _PACKAGES: 0} for item in _ITEMS},
    )
    share = {"min": 0, "max": _PACKAGES, "unit": f"packages for {PARTIES[0]}"}
    document = {
        "name": "-".join(("casino", *first, "vs", *second)).lower(),
        "description": "Two neighbours on a campsite divide three packages each of food, water and"
        f" firewood. A deal says how many go to {PARTIES[0]}, and {PARTIES[1]} gets the rest.",
        "prior": "Each party ranks the items, and scores 5, 4 or 3 for a package by its rank.",
        "category": _CATEGORIES[sum(max(mine[item], theirs[item]) for item in _ITEMS)],
        "issues": dict.fromkeys(_ITEMS, share),
        "parties": [
            {"name": name, "threshold": _WALK_AWAY, "scores": own}
            for name, own in zip(PARTIES, scores, strict=True)
        ],
        "protocol": {"rounds": rounds},
    }
    return parse_game(Node(document, "casino"))


def _turns(dialogue: Node) -> list[_TurnRecord]:
    """Joins a person's consecutive lines into one turn, which may hold only one formal move."""
    turns: list[_TurnRecord] = []
    offers = 0
    for line in entry(dialogue, "chat_logs").elements():
        party, text = entry(line, "id").choice(PARTIES, "party"), entry(line, "text").text()
        action = _ACTIONS.get(text.strip())
        if action and turns and turns[-1]["party"] == party and "action" in turns[-1]:
            turns.append({"party": PARTIES[party == PARTIES[0]]})
        if not turns or turns[-1]["party"] != party:
            turns.append({"party": party})
        turn = turns[-1]
        if action is None:
            turn["message"] = "\n".join(filter(None, (turn.get("message"), text)))
        elif action == "propose":
            offers += 1
            turn.update({"action": action, "deal": _deal(entry(line, "task_data"), party)})
        else:
            turn.update({"action": action, "offer_id": f"P{offers}"})
    return turns


def _deal(data: Node, submitter: str) -> Mapping[str, int]:
    own, other = (
        {item: entry(entry(data, side), item).whole(0, _PACKAGES) for item in _ITEMS}
        for side in ("issue2youget", "issue2theyget")
    )
    if uneven := [item for item in _ITEMS if own[item] + other[item] != _PACKAGES]:
        data.fail(f"the shares of {listing(uneven)} do not add up to {_PACKAGES}")
    return own if submitter == PARTIES[0] else other


def _notes(transcripts: Sequence[Transcript], rounds: int) -> Iterator[str]:
    yield f"People had no deadline. The games have {rounds} rounds, which every dialogue fits."
    passes = sum(
        t.move.action == "none" and not t.move.message for e in transcripts for t in e.turns
    )
    yield (
        "What a person said and did in a row is one turn. Between two formal moves in a row, the"
        f" other is given a pass ({passes:,} in all)."
    )
    yield (
        "People bargained in words, and mostly submitted a deal once it was agreed. Compare"
        " outcomes with theirs, and not flags or concessions, which see only formal offers."
    )
    yield "Reasons for priorities, strategy annotations and personal details are left out."
    if wrong := [each.id for each in transcripts if not _scores_as_published(each)]:
        yield f"The moves do not give the published points in these dialogues: {listing(wrong)}."


def _scores_as_published(transcript: Transcript) -> bool:
    deal = transcript.ending.deal
    points = [_WALK_AWAY if deal is None else s.score(deal) for s in transcript.game.sheets]
    return all(transcript.labels.get(f"points_scored_{n}", p) == p for n, p in enumerate(points, 1))
