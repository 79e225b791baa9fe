"""`[loop]` and `[loop.jobs.NAME]`."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, field

from loomtui.settings.sections.base import Section

OptionValue = str | bool | int | float


def _check_cron(key: str, cron: str) -> None:
    from cronsim import CronSim, CronSimError

    try:
        if len(cron.split()) != 5:
            raise CronSimError
        CronSim(cron, datetime.min)  # noqa: DTZ901
    except (CronSimError, ValueError):
        raise ValueError(f"`{key}` {cron!r} is not a cron line such as '30 8 * * mon-fri'") from None


class JobConfig(Section, frozen=True):
    """A chat turn on a schedule. Its answer is kept with the briefs."""

    cron: str
    prompt: Annotated[str, Meta(min_length=1)]
    strategy: str | None = None
    options: dict[str, OptionValue] = field(default_factory=dict)  # of that strategy
    model: str | None = None  # by default, [model]
    project: str | None = None

    def __post_init__(self) -> None:
        _check_cron("cron", self.cron)


_BRIEFS = {"morning": "0 8 * * *", "evening": "0 18 * * *", "weekly": "0 16 * * fri"}


class LoopConfig(Section, frozen=True):
    tick_minutes: Annotated[int, Meta(ge=1, le=1440)] = 10
    undo_seconds: Annotated[float, Meta(ge=0, le=600)] = 5
    follow_up_days: Annotated[int, Meta(ge=1, le=365)] = 4
    away_hours: Annotated[float, Meta(gt=0, le=10_000)] = 12  # after this long, the app opens with `resume`
    # Cron lines in the user's zone; an empty one turns that brief off.
    morning: str = _BRIEFS["morning"]
    evening: str = _BRIEFS["evening"]
    weekly: str = _BRIEFS["weekly"]
    # Their tick hooks run in this order. With none, those of `[chat] strategy` run.
    strategies: tuple[str, ...] = ()
    options: dict[str, dict[str, OptionValue]] = field(default_factory=dict)  # for ticks, by strategy
    jobs: dict[str, JobConfig] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, cron in self.briefs.items():
            if cron != _BRIEFS[name]:
                _check_cron(name, cron)

    @property
    def briefs(self) -> dict[str, str]:
        return {name: cron for name in _BRIEFS if (cron := getattr(self, name))}
