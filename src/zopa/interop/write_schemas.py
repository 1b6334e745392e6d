"""Run with `python -m`, this writes the JSON Schemas from the readers' declarations."""

from zopa.document.shapes import schema_text
from zopa.game import GAME_FILE
from zopa.interop import SCHEMAS
from zopa.settlement.scenario_file import SCENARIO_SCHEMA
from zopa.study.definition import STUDY_FILE


def generated() -> dict[str, str]:
    """The text of each schema, by the name of its file."""
    return {
        "game.schema.json": schema_text("zopa game", GAME_FILE.schema),
        "study.schema.json": schema_text("zopa study", STUDY_FILE.schema),
        "scenario.schema.json": schema_text("zopa settlement scenario", SCENARIO_SCHEMA),
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (SCHEMAS / name).write_text(text, encoding="utf-8")
