"""Brings runs of formats 1 and 2 up to format 3.

A migration only adds tables, whose rows it derives from the old ones. It changes no stored row, so
a plan keeps the hash that it was frozen with, and any damage stays visible to the audit. This
package is the only place that knows how those releases behaved, and it must not follow today's.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from zopa.store.migration.moves import moves_under_way
from zopa.store.migration.plans import counterparts, head_additions
from zopa.store.migration.prompts import system_prompts

if TYPE_CHECKING:
    from zopa.store.file import Store, TableName

ADDED_TABLES: dict["TableName", Callable[["Store"], Iterator[tuple[str, object]]]] = {
    "people": lambda store: iter(()),
    "carried": lambda store: iter(()),
    "head_additions": head_additions,
    "counterparts": counterparts,
    "prompts": system_prompts,
    "moves": moves_under_way,
}
"""The tables that an older file may lack, each with the function that derives its rows."""
