"""Holding a run to its plan: freezing it, refusing changes, and logging what may change."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from zopa.document import quote
from zopa.errors import InputError
from zopa.store import PLANNED, Assignment, Head, digest
from zopa.store.file import Store, Writer, encode, reading
from zopa.store.plan import (
    Change,
    add_cohort,
    last_change,
    log_change,
    read_assignments,
    read_cohorts,
    statuses,
    versions_of,
)
from zopa.study.plan import Plan

_SHOWN_CHANGES = 4


def frozen_head(folder: Path) -> Head | None:
    """That of the run in a folder. What is wrong with a file is said when it is to be written."""
    try:
        with reading(folder) as store:
            cohorts = read_cohorts(store)
    except InputError:
        return None
    return cohorts[-1]["head"] if cohorts else None


def freeze(store: Writer, plan: Plan, amend: str | None) -> None:
    """Writes the plan into a new run, or checks it against the one that is there."""
    cohorts = read_cohorts(store)
    if not cohorts:
        _add_cohort(store, plan, PLANNED, None, plan.assignments)
        return
    if last_change(store, "published"):
        raise InputError("this is a public copy, without the replies, and cannot be run on")
    frozen = {a.id for a in read_assignments(store) if a.retry_of is None}
    added = [assignment for assignment in plan.assignments if assignment.id not in frozen]
    changes = list(islice(_changes(store, cohorts[-1]["head"], plan), _SHOWN_CHANGES))
    if dropped := len(frozen) + len(added) - len(plan.assignments):
        changes = changes or [f"{dropped:,} assignments are gone ({_shape_change(store, plan)})"]
    if changes:
        raise InputError(
            f"the plan differs from the frozen one: {'; '.join(changes)}. Undo the change or use"
            " another folder; an amendment can only add assignments"
        )
    if added and not (amend or "").strip():
        raise InputError(
            f"the plan differs from the frozen one: {len(added):,} assignments are new"
            f" ({_shape_change(store, plan)}). To add them as a cohort, give --amend REASON"
        )
    if added:
        _add_cohort(store, plan, _next_name(store, "amendment"), amend, added)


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
    store: Writer, plan: Plan, name: str, reason: str | None, assignments: Sequence[Assignment]
) -> None:
    for each in assignments:
        if counterpart := plan.study.counterpart(plan.settings[each.game].game, each):
            store.put("counterparts", each.id, encode(counterpart._asdict()))
    add_cohort(store, name, reason, plan.head, plan.settings, assignments)


def _next_name(store: Store, kind: str) -> str:
    return f"{kind}-{1 + sum(row['name'].startswith(kind) for row in read_cohorts(store))}"


def _changes(store: Store, frozen: Head, plan: Plan) -> Iterator[str]:
    for part in ("name", "seed", "analysis"):
        yield from _differences(part, frozen.get(part), plan.head.get(part))
    for label, identity in frozen["agents"].items():
        yield from _differences(f"agent {label}", identity, plan.head["agents"].get(label))
        for part, version in versions_of(plan.head, label).items():
            began = versions_of(frozen, label).get(part, 1)
            yield from _differences(f"the {part} version of {label}", began, version)
    current = {(s.game.name, s.arm): s for s in plan.settings.values()}
    for key, row in store.rows("games"):
        if key not in plan.settings:
            name, arm = row["game"]["name"], row["arm"]
            now = current[name, arm].to_json() if (name, arm) in current else None
            yield from _differences(f"game {name}" + (f" ({arm})" if arm else ""), row, now)
    for label, prompts in frozen["prompts"].items():
        briefings = plan.head["prompts"].get(label, {})
        if any(briefings.get(key, prompt) != prompt for key, prompt in prompts.items()):
            yield f"the prompt of {label} has changed"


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
