"""`[model]`, `[models.NAME]`, `[embedding]` and `[curation]`."""

from typing import Annotated, Literal

from msgspec import Meta

from loomtui.settings.sections.base import Section

_Name = Annotated[str, Meta(min_length=1)]
_Address = Annotated[str, Meta(pattern=r"^https?://[^\s/]+\S*$")]
_SecretName = Annotated[str, Meta(pattern=r"^[A-Z][A-Z0-9_]{0,63}$")]

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


class ModelConfig(Section, frozen=True):
    name: _Name  # any litellm model name
    api_base: _Address | None = None
    context_window: Annotated[int, Meta(ge=256)] | None = None
    key_name: _SecretName | None = None  # the secret that holds its API key; never the key itself
    timeout: Annotated[float, Meta(gt=0)] = 120  # seconds of silence before a request is given up
    remote: bool | None = None  # by default, anything that is not served from this machine
    tools: bool | None = None  # by default, what its server or litellm says
    vision: bool | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None  # by default, the provider's
    reasoning_effort: Effort | None = None  # by default, the provider's in chat and the least in background work


class EmbeddingConfig(Section, frozen=True):
    name: _Name = "Xenova/all-MiniLM-L6-v2"  # a Hugging Face model, a folder, a litellm model, or "none"
    runtime: Literal["onnx", "litellm"] | None = None  # by default, what the name suggests
    file: str | None = None  # onnx: the model's file within its repository or folder
    pooling: Literal["mean", "first"] = "mean"  # onnx
    query_prefix: str = ""
    passage_prefix: str = ""
    api_base: _Address | None = None  # litellm
    key_name: _SecretName | None = None  # litellm
    remote: bool | None = None  # litellm


class CurationConfig(Section, frozen=True):
    enabled: bool = True  # whether a model may be used in the background
    model: ModelConfig | None = None  # by default, `[model]`
    daily_dollars: Annotated[float, Meta(ge=0)] = 0.5
    daily_tokens: Annotated[int, Meta(ge=0)] = 500_000  # also bounds a model whose price is unknown
    new_mail_share: Annotated[float, Meta(ge=0, le=1)] = 0.3  # of the cap, which no other work may use
    days: Annotated[int, Meta(ge=0, le=36_500)] = 90  # older records are not sent to the model
    drafts_ahead: Annotated[int, Meta(ge=0)] = 3  # how many of the top cards get a draft before they are opened
