from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from builders import study

import zopa

KEY = "dummy0123"


def agent(view, **settings):
    return view.walk()


@dataclass
class Config:
    api_key: str | None


NAMES = "api_key apiKey API-KEY apikey key openai_key token hf_token accessToken password secret"
SECRETS = [
    *({name: KEY} for name in NAMES.split()),
    {"password": 1234},
    {"auth": ("me", KEY)},
    {"headers": {"Authorization": KEY}},
    {"headers": [("X-Api-Key", KEY)]},
    {"header": f"Authorization: Basic {KEY}"},
    {"header": f"Bearer {KEY}"},
    {"clients": [{"options": {"client_secret": KEY}}]},
    {"url": f"http://me:{KEY}@127.0.0.1/chat"},
    {"url": f"http://127.0.0.1/chat?a=1&key={KEY}"},
    {"urls": [f"http://127.0.0.1/chat?api%5Fkey={KEY}"]},
    {"url": f"http://127.0.0.1/chat?sig={KEY}"},
    {"database": f"host=127.0.0.1 password={KEY}"},
    {"config": Config(KEY)},
    {"helper": partial(agent, token=KEY)},
]
HARMLESS = (
    "max_tokens api_key_env token_limit tokenizer key_issue monkey sort_key stop_token author"
)


@pytest.mark.parametrize("settings", SECRETS)
def test_a_secret_is_refused_before_it_is_stored_or_shown(settings):
    with pytest.raises(zopa.InputError, match="environment variable") as error:
        zopa.run(study({"model": agent, **settings}), "run")
    assert (KEY in str(error.value), Path("run").exists()) == (False, False)


@pytest.mark.parametrize(
    "named",
    [
        f"a.py:agent:api_key={KEY}",
        f"a.py:agent:x=1,headers={{X-Api-Key: {KEY}}}",
        f'a.py:agent:headers={{"Authorization": "{KEY}"}}',
        f"a.py:agent:url=http://127.0.0.1/?token={KEY}",
        f"http://me:{KEY}@127.0.0.1/chat",
    ],
)
def test_a_secret_on_the_command_line_is_refused(cli, named):
    for command in (["eval", named], ["play", "price", "--agents", named]):
        result = cli(*command, status=None)
        assert (result.exit_code, KEY in result.output) == (2, False)
        assert "environment variable" in result.output


def test_harmless_settings_are_kept():
    settings = dict.fromkeys(HARMLESS.split(), "a") | {
        "url": "http://127.0.0.1:80/chat?model=a&to=me@example.org",
        "persona": "Secret: your budget is low. The key, token gestures aside, is price.",
        "words": ["secret", "open"],
        "config": Config(None),
        "token": None,
        "auth": False,
    }
    assert zopa.run(study({"model": agent, **settings}), "run")["finished"] == 1
