import asyncio

from loomtui.memory.giving_way import GivingWay


async def test_tasks_that_wait_together_leave_the_event_loop_a_turn_between_them():
    giving_way, order = GivingWay(), []

    async def work(name):
        await giving_way.wait()
        order.append(name)
        asyncio.get_running_loop().call_soon(order.append, "key")

    await asyncio.gather(work("a"), work("b"), work("c"))
    assert order[:5] == ["a", "key", "b", "key", "c"]
