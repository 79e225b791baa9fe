"""The settings that the screen offers. The rest are changed in the file."""

from dataclasses import dataclass
from typing import Any

from loomtui.domain.errors import BadInput
from loomtui.settings.config import Config


@dataclass(frozen=True, slots=True)
class Setting:
    label: str
    help: str
    choices: tuple[str, ...] = ()
    unset: str = "none"  # what an empty value means


_CRON = "Minute, hour, day, month and weekday, as in cron. Empty turns it off."

SETTINGS = {
    "me.name": Setting("Name", "Lines by this author in an imported conversation count as your own word."),
    "me.addresses": Setting("Mail addresses", "With commas between. Questions sent to these become cards."),
    "me.timezone": Setting("Time zone", "Such as Europe/Berlin. Empty means this machine's.", unset="this machine's"),
    "model.name": Setting("Model", "Opens the model set-up, which tests it before saving."),
    "app.theme": Setting("Theme", "terminal and terminal-light use your terminal's own palette."),
    "app.alert": Setting("Urgent cards", "Ring the bell or send a terminal notification.", ("off", "bell", "notify")),
    "chat.strategy": Setting("Strategy", "For new conversations, and for the loop's hooks."),
    "tools.folders": Setting("Readable folders", "Where the chat may read files. With commas between."),
    "tools.hosts": Setting("Fetchable hosts", "What the chat may fetch without a card. With commas between."),
    "loop.tick_minutes": Setting("Tick, in minutes", "How often sources are polled and cards are looked for."),
    "loop.undo_seconds": Setting("Undo window, in seconds", "How long an approved outbound action waits."),
    "loop.morning": Setting("Morning brief", _CRON, unset="off"),
    "loop.evening": Setting("Evening review", _CRON, unset="off"),
    "loop.weekly": Setting("Weekly summary", _CRON, unset="off"),
    "curation.enabled": Setting("Model in the background", "Whether a model may extract claims and write digests."),
    "curation.daily_dollars": Setting("Daily cap, in dollars", "Background work stops here until tomorrow."),
    "embedding.name": Setting("Embedding model", "none means keywords only. A change re-embeds in the background."),
}


def value_of(config: Config, key: str) -> Any:
    section, _, name = key.partition(".")
    return getattr(getattr(config, section), name, None)


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(value)
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def from_text(typed: str, like: object) -> object:
    """`typed` as the same sort of value as the one that it replaces."""
    if isinstance(like, tuple):
        return [part.strip() for part in typed.split(",") if part.strip()]
    if isinstance(like, int | float):
        try:
            return int(typed) if typed.isdecimal() else float(typed)
        except ValueError:
            raise BadInput(f"{typed!r} is not a number.") from None
    return typed
