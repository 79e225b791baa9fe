import asyncio
import json
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from loomtui.agents.http.guard import MAX_BODY
from loomtui.agents.http.server import serving
from loomtui.domain.errors import Refused
from loomtui.domain.guests import Scope
from loomtui.store import tokens
from tests.support.claims import say
from tests.support.pilot import running


@pytest.fixture
def api(loom):
    """`async with api() as http`: a client with an agent's token. It is entered in the test's own task."""

    @asynccontextmanager
    async def client():
        async with serving(loom, "127.0.0.1", 0) as url:
            headers = await token(loom, "helper", Scope.READ, Scope.PROPOSE)
            async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
                yield http

    return client


async def token(loom, name, *scopes):
    secret = await loom.store.write(tokens.create, name, scopes, mine=Scope.RULE in scopes)
    return {"Authorization": f"Bearer {secret}"}


async def test_an_agent_proposes_and_only_the_users_token_rules(loom, api):
    async with api() as http:
        card = (await http.post("/v1/cards", json={"title": "Hi", "mail_to": ["a@example.com"], "draft": "A"})).json()
        path, mine = f"/v1/cards/{card['id']}", await token(loom, "phone", Scope.RULE)
        assert (await http.post(f"{path}/approve", json={"digest": card["digest"]})).status_code == 403

        edited = (await http.post(f"{path}/edit", json={"text": "B"}, headers=mine)).json()
        assert (await http.post(f"{path}/approve", json={"digest": card["digest"]}, headers=mine)).status_code == 409
        await http.post(f"{path}/approve", json={"digest": edited["digest"]}, headers=mine)

        assert (await http.get(path)).json()["receipt"]["outcome"] == "verified"
        assert (await loom.cards.rulings(card["id"]))[-1].channel == "http:phone"
    with pytest.raises(Refused, match="cannot rule"):
        await loom.store.write(tokens.create, "sly", [Scope.RULE])


async def test_host_origin_size_and_token_are_checked(loom, api):
    async def chunks():
        for _ in range(11):
            yield b" " * (MAX_BODY // 10)

    async with api() as http:
        assert (await http.get("/v1/cards", headers={"Host": "rebound.example"})).status_code == 403
        assert (await http.get("/v1/cards", headers={"Origin": "http://page.example"})).status_code == 403
        assert (await http.post("/v1/cards", content=b" " * (MAX_BODY + 1))).status_code == 413
        assert (await http.post("/mcp", content=chunks())).status_code == 413
        assert (await http.get("/v1/cards")).status_code == 200
        await loom.store.write(tokens.revoke, "helper")
        assert [(await http.post(path)).status_code for path in ("/v1/cards", "/mcp")] == [401, 401]


async def test_mcp_over_http_goes_by_the_tokens_name_and_scopes(loom, api):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def remember(url, headers):
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as transport,
            Client(streamable_http_client(f"{url}/mcp", http_client=transport)) as client,
        ):
            return await client.call_tool("memory_remember", {"text": "Eighty is enough"})

    async with api() as http:
        refused = await remember(http.base_url, await token(loom, "board", Scope.READ))
        stored = await remember(http.base_url, await token(loom, "coder", Scope.PROPOSE))

    assert "lacks the scope" in refused.content[0].text
    assert stored.structured_content["author"] == "agent:coder"


async def test_the_stream_tells_of_changes_and_ends_when_its_token_does(loom, api):
    async with api() as http, http.stream("GET", "/v1/events") as response:
        seen = []
        async for line in response.aiter_lines():
            if line == "event: ready":
                await say(loom, "The hall holds eighty")
            elif line.startswith('data: {"id"'):
                seen.append(json.loads(line.removeprefix("data: "))["text"])
                await loom.store.write(tokens.revoke, "helper")
    assert seen == ["The hall holds eighty"]


async def test_serve_is_its_own_process_and_an_open_app_sees_its_cards(loom):
    headers = await token(loom, "helper", Scope.PROPOSE)
    command = (sys.executable, "-m", "loomtui", "serve", "--port", "0", "--json")
    server = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
    try:
        url = json.loads(await server.stdout.readline())["url"]
        assert url.startswith("http://127.0.0.1:")
        async with running(loom) as app, httpx.AsyncClient(timeout=60, trust_env=False) as http:
            await http.post(f"{url}/v1/cards", json={"title": "Drop the beta?"}, headers=headers)
            await app.sees("Drop the beta?")
    finally:
        server.send_signal(signal.SIGTERM)
    assert await server.wait() == 0


async def test_the_routes_keep_to_their_openapi_document(loom, api):
    """schemathesis makes the cases and judges the answers. httpx sends them, because the fork of urllib3 that
    `caldav` installs breaks schemathesis's own client."""
    import schemathesis
    from schemathesis.checks import not_a_server_error
    from schemathesis.specs.openapi import checks

    judges = [not_a_server_error, checks.status_code_conformance, checks.content_type_conformance]
    judges += [checks.response_schema_conformance, checks.negative_data_rejection]
    ids = [(await say(loom, "Count the rows", kind="task")).id, (await loom.guest("a").propose("Go?", "")).id, "r1"]
    headers, succeeded = await token(loom, "everything", *Scope), set()

    def fuzz(operation, client):
        @settings(max_examples=8, phases=[Phase.generate])
        @given(st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)))
        def check(case):
            named = "id" in (case.path_parameters or {})
            for path in [case.formatted_path, *(operation.path.format(id=id) for id in ids if named)]:
                sent = case.as_transport_kwargs(base_url=str(client.base_url))
                response = client.request(case.method, path, params=sent.get("params"), json=sent.get("json"))
                case.validate_response(response, checks=judges[: None if path == case.formatted_path else -1])
                succeeded.update([operation.label] * response.is_success)

        check()

    async with api() as http:
        document = schemathesis.openapi.from_dict((await http.get("/openapi.json")).json())
        document.config.generation.update(with_security_parameters=False)  # The client always sends the token.
        operations = [found.ok() for found in document.exclude(path="/v1/events").get_all_operations()]
        with httpx.Client(base_url=http.base_url, headers=headers, timeout=60, trust_env=False) as client:
            for operation in operations:
                await asyncio.to_thread(fuzz, operation, client)
    assert {operation.label for operation in operations if operation.label.startswith("GET")} <= succeeded
