import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from loomtui.agents.mcp_server import HANDOFF, build_server
from loomtui.domain.records import Voice
from loomtui.operations.cards import MOST_WAITING
from tests.support.claims import heard, on, say
from tests.support.programs import program

PROMISED = {"memory_search", "memory_state", "memory_remember", "context_build", "resume", "cards_list"}
PROMISED |= {"cards_propose", "tasks_update", "connectors_status", "loop_tick", "memory_read"}
PROMISED |= {"tasks_list", "memory_changes", "memory_retract", "memory_ingest", "draft_mail"}


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content.get("result", result.structured_content)


async def test_an_agent_on_stdio_disputes_proposes_and_later_reads_the_ruling(loom):
    mine = await say(loom, "Launch on 9 April", kind="decision", about="launch/date", valid_from=on(2, 3))
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "loomtui", "mcp", "--name", "coder"], env=dict(os.environ)
    )
    async with Client(command) as client:
        theirs = await call(client, "memory_remember", text="Launch on 2 May", kind="decision", about="launch/date")
        assert (theirs["basis"], theirs["author"], theirs["rivals"]) == ("inference", "agent:coder", [mine.id])
        assert (await loom.memory.claims.get(mine.id)).status == "disputed"
        assert "Launch on 9 April" in (await client.read_resource(HANDOFF)).contents[0].text

        card = await call(client, "cards_propose", title="Drop the beta?", why="Nobody uses it", evidence=[mine.id])
        assert {"conflict", "request"} == {waiting.type for waiting in await loom.cards.list()}
        await loom.cards.skip(card["id"], "Two customers do")

        [ruled] = await call(client, "cards_list", id=card["id"])
        assert (ruled["status"], ruled["note"]) == ("skipped", "Two customers do")
    assert "agent:coder" in {entry.actor for entry in await loom.activity.entries()}


async def test_every_tool_is_described_and_read_only_mode_offers_only_those_that_read(loom):
    async with Client(build_server(loom)) as client, Client(build_server(loom, read_only=True)) as reader:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        reading = {tool.name for tool in (await reader.list_tools()).tools}
        assert (await reader.call_tool("memory_remember", {"text": "x"})).is_error

    assert set(tools) >= PROMISED and not set(tools) & {"fetch_page", "read_file"}
    assert reading == {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    assert {"memory_search", "resume"} <= reading and not reading & {"memory_remember", "tasks_update", "loop_tick"}
    assert all(tool.description for tool in tools.values())
    assert tools["memory_search"].input_schema["required"] == ["query"]


async def test_tasks_ticks_and_plain_errors(loom):
    task = await say(loom, "Count the rows", kind="task")
    async with Client(build_server(loom)) as client:
        waiting = await call(client, "tasks_update", id=task.id, state="waiting", until="fri 9am")
        assert [one["state"] for one in await call(client, "tasks_list")] == [waiting["state"]] == ["waiting"]
        assert (await call(client, "loop_tick"))["problems"] == {}
        assert await call(client, "connectors_status") == []
        failed = await client.call_tool("memory_read", {"id": "c99"})
        assert failed.is_error
        assert "no claim or record c99" in failed.content[0].text


async def test_local_only_material_reaches_no_tool(loom):
    quote = await heard(loom, "The biopsy is on Friday", "health", time=on(3, 1))
    claim = await say(loom, "Attend the biopsy", Voice.OUTSIDE, kind="commitment", due=on(3, 1), sources=(quote,))
    await loom.memory.intake.set_local_only("health", True)
    await loom.loop.tick()
    assert "biopsy" in (await loom.cards.list())[0].title

    asked = {"memory_search": {"query": "biopsy"}, "context_build": {"task": "Friday"}, "memory_read": {"id": claim.id}}
    async with Client(build_server(loom, read_only=True)) as client:
        for tool in (await client.list_tools()).tools:
            assert "biopsy" not in (await client.call_tool(tool.name, asked.get(tool.name, {}))).model_dump_json()
        assert "biopsy" not in (await client.read_resource(HANDOFF)).contents[0].text


async def test_a_mail_is_only_ever_a_card_and_cards_cannot_flood(loom):
    async with Client(build_server(loom)) as client:
        card = await call(client, "cards_propose", title="Hello", mail_to=["ana@example.com"], draft="Hi Ana")
        assert (card["status"], card["draft"]) == ("waiting", "Hi Ana")
        assert not loom.settings.paths.drafts.exists()
        for number in range(MOST_WAITING - 1):
            await call(client, "cards_propose", title=f"Question {number}")
        assert (await client.call_tool("cards_propose", {"title": "One more"})).is_error


async def test_the_typescript_sdk_can_use_it(loom, tmp_path):
    await say(loom, "The hall holds eighty")
    shutil.copytree(Path(__file__).with_name("typescript"), tmp_path / "client")
    subprocess.run([program("npm"), "install", "--ignore-scripts", "--silent"], cwd=tmp_path / "client", check=True)

    process = await asyncio.create_subprocess_exec(
        program("node"), "client.mjs", sys.executable, cwd=tmp_path / "client", stdout=subprocess.PIPE
    )
    seen = json.loads((await process.communicate())[0])

    assert set(seen["tools"]) >= PROMISED
    assert seen["hits"][0]["text"] == "The hall holds eighty"
    assert seen["claim"]["author"] == "agent:typescript"
    assert "Permissions" in seen["handoff"].title()
