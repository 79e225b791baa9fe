"""A claim or record on one line."""

import re
from datetime import datetime
from pathlib import Path

from textual.content import Content

from loomtui.domain.claims import FALLEN, Basis, Claim, Status
from loomtui.domain.records import Layer, Record
from loomtui.domain.times import day
from loomtui.tui.widgets.pictures import balance
from loomtui.tui.widgets.text import line

_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
STATUS_STYLES = {Status.ACTIVE: "$success", Status.DISPUTED: "$warning", Status.PROPOSED: "$accent"}


def row(item: Claim | Record, width: int, now: datetime) -> Content:
    if isinstance(item, Claim):
        hypothesis = item.basis is Basis.HYPOTHESIS
        first = line("hypothesis" if hypothesis else item.kind, "$accent" if hypothesis else "$secondary", 10)
        text, style = item.titled, "dim strike" if item.status in FALLEN else ""
        last = Content.assemble(_sign(item), (f" {day(item.valid_from, now):>6}", "dim"))
    else:
        first = line(origin(item), "$secondary", min(18, width // 4))
        subject = item.title if item.mail and item.title else None
        text, style = f"{subject}: {item.text[:400]}" if subject else _HEADING.sub(r"\1:", item.text[:800]), ""
        last = Content.styled(day(item.time, now) if item.time else "", "dim")
    room = width - first.cell_length - last.cell_length - 3
    return Content.assemble(first, " ", line(text, style, room), "  ", last)


def _sign(claim: Claim) -> Content:
    """The one thing most worth knowing about it."""
    if claim.needs_review and claim.status is not Status.DISPUTED:
        return Content.styled("! check", "$warning")
    if claim.status is not Status.ACTIVE:
        return Content.styled(claim.status, STATUS_STYLES.get(claim.status, "dim"))
    if claim.basis is Basis.HYPOTHESIS:
        return balance(claim.supports, claim.weakens)
    return Content.styled("inferred" if claim.basis is Basis.INFERENCE and not claim.owed else "", "dim")


def origin(record: Record) -> str:
    """Who said it, or which document it is from."""
    if record.layer is Layer.RAW and record.author:
        return record.author.partition(" <")[0]
    return record.title or Path(record.source).name


def mention(item: Claim | Record, now: datetime) -> Content:
    """As a link from another item's page."""
    if isinstance(item, Claim):
        remark = "; ".join(filter(None, (item.remark, "needs review" if item.needs_review else "")))
        style = STATUS_STYLES.get(item.status, "dim")
        return Content.assemble((item.id, "$primary"), " ", line(item.text), remark and " ", line(remark, style))
    who = line(f"{origin(item)[:30]}, {day(item.when, now)}:", "dim")
    return Content.assemble((item.id, "$primary"), " ", who, " ", line(item.text, width=70).rstrip())
