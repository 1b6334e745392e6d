"""Running a plan, or resuming it: the order in which the other parts are used."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import chdir, closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import Any

from zopa.calls import Spend
from zopa.document import usd
from zopa.errors import INTERRUPTED, InputError, Stopped
from zopa.progress import Progress
from zopa.store import FILE, Assignment
from zopa.store.file import Store, Writer, reading, writing
from zopa.store.plan import log_change, read_log, read_sample
from zopa.study import freeze
from zopa.study.approval import Confirm, approve
from zopa.study.backlog import Backlog, DryRun, copy_of_plan
from zopa.study.plan import Plan
from zopa.study.remote import EndCounter, Reception, RemotePlay
from zopa.study.sampling import order_of_play
from zopa.study.scripted import play_scripted, save_rows
from zopa.study.session import Session, open_session


@dataclass
class RunTally:
    """Each assignment is finished, unknown or pending. `stopped` says why the run ended early.

    `sample` counts the assignments that a limit has chosen, if it leaves any out.
    """

    assignments: int
    finished: int = 0
    unknown: int = 0
    spend: Spend = field(default_factory=Spend)
    stopped: str | None = None
    projected_usd: str | None = None
    sample: int | None = None

    @property
    def pending(self) -> int:
        return self.assignments - self.finished - self.unknown

    def to_json(self) -> dict[str, Any]:
        state = {
            "assignments": self.assignments,
            "finished": self.finished,
            "unknown": self.unknown,
            "pending": self.pending,
            "spend": self.spend.to_json(),
            "projected_usd": self.projected_usd,
            "stopped": self.stopped,
        }
        return state if self.sample is None else {**state, "sample": self.sample}


@dataclass(frozen=True)
class Options:
    """How this start of a run goes about it. `limit` plays only a random sample.

    A run that `may_grow` takes further tables as people come, even when none is pending.
    """

    workers: int = 1
    scheduler: str | None = None
    amend: str | None = None
    retry_unknown: bool = False
    limit: int | None = None
    progress: Progress | None = None
    reception: Reception | None = None
    confirm: Confirm | None = None
    is_approved: bool = False
    may_grow: bool = False


def run_plan(plan: Plan, folder: Path, options: Options, shared: Session | None = None) -> RunTally:
    """The stages of one run need a `shared` session, as an agent's connections are bound to it."""
    opened = nullcontext(shared) if shared else open_session(plan.agents.values())
    with chdir(Path.cwd()), opened as session:
        is_new = not (folder / FILE).exists()
        if is_new:  # a wrong address or price must not be frozen, and a refusal leaves no folder
            session.check(plan.study.budget)
            _approve(Backlog.new(plan, options.limit), options)
        with writing(folder) as store:
            if not is_new and plan.remotes:  # on a copy, so that a refusal amends nothing
                trial = _freeze(plan, options, copy_of_plan(store), store)
                if options.may_grow or any(map(plan.has_remote_seat, trial.todo())):
                    session.check(trial.budget.limit)
                    _approve(trial, options)
            is_first_start = not read_log(store)
            backlog = _freeze(plan, options, store, store)
            _log_sample(store, backlog, is_first_start)
            limit = backlog.budget.limit
            freeze.log_limit(store, "budget", None if limit is None else usd(limit))
            freeze.log_limit(store, "guard", asdict(plan.study.guard))
            if options.reception:
                freeze.log_limit(store, "people", plan.study.people.for_the_log())
            return _Start(backlog, store, options, session).run()


def forecast(plan: Plan, folder: Path, options: Options) -> DryRun:
    """Prices what `run_plan` would do, or a new run if it would refuse. Nothing is written."""
    return _as_it_would_start(plan, folder, options).forecast()


def approve_ahead(plan: Plan, folder: Path, options: Options) -> None:
    """Says what a plan that is run in stages will cost in all. Each stage then `is_approved`."""
    _approve(_as_it_would_start(plan, folder, options), options)


def _as_it_would_start(plan: Plan, folder: Path, options: Options) -> Backlog:
    backlog = Backlog.new(plan, options.limit)
    if (folder / FILE).exists():
        try:
            with reading(folder) as store:
                backlog = _freeze(plan, options, copy_of_plan(store), store)
        except InputError as error:
            note = f"priced as a new run, as {folder} cannot go on: {error}"
            logging.getLogger("zopa").warning(note)
    return backlog


def _log_sample(store: Writer, backlog: Backlog, is_first_start: bool) -> None:
    """A run's sample only ever grows, or a smaller limit could hide outcomes that are known."""
    earlier = frozenset[str]() if is_first_start else read_sample(read_log(store))
    if earlier is None:
        return
    if backlog.sample is None:
        if earlier:
            log_change(store, "sample", None)
    elif not backlog.sample <= earlier:
        ids = sorted(backlog.sample | earlier)
        log_change(store, "sample", {"limit": backlog.limit, "assignments": ids})


def _freeze(plan: Plan, options: Options, store: Writer, journal: Store) -> Backlog:
    is_new = not store.count("cohorts")
    plan = freeze.freeze(store, plan, options.amend)
    if is_new:  # there is nothing to read back
        return Backlog.new(plan, options.limit)
    if options.retry_unknown:
        freeze.add_retries(store, plan)
    return Backlog.read(plan, options.limit, store, journal)


def _approve(backlog: Backlog, options: Options) -> None:
    if backlog.plan.remotes and not options.is_approved:
        approve(backlog.estimates(), backlog.budget.left, options.confirm)


class _Start:
    """One start of a run."""

    def __init__(self, backlog: Backlog, store: Writer, options: Options, session: Session) -> None:
        self.backlog, self.store, self.options, self.session = backlog, store, options, session
        self.budget, self.projection = backlog.budget, backlog.projection()
        unknown = sum(status == "unknown" for status in backlog.ended.values())
        self.status = RunTally(
            assignments=len(backlog.assignments),
            finished=len(backlog.ended) - unknown,
            unknown=unknown,
            spend=self.budget.spend,
            sample=None if backlog.sample is None else len(backlog.chosen()),
        )

    def run(self) -> RunTally:
        budget, status = self.budget, self.status
        try:
            self._play(self.backlog.todo())
        except (Stopped, KeyboardInterrupt) as stop:
            budget.halted = budget.halted or str(stop) or INTERRUPTED
        status.stopped = budget.halted if status.pending else None
        status.projected_usd = self.projection.total_usd(status.spend)
        return status

    def _play(self, todo: Sequence[Assignment]) -> None:
        """Built-in scripts go first. A user's may be slow, so they play beside the remote seats."""
        plan, options = self.backlog.plan, self.options
        remote = list(filter(plan.has_remote_seat, todo))
        first: list[Assignment] = []
        beside: list[Assignment] = []
        for assignment in filterfalse(plan.has_remote_seat, todo):
            (beside if remote and plan.has_own_script(assignment) else first).append(assignment)
        count = self._counter("scripted", len(first))
        with closing(play_scripted(plan, first, options.workers, options.scheduler)) as batches:
            for rows in batches:
                save_rows(self.store, rows)
                count(len(rows), 0)
        if remote or options.reception:
            count = self._counter("model", len(remote) + len(beside))
            play = RemotePlay(plan, self.store, self.budget, count, self.projection)
            batches = play_scripted(plan, beside, options.workers, options.scheduler)
            self.store.hold_space(plan.study.concurrency)
            with _awake(self.session):
                here = options.workers == 1 and options.scheduler is None
                unattended = order_of_play(plan, list(filterfalse(plan.has_person, remote)))
                work = play.run(unattended, batches, self.session.caller, here, options.reception)
                self.session.run(work, play.interrupt)
            self.store.commit()

    def _counter(self, phase: str, total: int) -> EndCounter:
        status, progress, before = self.status, self.options.progress, self.status.pending

        def count(finished: int, unknown: int, added: int = 0) -> None:
            nonlocal before, total
            before, total = before + added, total + added
            status.assignments += added
            status.finished += finished
            status.unknown += unknown
            if progress and not added:
                status.projected_usd = self.projection.total_usd(status.spend)
                step = {"phase": phase, "phase_done": before - status.pending, "phase_total": total}
                progress({**status.to_json(), **step})

        count(0, 0)
        return count


@contextmanager
def _awake(session: Session) -> Iterator[None]:
    from wakepy import keep

    with keep.running(on_fail="pass") as mode:
        if not mode.active and not session.may_sleep:
            session.may_sleep = True
            note = "cannot keep this computer awake; if it sleeps, the calls in flight are lost"
            logging.getLogger("zopa").warning(note)
        yield
