"""The settings of an MCP connector: which tool to poll, what its result means, and which tools act."""

import re
from typing import Annotated, Any

import msgspec

from loomtui.connectors.protocol import Options, ask, note
from loomtui.settings.sections.base import Section
from loomtui.settings.sections.connectors import McpServerConfig

_SECRET_NAME = re.compile(r"(?:authorization|key|token|secret|password)$", re.IGNORECASE)


class SignalOptions(Section, frozen=True, kw_only=True):
    """Which items wait for the user. Texts are templates over the item."""

    why: str
    when: dict[str, Any] = msgspec.field(default_factory=dict)  # path -> the value, or one of the values, it must have
    type: str = "request"
    due: str = ""
    tool: str = ""  # what Approve calls
    arguments: dict[str, Any] = msgspec.field(default_factory=dict)  # "{body}" stands for the card's draft


class McpOptions(Options, frozen=True, kw_only=True):
    command: Annotated[tuple[str, ...], ask("The command that starts the server, or", "my-server --stdio")] = ()
    url: Annotated[str, ask("Its address", "https://mcp.example.com/mcp")] = ""
    tool: Annotated[str, ask("The tool to poll", "list_issues", min_length=1)]
    items: Annotated[str, ask("The path to the list in its result", "data.issues")] = ""
    text: Annotated[str, ask("An item's text", "{title}: {description}")] = "{text}"
    id: Annotated[str, note("An item's id")] = "{id}"
    author: Annotated[str, note("An item's author")] = "{author}"
    time: Annotated[str, note("An item's time")] = "{time}"
    thread: Annotated[str, note("An item's thread")] = "{thread}"
    title: Annotated[str, note("An item's title")] = "{title}"
    arguments: Annotated[dict[str, Any], note("For the tool; may hold {since} and {page}")] = msgspec.field(
        default_factory=dict
    )
    next_page: Annotated[str, note("The path to the next page's marker in the result")] = ""
    days: Annotated[int, note("How far back {since} is on the first sync", ge=0, le=18_000)] = 30
    signal: Annotated[SignalOptions | None, note("Which items make a card")] = None
    actions: Annotated[tuple[str, ...], note("Tools that may be called as actions")] = ()
    env: Annotated[dict[str, str], note("For the command; ${NAME} stands for a secret")] = msgspec.field(
        default_factory=dict
    )
    headers: Annotated[dict[str, str], note("For the address; ${NAME} stands for a secret")] = msgspec.field(
        default_factory=dict
    )

    def __post_init__(self) -> None:
        self.server()
        for name, value in (self.env | self.headers).items():
            if _SECRET_NAME.search(name) and "${" not in value:
                raise ValueError(f"`{name}` looks like a secret: write ${{NAME}} and run `loomtui secret set NAME`")
        if self.signal and self.signal.tool and self.signal.tool not in self.actions:
            raise ValueError(f"`actions` must list the signal's tool {self.signal.tool}")

    def server(self) -> McpServerConfig:
        return McpServerConfig(
            command=self.command, url=self.url or None, env=self.env, headers=self.headers, timeout=self.timeout
        )
