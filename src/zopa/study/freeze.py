"""Holding a run to its plan: freezing it, refusing changes, and logging what may change."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from zopa.document import quote
from zopa.errors import InputError
from zopa.study import records
from zopa.study.plan import PLANNED, Assignment, Plan, digest
from zopa.study.store import Store, encode
from zopa.study.writer import Writer

_SHOWN_CHANGES = 4


def cohort_hash(head: object, assignments: Sequence[Assignment]) -> str:
    """Assignments name their games by digest, so this covers the games as well."""
    return digest([head, sorted(assignments)])


def freeze(store: Writer, plan: Plan, amend: str | None) -> None:
    """Writes the plan into a new run, or checks it against the one that is there."""
    cohorts = [row for _, row in store.rows("cohorts")]
    if not cohorts:
        _add_cohort(store, plan, PLANNED, None, plan.assignments)
        return
    if last_event(store, "published"):
        raise InputError("this is a public copy, without the replies, and cannot be run on")
    frozen = {a.id for a in records.assignments(store) if a.retry_of is None}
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
    statuses = store.column("episodes", "$.status")
    every = records.assignments(store)
    hopeful = {a.retry_of or a.id for a in every if statuses.get(a.id) != "unknown"}
    name = _next_name(store, "retry")
    again = [
        a._replace(id=digest([a.id, name]), retry_of=a.id)
        for a in every
        if a.retry_of is None and a.id not in hopeful
    ]
    if again:
        _add_cohort(store, plan, name, "retry of unknown episodes", again)


def log_limits(store: Writer, limits: Mapping[str, Any]) -> None:
    """Notes each change of the budget or the guard."""
    for event, value in limits.items():
        last = last_event(store, event)
        if last is None or last["value"] != value:
            log(store, event, value)


def last_event(store: Store, event: str) -> dict[str, Any] | None:
    return next((row for _, row in list(store.rows("log"))[::-1] if row["event"] == event), None)


def log(store: Writer, event: str, value: object) -> None:
    """Records how many outcomes were known, for those who wonder what prompted the change."""
    statuses = store.column("episodes", "$.status").values()
    row = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "event": event,
        "value": value,
        "known_outcomes": sum(status != "unknown" for status in statuses),
    }
    store.put("log", f"{len(list(store.rows('log'))):06}", encode(row))
    store.commit()


def _add_cohort(
    store: Writer, plan: Plan, name: str, reason: str | None, assignments: Sequence[Assignment]
) -> None:
    members = [assignment._replace(cohort=name) for assignment in assignments]
    row = {
        "name": name,
        "reason": reason,
        "head": plan.head,
        "hash": cohort_hash(plan.head, members),
    }
    store.put("cohorts", f"{len(list(store.rows('cohorts'))):06}", encode(row))
    for key, setting in plan.settings.items():
        store.put("games", key, encode(setting.to_json()))
    for assignment in members:
        store.put("assignments", assignment.id, records.assignment_row(assignment))
    log(store, "cohort", {"name": name, "reason": reason, "assignments": len(members)})


def _next_name(store: Store, kind: str) -> str:
    return f"{kind}-{1 + sum(row['name'].startswith(kind) for _, row in store.rows('cohorts'))}"


def _changes(store: Store, frozen: Mapping[str, Any], plan: Plan) -> Iterator[str]:
    for key in ("name", "seed", "analysis"):
        yield from _differences(key, frozen[key], plan.head[key])
    for label, identity in frozen["agents"].items():
        yield from _differences(f"agent {label}", identity, plan.head["agents"].get(label))
    current = {(s.game.name, s.arm): s for s in plan.settings.values()}
    for key, row in store.rows("games"):
        if key not in plan.settings:
            name, arm = row["game"]["name"], row["arm"]
            now = current[name, arm].to_json() if (name, arm) in current else None
            yield from _differences(f"game {name}" + (f" ({arm})" if arm else ""), row, now)
    for label, prompts in frozen["prompts"].items():
        now = plan.head["prompts"].get(label, {})
        if any(now.get(key, prompt) != prompt for key, prompt in prompts.items()):
            yield f"the prompt of {label} has changed"


def _differences(place: str, old: Any, new: Any) -> Iterator[str]:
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

    old, new = shape(records.assignments(store)), shape(plan.assignments)
    moved = [f"{name}: {old[name]} to {new[name]}" for name in old if old[name] != new[name]]
    return ", ".join(moved) or "other games or lineups"
