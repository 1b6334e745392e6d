"""How a file may name an agent, for editors. The kind that claims an agent reads its settings."""

from zopa.chat import STYLE
from zopa.document.shapes import NAME, any_of, deferred_object
from zopa.providers import MODEL_SETTINGS

_STRING = NAME.with_schema(type="string")
_MODEL_NAME = _STRING.with_schema(
    description="provider:model, as in openai:gpt-4.1-mini.",
    pattern="^[^:]+:.",
    allOf=[{"not": {"pattern": r"\.py:|^a2a:"}}],
)
_READER = NAME.with_schema(
    type=["string", "object"],
    description="With structured: free, what reads the talk: rules, a model or file.py:function.",
)
_MODEL = deferred_object(
    {"model": _MODEL_NAME, **MODEL_SETTINGS.keys, **STYLE.keys, "reader": _READER}, ["model"]
)
_DEPLOYED = _STRING.with_schema(
    type="object",
    description="An agent behind HTTP: its url, the body of a request, and the path to the reply.",
    required=["url", "reply"],
    **{"not": {"required": ["model"]}},
)
_OTHER = deferred_object(
    {"model": _STRING.with_schema(pattern=r"^[^:]+$|\.py:|^a2a:")}, ["model"]
).with_schema(
    description="A script, your own agent or a2a:URL, whose other keys are its settings.",
    additionalProperties=True,
)

AGENT_NAME = (
    _STRING.with_schema(
        description="A label, a script, provider:model, file.py:Name, file.yaml or a2a:URL.",
        examples=["boulware", "linear", "conceder", "tit-for-tat", "bayes"],
    )
    .named("agent")
    .deferred()
)
AGENT = any_of(AGENT_NAME, _MODEL.named("model"), _OTHER.named("script"), _DEPLOYED.named("http"))
