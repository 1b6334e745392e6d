"""The built-in scripted negotiators. A new one is a file here that declares a `Script`."""

from zopa.discovery import declared
from zopa.scripts.script import Player, Script

SCRIPTS = {script.name: script for script in declared("zopa.scripts", Script)}
