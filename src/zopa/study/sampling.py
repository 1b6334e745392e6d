"""The order in which a plan is played, of which a limit takes the first so many.

It is random, and follows from the plan alone. So what a limit plays is a random sample that was
fixed before any outcome was known.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from zopa.store import Assignment, digest
from zopa.study.plan import Plan

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def order_of_play(plan: Plan, assignments: Sequence[Assignment]) -> list[Assignment]:
    """Episodes that are compared come together, and each family has a turn before any has two."""
    places = _places(plan, assignments)
    return sorted(assignments, key=lambda each: (places[each.id], each.id))


def draw_sample(plan: Plan, assignments: Sequence[Assignment], limit: int) -> frozenset[str]:
    """The ids of `limit` assignments. A card counts its agent's, and adds the baselines' there."""
    ordered = order_of_play(plan, [each for each in assignments if each.retry_of is None])
    if "card" not in plan.head["analysis"]:
        return frozenset(each.id for each in ordered[:limit])
    cells = set(list(dict.fromkeys(_cell(plan, each) for each in ordered))[:limit])
    return frozenset(each.id for each in ordered if _cell(plan, each) in cells)


def _cell(plan: Plan, assignment: Assignment) -> str:
    """What compared episodes share: the seed, and on a card the counterparts as well."""
    if "card" in plan.head["analysis"]:
        return digest([assignment.seed, assignment.lineup[1:]])
    return f"{assignment.seed:012x}"


def _places(plan: Plan, assignments: Sequence[Assignment]) -> Mapping[str, float]:
    """Each assignment's place between 0 and 1, where every place is as likely as any other.

    This is systematic sampling. The families are listed by category and name, which keeps each
    kind of game together, and steps of the golden ratio spread any stretch evenly over that list.
    """
    families: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for each in assignments:
        setting = plan.settings[each.game]
        families[setting.category, setting.family][_cell(plan, each)].append(each.id)
    start = Random(f"{plan.study.seed}/sample").random()
    places: dict[str, float] = {}
    for number, (_, cells) in enumerate(sorted(families.items())):
        offset = (start + number * _GOLDEN_RATIO) % 1
        for rank, (_, ids) in enumerate(sorted(cells.items())):
            places |= dict.fromkeys(ids, (rank + offset) / len(cells))
    return places
