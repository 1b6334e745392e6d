"""Which of the people from the open link can take which seat."""

from collections import defaultdict
from collections.abc import Sequence

from zopa.web.people.live_episode import LiveEpisode, Visitor, WrongMoment

_MOST_GAMES_ABANDONED = 2


class Visits:
    """Everyone's visits by the open link. A person is a browser, with an id if the link has one."""

    def __init__(self) -> None:
        self._by_browser: dict[str | None, list[Visitor]] = defaultdict(list)
        self._ids: set[str | None] = set()

    def add(self, visitor: Visitor) -> None:
        self._ids.add(visitor.visit.participant)
        if visitor.visit.browser:
            self._by_browser[visitor.visit.browser].append(visitor)

    def latest(self, browser: str, participant: str | None) -> Visitor | None:
        """An id alone does not lead back to a seat, since it can be guessed."""
        if visits := self._of(browser, participant):
            return visits[-1]
        if participant is not None and participant in self._ids:
            raise WrongMoment(
                "This id has taken part already. Go on in the browser where you began."
            )
        return None

    def is_busy(self, browser: str | None) -> bool:
        return any(not each.is_done for each in self._by_browser.get(browser, ()))

    def is_latest(self, visitor: Visitor) -> bool:
        return self._same_person(visitor)[-1:] in ([], [visitor])

    def can_try_again(self, visitor: Visitor) -> bool:
        """Whether they had no game, or one without an outcome. Nobody may spoil game after game."""
        visits = self._same_person(visitor)
        failed = visitor.visit.departure or (visitor.table and visitor.table.public.failure)
        abandoned = sum(each.dropped_out for each in visits)
        return bool(visits and failed) and abandoned < _MOST_GAMES_ABANDONED

    def seat_at(
        self, table: LiveEpisode, seats: Sequence[int], people: Sequence[Visitor]
    ) -> dict[int, Visitor]:
        """Fills as many of the seats as it can, in the people's order.

        Whoever has seen a sheet of this game before can only take that part again, and so chooses
        first.
        """
        seen = {each: self._parts_seen(each, table) for each in people}
        waiting, seated = sorted(people, key=lambda each: not seen[each]), {}
        for seat in seats:
            part = {(table.setting.orientation, seat)}
            if chosen := next((each for each in waiting if seen[each] <= part), None):
                waiting.remove(chosen)
                seated[seat] = chosen
        return seated

    def _parts_seen(self, visitor: Visitor, table: LiveEpisode) -> set[tuple[str, int]]:
        return {
            (each.table.setting.orientation, each.visit.seat)
            for each in self._same_person(visitor)
            if each.table and each.table.setting.family == table.setting.family
        }

    def _same_person(self, visitor: Visitor) -> list[Visitor]:
        return self._of(visitor.visit.browser, visitor.visit.participant)

    def _of(self, browser: str | None, participant: str | None) -> list[Visitor]:
        visits = self._by_browser.get(browser, ())
        return [each for each in visits if each.visit.participant == participant]
