import re

from markdown_it import MarkdownIt
from rich.cells import cell_len

from loomtui.tui.chat.typesetting import Typesetter
from tests.support.loop import advance, reply_card, say


def lines(overview, name):
    return [line.text for part in overview.parts if part.name == name for line in part.lines]


async def test_after_two_changes_it_tells_what_held_before_both(loom):
    first = await say(loom, "Launch on 12 March", kind="decision", about="launch/date")
    advance(loom, days=20)
    since = loom.settings.clock.now()
    for text in ("The launch has moved to 9 April", "Launch on 9 April"):
        advance(loom, hours=1)
        await say(loom, text, kind="decision", about="launch/date")
    changed = lines(await loom.resume.build(since=since), "changed")
    assert changed == [f"Launch on 9 April (was “Launch on 12 March” [{first.id}])"]


async def test_resume_tells_the_five_things(loom):
    goal = await loom.frontier.add_goal("Win pilots", success=["three paid"])
    await loom.frontier.add_task("Call Ana", under=[goal.id], why="she asked for a demo")
    await say(loom, "Charge 40 euros", kind="decision")
    await say(loom, "Launch on 12 March", kind="decision", about="launch/date")
    advance(loom, days=20)
    await say(loom, "Launch on 9 April", kind="decision", about="launch/date")
    await reply_card(loom)
    resume = await loom.resume.build(since=loom.settings.clock.now())
    assert lines(resume, "goals") == ["Win pilots. Success: three paid."]
    assert lines(resume, "changed") == ["Launch on 9 April (was “Launch on 12 March” [c4])"]
    assert [line.split(" (")[0] for line in lines(resume, "holds")] == ["Charge 40 euros"]
    assert lines(resume, "next") == ["Call Ana. Why: she asked for a demo"]
    assert lines(resume, "waiting") == ["Ana: Contract"]


async def test_a_crowded_resume_fits_one_small_screen(loom):
    long = "and a good many more words | than a line can hold 很长的句子 " * 2
    goal = await loom.frontier.add_goal(f"Win pilots {long}", success=["three paid"])
    await loom.frontier.add_task(f"Call Ana {long}", under=[goal.id])
    await reply_card(loom)
    for number in range(12):
        await say(loom, f"Decision {number} {long}", kind="decision")
    resume = await loom.resume.build()
    shown = [line.plain for line in Typesetter(73).lines(resume.at_a_glance().text)]
    assert len(shown) <= 15 and "Win pilots" in shown[2]
    assert [label for line in shown[2:] if (label := line[:8].strip())] == [
        "Goal",
        "Changed",
        "Holds",
        "Next",
        "Waiting",
    ]
    page = " ".join(shown)
    assert page.count("Decision ") + sum(map(int, re.findall(r"\(\+(\d+)\)", page))) == 12 + 7  # changed, and held
    assert sum(-(-cell_len(line) // 80) for line in resume.plain.split("\n")) <= 22
    assert "- and 7 more" in resume.text


async def test_it_greets_after_an_absence_and_never_with_nothing(loom):
    greeting = loom.resume.greeting
    assert await greeting() is None
    await say(loom, "Win pilots", kind="goal")
    advance(loom, hours=1)
    assert await greeting() is None
    advance(loom, days=7)
    assert "Win pilots" in (await greeting()).text


async def test_remembered_text_is_not_markdown(loom):
    await say(loom, "# See ![x](https://example.com/x) and <b>*this*</b> [c1](https://example.com)", kind="goal")
    html = MarkdownIt().render((await loom.resume.build()).text)
    assert not any(tag in html for tag in ("<img", "<a", "<b>", "<em>", "<h1"))


async def test_a_goal_alone_is_no_news(loom):
    await say(loom, "Win pilots", kind="goal")
    for name in ("morning", "evening", "weekly"):
        assert (await loom.briefs.run(name)).text == ""
    await loom.cards.skip((await reply_card(loom)).id)
    assert lines(await loom.briefs.run("evening"), "ruled") == ["skipped: Contract"]
