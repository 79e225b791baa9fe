import json
import re
import subprocess

import pytest
import skills_ref

from loomtui import __version__
from loomtui.agents.clients import PLUGIN, TARGETS, install, marketplaces
from loomtui.agents.http import events, routes  # noqa: F401
from loomtui.agents.http.routing import router
from loomtui.cli.main import root
from loomtui.operations.catalog import declared
from tests.support.claims import say
from tests.support.programs import ROOT

PAGES = [*PLUGIN.rglob("*.md"), *(ROOT / "docs").glob("*.md"), ROOT / "README.md"]


@pytest.fixture
def user(tmp_path):
    return {"HOME": str(tmp_path), "XDG_CONFIG_HOME": ""}


@pytest.mark.parametrize("skill", sorted((PLUGIN / "skills").iterdir()), ids=lambda path: path.name)
def test_each_skill_is_valid(skill):
    assert skills_ref.validate(skill) == []


def test_the_catalogues_at_the_root_lead_to_this_version_of_the_plugin():
    for name, text in marketplaces("./loomtui/agents/plugins/loomtui").items():
        assert (ROOT / name).read_text() == text
    for manifest in (".claude-plugin/plugin.json", ".codex-plugin/plugin.json"):
        assert json.loads((ROOT / "loomtui/agents/plugins/loomtui" / manifest).read_text())["version"] == __version__


@pytest.mark.parametrize("page", PAGES, ids=lambda path: "/".join(path.parts[-2:]))
def test_every_command_flag_tool_and_route_that_a_page_names_exists(page):
    text = page.read_text()
    for words in re.findall(r"(?:^|`|\| )loomtui ([a-z][^`|\n#]*)", "\n".join(_code(text)), re.MULTILINE):
        name, *rest = words.split()
        command = root.get_command(None, name)
        assert command, words
        if hasattr(command, "commands") and rest and re.fullmatch("[a-z]+", rest[0]):
            command = command.commands[rest[0]]
        flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in rest if re.fullmatch("--[a-z-]+", word)} <= flags | {"--help"}, words
    if PLUGIN in page.parents or page.name == "agents.md":
        for tool in re.findall(r"`((?:memory|cards|tasks|context|connectors|loop)_(?!window)[a-z]+)`", text):
            assert tool in {"loop_tick", *(operation.name for operation in declared())}
        known = {f"{method} {route.path}" for route in router.routes for method in route.methods}
        assert set(re.findall(r"`((?:GET|POST) /v1/\S+)`", text)) <= known


def _code(text):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    shell = [block.replace("$ ", "") for language, block in fenced if language in ("", "sh", "console")]
    return shell + re.findall(r"`[^`\n]+`", text) + re.findall(r"^    (loomtui .*)", text, re.MULTILINE)


async def test_the_installed_plugins_start_hook_prints_the_handoff(loom, cli, home, user):
    await say(loom, "Validate the segment", kind="goal")

    done = (await cli("setup", "claude-code", "--json", env=user)).json

    bundle = home / "plugins" / __version__
    assert str(bundle) in done["then"][0]
    hook = json.loads((bundle / "loomtui/hooks/hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    ran = subprocess.run(hook["command"], shell=True, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    assert "Validate the segment" in ran.stdout


async def test_the_installed_plugins_end_hook_needs_no_path_and_finds_the_settings(settings, cli, home, user):
    settings.update({"plugin.keep_outcomes": True})
    await cli("setup", "claude-code", env=user)

    hooks = json.loads((home / "plugins" / __version__ / "loomtui/hooks/hooks.json").read_text())["hooks"]
    command = hooks["SessionEnd"][0]["hooks"][0]["command"] + " --json"
    ran = subprocess.run(command, shell=True, env={"PATH": "/usr/bin:/bin"}, input=b"{}", capture_output=True)
    assert json.loads(ran.stdout)["enabled"]


async def test_setup_overwrites_nothing(cli, tmp_path, user):
    (tmp_path / ".cursor").mkdir()
    (tmp_path / ".cursor/mcp.json").write_text("mine")

    assert '"mcpServers"' in (await cli("setup", "cursor", env=user)).out
    assert (tmp_path / ".cursor/mcp.json").read_text() == "mine"
    assert "enable-linger" in (await cli("setup", "systemd", "--print", env=user)).out
    assert not (tmp_path / ".config").exists()


@pytest.mark.parametrize("target", TARGETS)
def test_setting_up_twice_changes_nothing(target, settings, user, monkeypatch):
    for name, value in user.items():
        monkeypatch.setenv(name, value)
    first, second = install(TARGETS[target](settings.paths)), install(TARGETS[target](settings.paths))
    assert first.written
    assert (second.written, second.by_hand, second.unchanged) == ([], {}, first.written)


async def test_codex_is_told_to_pass_on_what_finds_the_store_and_the_keyring(cli, home, user):
    await cli("setup", "codex", env=user)
    server = json.loads((home / "plugins" / __version__ / "loomtui/.mcp.json").read_text())["mcpServers"]["loomtui"]
    assert {"DBUS_SESSION_BUS_ADDRESS", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "LOOMTUI_HOME"} <= set(server["env_vars"])
