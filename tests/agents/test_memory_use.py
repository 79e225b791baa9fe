"""What another agent can do with memory over MCP, and what is kept of its conversations."""

import json
from contextlib import asynccontextmanager

import pytest
from mcp import Client

from loomtui.agents.mcp_server import build_server
from tests.support.chat import decide, note


@asynccontextmanager
async def agent(loom, name="coder", project=None):
    async with Client(build_server(loom, name=name, project=project)) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        yield call


async def test_it_cites_filters_and_retracts(loom):
    decision, record = await decide(loom, "Launch on 9 April"), await note(loom, "The venue is free in April.")
    async with agent(loom) as call:
        claim = await call("memory_remember", text="Book the venue", sources=[record], depends_on=[decision.id])
        assert (claim["sources"][0]["record"], claim["depends_on"]) == (record, [decision.id])
        assert claim["confidence"] < decision.confidence
        assert "no claim or record r99" in await call("memory_remember", text="Made up", sources=["r99"])
        for wanted, filters in [(decision.id, {"about": "launch/"}), (claim["id"], {"query": "VENUE"})]:
            assert [one["id"] for one in (await call("memory_state", **filters))["result"]] == [wanted]
        (line,) = (await call("memory_state", brief=True, limit=1))["result"]
        assert line.keys() == {"id", "text"} and "inference" in line["text"]
        await call("memory_retract", id=claim["id"], reason="Wrong")
        assert (await call("memory_retract", id=decision.id))["status"] == "waiting"
    assert [one.id for one in await loom.memory.claims.state()] == [decision.id]


async def test_an_unknown_argument_is_warned_of(loom):
    async with agent(loom) as call:
        assert "Did you mean kind?" in (await call("memory_state", knid="goal"))["warnings"][0]
        assert "Did you mean query?" in await call("memory_search", qeury="launch")


async def test_its_proposed_decision_is_in_its_own_context_only(loom):
    async with agent(loom) as call, agent(loom, "other") as other:
        await call("memory_remember", text="Use Postgres", kind="decision")
        (line,) = [one for one in (await call("context_build", task="x"))["text"].split("\n") if "Postgres" in one]
        assert "proposed" in line and "not accepted" in line
        assert "Postgres" not in (await other("context_build", task="Postgres"))["text"]
    assert "not accepted" in await loom.guest("start-hook").handoff()


async def test_it_offers_choices_and_reads_the_answer(loom):
    async with agent(loom) as call:
        card = await call("cards_propose", title="Which database?", choices=["SQLite", "Postgres"])
        assert card["choice"] is None
        await loom.cards.approve(card["id"], choice=2)
        (ruled,) = (await call("cards_list", id=card["id"]))["result"]
    assert (ruled["status"], ruled["choices"][ruled["choice"] - 1]["label"]) == ("approved", "Postgres")


async def test_an_answer_in_one_project_is_none_in_another(loom):
    question = {"title": "Which database?", "choices": ["SQLite", "Postgres"]}
    async with agent(loom, project="alpha") as alpha, agent(loom, project="beta") as beta:
        await loom.cards.approve((await alpha("cards_propose", **question))["id"], choice=2)
        assert (await alpha("cards_propose", **question))["choice"] == 2
        assert (await beta("cards_propose", **question))["status"] == "waiting"
        assert (await alpha("cards_propose", **question, why="For the cache"))["status"] == "waiting"


async def test_agents_in_two_projects_keep_apart_but_not_from_the_users_word(loom):
    mine = await decide(loom, "Launch on 9 April")
    async with agent(loom, project="alpha") as alpha, agent(loom, project="beta") as beta:
        await alpha("memory_remember", text="It uses pytest", about="tests/runner")
        await alpha("memory_ingest", text="A long report on zebras.", title="Report")
        await beta("memory_remember", text="It uses vitest", about="tests/runner")
        assert [one["text"] for one in (await alpha("memory_state"))["result"]] == [mine.text, "It uses pytest"]
        assert len((await alpha("memory_state", project=""))["result"]) == 3
        assert "pytest" in str(await alpha("memory_changes")) and "pytest" not in str(await beta("memory_changes"))
        assert not (await beta("memory_search", query="zebras"))["result"]
        assert (await beta("memory_search", query="zebras", project="alpha"))["result"]
        assert (await beta("memory_remember", text="Launch in May", about="launch/date"))["status"] == "disputed"


def claude(role, content, **more):
    envelope = {"type": role, "sessionId": "s", "cwd": "/code/alpha", "timestamp": "2026-03-01T10:00:00.000Z"}
    return envelope | {"message": {"role": role, "content": content}} | more


def codex(role, text):
    message = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
    return {"timestamp": "2026-03-01T10:00:00Z", "type": "response_item", "payload": message}


TRANSCRIPTS = {
    "Claude Code": [
        {"type": "file-history-snapshot", "snapshot": {}},
        claude("user", "Fix the flaky test"),
        claude("assistant", [{"type": "text", "text": "Looking."}, {"type": "tool_use", "input": {}}]),
        claude("user", [{"type": "tool_result", "content": "KEY=hunter2"}]),
        claude("user", "<system-reminder>Be good</system-reminder>"),
        claude("assistant", [{"type": "text", "text": "It was a race."}]),
        claude("assistant", [{"type": "text", "text": "A subagent's words."}], isSidechain=True),
    ],
    "Codex": [
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/code/alpha"}},
        codex("user", "<environment_context>bash</environment_context>"),
        codex("user", "Fix the flaky test"),
        {"type": "response_item", "payload": {"type": "function_call_output", "output": "KEY=hunter2"}},
        codex("assistant", "It was a race."),
    ],
}


def write_transcript(folder, author):
    path = folder / "session.jsonl"
    path.write_text("\n".join(map(json.dumps, TRANSCRIPTS[author])) + '\n{"type": "us')
    return path


@pytest.mark.parametrize("author", TRANSCRIPTS)
async def test_ingest_keeps_each_request_with_its_outcome(loom, tmp_path, author):
    result = await loom.memory.intake.files([write_transcript(tmp_path, author)])
    (hit,) = await loom.memory.recall.search("flaky", project="alpha")
    assert (result.added, result.failed) == (1, [])
    assert (hit.text, hit.author) == ("Asked: Fix the flaky test\n\nOutcome: It was a race.", author)


async def test_a_transcript_goes_into_the_project_that_lists_its_folder(loom, settings, tmp_path):
    settings.update({"projects.shop.folders": ["/code"]})
    await loom.memory.intake.files([write_transcript(tmp_path, "Codex")])
    assert len(await loom.memory.recall.search("flaky", project="shop")) == 1


async def test_the_end_hook_keeps_nothing_until_it_is_turned_on(cli, settings, tmp_path):
    ended = json.dumps({"transcript_path": str(write_transcript(tmp_path, "Codex")), "reason": "other"})
    assert (await cli("outcome", "--json", input=ended)).json["kept"] == 0
    settings.update({"plugin.keep_outcomes": True})
    assert (await cli("outcome", "--json", input=ended)).json["kept"] == 1
