"""Other people's games, data and harnesses.

The adapters need extras, so they are imported by name: `pettingzoo_env` and `inspect_task`.
"""

from pathlib import Path

SCHEMAS = Path(__file__).parent / "schemas"
"""The folder of the JSON Schemas for game, study and scenario files."""
