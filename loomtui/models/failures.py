"""Sorts litellm's errors into a few kinds, and says each in one plain line."""

import re

from loomtui.domain.text import one_line
from loomtui.models.errors import ModelError, NoTools, Rejected, WindowExceeded

# The first kind with a class of one of these names among an error's causes.
_BY_CLASS = {
    "window": {"ContextWindowExceededError"},
    "provider": {"LiteLLMUnknownProvider"},
    "malformed": {"JSONDecodeError", "ValidationError", "APIResponseValidationError", "UnicodeDecodeError"},
    "certificate": {"SSLError"},
    "unreachable": {"ConnectError", "ConnectTimeout", "ClientConnectorError", "ConnectionRefusedError", "gaierror"},
    "stalled": {"Timeout", "TimeoutException", "TimeoutError"},
    "dropped": {"RemoteProtocolError", "ReadError", "ClientPayloadError", "ServerDisconnectedError"},
}
_BY_STATUS = {400: "rejected", 401: "key", 402: "credit", 403: "key", 404: "missing", 413: "window", 422: "rejected"}
_BY_STATUS |= {408: "stalled", 429: "busy"}
# These come before the status, which misleads. Anthropic says 400 for spent credit, Gemini and xAI say 400 for a bad
# key, OpenRouter says 404 for a model without tools, and litellm turns Groq's 413 into a rate limit.
_BY_WORDS = {
    "provider": ("llm provider not provided",),
    "key": ("api_key client option must be set", "api key not valid", "api key expired", "incorrect api key"),
    "dropped": ("stream ended before",),
    "credit": ("credit balance is too low", "specified api usage limits", "insufficient_quota", "available credits"),
    "tools": ("support tool use", "does not support tools", "tool choice requires --enable-auto-tool-choice"),
    "window": ("reduce your message size", "tokens to keep from the initial prompt", "when context the overflows"),
}
# Groq's tokens a minute, which bound a single request too, and the two ways in which LM Studio names its window.
_STATED_WINDOW = re.compile(r"(?:\(TPM\): Limit|n_ctx:|context length of only) (\d{4,})")

_LINES = {
    "window": "The request is too large for {model}. Shorten it, or set context_window to the model's real window.",
    "provider": "litellm knows no provider for {model}. Name it as provider/model, such as openai/{model}.",
    "malformed": "{model} sent a reply that cannot be read. Try again, and check that {place} is a model server.",
    "certificate": "The TLS certificate of {place} cannot be verified. Check the address, or set SSL_CERT_FILE.",
    "unreachable": "Cannot reach {model} at {place}. Check the address, and that the server is running.",
    "stalled": "{model} sent nothing for {timeout:g} seconds. Try again, or raise its timeout.",
    "dropped": "The connection to {model} broke before the reply was complete. Try again.",
    "rejected": "{model} refused the request: {detail}",
    "tools": "{model} takes no tools. Choose another model, or set tools = false for this one.",
    "key": "{model} {key_advice}",
    "credit": "The account behind {model} is out of credit, or has reached its spending limit.",
    "missing": "There is no model {model} at {place}. Check its name and address.",
    "busy": "{model} is over its rate limit or quota (429). Wait a moment and try again.",
    "crashed": "The process that talks to {model} ended. Try again.",
    "failed": "{model} failed: {detail}",
}
_WRAPPING = re.compile(r"^(?:(?:litellm\.)?\w*(?:Error|Exception)\w*(?::| -) *|Error code: \d+ - )+")
_QUOTED_MESSAGE = re.compile(r"""["'](?:message|error)["']: ?(["'])(.+?)\1[,}]""")
_KEY_SHAPE = re.compile(r"\b(?:sk|gsk|xai|hf|pplx)[-_][\w*-]{8,}|(?<=[?&]key=)[\w-]+|(?<=://)[^/@\s]+@")


def classify(error: BaseException) -> tuple[str, str]:
    """The kind of an error that litellm raised, and its own words."""
    causes = _causes(error)
    classes = {base.__name__ for cause in causes for base in type(cause).__mro__}
    detail = str(getattr(error, "message", None) or error)[:4000]
    for cause in causes:
        # LM Studio's error is a bare string and not an object, and litellm drops it.
        if isinstance(body := getattr(cause, "body", None), str) and body not in detail:
            detail = body[:4000]
    kinds = [kind for kind, names in _BY_CLASS.items() if names & classes]
    # OpenAI and Gemini word spent credit and a rate limit alike. Only the error's code tells them apart.
    said = " ".join([detail, *(str(getattr(cause, "code", "")) for cause in causes)]).lower()
    kinds += [kind for kind, words in _BY_WORDS.items() if any(phrase in said for phrase in words)]
    kinds += [_BY_STATUS[status] for cause in causes if (status := getattr(cause, "status_code", 0)) in _BY_STATUS]
    return (kinds[0] if kinds else "failed"), detail


def explain(kind: str, detail: str, key: str | None, **facts: object) -> ModelError:
    """The error to show. Servers echo keys, whole or in part, so those are taken out of `detail`."""
    detail = _KEY_SHAPE.sub("…", detail.replace(key, "…") if key else detail)
    stated = _STATED_WINDOW.search(detail)
    quoted = _QUOTED_MESSAGE.search(detail)
    detail = one_line(quoted[2] if quoted else _WRAPPING.sub("", detail).partition("\n")[0], 160)
    error_class = {"window": WindowExceeded, "rejected": Rejected, "tools": NoTools}.get(kind, ModelError)
    error = error_class(_LINES[kind].format(detail=detail or "it gave no reason.", **facts))
    if isinstance(error, WindowExceeded) and stated:
        error.window = int(stated[1])
    return error


def _causes(error: BaseException) -> list[BaseException]:
    causes = [error]
    for cause in causes:
        for inner in (getattr(cause, "original_exception", None), cause.__cause__, cause.__context__):
            if isinstance(inner, BaseException) and inner not in causes:
                causes.append(inner)
    return causes
