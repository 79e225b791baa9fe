"""Prompts live in Markdown files that a person can read."""

import re
from functools import cache
from importlib.resources import files

_FIELD = re.compile(r"\{([a-z_]+)\}")


def prompt(package: str, name: str, /, **fields: object) -> str:
    """`<package>/prompts/<name>.md` with each given `{field}` filled in. Other braces stay, as do those in values."""
    return _FIELD.sub(lambda found: str(fields.get(found[1], found[0])), _read(package, name))


@cache
def _read(package: str, name: str) -> str:
    return (files(package) / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
