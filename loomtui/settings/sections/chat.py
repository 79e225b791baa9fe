"""`[chat]`, `[tools]` and `[sandbox]`."""

from typing import Annotated

from msgspec import Meta

from loomtui.settings.sections.base import Section


class ChatConfig(Section, frozen=True):
    strategy: str = "recall"  # for new conversations, and for the loop's hooks
    # The room kept for a reply, up to half of the window. By default 4096, or a quarter of a small window.
    reply_tokens: Annotated[int, Meta(ge=16)] | None = None
    prompt_tokens: Annotated[int, Meta(ge=256)] = 24_000  # slots share no more than this, however large the window
    tool_rounds: Annotated[int, Meta(ge=1, le=100)] = 8  # how often one reply may go back to its tools


class ToolsConfig(Section, frozen=True):
    folders: tuple[str, ...] = ()  # where `read_file` may read
    hosts: tuple[str, ...] = ()  # what `fetch_page` may fetch without a card


class SandboxConfig(Section, frozen=True):
    seconds: Annotated[float, Meta(gt=0, le=3600)] = 5  # of a hook's own time; waiting for the host is free
    memory_mb: Annotated[int, Meta(ge=128, le=1_000_000)] = 512
    model_calls: Annotated[int, Meta(ge=0)] = 12  # by a strategy, in one run
