"""Run negotiations between language models and classical negotiators, and referee them."""

from importlib import import_module
from typing import TYPE_CHECKING

from zopa import notebook as _notebook
from zopa.errors import InputError, Stopped

if TYPE_CHECKING:
    from zopa.api.attacks import attack
    from zopa.api.chats import import_chat
    from zopa.api.comparing import compare
    from zopa.api.episodes import fork, play, score
    from zopa.api.evaluation import evaluate
    from zopa.api.games import catalog, generate, solve
    from zopa.api.importing import import_game
    from zopa.api.mandate import Mandate
    from zopa.api.reports import view, write_report
    from zopa.api.run import Run
    from zopa.api.serving import serve
    from zopa.api.settlement import settle
    from zopa.api.studies import analyze, export, load, run, verify
    from zopa.episode import Transcript
    from zopa.protocol import Move, View
    from zopa.seats.kinds.chat_agent import chat_agent
    from zopa.seats.own import Reply
    from zopa.training import Env

__all__ = [
    "Env",
    "InputError",
    "Mandate",
    "Move",
    "Reply",
    "Run",
    "Stopped",
    "Transcript",
    "View",
    "analyze",
    "attack",
    "catalog",
    "chat_agent",
    "compare",
    "evaluate",
    "export",
    "fork",
    "generate",
    "import_chat",
    "import_game",
    "load",
    "play",
    "run",
    "score",
    "serve",
    "settle",
    "solve",
    "verify",
    "view",
    "write_report",
]

# Names are imported when they are first used, so that `zopa --help` need not wait for numpy.
_HOMES = {
    "api.attacks": ("attack",),
    "api.chats": ("import_chat",),
    "api.comparing": ("compare",),
    "api.episodes": ("fork", "play", "score"),
    "api.evaluation": ("evaluate",),
    "api.games": ("catalog", "generate", "solve"),
    "api.importing": ("import_game",),
    "api.mandate": ("Mandate",),
    "api.reports": ("view", "write_report"),
    "api.run": ("Run",),
    "api.serving": ("serve",),
    "api.settlement": ("settle",),
    "api.studies": ("analyze", "export", "load", "run", "verify"),
    "episode": ("Transcript",),
    "protocol": ("Move", "View"),
    "seats.kinds.chat_agent": ("chat_agent",),
    "seats.own": ("Reply",),
    "training": ("Env",),
}


def _episode_frame(transcript: "Transcript") -> str:
    from zopa.report.html.notebook import episode_frame

    return episode_frame(transcript)


_notebook.episode_frame = _episode_frame

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"zopa.{home}"), name)
        raise AttributeError(f"module 'zopa' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
