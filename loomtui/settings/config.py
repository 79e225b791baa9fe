"""Reads and checks `config.toml`."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from loomtui.domain.errors import LoomError
from loomtui.settings.sections.agents import AgentConfig, PluginConfig, ProjectConfig, ServeConfig
from loomtui.settings.sections.base import Section
from loomtui.settings.sections.chat import ChatConfig, SandboxConfig, ToolsConfig
from loomtui.settings.sections.connectors import ConnectorTable, McpServerConfig
from loomtui.settings.sections.loop import LoopConfig
from loomtui.settings.sections.models import CurationConfig, EmbeddingConfig, ModelConfig
from loomtui.settings.sections.personal import AppConfig, MeConfig, MemoryConfig, StoreConfig

_SECRET_KEYS = {"api_key", "apikey", "password", "secret", "token"}
# msgspec speaks of types, as in "Expected `int` >= 1".
_PLAIN_WORDS = (
    (r" \| null", ""),
    ("^Expected", "this must be"),
    (", got", ", not"),
    ("not `float`", "not a fraction"),
    ("`int`", "a whole number"),
    ("`float`", "a number"),
    ("`str`", "text in quotes"),
    ("`bool`", "true or false"),
    ("`array`", "a list in [ ]"),
    ("`object`", "a table"),
    (" >= ", " of at least "),
    (" <= ", " of at most "),
    (" > ", " above "),
)


class ConfigError(LoomError):
    pass


class Config(Section, frozen=True):
    me: MeConfig = MeConfig()
    model: ModelConfig | None = None
    models: dict[str, ModelConfig] = msgspec.field(default_factory=dict)
    embedding: EmbeddingConfig = EmbeddingConfig()
    curation: CurationConfig = CurationConfig()
    memory: MemoryConfig = MemoryConfig()
    store: StoreConfig = StoreConfig()
    chat: ChatConfig = ChatConfig()
    tools: ToolsConfig = ToolsConfig()
    sandbox: SandboxConfig = SandboxConfig()
    loop: LoopConfig = LoopConfig()
    connectors: dict[str, ConnectorTable] = msgspec.field(default_factory=dict)
    mcp: dict[str, McpServerConfig] = msgspec.field(default_factory=dict)
    agents: dict[str, AgentConfig] = msgspec.field(default_factory=dict)
    serve: ServeConfig = ServeConfig()
    plugin: PluginConfig = PluginConfig()
    projects: dict[str, ProjectConfig] = msgspec.field(default_factory=dict)
    app: AppConfig = AppConfig()
    keys: dict[str, str] = msgspec.field(default_factory=dict)


def read_config_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None


def parse_config(text: str, path: Path) -> tuple[Config, dict[str, Any]]:
    """The checked config and the tables as written. An error names the line and the key."""
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(text, path, str(error)) from None
    if isinstance(keys := tables.get("keys"), dict):
        tables["keys"] = _flattened(keys)
    try:
        return msgspec.convert(tables, Config), tables
    except msgspec.ValidationError as error:
        raise _value_error(text, path, str(error)) from None


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Binding ids hold dots, which TOML reads as nested tables unless they are quoted."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _syntax_error(text: str, path: Path, message: str) -> ConfigError:
    lines = text.splitlines()
    found = re.search(r" \(at line (\d+), column \d+\)", message)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    key = re.match(r"\s*([\w.-]+)\s*=", lines[number - 1])
    return ConfigError(f"{path}, line {number}{f', key {key[1]}' if key else ''}: {message.split(' (at ')[0]}.")


def _value_error(text: str, path: Path, message: str) -> ConfigError:
    problem, _, where = message.partition(" - at `$")
    parts = [part for part in re.sub(r"\[.*?\]", "", where.rstrip("`")).split(".") if part]
    if named := re.match(r"(?:Object contains unknown field |Object missing required field )?`([\w-]+)`", problem):
        parts.append(named[1])
    if "unknown field" in problem:
        secret = parts[-1].lower() in _SECRET_KEYS
        problem = "secrets do not belong in this file; use `loomtui secret set NAME`" if secret else "no such setting"
    elif "missing required" in problem:
        problem = "this setting is missing"
    elif problem.startswith("Expected `"):
        for pattern, words in _PLAIN_WORDS:
            problem = re.sub(pattern, words, problem)
    return ConfigError(f"{path}, line {_line_of(text, parts)}, key {'.'.join(parts)}: {problem}.")


def _line_of(text: str, parts: list[str]) -> int:
    """The line that sets the key, or failing that the line that opens its table."""
    best, table = 1, ""
    for number, line in enumerate(text.splitlines(), 1):
        if header := re.match(r"\s*\[+\s*([^\]]+?)\s*\]", line):
            table = header[1]
            if table.split(".")[0] == parts[0] and (best == 1 or table == ".".join(parts)):
                best = number
        elif key := re.match(r"\s*\"?([\w.-]+)\"?\s*=", line):
            whole = f"{table}.{key[1]}".lstrip(".").split(".")
            if (whole[0], whole[-1]) == (parts[0], parts[-1]):
                return number
    return best
