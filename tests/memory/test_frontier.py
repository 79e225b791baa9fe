from datetime import timedelta

import pytest

from loomtui.domain.cards import Proposal
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.goals import TaskState
from loomtui.domain.records import Voice
from tests.support.loop import advance, mail, now, say


@pytest.fixture
def frontier(loom):
    return loom.frontier


async def test_a_task_waits_for_those_before_it(frontier):
    goal = await frontier.add_goal("Win pilots")
    first = await frontier.add_task("Write questions", under=[goal.id])
    second = await frontier.add_task("Interview", under=[first.id])
    assert (second.state, second.goal, (await frontier.tree()).next.id) == ("waiting", goal.id, first.id)
    await frontier.update(first.id, TaskState.DONE)
    assert (await frontier.tree()).next.id == second.id
    await frontier.update(first.id, TaskState.NEXT)
    assert (await frontier.task(second.id)).state == "waiting"


async def test_a_waiting_task_wakes_on_its_reply_its_date_or_its_ruling(loom, frontier):
    card = await loom.cards.propose(Proposal(title="Decide", why=""))
    waits = [{"reply_from": "Ana@example.com"}, {"until": now(loom) + timedelta(days=1)}, {"ruling_on": card.id}]
    for number, wait in enumerate(waits):
        await frontier.update((await frontier.add_task(f"Task {number}")).id, TaskState.WAITING, **wait)
    await mail(loom, "An old mail.", days_ago=1)
    await mail(loom, "I am away.", days_ago=0, Auto_Submitted="auto-replied")
    assert {task.state for task in (await frontier.tree()).tasks} == {"waiting"}
    advance(loom, days=1)
    reply = await mail(loom, "Here it is.")
    await loom.cards.skip(card.id)
    tasks = (await frontier.tree()).tasks
    assert {task.state for task in tasks} == {"next"} and reply.id in tasks[0].evidence


async def test_a_reply_that_does_not_come_makes_a_follow_up(loom, frontier):
    task, until = await frontier.add_task("Get the quote"), now(loom) + timedelta(days=3)
    await frontier.update(task.id, TaskState.WAITING, reply_from="ana@example.com", until=until)
    assert await loom.cards.list() == []
    advance(loom, days=3)
    (card,) = await loom.cards.list()
    await loom.cards.approve(card.id)
    assert card.type == "follow-up" and "saved draft" in (await frontier.task(task.id)).detail
    assert (await loom.cards.undo(card.id)).status == "waiting"


async def test_a_reworded_goal_keeps_its_terms_and_its_tasks_are_blocked_for_review(loom, frontier):
    goal = await frontier.add_goal("Win pilots", success=["three paid"], stop="June")
    await frontier.add_task("Call Ana", under=[goal.id])
    await loom.memory.claims.correct(goal.id, "Win paid pilots")
    (reworded,) = (await frontier.tree()).goals
    assert (reworded.success, reworded.stop, reworded.tasks[0].state) == (("three paid",), "June", "blocked")


async def test_bad_updates_change_nothing(loom, frontier):
    task, note = await frontier.add_task("Call Ana"), await say(loom, "A note")
    proposed = await say(loom, "Wire money", Voice.INFERENCE, kind="task", tentative=True)
    with pytest.raises(BadInput):
        await frontier.update(task.id, TaskState.WAITING)
    with pytest.raises(NotFound):
        await frontier.update(note.id, TaskState.DONE)
    with pytest.raises(Refused):
        await frontier.update(proposed.id, TaskState.DOING, actor="agent:x")
    assert [one.state for one in (await frontier.tree()).tasks] == ["next", "waiting"]
