"""Puts the user's free times into a mail, so that offering a time needs no model and no second program."""

from textual.widgets import TextArea

from loomtui.domain.agenda import span_words
from loomtui.loom import Loom


async def offer_times(loom: Loom, text: TextArea) -> None:
    gaps, now = await loom.agenda.to_offer(), loom.settings.clock.now()
    if not gaps:
        text.notify("No free time is known in the next two weeks. Is a calendar connected?", severity="warning")
        return
    lines = "".join(f"- {span_words(gap.start, gap.end, now)}\n" for gap in gaps)
    start, end = sorted(text.selection)
    opening = "\n" if start[1] else ""
    text.replace(
        f"{opening}These times are free for me ({gaps[0].start:%Z}):\n{lines}",
        start,
        end,
        maintain_selection_offset=False,
    )
