"""Which strategies run on ticks. This only reads their files, so it needs no worker."""

from pathlib import Path

from loomtui.domain.errors import LoomError
from loomtui.sandbox.files import Files
from loomtui.settings.config import Config


def on_ticks(config: Config) -> tuple[str, ...]:
    """In the order in which their hooks run."""
    return tuple(dict.fromkeys(config.loop.strategies)) or (config.chat.strategy,)


def unreadable(config: Config, folder: Path) -> list[str]:
    """What is wrong with each whose file is missing or cannot be read."""
    files, problems = Files(folder), []
    for name in on_ticks(config):
        try:
            files.sources(files.find(name.partition("@")[0]))
        except LoomError as error:
            problems.append(str(error))
    return problems


def may_triage(config: Config, folder: Path) -> bool:
    """Whether any of them seems to rule on mail, so that a new mail's card must wait for it."""
    files = Files(folder)
    for name in on_ticks(config):
        try:
            own, imported = files.sources(files.find(name.partition("@")[0]))
        except LoomError:  # Every tick reports it, from `unreadable`.
            continue
        if any("triage" in source for source in (own, *imported.values())):
            return True
    return False
