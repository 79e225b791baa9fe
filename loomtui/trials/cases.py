"""The tests in `NAME.test.toml`. They are data and not code, so running them runs nothing outside the sandbox."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from loomtui.domain.errors import BadInput
from loomtui.sandbox.files import read_source
from loomtui.settings.sections.loop import OptionValue

Texts = str | list[str]  # one text, or several


class _Table(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class FixtureClaim(_Table, kw_only=True):
    text: str
    kind: str = "note"
    about: str | None = None


class FixtureMail(_Table, kw_only=True):
    sender: str = field(name="from")
    subject: str = ""
    text: str
    days_ago: Annotated[float, Meta(ge=0, le=29)] = 0
    bulk: bool = False
    # What is expected of it after a tick:
    needs: str | None = None
    priority: int | None = None
    why_has: Texts = ""


class Answer(_Table, kw_only=True):
    """A scripted answer that is not plain text: a tool call, or a value for `model.structured`."""

    tool: str | None = None
    arguments: dict[str, Any] = {}
    json: Any = None


class Case(_Table, kw_only=True):
    name: str
    # What it starts with:
    options: dict[str, OptionValue] = {}
    model: bool = True  # whether there is a default model
    models: list[str] = []  # the named ones
    claims: list[str | FixtureClaim] = []
    notes: list[str] = []
    mail: list[FixtureMail] = []
    replies: list[str | Answer] = []
    ask: Texts = ""
    # What is expected:
    prompt_has: Texts = ""
    prompt_lacks: Texts = ""
    reply_has: Texts = ""
    reply_lacks: Texts = ""
    log_has: Texts = ""
    warning_has: Texts = ""
    called: list[str] | None = None  # the models that were asked, in order
    tools: list[str] | None = None  # those that the last reply used
    cards: list[str] | None = None  # a part of each waiting card's title


class _File(_Table):
    test: Annotated[list[Case], Meta(min_length=1)]


def read_cases(path: Path) -> list[Case]:
    try:
        return msgspec.convert(tomllib.loads(read_source(path)), _File).test
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise BadInput(f"{path}: {error}{_valid_fields(str(error))}") from None


def _valid_fields(problem: str) -> str:
    if not problem.startswith("Object contains unknown field"):
        return ""
    tables: dict[str, type[_Table]] = {"test": Case, "mail": FixtureMail, "claims": FixtureClaim, "replies": Answer}
    place = re.search(r"(\w+)\[\d+\]`$", problem)
    fields = msgspec.structs.fields(tables.get(place[1], Case) if place else _File)
    return f". The fields there are: {', '.join(one.encode_name for one in fields)}."


def each(texts: Texts) -> list[str]:
    return list(filter(None, [texts])) if isinstance(texts, str) else texts
