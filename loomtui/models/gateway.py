"""Owns the helper process that holds litellm.

Importing litellm takes seconds and would hold the interpreter lock all that time, so it lives in a process of its
own. Requests and answers are JSON lines that carry a request's number; `helper.py` is the other side.
"""

import asyncio
import itertools
import json
import os
import re
import sys
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from loomtui.models.errors import ModelError

Answer = dict[str, Any]

_START_SECONDS = 180
_LONGEST_LINE = 64 * 2**20
# litellm would pick keys out of its environment and send them to any address. It gets one with each request instead.
_KEY_VARIABLE = re.compile(r"(API_KEY|API_TOKEN|AUTH_TOKEN|_AD_TOKEN|HF_TOKEN|OPENAI_KEY)$")
_LITELLM_SETTINGS = {
    "LITELLM_MODE": "PRODUCTION",  # or it loads any .env file that it finds
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "HF_HUB_OFFLINE": "1",
}


class Failure(Exception):
    """A request failed. `kind` is one of those in `failures.py`; `detail` may still hold a key."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(kind)
        self.kind = kind
        self.detail = detail


class Gateway:
    """Starts the helper on first use, and again if it has died. The helper exits when its parent does."""

    def __init__(self) -> None:
        self._starting: asyncio.Task[asyncio.subprocess.Process] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._process: asyncio.subprocess.Process | None = None
        self._inboxes: dict[int, asyncio.Queue[Answer]] = {}
        self._numbers = itertools.count(1)

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def warm(self) -> "asyncio.Task[asyncio.subprocess.Process]":
        """Start loading litellm now. The result need not be awaited."""
        if self._starting is None:
            self._starting = asyncio.create_task(self._start())
            self._starting.add_done_callback(self._forget_failed_start)
        return self._starting

    async def stream(self, operation: str, arguments: dict[str, Any], timeout: float) -> AsyncGenerator[Answer]:
        """The answers to one request, each within `timeout` of the last. Closing the iterator stops the request."""
        process = await asyncio.shield(self.warm())
        number = next(self._numbers)
        inbox = self._inboxes[number] = asyncio.Queue()
        try:
            _send(process, {"number": number, "operation": operation, "arguments": arguments})
            while True:
                try:
                    async with asyncio.timeout(timeout):
                        answer = await inbox.get()
                except TimeoutError:
                    raise Failure("stalled") from None
                if "failure" in answer:
                    raise Failure(answer["failure"], answer.get("detail", ""))
                if "done" in answer:
                    return
                yield answer["value"]
        finally:
            del self._inboxes[number]
            _send(process, {"number": number, "operation": "cancel"})

    async def ask(self, operation: str, arguments: dict[str, Any], timeout: float) -> Answer:
        async with aclosing(self.stream(operation, arguments, timeout)) as answers:
            return await anext(answers)

    async def close(self) -> None:
        for task in (self._starting, self._listening):
            if task:
                task.cancel()
                await asyncio.wait([task])
        await self._stop()

    async def _start(self) -> asyncio.subprocess.Process:
        environment = {name: value for name, value in os.environ.items() if not _KEY_VARIABLE.search(name)}
        try:
            process = self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "loomtui.models.helper"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                env=environment | _LITELLM_SETTINGS,
                limit=_LONGEST_LINE,
                start_new_session=True,  # Ctrl+C is for the parent to handle.
            )
            assert process.stdout
            async with asyncio.timeout(_START_SECONDS):
                greeting = (await process.stdout.readline()).decode().strip()
        except OSError as error:
            greeting = error.strerror or "it took too long"
        if greeting != "ready":
            await self._stop()
            raise ModelError(f"litellm did not load ({greeting or 'its process ended'}). Try reinstalling loomtui.")
        self._listening = asyncio.create_task(self._listen(process.stdout))  # type: ignore[arg-type]
        return process

    def _forget_failed_start(self, task: "asyncio.Task[asyncio.subprocess.Process]") -> None:
        if (task.cancelled() or task.exception()) and self._starting is task:
            self._starting = None

    async def _listen(self, lines: asyncio.StreamReader) -> None:
        with suppress(ValueError):  # a line that is cut off or too long
            async for line in lines:
                answer = json.loads(line)
                if inbox := self._inboxes.get(answer["number"]):
                    inbox.put_nowait(answer)
        await self._stop()

    async def _stop(self) -> None:
        process, self._process, self._starting = self._process, None, None
        for inbox in self._inboxes.values():
            inbox.put_nowait({"failure": "crashed"})
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")


def _send(process: asyncio.subprocess.Process, request: dict[str, Any]) -> None:
    if process.stdin and not process.stdin.is_closing():
        process.stdin.write(json.dumps(request).encode() + b"\n")
