"""When things are due. Cron lines are read in the user's zone, and ticks count real minutes."""

from datetime import UTC, datetime, timedelta

from loomtui.settings.sections.loop import LoopConfig
from loomtui.store import meta
from loomtui.store.db import Db

_LAST = "loop.jobs"


def next_time(cron: str, after: datetime) -> datetime | None:
    """An hour that a clock change skips runs right after it, and one that it repeats runs once."""
    from cronsim import CronSim

    # Comparing in one zone ignores which of a repeated hour is meant, so these compare as instants.
    return next((time for time in CronSim(cron, after) if time.timestamp() > after.timestamp()), None)


def next_tick(last: datetime | None, config: LoopConfig, now: datetime) -> datetime:
    if last is None or last.timestamp() > now.timestamp():
        return now
    return (last.astimezone(UTC) + timedelta(minutes=config.tick_minutes)).astimezone(now.tzinfo)


def lines(config: LoopConfig) -> dict[str, str]:
    return {name: job.cron for name, job in config.jobs.items()} | config.briefs


def upcoming(db: Db, config: LoopConfig) -> dict[str, datetime | None]:
    """Each brief and job, with when it is next due. That may be past."""
    last, now = meta.get(db, _LAST, {}), db.now.timestamp()
    return {name: next_time(cron, db.time(min(last.get(name, now), now))) for name, cron in lines(config).items()}


def needs_noting(db: Db, config: LoopConfig) -> bool:
    return bool(_plan(db, config)[1] != meta.get(db, _LAST, {}))


def take_due(db: Db, config: LoopConfig) -> list[str]:
    """What is due, noted as run. However often one was missed, it is due once; a new one waits for its first time."""
    due, noted = _plan(db, config)
    meta.put(db, _LAST, noted)
    return due


def _plan(db: Db, config: LoopConfig) -> tuple[list[str], dict[str, float]]:
    now, last = db.now.timestamp(), meta.get(db, _LAST, {})
    times = upcoming(db, config)
    due = [name for name, time in times.items() if time and time.timestamp() <= now]
    return due, {name: now if name in due else min(last.get(name, now), now) for name in times}
