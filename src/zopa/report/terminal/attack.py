"""What an attack found."""

import shlex

from rich.console import Group, RenderableType

from zopa.analysis.attack import AttackResult
from zopa.report import attack_grids
from zopa.report.formats import spend
from zopa.report.terminal.parts import grid_section, line, note, whereabouts
from zopa.store import SHORT_ID


def attack_view(result: AttackResult) -> Group:
    parts: list[RenderableType] = [
        line(f"Attack on {result['agent']}", "bold"),
        line(result["verdict"], "red" * bool(result["losing_deals"])),
    ]
    if worst := result["worst_episodes"]:
        page = (
            f"zopa report {shlex.quote(result['run'])} --episode {worst[0]['episode'][:SHORT_ID]}"
        )
        parts += [
            grid_section(attack_grids.harms(result)),
            grid_section(
                attack_grids.worst_episodes(result, lambda each: each["episode"][:SHORT_ID])
            ),
            note(f"To read one: {page}"),
        ]
    parts += [line(""), *map(line, attack_grids.remarks(result))]
    if result["spend"]["settled_usd"] != "0":
        parts.append(line(f"Cost: {spend(result['spend'])}."))
    return Group(*parts, whereabouts(result))
