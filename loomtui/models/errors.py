"""How a model can fail. Each message is one plain line that holds no key."""

from loomtui.domain.errors import LoomError
from loomtui.models.values import Usage


class ModelError(LoomError):
    """The model gave no usable answer."""


class Rejected(ModelError):
    """The server will not take this request, though it may take others."""


class WindowExceeded(Rejected):
    """The request is larger than the model's context window."""

    window: int | None = None  # the most that the server takes, if it said


class NoTools(Rejected):
    """The model cannot call tools, and the request offered some."""


class MalformedOutput(ModelError):
    """The model answered, several times, with something other than what was asked for."""

    def __init__(self, message: str, usage: Usage) -> None:
        super().__init__(message)
        self.usage = usage


class EmbedderUnavailable(ModelError):
    """There are no embeddings for now, so recall runs on keywords."""
