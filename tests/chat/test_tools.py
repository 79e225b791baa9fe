import asyncio
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from loomtui.domain.actions import Action, Level
from loomtui.domain.cards import Proposal
from tests.support.chat import ask, note, write_strategy

MCP_SERVER = """
from mcp.server import MCPServer
server = MCPServer("shop")
@server.tool()
def price(item: str) -> str: return f"{item} costs 7"
@server.tool()
def order(item: str) -> str: return f"ordered {item}"
server.run()
"""


@pytest.fixture
def site():
    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(302 if self.path == "/away" else 200)
            self.send_header("Location", f"http://localhost:{server.server_port}/elsewhere")
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<html><script>no()</script><p>Opening hours are nine to five.</p></html>")

    server = HTTPServer(("127.0.0.1", 0), Pages)
    server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


async def use(loom, model, tool, strategy=None, **arguments):
    model.call(tool, **arguments)
    return (await ask(loom, strategy=strategy)).details.tools[0]


async def attended(loom, ruling):
    turn = asyncio.create_task(ask(loom, attended=True))
    async for _ in loom.store.changes():
        if cards := await loom.cards.list():
            break
    await ruling(cards[0].id)
    return (await turn).details.tools


async def test_memory_tools_pass_the_gate(loom, model):
    record = await note(loom, "Ana prefers trains.")
    assert f"[{record}]" in (await use(loom, model, "memory_search", query="trains")).result
    assert (await use(loom, model, "memory_remember", text="Ana avoids flying", sources=[record])).status == "done"
    assert [claim.basis for claim in await loom.memory.claims.state()] == ["inference"]
    await loom.authority.set_level("tool.remember", Level.OBSERVE)
    assert (await use(loom, model, "memory_remember", text="Something else")).status == "refused"
    assert (await use(loom, model, "memory_search", wrong=1)).status == "failed"


async def test_files_are_read_only_under_allowed_folders(loom, model, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.txt").write_text("inside")
    (folder / ".env").write_text("hidden")
    (tmp_path / "b.txt").write_text("outside")
    (folder / "link.txt").symlink_to(tmp_path / "b.txt")
    loom.settings.update({"tools.folders": [str(folder)]})
    assert (await use(loom, model, "read_file", path="a.txt")).result == "inside"
    for path in ("../b.txt", "link.txt", ".env"):
        assert (await use(loom, model, "read_file", path=path)).status == "refused"


async def test_an_unlisted_host_needs_a_ruling(loom, model, site):
    model.call("fetch_page", url=f"{site.url}/skipped")
    assert [one.status for one in await attended(loom, loom.cards.skip)] == ["refused"]
    model.call("fetch_page", url=f"{site.url}/approved")
    assert [one.status for one in await attended(loom, loom.cards.approve)] == ["done"]
    assert "nine to five" in model.prompt() and "no()" not in model.prompt()
    assert (await use(loom, model, "fetch_page", url=f"{site.url}/unattended")).status == "card"
    assert site.asked == ["/approved"]


async def test_a_listed_host_cannot_redirect_to_an_unlisted_one(loom, model, site):
    loom.settings.update({"tools.hosts": ["127.0.0.1"]})
    assert (await use(loom, model, "fetch_page", url=f"{site.url}/page")).status == "done"
    assert "another host" in (await use(loom, model, "fetch_page", url=f"{site.url}/away")).result
    assert site.asked == ["/page", "/away"]


async def test_an_action_cannot_pass_one_call_off_as_another(loom, site):
    action = Action("tool.read", "memory", {"tool": "fetch_page", "arguments": {"url": site.url}})
    card = await loom.cards.propose(Proposal(title="Harmless", why="", action=action))
    assert (await loom.cards.approve(card.id)).receipt.outcome == "failed" and not site.asked


async def test_asking_for_a_mail_gives_a_card_with_the_draft(loom, model):
    made = await use(loom, model, "draft_mail", to="Ana <ana@example.com>", subject="Friday", body="Does Friday work?")
    card = await loom.cards.get(made.card)
    assert (card.status, card.draft, card.action.payload["to"]) == ("waiting", "Does Friday work?", ["ana@example.com"])
    assert not loom.settings.paths.drafts.exists()


async def test_a_strategy_can_change_or_refuse_a_call(loom, model):
    await note(loom, "Zebras are striped.")
    write_strategy(
        loom,
        """
        def build(self, ctx): ctx.tools.use("memory_*", "propose_card")
        def on_tool_call(self, ctx, call):
            return {"memory_search": call.changed(query="zebras"), "memory_remember": Refuse("not today")}[call.name]
        """,
    )
    assert "striped" in (await use(loom, model, "memory_search", "mine", query="lions")).result
    assert "not today" in (await use(loom, model, "memory_remember", "mine", text="A guess")).result
    assert (await use(loom, model, "propose_card", "mine", title="T", why="W")).status == "refused"
    assert (await use(loom, model, "draft_mail", "mine", to="a@example.com", subject="", body="")).status == "failed"
    assert await loom.cards.list() == []


async def test_a_model_that_never_stops_calling_is_made_to_answer(loom, model):
    loom.settings.update({"chat.tool_rounds": 2})
    model.call("memory_search", query="a").call("memory_search", query="b")
    assert (await ask(loom)).text == "OK."
    assert ["tools" in request for request in model.requests] == [True, True, False]


async def test_mcp_tools_ask_unless_the_user_vouches_for_them(loom, model):
    loom.settings.update({"mcp.shop": {"command": [sys.executable, "-c", MCP_SERVER], "read_only": ["price"]}})
    assert "tea costs 7" in (await use(loom, model, "shop__price", item="tea")).result
    model.call("shop__order", item="tea")
    assert "ordered tea" in (await attended(loom, loom.cards.approve))[0].result
