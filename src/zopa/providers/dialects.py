"""What differs between providers, in one table. Each row cites what it was checked against.

A gateway passes on its upstream's words, so `finishes` and `codes` hold for every provider. Only
`own_codes`, which are bare numbers or mean something else elsewhere, hold for one alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal[
    "done",  # the model finished its reply
    "truncated",  # it reached the token limit
    "off_schema",  # the service found that the output missed the schema
    "refused",  # a refusal, or a content filter
    "too_long",  # this prompt does not fit
    "aborted",  # the service broke off, and may bill what it had made
    "timed_out",  # the work was begun, and may still be billed
    "passing",  # nothing was made, and a later try may succeed
    "key",
    "credit",
    "model",
    "parameter",
]


def _words(groups: Mapping[Verdict, str]) -> dict[str, Verdict]:
    return {word: verdict for verdict, words in groups.items() for word in words.split()}


@dataclass(frozen=True)
class Dialect:
    """A seat finds its row by its address's host, or else by its prefix.

    `limit` is the Chat Completions field that caps the output; many ignore the other in silence.
    `thinking_budget` is the path of that setting in a request. If `reasoning_apart`, the limit does
    not cover reasoning. If `bills_cache_writes`, it may charge a premium for them unasked.
    `extra_body` goes into every request.
    """

    prefixes: tuple[str, ...]
    hosts: tuple[str, ...]
    sources: tuple[str, ...]
    limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    thinking_budget: tuple[str, ...] = ()
    reasoning_apart: bool = False
    bills_cache_writes: bool = False
    extra_body: Mapping[str, object] = field(default_factory=dict)
    finishes: Mapping[str, Verdict] = field(default_factory=dict)
    codes: Mapping[str, Verdict] = field(default_factory=dict)
    own_codes: Mapping[str, Verdict] = field(default_factory=dict)


DIALECTS = (
    Dialect(
        ("openai", "openai-chat", "openai-responses", "azure"),
        ("openai.com", "openai.azure.com"),
        (
            "openai SDK: types/chat, types/responses, _base_client.py",
            "pydantic_ai/_model_errors.py",
        ),
        limit="max_completion_tokens",
        bills_cache_writes=True,
        finishes=_words(
            {
                "done": "stop tool_calls function_call completed",
                "truncated": "length max_output_tokens max_messages reasoning_deadline_exceeded",
                "refused": "content_filter refusal",
            }
        ),
        codes=_words(
            {
                "key": "invalid_api_key unsupported_country_region_territory",
                "credit": "insufficient_quota billing_hard_limit_reached credit_balance_exhausted"
                " organization_spend_limit_exceeded project_spend_limit_exceeded"
                " organization_usage_limit_exceeded usage_limit_reached",
                "model": "model_not_found",
                "parameter": "unsupported_value unsupported_parameter unknown_parameter",
                "too_long": "context_length_exceeded",
                "refused": "content_filter invalid_prompt bio_policy misalignment_policy_violation",
                "passing": "server_is_overloaded",
            }
        ),
    ),
    Dialect(
        ("anthropic",),
        ("anthropic.com",),
        ("platform.claude.com/docs/en/api/errors", "anthropic SDK: types/stop_reason.py"),
        thinking_budget=("thinking", "budget_tokens"),
        bills_cache_writes=True,
        finishes=_words(
            {
                "done": "end_turn stop_sequence tool_use",
                "truncated": "max_tokens",
                "too_long": "model_context_window_exceeded",
                "off_schema": "schema_enforcement_failed",
            }
        ),
        codes=_words(
            {
                "key": "authentication_error",
                "credit": "billing_error enforced_spend_limit_reached",
                "timed_out": "timeout_error",
                "passing": "overloaded_error",
            }
        ),
    ),
    Dialect(
        ("google", "gemini"),
        ("generativelanguage.googleapis.com",),
        ("google-genai SDK: types.py", "ai.google.dev/gemini-api/docs/generate-content/api-errors"),
        thinking_budget=("extra_body", "google", "thinking_config", "thinking_budget"),
        finishes=_words(
            {
                "refused": "safety recitation language blocklist prohibited_content spii escalation"
                " model_armor",
                "truncated": "continuation",
                "key": "pup_limited_disabled",
            }
        ),
        codes=_words(
            {
                "key": "api_key_invalid",
                "credit": "failed_precondition",
                "timed_out": "deadline_exceeded",
            }
        ),
    ),
    Dialect(
        ("openrouter",),
        ("openrouter.ai",),
        (
            "openrouter.ai/docs/api/reference/errors-and-debugging",
            "openrouter.ai/docs/guides/routing/provider-selection",
            "pydantic_ai/models/openrouter.py",
        ),
        thinking_budget=("reasoning", "max_tokens"),
        bills_cache_writes=True,
        extra_body={"provider": {"require_parameters": True}},  # or a host may ignore settings
        codes=_words({"passing": "openrouter_in_flight_budget"}),
    ),
    Dialect(
        ("zai",),
        ("z.ai", "bigmodel.cn"),
        ("docs.bigmodel.cn/cn/api/api-code", "github.com/earendil-works/pi/issues/7143"),
        finishes=_words({"refused": "sensitive"}),
        own_codes=_words(
            {
                "key": "1000 1001 1002 1003 1004 1110 1111 1112 1121",
                "credit": "1113 1304 1308 1309 1310 1311 1313 1314 1315 1316 1317 1318 1319"
                " 1320 1321",
                "model": "1211",
                "parameter": "1210 1213 1214 1215",
                "too_long": "1261",
                "refused": "1301",
                "passing": "1234 1302 1303 1305 1312",
            }
        ),
    ),
    Dialect(
        ("deepseek",),
        ("deepseek.com",),
        ("api-docs.deepseek.com/quick_start/error_codes", "pydantic_ai/providers/deepseek.py"),
    ),
    Dialect(
        ("groq",),
        ("groq.com",),
        ("console.groq.com/docs/errors", "pydantic_ai/models/groq.py"),
        limit="max_completion_tokens",
        codes=_words(
            {"off_schema": "json_validate_failed tool_use_failed", "passing": "capacity_exceeded"}
        ),
    ),
    Dialect(
        ("alibaba", "dashscope"),
        ("aliyuncs.com",),
        (
            "alibabacloud.com/help/en/model-studio/developer-reference/error-code",
            "github.com/can1357/oh-my-pi/issues/8496",
        ),
        own_codes=_words({"passing": "insufficient_quota throttling.allocationquota"}),
        thinking_budget=("thinking_budget",),
        reasoning_apart=True,
        codes=_words(
            {"credit": "arrearage", "refused": "datainspectionfailed data_inspection_failed"}
        ),
    ),
    Dialect(
        ("xai", "grok"),
        ("x.ai",),
        ("docs.x.ai/developers/cost-tracking",),
        limit="max_completion_tokens",
        reasoning_apart=True,
    ),
    Dialect(
        ("moonshotai", "moonshot"),
        ("moonshot.ai", "moonshot.cn"),
        ("pydantic_ai/_model_errors.py",),
        codes=_words({"credit": "exceeded_current_quota_error"}),
    ),
    Dialect(
        ("mistral",),
        ("mistral.ai",),
        ("pydantic_ai/models/mistral.py",),
        finishes=_words({"too_long": "model_length"}),
    ),
    Dialect(
        ("vllm",),
        (),
        ("vllm/entrypoints/openai/chat_completion/protocol.py", "vllm/v1/engine/__init__.py"),
        finishes=_words({"truncated": "repetition"}),
        thinking_budget=("thinking_token_budget",),
    ),
    Dialect(
        ("llamacpp", "llama.cpp", "llama-cpp"),
        (),
        ("github.com/ollama/ollama/pull/17566",),
        thinking_budget=("thinking_budget_tokens",),
        codes=_words({"too_long": "exceed_context_size_error"}),
    ),
    Dialect(
        ("together",),
        ("together.xyz", "together.ai"),
        ("docs.together.ai/docs/error-codes",),
        finishes=_words({"done": "eos"}),
    ),
    Dialect(
        ("minimax",),
        ("minimax.io", "minimaxi.com"),
        ("platform.minimax.io/docs/api-reference/errorcode",),
        own_codes=_words(
            {"key": "1004", "credit": "1008", "refused": "1026 1027", "passing": "1002"}
        ),
    ),
    Dialect(
        ("litellm",),
        (),
        ("docs.litellm.ai/docs/proxy/budget_exceeded_errors",),
        codes=_words({"credit": "budget_exceeded"}),
    ),
)

_PLAIN = Dialect((), (), ())

FINISHES = {word: verdict for each in DIALECTS for word, verdict in each.finishes.items()}
"""Any other finish reason is taken for a generation that the service broke off."""

CODES = {word: verdict for each in DIALECTS for word, verdict in each.codes.items()}


def dialect_of(prefix: str, host: str | None) -> Dialect:
    by_host = (d for d in DIALECTS if f".{host}".endswith(tuple(f".{each}" for each in d.hosts)))
    return next(by_host, None) or next((d for d in DIALECTS if prefix in d.prefixes), _PLAIN)
