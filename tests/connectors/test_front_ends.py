"""The `connect` command and the connectors screen."""

from loomtui.connectors.fields import table_from
from tests.support.pilot import NARROW, running
from tests.support.web_servers import GitHub, rss


async def test_add_sync_trust_list_and_remove_by_command(cli, home):
    github = GitHub()
    github.issue("assigned", 1, "Fix the build")
    add = ("connect", "add", "github", "code", f"url={github.url}")
    try:
        assert "Bad credentials. Nothing was saved." in (await cli(*add, input="wrong\n", status=1)).err
        assert "secrets do not belong" in (await cli(*add, "token=x", status=2)).err
        assert "Logged in as sam" in (await cli(*add, input=f"{GitHub.TOKEN}\n")).out
        assert GitHub.TOKEN not in (home / "config.toml").read_text()
        assert (await cli("connect", "sync", "--json")).json[0]["added"] == 1
    finally:
        github.stop()
    await cli("connect", "trust", "code", "ask")
    (listed,) = (await cli("connect", "list", "--json")).json
    assert (listed["trust"], listed["ok"], listed["last_sync"]) == ("ask", True, "2026-03-02T10:00:00+01:00")
    assert "the connection was refused" in (await cli("connect", "test", status=1)).out
    await cli("connect", "remove", "code")
    assert "code" not in (home / "config.toml").read_text()
    assert (await cli("secret", "list", "--json")).json == []


def test_typed_settings_take_the_shape_of_their_option(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert table_from("folder", {"path": "2026", "mine": "Yes", "notes": ""}) == {
        "kind": "folder",
        "path": str(tmp_path / "2026"),
        "mine": True,
    }
    typed = {"command": "run 'my server'", "tool": "list", "actions": "a, b", "arguments.limit": "5"}
    assert table_from("mcp", typed) == {"kind": "mcp", "tool": "list"} | {
        "command": ["run", "my server"],
        "actions": ["a", "b"],
        "arguments": {"limit": 5},
    }


async def test_the_screen_tests_before_it_saves_and_shows_the_real_error(loom, site):
    async with running(loom, NARROW) as app:
        await app.press("escape", "C")
        await app.sees("No connectors yet")
        await app.press("a")
        await app.sees("An RSS or Atom feed")
        await app.press("6")
        await app.sees("The feed's address")
        await app.type(f"{site.url}/[b]")
        await app.press("enter")
        await app.sees("answered HTTP 404", "Nothing was saved")
        assert await loom.connectors.status() == []

        site.pages = dict.fromkeys(("/[b]", "/%5Bb%5D"), rss("Launch"))
        await app.press("enter")
        await app.sees("✓ ok", "2 Mar 10:00", "1 new", "/[b]")
        await app.press("t")
        await app.sees("Trust for feed")
        await app.press("2")
        await app.sees("draft: it may also save drafts")

        site.pages = {}
        await app.press("s")
        await app.sees("✗ failing", "answered HTTP 404", "Next try")
        await app.press("x")
        await app.sees("Remove feed?")
        await app.press("y")
        await app.sees("No connectors yet")
