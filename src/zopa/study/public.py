"""A copy of a run that can be published: the games, the moves and the bills.

It is built from lists of what may go out, so whatever else a run holds, or will come to hold,
stays behind.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any, cast

from zopa.calls import Call
from zopa.document import fold, split_settings
from zopa.errors import InputError
from zopa.seats import REFERENCE_MARK, Identity
from zopa.seats.credentials import is_secret_name
from zopa.store import Assignment, Head, StoredRun, digest
from zopa.store.episodes import read_episode
from zopa.store.file import FILE, Store, TableName, encode, reading, writing_whole
from zopa.store.journal import read_calls
from zopa.store.plan import cohort_hash, frozen_assignments, log_change
from zopa.study.grids import grid_label, grid_place

_HEAD_KEYS = ("name", "seed", "analysis")
_BY_AGENT_KEYS = ("prompts", "versions", "kinds")
_IDENTITY_KEYS = {
    *("script", "negmas", "packages", "person", "code", "source", "version", "async", "model"),
    *("max_tokens", "temperature", "top_p", "seed", "reasoning", "thinking_budget", "price"),
    *("service_tier", "service_retries", "timeout", "offline_wait", "max_input_tokens"),
    *("max_cost_usd", "structured", "scratchpad", "retries", "mandate", "reader", "settings"),
}
_EPISODE_KEYS = (
    *("status", "deal", "walked", "round", "sealed_order", "thread_order"),
    *("referee", "scores"),
)
_FAILURE_KEYS = ("party", "by_service", "calls")
_CALL_KEYS = (
    *("party", "turn", "number", "result", "started", "http_status", "model", "stop_reason"),
    *("cut_short", "usage", "latency_s", "price", "reserved_usd", "cost_usd", "invalid"),
    *("strict_json", "reader"),
)
_READING_KEYS = ("act", "span")
_CALL_TEXTS = ("prompt", "request", "response", "reply")
_EVENTS = ("cohort", "budget", "guard", "people", "sample", "published")
_WHOLE_TABLES: tuple[TableName, ...] = ("games", "counterparts", "carried")
_ROWS_A_COMMIT = 1_000

PublicRow = tuple[TableName, str, object]


def export_public(source: Path, target: Path, people_messages: bool = False) -> dict[str, int]:
    """Builds a new file, since deleted text can linger in a copied one. Counts what is left out."""
    if (target / FILE).exists():
        raise InputError(f"{target} already holds a run; name a new folder")
    with reading(source) as original:
        if damage := next(original.damage(), None):  # sealing it afresh would hide that
            raise InputError(f"{source} fails its audit, so it cannot be published: {damage}")
        run = StoredRun(source)
        public = _PublicCopy(run, original, people_messages)
        with writing_whole(target) as copy:
            for written, (table, key, row) in enumerate(public.rows(), 1):
                copy.put(table, key, encode(row))
                if written % _ROWS_A_COMMIT == 0:
                    copy.commit()
            copy.commit()
            hashes = {cohort["name"]: cohort["hash"] for cohort in run.cohorts}
            log_change(copy, "published", {"left_out": public.left_out, "hashes": hashes})
    return dict(public.left_out)


class _PublicCopy:
    def __init__(self, run: StoredRun, store: Store, people_messages: bool) -> None:
        self._run, self._store, self._people_messages = run, store, people_messages
        self._agents = {k: v for cohort in run.cohorts for k, v in cohort["head"]["agents"].items()}
        self._kinds = {k: v for cohort in run.cohorts for k, v in cohort["head"]["kinds"].items()}
        self._labels = _public_labels(self._agents)
        self.left_out = Counter({"scratchpads": 0, **{f"call_{key}": 0 for key in _CALL_TEXTS}})
        withheld = sum(len(_withheld(identity)) for identity in self._agents.values())
        self.left_out.update(+Counter(settings=withheld, people=store.count("people")))

    def rows(self) -> Iterator[PublicRow]:
        store = self._store
        for table in _WHOLE_TABLES:
            yield from ((table, key, row) for key, row in store.rows(table))
        entries = (entry for entry in self._run.log if entry["event"] in _EVENTS)
        yield from (("log", f"{number:06}", entry) for number, entry in enumerate(entries))
        assignments = []
        for each in frozen_assignments(store):
            assignments.append(
                each._replace(lineup=tuple(map(self._labels.__getitem__, each.lineup)))
            )
            row = assignments[-1]._asdict()
            yield "assignments", row.pop("id"), row
            yield from self._episode(each)
        for number, cohort in enumerate(self._run.cohorts):
            head = self._head(cohort["head"])
            members = [each for each in assignments if each.cohort == cohort["name"]]
            row = {**_only(cohort, ("name", "reason")), "head": head}
            yield "cohorts", f"{number:06}", {**row, "hash": cohort_hash(head, members)}

    def _head(self, head: Head) -> Head:
        labels, public = self._labels, _only(head, _HEAD_KEYS)
        public["analysis"] = analysis = dict(head["analysis"])
        for key in analysis.keys() & {"card", "attack"}:
            analysis[key] = labels[str(analysis[key])]
        if "against" in analysis:
            analysis["against"] = [labels[each] for each in head["analysis"]["against"]]
        public["agents"] = {labels[k]: _public_identity(v) for k, v in head["agents"].items()}
        for key, by_label in _only(head, _BY_AGENT_KEYS).items():
            public[key] = {labels[label]: value for label, value in by_label.items()}
        return cast(Head, public)

    def _episode(self, assignment: Assignment) -> Iterator[PublicRow]:
        store, key = self._store, assignment.id
        calls = read_calls(store, key)
        yield from (("calls", f"{key}/{call.number:06}", self._call(call)) for call in calls)
        if row := read_episode(store, key):
            failure = row["failure"]
            public = _only(row, _EPISODE_KEYS) | {
                "turns": [self._turn(turn, assignment.seats[turn[0]]) for turn in row["turns"]],
                "failure": failure
                and {**_only(failure, _FAILURE_KEYS), "reason": _cause(failure["reason"])},
            }
            yield "episodes", key, public

    def _turn(self, turn: list[Any], label: str) -> list[Any]:
        seat, action, deal, offer_id, message, scratchpad, invalid, *_ = turn + [None] * 5
        self.left_out["scratchpads"] += scratchpad is not None
        if message and self._kinds[label] == "person" and not self._people_messages:
            message = None
            self.left_out["people_messages"] += 1
        return [seat, action, deal, offer_id, message, None, invalid]

    def _call(self, call: Call) -> Mapping[str, object]:
        for key in _CALL_TEXTS:
            self.left_out[f"call_{key}"] += getattr(call, key) is not None
        public = Call(prompt=cast(str, None), **_only(vars(call), _CALL_KEYS))
        public.reading = call.reading and _only(call.reading, _READING_KEYS)
        is_in_own_words = call.result == "halt" and call.http_status is None
        public.error = "the agent stopped" if is_in_own_words else call.error and _cause(call.error)
        return public.to_json()


def _only(row: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key in keys}


def _cause(error: str) -> str:
    """What follows is the provider's or the agent's text, which may quote a prompt or a reply."""
    return re.split(":|(?<=called exit)", error)[0]


def _withheld(identity: Identity) -> set[str]:
    """The names of the settings that stay behind. Of a user's own, only numbers and flags go."""
    own = {} if "script" in identity else identity.get("settings", {})
    texts = {name for name, value in own.items() if not isinstance(value, int | float)}
    secrets = set(filter(is_secret_name, own))
    return (identity.keys() - _IDENTITY_KEYS - {"withheld", "digest"}) | texts | secrets


def _public_identity(identity: Identity) -> Identity:
    """A digest of the whole keeps agents apart that differ only in what is withheld."""
    withheld = _withheld(identity)
    public = {key: value for key, value in identity.items() if key not in withheld}
    if "settings" in public:
        public["settings"] = {k: v for k, v in public["settings"].items() if k not in withheld}
    if isinstance(public.get("reader"), dict):
        public["reader"] = _public_identity(public["reader"])
    return (
        public | {"withheld": sorted(withheld), "digest": digest(identity)} if withheld else public
    )


def _public_grid_label(label: str, agents: Mapping[str, Identity]) -> str:
    """Where a level spells out an address or a withheld setting, it goes by its number instead."""
    (agent, levels), identity = grid_place(label), agents[label]
    values = {**identity, **identity.get("settings", {})}
    private = {
        fold(name): json.dumps(values[name], ensure_ascii=False) for name in _withheld(identity)
    }
    public = dict(levels)
    for name, level in levels.items():
        spelt = json.dumps(level, ensure_ascii=False)[1:-1]
        if "://" in level or spelt in private.get(name.partition(".")[0], ""):
            every = sorted({grid_place(each).levels.get(name, level) for each in agents})
            public[name] = f"withheld {every.index(level) + 1}"
    return grid_label(agent, public) + REFERENCE_MARK * label.endswith(REFERENCE_MARK)


def _public_label(label: str, identity: Identity) -> str:
    """An agent that was named without a study file has its settings in its label.

    They are not quoted there, so what looks like one setting may be a piece of another's text.
    """
    name, settings = split_settings(label.removesuffix(REFERENCE_MARK))
    if "://" in name:
        return "deployed agent"
    public, texts = _public_identity(identity), json.dumps(identity)
    allowed = {"max_cost_usd", "timeout", *map(fold, (*public, *public.get("settings", ())))}
    kept = [
        f"{key.strip()}={value}"
        for key, value in settings
        if fold(key) in allowed - {"reader"} and "=" not in value and f"{key}=" not in texts
    ]
    bare = re.sub(r"(?s):[^:]*=.*", "", name)  # a setting's name may be too odd to be split off
    is_whole = (bare, len(kept)) == (name, len(settings)) or "script" in identity
    return label if is_whole else ":".join([bare, *kept])


def _public_labels(agents: Mapping[str, Identity]) -> dict[str, str]:
    """Agents whose labels come out alike are numbered."""
    labels: dict[str, str] = {}
    for label, identity in agents.items():
        declared, levels = grid_place(label)
        if levels and _public_label(declared, identity) == declared:
            labels[label] = _public_grid_label(label, agents)
            continue
        stem, taken = _public_label(label, identity), {*agents, *labels.values()} - {label}
        names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
        labels[label] = next(each for each in names if each not in taken)
    return labels
