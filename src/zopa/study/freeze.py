"""Holding a run to its plan: freezing it, refusing changes, and logging what may change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from zopa.document import Node, quote
from zopa.errors import InputError
from zopa.seats import Identity, resolve_agent
from zopa.seats.spec import Part
from zopa.store import PLANNED, Assignment, Head, digest
from zopa.store.file import Store, Writer, encode, reading
from zopa.store.plan import (
    Change,
    add_cohort,
    last_change,
    log_change,
    read_assignments,
    read_cohorts,
    read_counterparts,
    read_settings,
    statuses,
    versions_of,
)
from zopa.study.plan import Plan, make_head
from zopa.study.walk_ins import STAND_IN, walk_in_ids, with_stand_in

_SHOWN_CHANGES = 4
_SET_BY: dict[Part, tuple[str, ...]] = {
    "fingerprint": ("source", "version"),
    "defaults": ("max_tokens", "timeout"),
}
"""The entries of an identity that cannot be compared across versions of each part."""


def frozen_head(folder: Path) -> Head | None:
    """That of the run in a folder. What is wrong with a file is said when it is to be written."""
    try:
        with reading(folder) as store:
            cohorts = read_cohorts(store)
    except InputError:
        return None
    return cohorts[-1]["head"] if cohorts else None


def freeze(store: Writer, plan: Plan, amend: str | None) -> Plan:
    """Writes the plan into a new run, or checks it against the one that is there.

    Gives the plan to play by. It differs where a card's suite has changed since, and where a host
    has seated a stand-in.
    """
    cohorts = read_cohorts(store)
    if not cohorts:
        _add_cohort(store, plan, PLANNED, None, plan.assignments)
        return plan
    if last_change(store, "published"):
        raise InputError("this is a public copy, without the replies, and cannot be run on")
    head, stored = cohorts[-1]["head"], read_assignments(store)
    if _is_card_of_other_suite(head, plan.head):
        plan = _with_stored_suite(store, plan, head, stored)
    if STAND_IN in head["agents"]:
        plan = with_stand_in(plan, in_head=True)
    walk_ins = walk_in_ids(store)
    added = _added(store, head, [each for each in stored if each.id not in walk_ins], plan)
    ended = statuses(store)
    left = [each for each in stored if each.id not in ended]
    seated = sorted({label for each in left for label in each.lineup})
    upgrades = [change for label in seated for change in _version_changes(head, plan.head, label)]
    if upgrades and not (amend or "").strip():
        raise InputError(
            f"this run began with another version of zopa: {'; '.join(upgrades[:_SHOWN_CHANGES])}."
            f" To play the {len(left):,} episodes that are left with this version, as a labelled"
            " cohort, give --amend REASON. No paid call is repeated"
        )
    if added and not (amend or "").strip():
        raise InputError(
            f"the plan differs from the frozen one: {len(added):,} assignments are new"
            f" ({_shape_change(store, plan)}). To add them as a cohort, give --amend REASON"
        )
    if added or upgrades:
        name = _next_name(store, "amendment")
        _add_cohort(store, plan, name, amend, added, left if upgrades else ())
    return plan


def _added(store: Store, head: Head, stored: Sequence[Assignment], plan: Plan) -> list[Assignment]:
    """The plan's new assignments. Raises `InputError` if it has changed in any other way."""

    def cell(each: Assignment) -> tuple[object, ...]:  # unlike an id, it outlasts a version
        return each.game, each.lineup, each.rotation, each.opener, each.repeat

    frozen = {cell(each) for each in stored if each.retry_of is None}
    added = [assignment for assignment in plan.assignments if cell(assignment) not in frozen]
    changes = list(islice(_changes(store, head, plan), _SHOWN_CHANGES))
    if dropped := len(frozen) + len(added) - len(plan.assignments):
        changes = changes or [f"{dropped:,} assignments are gone ({_shape_change(store, plan)})"]
    if changes:
        raise InputError(
            f"the plan differs from the frozen one: {'; '.join(changes)}. Undo the change or use"
            " another folder; an amendment can only add assignments"
        )
    return added


def _is_card_of_other_suite(frozen: Head, head: Head) -> bool:
    old, new = frozen["analysis"], head["analysis"]
    chosen = ("card", "against", "game", "seat")
    is_same_card = "card" in old and all(old.get(key) == new.get(key) for key in chosen)
    return is_same_card and old.get("suite_version") != new.get("suite_version")


def _with_stored_suite(store: Store, plan: Plan, head: Head, stored: Sequence[Assignment]) -> Plan:
    """A card keeps its games and players, since today's suite would have others."""
    study = replace(plan.study, name=head["name"], analysis=head["analysis"])
    settings = read_settings(store, head["name"])
    agents = {
        label: plan.agents.get(label) or resolve_agent(Node(label, "suite"), Path())
        for label in head["agents"]
    }
    planned = [each for each in stored if each.retry_of is None]
    return Plan(study, settings, agents, planned, make_head(study, settings, agents))


def _version_changes(frozen: Head, head: Head, label: str) -> list[str]:
    began, prompts = versions_of(frozen, label), head["prompts"].get(label, {})
    changes = [
        f"the {part} version of {label} was {began.get(part, 'unset')} and is {version}"
        for part, version in versions_of(head, label).items()
        if began.get(part) != version
    ]
    # The agent's settings and the games are the same, so only zopa's own words can differ.
    old_prompts = frozen["prompts"].get(label, {}).items()
    is_reworded = any(prompts.get(game, prompt) != prompt for game, prompt in old_prompts)
    return changes or [f"the prompt of {label} is worded differently"] * is_reworded


def add_retries(store: Writer, plan: Plan) -> None:
    """A new cohort for the assignments whose every attempt is unknown. The originals stay."""
    ended = statuses(store)
    every = read_assignments(store)
    hopeful = {a.retry_of or a.id for a in every if ended.get(a.id) != "unknown"}
    name = _next_name(store, "retry")
    again = [
        a._replace(id=digest([a.id, name]), retry_of=a.id)
        for a in every
        if a.retry_of is None and a.id not in hopeful
    ]
    if again:
        _add_cohort(store, plan, name, "retry of unknown episodes", again)


def log_limit(store: Writer, event: Change, value: object) -> None:
    """Notes the budget, the guard or what people are asked, if it has changed."""
    last = last_change(store, event)
    if last is None or last["value"] != value:
        log_change(store, event, value)


def _add_cohort(
    store: Writer,
    plan: Plan,
    name: str,
    reason: str | None,
    assignments: Sequence[Assignment],
    carried: Sequence[Assignment] = (),
) -> None:
    """Those that are `carried` over meet today's counterparts, whose types replace the old ones."""
    known = read_counterparts(store)
    for each in (*assignments, *(each for each in carried if each.id in known)):
        if counterpart := plan.study.counterpart(plan.settings[each.game].game, each):
            store.put("counterparts", each.id, encode(counterpart._asdict()))
    made = Counter(key.partition("/")[0] for key in store.keys_of("calls"))
    calls = {each.id: made[each.id] for each in carried}
    add_cohort(store, name, reason, plan.head, plan.settings, assignments, calls)


def _next_name(store: Store, kind: str) -> str:
    return f"{kind}-{1 + sum(row['name'].startswith(kind) for row in read_cohorts(store))}"


def _changes(store: Store, frozen: Head, plan: Plan) -> Iterator[str]:
    for part in ("name", "seed", "analysis"):
        yield from _differences(part, frozen.get(part), plan.head.get(part))
    for label, identity in frozen["agents"].items():
        began, now = versions_of(frozen, label), versions_of(plan.head, label)
        ours = [
            k for part, keys in _SET_BY.items() if began.get(part) != now.get(part) for k in keys
        ]
        old, new = (_without(each, ours) for each in (identity, plan.head["agents"].get(label)))
        yield from _differences(f"agent {label}", old, new)
    current = {(s.game.name, s.arm): s for s in plan.settings.values()}
    for key, row in store.rows("games"):
        if key not in plan.settings:
            name, arm = row["game"]["name"], row["arm"]
            today = current[name, arm].to_json() if (name, arm) in current else None
            yield from _differences(f"game {name}" + (f" ({arm})" if arm else ""), row, today)


def _without(identity: Identity | None, keys: Sequence[str]) -> Identity | None:
    """A seat's reader has an identity of its own, within the seat's."""
    return identity and {
        key: _without(value, keys) if key == "reader" and isinstance(value, dict) else value
        for key, value in identity.items()
        if key not in keys
    }


def _differences(place: str, old: object, new: object) -> Iterator[str]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict | None) and isinstance(new, dict) and old != new:
        for key in {**(old or {}), **new}:
            inner = place if key == "game" else f"{place}.{key}"
            yield from _differences(inner, (old or {}).get(key), new.get(key))
    elif old != new:
        was = "unset" if old is None else quote(old)
        yield f"{place} is gone" if new is None else f"{place} was {was} and is {quote(new)}"


def _shape_change(store: Store, plan: Plan) -> str:
    def shape(assignments: Sequence[Assignment]) -> dict[str, int]:
        fields = ("game", "lineup", "rotation", "opener", "repeat")
        return {f"{name}s": len({getattr(a, name) for a in assignments}) for name in fields}

    old, new = shape(read_assignments(store)), shape(plan.assignments)
    moved = [f"{name}: {old[name]} to {new[name]}" for name in old if old[name] != new[name]]
    return ", ".join(moved) or "other games or lineups"
