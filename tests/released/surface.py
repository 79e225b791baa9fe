"""Lists all that a program can be written against, one fact a line.

At a release, `python -m tests.released.surface > tests/released/VERSION.txt` records it. A later version may add facts,
and may lose none.
"""

import asyncio
import dataclasses
import inspect
import os
import pkgutil
import tempfile
from enum import Enum

import click
import msgspec
from mcp import Client

from loomtui import strategy
from loomtui.agents.http.server import _api
from loomtui.agents.mcp_server import build_server
from loomtui.cli.main import root
from loomtui.connectors import kinds, protocol
from loomtui.domain.plain import public_fields
from loomtui.loom import Loom
from loomtui.settings.config import Config

SERVICES = """cards chat connectors copies delegations doctor models secrets strategies memory.browse memory.claims
memory.curation memory.digests memory.eraser memory.intake memory.people memory.recall memory.retention memory.vectors
runtime.activity runtime.actions runtime.authority runtime.briefs runtime.cards runtime.connectors runtime.context
runtime.frontier runtime.gate runtime.loop runtime.resume runtime.runs runtime.strategies"""
# What a connector's guide uses, and what commands print as JSON.
VALUES = """
actions:Action actions:Effect actions:Level actions:Outcome actions:Receipt audit:AuditEntry audit:ChainCheck
authority:Grant cards:Card cards:CardStatus cards:Choice cards:Mute cards:Version claims:Statement
conversations:ChatMessage conversations:Conversation errors:BadInput errors:LoomError errors:NotFound errors:Refused
goals:Goal goals:Task guests:Delegation guests:Token records:Entry records:Event records:Layer records:Mail
records:Request records:Source records:Voice reports:Brief reports:Overview
"""
PROTOCOL = "Batch Connector Cursor Files Options RateLimited Unanswered ask file_name message_id note token"


def commands(command=root, path="loomtui"):
    yield f"command {path}"
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    yield from (f"command {path} argument {place}" for place in range(len(arguments)))
    for option in command.params:
        for flag in option.opts + option.secondary_opts if isinstance(option, click.Option) else ():
            yield f"command {path} {flag}{'' if option.is_flag else ' VALUE'}"
    if isinstance(command, click.Group):
        for name in command.list_commands(click.Context(command)):
            yield from commands(command.get_command(click.Context(command), name), f"{path} {name}")


def schema(node, path, whole, depth=0):
    """Every property, type and allowed value in a JSON schema."""
    if not isinstance(node, dict) or depth > 8:
        return
    if reference := node.get("$ref"):
        target = whole
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from schema(target, path, whole, depth + 1)
    for other in node.get("anyOf", ()):
        yield from schema(other, path, whole, depth)
    if node.get("type", "null") != "null":
        yield f"{path} {node['type']}"
    yield from (f"{path} = {value}" for value in node.get("enum", ()))
    yield from schema(node.get("items"), f"{path}[]", whole, depth)
    yield from schema(node.get("additionalProperties"), f"{path}.*", whole, depth)
    for name, inner in node.get("properties", {}).items():
        yield from schema(inner, f"{path}.{name}", whole, depth)


def config():
    tables = {"config": Config}
    tables |= {f"connector {kind}": kinds.load(kind).options_type for kind in kinds._BUILT_IN}
    for name, table in tables.items():
        whole = msgspec.json.schema(table)
        yield from schema(whole, name, whole)


def routes(loom):
    document = _api(loom).openapi()
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            name = f"route {method.upper()} {path}"
            yield f"{name} is {route['operationId']}"
            yield from (f"{name} takes {parameter['name']}" for parameter in route.get("parameters", ()))
    for name, shape in document["components"]["schemas"].items():
        yield from schema(shape, f"openapi {name}", document, depth=8)
        yield from (f"openapi {name} has {field}" for field in shape.get("properties", ()))


async def tools(loom):
    async with Client(build_server(loom)) as client:
        listed = (await client.list_tools()).tools
    facts = []
    for tool in listed:
        facts += schema(tool.input_schema, f"mcp {tool.name}", tool.input_schema)
        facts += [f"mcp {tool.name} reads only"] * bool(tool.annotations.read_only_hint)
        required = tool.input_schema.get("required", ())
        facts += [
            f"mcp {tool.name}.{name} is optional" for name in tool.input_schema["properties"] if name not in required
        ]
    return facts


def call(function, path):
    yield f"{path}()"
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        position = "by name" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
        yield f"{path}({parameter.name} {position})"
        if parameter.default is not parameter.empty:
            yield f"{path}({parameter.name} is optional)"


def members(thing, path):
    yield path
    kind = thing if isinstance(thing, type) else type(thing)
    if issubclass(kind, Enum):
        yield from (f"{path} = {member.value}" for member in kind)
        return
    if inspect.isfunction(thing):
        yield from call(thing, path)
        return
    if dataclasses.is_dataclass(kind) and thing is kind:
        yield from (f"{path}.{field.name}" for field in public_fields(kind))
    for name, member in inspect.getmembers(kind, inspect.isfunction):
        if not name.startswith("_") and member.__module__.startswith("loomtui"):
            yield from call(getattr(thing, name), f"{path}.{name}")


def python(loom):
    for path in SERVICES.split():
        service = loom
        for name in path.split("."):
            service = getattr(service, name)
        yield from members(service, f"loom.{path}")
    yield from members(loom.guest("someone"), "loom.guest")
    yield from call(Loom.open, "Loom.open")
    for name in strategy.__all__:
        yield from members(getattr(strategy, name), f"strategy.{name}")
    for name in ("History", "Memory", "Tools"):
        yield from members(getattr(strategy.services, name), f"ctx.{name.lower()}")
    yield from members(strategy.Model, "ctx.model")
    for name in PROTOCOL.split():
        yield from members(getattr(protocol, name), f"protocol.{name}")
    for name in VALUES.split():
        yield from members(pkgutil.resolve_name(f"loomtui.domain.{name}"), f"domain.{name}")


async def surface(loom):
    return {*commands(), *config(), *routes(loom), *await tools(loom), *python(loom)}


async def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOOMTUI_HOME"] = home
        async with Loom.open() as loom:
            print("\n".join(sorted(await surface(loom))))


if __name__ == "__main__":
    asyncio.run(main())
