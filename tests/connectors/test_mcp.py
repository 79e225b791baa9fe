import json
import subprocess
import sys
import tomllib
from dataclasses import replace

import pytest

from loomtui.clients.mcp import McpClient
from loomtui.domain.actions import Action, Outcome
from loomtui.domain.errors import LoomError
from loomtui.settings.sections.connectors import McpServerConfig
from tests.support.mail_servers import free_port, wait_for_port
from tests.support.programs import ROOT

SERVER = (sys.executable, str(ROOT / "tests" / "support" / "tracker_server.py"))
TICKETS = [
    {"id": number, "title": f"Ticket {number}", "by": {"name": "Ann"}, "at": "2026-03-01T09:00:00Z", "state": state}
    for number, state in enumerate(("open", "done", "open"), 1)
]
_EXAMPLE = (ROOT / "docs" / "writing-connectors.md").read_text().split("```toml\n")[1].split("```")[0]
MAPPING = tomllib.loads(_EXAMPLE)["connectors"]["tracker"] | {"url": ""}


@pytest.fixture(scope="module")
def tracker(tmp_path_factory):
    file, port = tmp_path_factory.mktemp("tracker") / "tickets.json", free_port()
    process = subprocess.Popen([*SERVER, file, str(port)])
    wait_for_port(port, process)
    yield file, MAPPING | {"url": f"http://127.0.0.1:{port}/mcp"}
    process.terminate()
    process.wait()


@pytest.fixture
async def tickets(loom, tracker):
    tracker[0].write_text(json.dumps(TICKETS))
    await loom.secrets.set("TRACKER_KEY", "a-sample-key")
    return tracker


async def test_maps_a_tool_to_records_and_signals_and_acts(loom, tickets, sync, stored):
    file, table = tickets
    await loom.connectors.add("tracker", table)
    assert [(await sync()).added, (await sync()).added] == [3, 0]
    first, *others = await stored()
    assert (first.text, first.author, first.time.hour, first.request.why) == ("Ticket 1", "Ann", 10, "Ann is waiting")
    assert [one.request.open for one in others] == [False, True]

    action, actor = first.request.action, loom.connectors.actor("tracker")
    receipt = await actor.act(replace(action, payload=action.payload | {"body": "On {id}"}), "key")
    assert (receipt.outcome, receipt.result) == (Outcome.UNVERIFIED, "Comment saved")
    assert file.with_suffix(".log").read_text() == "1: On {id}\n"
    for tool, cause in (("crash", "not among the `actions`"), ("comment", "No such ticket")):
        with pytest.raises(LoomError, match=cause):
            await actor.act(
                Action("connector.tool", "", {"tool": tool, "arguments": {"ticket": 404, "text": ""}}), "key"
            )

    file.write_text(json.dumps([TICKETS[0] | {"state": "done"}]))
    await sync()
    assert [one.request.open for one in await stored()] == [False] * 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"headers": {}}, "HTTP 401"),
        ({"headers": {"x-api-key": "${ABSENT}"}}, "secret ABSENT is not set"),
        ({"headers": {"x-api-key": "a-sample-key"}}, "looks like a secret"),
        ({"tool": "list"}, "It has: list_tickets"),
        ({"items": "tickets"}, "fields: data, next"),
        ({"text": "{name}"}, "its fields are: id, title"),
    ],
)
async def test_set_up_shows_what_the_server_really_has(loom, tickets, changes, cause):
    with pytest.raises(LoomError, match=cause):
        await loom.connectors.add("tracker", tickets[1] | changes)


async def test_polls_a_server_on_stdio(loom, tickets, sync):
    loom.settings.update({"connectors.tracker": MAPPING | {"command": [*SERVER, str(tickets[0])]}})
    assert (await sync()).added == 3


async def test_the_client_passes_secrets_hides_them_and_outlives_a_crash(loom, tickets):
    config = McpServerConfig(command=(*SERVER, str(tickets[0])), env={"TRACKER_KEY": "${TRACKER_KEY}"})
    client = McpClient(config, loom.secrets)
    try:
        with pytest.raises(LoomError, match="The MCP server failed"):
            await client.call("crash", {})
        assert (await client.call("key", {})).text == "My key is [secret]"
    finally:
        await client.close()


@pytest.mark.parametrize(
    ("command", "cause"),
    [(("no-such-program",), "No such file"), ((sys.executable, "-c", "exit('needs a licence')"), "needs a licence")],
)
async def test_a_server_that_cannot_start_says_why(loom, command, cause):
    with pytest.raises(LoomError, match=cause):
        await McpClient(McpServerConfig(command=command), loom.secrets).tools()


@pytest.mark.parametrize(
    ("changes", "advice"), [({"next_page": ""}, 'next_page = "next"'), ({"arguments": {}}, "has no {page}")]
)
async def test_pages_that_the_settings_cannot_reach_are_reported_and_not_passed_over(loom, tickets, changes, advice):
    assert advice in await loom.connectors.add("tracker", tickets[1] | changes)
    connector = loom.connectors._build("tracker")
    (batch,) = [batch async for batch in connector.poll({"since": 1_700_000_000})]
    await connector.close()
    assert (len(batch.entries), batch.cursor["since"]) == (2, 1_700_000_000)
