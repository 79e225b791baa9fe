"""What the doctor says of the strategies and jobs in the config."""

import pytest

from tests.support.chat import write_strategy


def job(name, **more):
    return {f"loop.jobs.{name}": {"cron": "0 9 * * mon", "prompt": "Well?", **more}}


@pytest.mark.parametrize(
    ("config", "fault"),
    [
        ({"loop.strategies": ["mine"], **job("update", strategy="mine", options={"days": 3})}, None),
        ({"chat.strategy": "mien"}, "[chat] strategy: There is no strategy 'mien'"),
        ({"loop.strategies": ["mien"]}, "[loop] strategies: There is no strategy 'mien'"),
        ({"loop.options.mien": {"days": 3}}, "[loop.options.mien]: There is no strategy 'mien'"),
        ({"loop.options.mine": {"days": "x"}}, "is not a whole number"),
        (job("update", strategy="mien"), "[loop.jobs.update]: There is no strategy 'mien'"),
        (job("update", strategy="mine", options={"dayz": 3}), "mine has no option 'dayz'. It has: days."),
        (job("weekly"), "[loop.jobs.weekly] never runs"),
    ],
)
async def test_each_fault_is_named(loom, config, fault):
    write_strategy(loom, "days = option(7)\ndef build(self, ctx): pass")
    loom.settings.update(config)
    broken = [check.detail async for check in loom.doctor.checks() if check.status == "broken"]
    assert [fault in detail for detail in broken] == ([True] if fault else [])
