"""Works out a proposed edit to a strategy. The file is parsed, never run."""

import ast
import json
from pathlib import Path

from loomtui.domain.errors import LoomError
from loomtui.sandbox.files import Files, read_source


def with_slot(folder: Path, name: str, slot: str, text: str) -> str | None:
    """The strategy's source with one more slot at the start of `build`. None if it has it, or cannot take it."""
    try:
        source = read_source(Files(folder).find(name))
        tree = ast.parse(source)
    except (LoomError, SyntaxError, ValueError, RecursionError):
        return None
    builds = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name == "build"]
    if text in source or len(builds) != 1 or len(builds[0].args.args) != 2:
        return None
    build = builds[0]
    first = build.body[-1 if len(build.body) == 1 else bool(ast.get_docstring(build))]
    if first.lineno == build.lineno:
        return None
    lines = source.split("\n")
    indent = lines[first.lineno - 1][: first.col_offset]
    call = f"{indent}{build.args.args[1].arg}.slot({json.dumps(slot)}, {json.dumps(text)}, priority=95)"
    return "\n".join([*lines[: first.lineno - 1], call, *lines[first.lineno - 1 :]])
