"""One prompt to an outside agent, over the Agent Client Protocol on its standard streams."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

import acp
from acp import schema

from loomtui import __version__
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line

_LONGEST_MESSAGE = 16 * 2**20
_MOST_TEXT = 2_000_000
_GRACE_SECONDS = 2
_AUTH_REQUIRED = -32000
_STOPS = {
    "cancelled": "was cancelled",
    "refusal": "refused the task",
    "max_tokens": "ran out of tokens",
    "max_turn_requests": "used up its model calls",
}

# The SDK reports faults through the root logger, which would write over the screen. They are raised here instead.
logging.getLogger().addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class Update:
    kind: Literal["text", "thought", "step"]
    text: str


# Is given what the agent wants to do, in its words and in full, and answers whether it may.
Permit = Callable[[str, dict[str, Any]], Awaitable[bool]]


@dataclass(frozen=True, slots=True)
class AcpAgent:
    name: str
    command: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    timeout: float

    async def prompt(self, text: str, permit: Permit) -> AsyncGenerator[Update, None]:
        """Yields as the agent works. Closing the generator cancels the prompt and ends the process."""
        client = _Client(permit)
        async with self._process() as process:
            connection = acp.connect_to_agent(cast(acp.Client, client), process.stdin, process.stdout)
            turn = asyncio.create_task(self._turn(connection, client, text))
            exited = asyncio.create_task(process.wait())
            for task in (turn, exited):
                task.add_done_callback(lambda _: client.updates.put_nowait(None))
            try:
                said = 0
                while update := await self._next(client):
                    if (said := said + len(update.text)) > _MOST_TEXT:
                        raise LoomError(f"{self.name} sent more than {_MOST_TEXT:,} characters, and was stopped.")
                    if update.text:
                        yield update
                await asyncio.wait([turn], timeout=_GRACE_SECONDS)  # It may have answered just before it exited.
                await self._check_ending(turn, exited)
            finally:
                await client.stop(connection, turn)
                exited.cancel()

    async def _next(self, client: "_Client") -> Update | None:
        while True:
            try:
                return await asyncio.wait_for(client.updates.get(), self.timeout)
            except TimeoutError:
                if not client.asking:
                    raise LoomError(f"{self.name} was silent for {self.timeout:g} seconds, and was stopped.") from None

    async def _turn(self, connection: Any, client: "_Client", text: str) -> str:
        me = schema.Implementation(name="loomtui", version=__version__)
        # No capabilities are offered: loomtui lends an agent neither files nor a terminal.
        await connection.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=me)
        client.session = (await connection.new_session(cwd=str(self.folder), mcp_servers=[])).session_id
        answer = await connection.prompt(
            session_id=client.session, prompt=[schema.TextContentBlock(type="text", text=text)]
        )
        return str(answer.stop_reason)

    async def _check_ending(self, turn: asyncio.Task[str], exited: asyncio.Task[int]) -> None:
        error = turn.exception() if turn.done() else ConnectionError()
        if isinstance(error, acp.RequestError):
            advice = " Sign in with its own command first." if error.code == _AUTH_REQUIRED else ""
            raise LoomError(f"{self.name} answered: {one_line(str(error))}.{advice}")
        if error:
            await asyncio.wait([exited], timeout=_GRACE_SECONDS)
            how = f"exited with status {exited.result()}" if exited.done() else "broke the protocol"
            raise LoomError(f"{self.name} {how} before it had finished.")
        if turn.result() != "end_turn":
            raise LoomError(f"{self.name} {_STOPS.get(turn.result(), 'stopped')} before it had finished.")

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[asyncio.subprocess.Process]:
        pipe = asyncio.subprocess.PIPE
        try:
            # A session of its own keeps it off the terminal, and lets its children be ended with it.
            process = await asyncio.create_subprocess_exec(
                *self.command,
                stdin=pipe,
                stdout=pipe,
                stderr=asyncio.subprocess.DEVNULL,
                cwd=self.folder,
                env=acp.default_environment() | dict(self.environment),
                limit=_LONGEST_MESSAGE,
                start_new_session=True,
            )
        except OSError as error:
            raise LoomError(
                f"Cannot start {self.name}: {error.filename}: {error.strerror}. Is it installed?"
            ) from error
        try:
            yield process
        finally:
            try:
                _signal(process, signal.SIGTERM)
                await asyncio.wait([asyncio.create_task(process.wait())], timeout=_GRACE_SECONDS)
            finally:
                _signal(process, signal.SIGKILL)
            await process.wait()


def _signal(process: asyncio.subprocess.Process, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


class _Client:
    """The side of the protocol that the agent calls."""

    def __init__(self, permit: Permit) -> None:
        self.updates: asyncio.Queue[Update | None] = asyncio.Queue()
        self.session: str | None = None
        self.asking: set[asyncio.Future[bool]] = set()
        self._permit = permit
        self._calls: dict[str, schema.ToolCallStart] = {}

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self.updates.put_nowait(Update("text", text))
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self.updates.put_nowait(Update("thought", text))
            case schema.ToolCallStart():
                self._calls[update.tool_call_id] = update
                self.updates.put_nowait(Update("step", update.title))
            case schema.AgentPlanUpdate():
                self.updates.put_nowait(Update("step", "Plan: " + "; ".join(entry.content for entry in update.entries)))
            case _:
                self.updates.put_nowait(Update("step", ""))  # only a sign of life

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        known = self._calls.get(tool_call.tool_call_id)
        whole = (known.model_dump(exclude_none=True) if known else {}) | tool_call.model_dump(exclude_none=True)
        particulars = {name: whole[name] for name in ("kind", "raw_input", "locations", "content") if whole.get(name)}
        question = asyncio.ensure_future(self._permit(whole.get("title", "an unnamed step"), particulars))
        self.asking.add(question)
        try:
            await asyncio.wait([question])
        finally:
            self.asking.discard(question)
            self.updates.put_nowait(Update("step", ""))
        if not question.cancelled():
            # Never "always": one card allows one thing.
            wanted = "allow_once" if not question.exception() and question.result() else "reject_once"
            if chosen := next((option for option in options if option.kind == wanted), None):
                outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
                return schema.RequestPermissionResponse(outcome=outcome)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    async def stop(self, connection: Any, turn: asyncio.Task[str]) -> None:
        questions = list(self.asking)
        for question in questions:
            question.cancel()
        with suppress(Exception):  # It may be dead or deaf, and is ended next either way.
            async with asyncio.timeout(_GRACE_SECONDS):
                if self.session and not turn.done():
                    await connection.cancel(session_id=self.session)
                    await turn
        turn.cancel()
        await asyncio.gather(turn, *questions, return_exceptions=True)
        with suppress(Exception):
            await asyncio.wait_for(connection.close(), _GRACE_SECONDS)
