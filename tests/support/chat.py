"""Writing strategies and taking turns in tests."""

import textwrap

from loomtui.domain.claims import Statement
from loomtui.domain.records import Entry, Voice

HEAD = "from loomtui.strategy import *\n\n\nclass Mine(Strategy):\n"


def write_strategy(loom, body, name="mine", top=""):
    """`body` is the inside of the class, and starts at line 5."""
    path = loom.settings.paths.strategies / f"{name}.py"
    path.parent.mkdir(exist_ok=True)
    path.write_text(HEAD + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n" + top)
    return path


def write_build(loom, *lines, name="mine"):
    """The first of `lines` is line 6."""
    return write_strategy(loom, "def build(self, ctx):\n" + "\n".join(f"    {line}" for line in lines), name)


async def ask(loom, text="Hello?", strategy=None, **more):
    return await loom.chat.send((await loom.chat.new(strategy=strategy)).id, text, **more)


async def logs(loom, reply):
    return (await loom.chat.trace(reply.id)).logs


async def note(loom, text, source="notes", **fields):
    return (await loom.memory.intake.add(source, [Entry(text=text, **fields)])).ids[0]


async def decide(loom, text, about="launch/date"):
    return await loom.memory.claims.remember(Statement(text=text, voice=Voice.USER, kind="decision", about=about))
