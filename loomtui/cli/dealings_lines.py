"""What stands between the user and some people, for `people show` and `event show`."""

from datetime import datetime

from loomtui.domain.text import one_line
from loomtui.domain.times import day
from loomtui.office.pages import Dealings


def dealings_rows(dealings: Dealings, now: datetime) -> list[tuple[str, str | None]]:
    def owed(by_me: bool) -> list[tuple[str, str]]:
        return [
            (one.id, f"{one.text} ({one.person}, {one.timing(now)})") for one in dealings.owed if one.by_me == by_me
        ]

    sections = {
        "To raise": [(claim.id, claim.text) for claim in dealings.to_raise],
        "I owe": owed(True),
        "Owed": owed(False),
        "Mail": [(one.id, f"{one.subject} ({one.author}, {day(one.time, now)})") for one in dealings.threads],
        "Notes": [(one.id, one.text) for one in dealings.notes],
    }
    return [
        (name, "\n".join(f"[{id}] {one_line(text, 300)}" for id, text in lines)) for name, lines in sections.items()
    ]
