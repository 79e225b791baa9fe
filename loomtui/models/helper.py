"""The helper process: serves the gateway's requests from standard input until that closes."""

import asyncio
import json
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, TextIO

from loomtui.models.failures import classify

Operation = Callable[..., AsyncIterator[dict[str, Any]]]


class Server:
    def __init__(self, operations: Mapping[str, Operation], answers: TextIO) -> None:
        self._operations = operations
        self._answers = answers
        self._running: dict[int, asyncio.Task[None]] = {}

    async def serve(self, requests: "asyncio.Queue[dict[str, Any]]") -> None:
        while True:
            request = await requests.get()
            if request["operation"] != "cancel":
                self._running[request["number"]] = asyncio.create_task(self._run(**request))
            elif task := self._running.pop(request["number"], None):
                task.cancel()

    async def _run(self, number: int, operation: str, arguments: dict[str, Any]) -> None:
        try:
            async for value in self._operations[operation](**arguments):
                self._answer(number=number, value=value)
            self._answer(number=number, done=True)
        except Exception as error:  # litellm's errors have no common base.
            kind, detail = classify(error)
            self._answer(number=number, failure=kind, detail=detail)

    def _answer(self, **answer: object) -> None:
        print(json.dumps(answer), file=self._answers, flush=True)


def _read_requests(loop: asyncio.AbstractEventLoop, requests: "asyncio.Queue[dict[str, Any]]") -> None:
    try:
        for line in sys.stdin.buffer:
            loop.call_soon_threadsafe(requests.put_nowait, json.loads(line))
    finally:
        os._exit(0)  # The parent is gone, even if litellm is still loading.


async def main() -> None:
    # litellm prints to standard output, which must not mix with the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    threading.Thread(target=_read_requests, args=(asyncio.get_running_loop(), requests), daemon=True).start()
    try:
        from loomtui.models.litellm_calls import OPERATIONS
    except Exception as error:
        print(repr(error), file=answers, flush=True)
        return
    print("ready", file=answers, flush=True)
    await Server(OPERATIONS, answers).serve(requests)


if __name__ == "__main__":
    asyncio.run(main())
