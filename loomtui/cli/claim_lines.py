"""Claims as lines of text, for the commands that print them."""

from collections.abc import Iterable

from loomtui.cli.output import Output, table
from loomtui.domain.claims import Claim


def claim_table(out: Output, claims: Iterable[Claim], empty: str = "") -> str:
    rows = (
        (
            claim.id,
            claim.kind,
            claim.basis,
            out.date(claim.valid_from),
            f"{claim.titled if claim.owed else claim.text}  {_remarks(claim)}",
        )
        for claim in claims
    )
    return table(rows, empty)


def _remarks(claim: Claim) -> str:
    project = f"in {claim.project}" if claim.project else None
    remarks = [remark for remark in (project, claim.about, claim.remark, claim.caveat) if remark]
    return f"({'; '.join(remarks)})" if remarks else ""
