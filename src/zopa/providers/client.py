"""Building a provider's requests, through pydantic-ai. Importing this takes seconds."""

import asyncio
import os
import re
import warnings
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

import httpx2
from pydantic_ai import direct, messages
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.tools import ToolDefinition

from zopa.document import unknown
from zopa.errors import InputError
from zopa.providers.body import is_strict, shaped
from zopa.providers.dialects import dialect_of
from zopa.providers.http import Outbox, load_keys, outbox, tidy_keys
from zopa.providers.settings import ModelSettings

_COMMON = ("openai", "openai-chat", "anthropic", "google", "ollama", "openrouter", "deepseek")
_READABLE = {"OpenAIChatModel", "OpenAIResponsesModel", "AnthropicModel", "GoogleModel"}
_HEAD_START = 8  # turns of the event loop, about what it takes to get a request out
_TOOL_USE = "Makes your move. Its arguments are the JSON object that you are asked for."
_SAMPLING = {"temperature", "top_p", "top_k"}
_LAST_API_WITH_SAMPLING = "2023-06-01"  # Anthropic's version 2026-10-21 rejects all three
_TIERED = ("openai", "openai-chat", "openai-responses", "anthropic")

# The body that was sent is recorded, and `Service.check` refuses a dropped setting.
warnings.filterwarnings("ignore", module=r"pydantic_ai\..*")


class Client:
    def __init__(self, settings: ModelSettings) -> None:
        load_keys()
        self._settings = settings
        self._turnstile = asyncio.Lock()
        self._outbox = Outbox()
        self._model = self._compatible(settings.base_url) if settings.base_url else self._named()

    async def build(self, texts: Sequence[str], schema: dict[str, object] | None) -> httpx2.Request:
        """The request, unsent. `texts` are the system prompt, then user and model in turn."""
        # Calls that start in the same instant would advance in step, each waiting for the others
        # to be built. Letting those under way go first keeps them spread out.
        async with self._turnstile:
            for _ in range(_HEAD_START):
                await asyncio.sleep(0)
        outbox.set(built := list[httpx2.Request]())
        try:
            await direct.model_request(
                self._model,
                _messages(texts),
                model_settings=self._request_settings(),
                model_request_parameters=self._output(schema),
                instrument=False,
            )
        except Exception as error:  # the libraries each wrap the outbox's refusal in their own
            if not built:
                hint = "; set structured: text" if "structured output" in str(error) else ""
                cause = f"{str(error).rstrip('.')}{hint}"
                raise InputError(f"{self._settings.model}: {cause}") from None
        (request, *_), ours = built, self._settings
        tidy_keys(request)
        body = shaped(request.content, ours, dialect_of(ours.provider, request.url.host))
        if body is request.content:
            return request
        del request.headers["content-length"]
        return httpx2.Request(request.method, request.url, headers=request.headers, content=body)

    def _output(self, schema: dict[str, object] | None) -> ModelRequestParameters:
        if schema is None:
            return ModelRequestParameters()
        if self._settings.structured == "schema":
            definition = OutputObjectDefinition(schema, name="move", strict=is_strict(schema))
            return ModelRequestParameters(output_mode="native", output_object=definition)
        tool = ToolDefinition(
            name="move",
            description=_TOOL_USE,
            parameters_json_schema=schema,
            kind="output",
            strict=None if is_strict(schema) else False,
        )
        return ModelRequestParameters(
            output_mode="tool", output_tools=[tool], allow_text_output=False
        )

    def _request_settings(self) -> Any:
        ours = self._settings
        sent: dict[str, Any] = {
            "max_tokens": ours.max_tokens,
            "timeout": ours.timeout,
            "max_retries": 0,
            "framing_announcement": "never",
            "cache": ours.base_url is None,
        }
        sent |= ours.sampling
        if ours.provider == "anthropic" and not ours.base_url:
            if _SAMPLING & {*ours.sampling, *(ours.extra_body or ())}:
                sent["extra_headers"] = {"anthropic-version": _LAST_API_WITH_SAMPLING}
            if ours.service_tier == "priority":
                sent["anthropic_service_tier"] = "auto"  # priority capacity, where there is any
        if budget := ours.thinking_budget:  # these two libraries fit the rest of a request to it
            sent["google_thinking_config"] = {"thinking_budget": budget}
            sent["anthropic_thinking"] = {"type": "enabled", "budget_tokens": budget}
        if ours.reasoning and not ours.base_url:
            sent["thinking"] = ours.reasoning != "none" and ours.reasoning
        if ours.service_tier != "standard":
            sent["service_tier"] = ours.service_tier
        elif ours.provider in _TIERED and not ours.base_url:
            sent["service_tier"] = "default"  # an account's own default may be a dearer one
        return sent

    def _compatible(self, base_url: str) -> Model:
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.profiles.openai import OpenAIModelProfile
        from pydantic_ai.providers.openai import OpenAIProvider

        variable = re.sub(r"\W", "_", self._settings.provider.removesuffix("-chat")).upper()
        key = os.environ.get(f"{variable}_API_KEY", "").strip() or "none"
        # Other servers may ignore `max_completion_tokens`, and so break a budget.
        limit = dialect_of("", urlsplit(base_url).hostname).limit
        profile = OpenAIModelProfile(
            supports_json_schema_output=True,
            openai_chat_supports_max_completion_tokens=limit == "max_completion_tokens",
        )
        provider = OpenAIProvider(base_url, key, http_client=self._outbox)
        return OpenAIChatModel(self._settings.name, provider=provider, profile=profile)

    def _named(self) -> Model:
        ours = self._settings
        elsewhere = "to reach a server that speaks OpenAI Chat Completions, give its base_url"
        try:
            kind: Any = infer_provider_class(ours.provider)
        except ValueError:
            raise InputError(
                f"{unknown('provider', ours.provider, _COMMON)}; {elsewhere}; an agent of your own"
                " is named file.py:Name"
            ) from None
        except ImportError:
            extra = "install zopa with its `google` extra" if "google" in ours.provider else None
            raise InputError(f"{ours.model}: {extra or elsewhere}") from None
        try:
            model = infer_model(
                f"{ours.provider}:{ours.name}", lambda _: kind(http_client=self._outbox)
            )
        except TypeError:
            raise InputError(f"{ours.model}: this provider is not supported; {elsewhere}") from None
        except Exception as error:
            variable = re.search(r"\b[A-Z_]+_(API_KEY|BASE_URL)\b", str(error))
            if not (variable or isinstance(error, UserError)):
                raise
            cause = f"set {variable[0]}, in the environment or in .env" if variable else error
            raise InputError(f"{ours.model}: {cause}") from None
        if not _READABLE & {base.__name__ for base in type(model).__mro__}:
            raise InputError(f"{ours.model}: this provider is not supported; {elsewhere}")
        if ours.provider == "openrouter":  # it routes to a host that takes a schema, or says so
            from pydantic_ai.models.openrouter import OpenRouterModel

            profile = merge_profile(model.profile, ModelProfile(supports_json_schema_output=True))
            provider = kind(http_client=self._outbox)
            return OpenRouterModel(ours.name, provider=provider, profile=profile)
        return model


def _messages(conversation: Sequence[str]) -> list[messages.ModelMessage]:
    system, first, *rest = conversation
    opening = messages.ModelRequest([messages.UserPromptPart(first)], instructions=system)
    history: list[messages.ModelMessage] = [opening]
    for reply, prompt in zip(rest[::2], rest[1::2], strict=True):
        history.append(messages.ModelResponse([messages.TextPart(reply)]))
        history.append(
            messages.ModelRequest([messages.UserPromptPart(prompt)], instructions=system)
        )
    return history
