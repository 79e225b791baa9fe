"""A small ACP agent, run as a real process. What it does depends on a word in its prompt."""

import asyncio
import os
from pathlib import Path

import acp
from acp import schema


class Agent:
    def on_connect(self, connection):
        self.client = connection
        self.cancelled = asyncio.Event()

    async def initialize(self, protocol_version, **_):
        return schema.InitializeResponse(protocol_version=protocol_version)

    async def new_session(self, cwd, **_):
        return schema.NewSessionResponse(session_id="one")

    async def cancel(self, session_id, **_):
        Path("cancelled").touch()
        self.cancelled.set()

    async def say(self, text):
        content = schema.TextContentBlock(type="text", text=text)
        await self.update(schema.AgentMessageChunk(session_update="agent_message_chunk", content=content))

    async def update(self, update):
        await self.client.session_update(session_id="one", update=update)

    async def prompt(self, prompt, session_id, **_):
        text = prompt[0].text
        Path("prompt").write_text(text)
        Path("pid").write_text(str(os.getpid()))
        Path("environment").write_text("\n".join(os.environ))
        await self.say("Starting. ")
        if "DIE" in text:
            os._exit(3)
        if "HANG" in text:
            await asyncio.Event().wait()
        if "SLOW" in text:
            await self.cancelled.wait()
            return schema.PromptResponse(stop_reason="cancelled")
        await self.update(schema.ToolCallStart(session_update="tool_call", tool_call_id="1", title="Count the rows"))
        await self.say(await self.ask() if "ASK" in text else "There are 42 rows.")
        return schema.PromptResponse(stop_reason="end_turn")

    async def ask(self):
        kinds = ("allow_always", "allow_once", "reject_once")
        options = [schema.PermissionOption(option_id=kind, name=kind, kind=kind) for kind in kinds]
        call = schema.ToolCallUpdate(tool_call_id="1", raw_input={"command": "wc -l rows.csv"})
        answer = await self.client.request_permission(session_id="one", tool_call=call, options=options)
        return f"The answer was {getattr(answer.outcome, 'option_id', 'cancelled')}."


if __name__ == "__main__":
    asyncio.run(acp.run_agent(Agent()))
