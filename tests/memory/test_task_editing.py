import pytest

from loomtui.domain.errors import BadInput
from loomtui.domain.goals import TaskState
from tests.support.loop import advance, say, tick


async def test_a_date_in_a_task_s_words_is_its_due_date_wherever_it_is_typed(loom):
    added = await loom.frontier.add_task("Send references by Wednesday")
    stated = await say(loom, "Book the hall by Wednesday", kind="task")
    told = await loom.guest("coder").remember("Pay the deposit by Wednesday", "task")
    assert {f"{one.due:%a %d}" for one in (added, stated, told)} == {"Wed 04"}


async def test_correcting_the_words_corrects_the_date_only_if_theirs_changed(loom):
    task = await loom.frontier.add_task("Send refrences by Wednesday")
    advance(loom, days=7)
    mended = await loom.memory.claims.correct(task.id, "Send references by Wednesday")
    moved = await loom.frontier.edit(mended.id, text="Send references by Friday")
    assert (f"{mended.due:%d}", f"{moved.due:%a %d}") == ("04", "Fri 13")


async def test_each_change_can_be_undone_from_any_process(loom, cli):
    first, second = await loom.frontier.add_goal("Close the round"), await loom.frontier.add_goal("Hire")
    task = await loom.frontier.add_task("Send the deck", under=[first.id])
    await loom.frontier.add_task("Call Dana", under=[task.id])
    start = await loom.frontier.tree()

    edited = (
        await cli("goals", "edit", task.id, "--text", "Send it", "--due", "fri", "--under", second.id, "--json")
    ).json
    after = await loom.frontier.tree()
    assert [(one.text, one.goal) for one in after.tasks if one.due] == [("Send it", second.id)]
    assert not any(one.claim.needs_review for one in after.tasks)
    await loom.frontier.update(edited["id"], TaskState.DONE)
    await loom.frontier.delete(edited["id"])
    for _ in range(3):
        await loom.frontier.undo()

    def outline(tree):
        return [(one.id, one.text, one.state, one.goal, one.due) for one in tree.tasks]

    assert outline(await loom.frontier.tree()) == outline(start)


async def test_a_task_cannot_go_under_what_rests_on_it(loom):
    task = await loom.frontier.add_task("Send the deck")
    later = await loom.frontier.add_task("Call Dana", under=[task.id])
    with pytest.raises(BadInput, match="rests on it"):
        await loom.frontier.edit(task.id, under=[later.id])


async def test_finishing_a_task_from_a_note_offers_to_tick_its_box(loom, tmp_path):
    written = "# Plan\r\n\r\n- [ ] Order the café sign\r\n- [ ] Order the café sign again\r\n".encode()
    (note := tmp_path / "plan.md").write_bytes(written)
    await loom.memory.intake.files([note], mine=True)
    await tick(loom)
    task = next(one for one in (await loom.frontier.tree()).tasks if one.text.endswith("sign"))
    await loom.frontier.update(task.id, TaskState.DONE)

    (card,) = await loom.cards.list()
    assert card.will == "tick the box of “Order the café sign” in plan.md" and note.read_bytes() == written
    assert (await loom.cards.approve(card.id)).standing == "verified"
    assert note.read_bytes() == written.replace(b"[ ]", b"[x]", 1)
    await loom.cards.undo(card.id)
    assert note.read_bytes() == written
