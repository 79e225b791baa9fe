"""Plays scenarios through the real pipeline, each in a store of its own that is removed afterwards."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path

import msgspec

from loomtui.domain.errors import LoomError
from loomtui.domain.progress import Progress, Report
from loomtui.evaluation import scenario as scenarios
from loomtui.evaluation import scoring
from loomtui.evaluation.scenario import Scenario
from loomtui.evaluation.scoring import Mark
from loomtui.loom import Loom
from loomtui.models.values import Usage
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings

_EVENING = time(20)


@dataclass(slots=True)
class Evaluation:
    reader: str
    marks: dict[str, list[Mark]] = field(default_factory=dict)  # by scenario
    calls: int = 0
    usage: Usage = field(default_factory=Usage)
    checks: list[str] = field(default_factory=list)  # the acts that were dropped or demoted
    problems: list[str] = field(default_factory=list)

    def score(self, name: str) -> tuple[int, int]:
        """How many were right, and of how many."""
        marks = [mark for marks in self.marks.values() for mark in marks if mark.score == name]
        return sum(mark.right for mark in marks), len(marks)


async def evaluate(loom: Loom, names: Sequence[str], report: Report, *, built_in: bool = False) -> Evaluation:
    """Of `loom`, only the models' settings and keys are used. With no model, it measures the built-in reader."""
    model = None if built_in else loom.memory.spending.configured()
    result = Evaluation(model.name if model else "the built-in reader")
    chosen = {name: scenarios.load(name) for name in names or scenarios.names()}
    for name, scenario in chosen.items():
        with tempfile.TemporaryDirectory(prefix="loomtui-eval-") as folder:
            settings = _settings(Path(folder), loom.settings, scenario, with_model=model is not None)
            async with loom.beside(settings) as scratch:
                if model:
                    await scratch.memory.curation.consent(True)  # It is sent nothing but fiction.
                result.marks[name] = await _play(scratch, name, scenario, result, report)
    return result


def _settings(home: Path, real: Settings, scenario: Scenario, *, with_model: bool) -> Settings:
    config = real.config
    tables = {"embedding": config.embedding, "model": (config.curation.model or config.model) if with_model else None}
    changes: dict[str, object] = {"me": {"name": scenario.name, "addresses": [scenario.address], "timezone": "UTC"}}
    for table, section in tables.items():
        if section:
            changes[table] = {key: value for key, value in msgspec.to_builtins(section).items() if value is not None}
    settings = Settings(Paths.under(home))
    settings.update(changes | {"curation.daily_dollars": 2.0})
    return settings


async def _play(loom: Loom, name: str, scenario: Scenario, result: Evaluation, report: Report) -> list[Mark]:
    memory, clock = loom.memory, loom.settings.clock
    records: dict[str, str] = {}
    since = date.min
    for number, look in enumerate(scenario.looks):
        report(Progress(f"Playing {name}", number, len(scenario.looks)))
        clock.set(datetime.combine(look, _EVENING))
        for message in scenario.messages:
            if since < message.day <= look:
                filed = await memory.intake.add(message.via, [scenario.entry(message, clock.now())])
                records[message.id] = filed.ids[0]
        since = look
        await memory.curation.from_structure()
        await memory.reader.run()
        await memory.vectors.fill()
        curated = await memory.curation.run()
        if curated.problems and not (curated.read or curated.failed):
            raise LoomError(curated.problems[0])  # A model that cannot be reached has no score.
        result.problems += curated.problems + ([curated.paused] if curated.paused and curated.read else [])
        result.checks += [f"{name}: {check}" for check in curated.checks]
        if look == scenario.looks[-1]:  # So that the cost includes cards' drafts.
            result.problems += (await loom.loop.tick()).problems.values()
        result.usage += await memory.spending.today()
        result.calls += await memory.spending.calls_today()
    return await scoring.marks(loom, scenario, records)
