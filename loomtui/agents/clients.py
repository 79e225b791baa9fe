"""What each client needs in order to reach loomtui. Nothing that exists is ever overwritten."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from loomtui import __version__
from loomtui.settings.paths import Paths

PLUGIN = Path(__file__).parent / "plugins" / "loomtui"


@dataclass(slots=True)
class Setup:
    files: dict[Path, str] = field(default_factory=dict)
    then: list[str] = field(default_factory=list)  # commands for the user to run


@dataclass(frozen=True, slots=True)
class Installed:
    written: list[Path]
    unchanged: list[Path]
    by_hand: dict[Path, str]  # files that exist with other content, and what belongs in them
    then: list[str]


def marketplaces(plugin: str) -> dict[str, str]:
    """The catalogues of Claude Code and of Codex, by their paths, for a plugin at this relative path."""
    about = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["description"]
    claude = {"name": "loomtui", "source": plugin, "description": about}
    codex = {
        "name": "loomtui",
        "source": {"source": "local", "path": plugin},
        "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
        "category": "Productivity",
    }
    return {
        ".claude-plugin/marketplace.json": _json(
            {"name": "loomtui", "owner": {"name": "loomtui"}, "plugins": [claude]}
        ),
        ".agents/plugins/marketplace.json": _json(
            {"name": "loomtui", "interface": {"displayName": "loomtui"}, "plugins": [codex]}
        ),
    }


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def _command(*arguments: str) -> list[str]:
    """By its full path, since a client seldom has the PATH of the user's shell."""
    script = shutil.which("loomtui", path=str(Path(sys.executable).parent))
    return [script, *arguments] if script else [sys.executable, "-m", "loomtui", *arguments]


def _environment(paths: Paths) -> dict[str, str]:
    return {} if paths.use_keyring else {"LOOMTUI_HOME": str(paths.data)}


def _server(paths: Paths, **more: object) -> dict[str, object]:
    program, *arguments = _command("mcp")
    return {"mcpServers": {"loomtui": {"command": program, "args": arguments, "env": _environment(paths), **more}}}


def _copied(source: Path, target: Path) -> dict[Path, str]:
    return {target / path.relative_to(source): path.read_text() for path in sorted(source.rglob("*")) if path.is_file()}


def _plugin(paths: Paths, *then: str) -> Setup:
    """A copy of the plugin that knows where this installation is."""
    root = paths.data / "plugins" / __version__
    plugin = root / "loomtui"
    files = _copied(PLUGIN, plugin) | {root / name: text for name, text in marketplaces("./loomtui").items()}
    # Codex empties a server's environment but for `env_vars`. Without them, the store and the keyring are not found.
    passed_on = json.loads(files[plugin / ".mcp.json"])["mcpServers"]["loomtui"]["env_vars"]
    files[plugin / ".mcp.json"] = _json(_server(paths, env_vars=passed_on))
    variables = [f"{name}={value}" for name, value in _environment(paths).items()]
    hooks = plugin / "hooks/hooks.json"
    for name in ("handoff", "outcome"):
        located = shlex.join(["env", *variables, *_command(name)])
        files[hooks] = files[hooks].replace(f'"loomtui {name}"', json.dumps(located))
    return Setup(files, [step.format(root=shlex.quote(str(root))) for step in then])


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _opencode(paths: Paths) -> Setup:
    server = {"type": "local", "command": _command("mcp"), "environment": _environment(paths), "enabled": True}
    return Setup({_config_home() / "opencode/opencode.json": _json({"mcp": {"loomtui": server}})})


def _systemd(paths: Paths) -> Setup:
    def quoted(word: str) -> str:
        return json.dumps(word.replace("%", "%%"), ensure_ascii=False)

    lines = [
        "[Unit]\nDescription=loomtui: the loop and its API\n\n[Service]",
        f"ExecStart={' '.join(map(quoted, _command('serve')))}",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in _environment(paths).items()),
        "Restart=on-failure\nRestartSec=10\n\n[Install]\nWantedBy=default.target\n",
    ]
    then = ["systemctl --user enable --now loomtui", "loginctl enable-linger"]
    return Setup({_config_home() / "systemd/user/loomtui.service": "\n".join(lines)}, then)


TARGETS: dict[str, Callable[[Paths], Setup]] = {
    "claude-code": lambda paths: _plugin(
        paths, "claude plugin marketplace add {root}", "claude plugin install loomtui@loomtui"
    ),
    "codex": lambda paths: _plugin(paths, "codex plugin marketplace add {root}"),
    "cursor": lambda paths: Setup({Path.home() / ".cursor/mcp.json": _json(_server(paths))}),
    "opencode": _opencode,
    "skills": lambda paths: Setup(_copied(PLUGIN / "skills", Path.home() / ".agents/skills")),
    "systemd": _systemd,
}


def install(setup: Setup, *, write: bool = True) -> Installed:
    result = Installed([], [], {}, setup.then)
    for path, text in setup.files.items():
        if path.is_file() and path.read_bytes() == text.encode():
            result.unchanged.append(path)
        elif os.path.lexists(path) or not write:
            result.by_hand[path] = text
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            result.written.append(path)
    return result
