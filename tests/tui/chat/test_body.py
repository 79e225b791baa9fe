from hypothesis import given
from hypothesis import strategies as st
from textual.geometry import Offset
from textual.selection import Selection

from loomtui.store import messages
from loomtui.tui.chat.body import LIMIT, Body
from loomtui.tui.chat.typesetting import Typesetter
from tests.support.pilot import NARROW, running

SAMPLE = """\
# Plan

It is **9 April** [c1, r2], see [the *site*](https://example.com) and `make test`.

9. one item that is long enough to wrap
10. two
    - inner

> quoted

```python
if x:
\treturn 1
```

| Name | Cost |
|---|--:|
| A long name that has to wrap in its cell | 5 |

---
"""
PIECES = [
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "2",
    ".",
    "> ",
    "```",
    "word ",
    "|a|b|\n",
    "|-|-|\n",
    "# ",
    "    ",
    "**",
    "=",
    "预算",
]


def plain(lines):
    return [line.plain.rstrip() for line in lines]


def test_every_kind_of_block_is_set_within_the_width():
    assert plain(Typesetter(30).lines(SAMPLE)) == [
        "Plan",
        "",
        "It is 9 April [c1][r2], see",
        "the site and make test.",
        "",
        " 9. one item that is long",
        "    enough to wrap",
        "10. two",
        "    ◦ inner",
        "",
        "▎ quoted",
        "",
        " if x:",
        "     return 1",
        "",
        "Name                    │ Cost",
        "────────────────────────┼─────",
        "A long name that has to │    5",
        "wrap in its cell        │",
        "",
        "─" * 30,
    ]


def test_a_table_too_wide_for_columns_loses_no_cell():
    names = [f"name{number}" for number in range(12)]
    table = f"|{'|'.join(names)}|\n|{'-|' * 12}\n|{'|'.join(name.upper() for name in names)}|"
    assert plain(Typesetter(30).lines(table))[:-1] == [f"{name}: {name.upper()}" for name in names]


def test_markup_and_encoded_controls_stay_text():
    assert plain(Typesetter(60).lines("[bold]a[/] &#x202e;b <i>c</i>")) == ["[bold]a[/] b <i>c</i>"]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_a_streamed_text_is_set_as_the_whole_would_be(pieces):
    streaming = Typesetter(24)
    for end in range(len(pieces) + 1):
        text = "".join(pieces[:end])
        assert plain(streaming.lines(text)) == plain(Typesetter(24).lines(text))
    assert plain(streaming.lines("other")) == ["other"]


async def test_a_link_is_copied_text_can_be_selected_and_a_huge_reply_is_cut(loom):
    id = (await loom.chat.current()).id
    await loom.store.write(messages.add, id, 0, "user", "Where?")
    await loom.store.write(messages.add, id, 1, "assistant", "First line.\n\nOn [our page](https://example.com/a'b).")
    async with running(loom, NARROW) as app:
        await app.press("ctrl+y")
        await app.sees("On our page.")
        y, row = next((y, row) for y, row in enumerate(app.text.splitlines()) if "our page" in row)
        await app.pilot.click(offset=(row.index("our page"), y))
        await app.until(lambda: app.app.clipboard == "https://example.com/a'b")
        body = app.app.main.query(Body).last()
        app.app.main.selections = {body: Selection(Offset(6, 0), Offset(6, 2))}
        assert app.app.main.get_selected_text() == "line.\n\nOn our"
        body.show("word " * LIMIT)
        await app.sees("Copy or export it for the rest.")
