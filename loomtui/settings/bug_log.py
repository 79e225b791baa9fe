"""A log of the bugs that background work has met. It says where each happened, and nothing of the user's data."""

from contextlib import suppress
from pathlib import Path

from loomtui.domain.crashes import bug_frames
from loomtui.domain.errors import LoomError
from loomtui.settings.paths import write_private
from loomtui.settings.settings import Settings

_KEPT = 50
_HEADING = "== "


def log_file(settings: Settings) -> Path:
    return settings.paths.data / "bugs.log"


def entries(settings: Settings) -> list[str]:
    """Oldest first. The first line of each gives its time, its place and the type of its error."""
    try:
        text = log_file(settings).read_text("utf-8", errors="replace")
    except OSError:
        return []
    return [entry.strip() for entry in f"\n{text}".split(f"\n{_HEADING}")[1:]]


def note_bug(settings: Settings, place: str, error: BaseException) -> str:
    """Logs it, and returns what to tell the user. The error's own message is left out, since it may quote a mail."""
    what = f"{place}: {type(error).__name__}\n{bug_frames(error)}"
    earlier = [entry for entry in entries(settings) if not entry.endswith(what)]  # Each tick may meet the same one.
    kept = [*earlier, f"{settings.clock.now():%Y-%m-%d %H:%M} {what}"][-_KEPT:]
    with suppress(LoomError):  # A full disk must not hide the first failure.
        write_private(log_file(settings), "".join(f"{_HEADING}{entry}\n" for entry in kept))
    return f"It failed on a bug ({type(error).__name__}). {log_file(settings)} says where."
