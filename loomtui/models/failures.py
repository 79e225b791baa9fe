"""Sorts litellm's errors into a few kinds, and says each in one plain line."""

import re

from loomtui.domain.text import one_line
from loomtui.models.errors import ModelError, Rejected, WindowExceeded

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
_BY_WORDS = {
    "provider": "LLM Provider NOT provided",
    "key": "api_key client option must be set",
    "dropped": "Stream ended before",
}

_LINES = {
    "window": "The request is too large for {model}. Shorten it, or set context_window to the model's real window.",
    "provider": "litellm knows no provider for {model}. Name it as provider/model, such as openai/{model}.",
    "malformed": "{model} sent a reply that cannot be read. Try again, and check that {place} is a model server.",
    "certificate": "The TLS certificate of {place} cannot be verified. Check the address, or set SSL_CERT_FILE.",
    "unreachable": "Cannot reach {model} at {place}. Check the address, and that the server is running.",
    "stalled": "{model} sent nothing for {timeout:g} seconds. Try again, or raise its timeout.",
    "dropped": "The connection to {model} broke before the reply was complete. Try again.",
    "rejected": "{model} refused the request: {detail}",
    "key": "{model} {key_advice}",
    "credit": "The account behind {model} is out of credit.",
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
    kinds = [kind for kind, names in _BY_CLASS.items() if names & classes]
    kinds += [kind for kind, words in _BY_WORDS.items() if words in detail]
    kinds += [_BY_STATUS[status] for cause in causes if (status := getattr(cause, "status_code", 0)) in _BY_STATUS]
    return (kinds[0] if kinds else "failed"), detail


def explain(kind: str, detail: str, key: str | None, **facts: object) -> ModelError:
    """The error to show. Servers echo keys, whole or in part, so those are taken out of `detail`."""
    detail = _KEY_SHAPE.sub("…", detail.replace(key, "…") if key else detail)
    quoted = _QUOTED_MESSAGE.search(detail)
    detail = one_line(quoted[2] if quoted else _WRAPPING.sub("", detail).partition("\n")[0], 160)
    error = {"window": WindowExceeded, "rejected": Rejected}.get(kind, ModelError)
    return error(_LINES[kind].format(detail=detail or "it gave no reason.", **facts))


def _causes(error: BaseException) -> list[BaseException]:
    causes = [error]
    for cause in causes:
        for inner in (getattr(cause, "original_exception", None), cause.__cause__, cause.__context__):
            if isinstance(inner, BaseException) and inner not in causes:
                causes.append(inner)
    return causes
