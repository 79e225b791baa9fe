"""The state as Markdown files. The same state always gives the same bytes, so they can be kept in git."""

import re
from collections.abc import Iterable
from pathlib import Path

from loomtui.domain.claims import CORE_KINDS, Basis, Claim, Kind
from loomtui.domain.errors import Refused
from loomtui.domain.markdown import literal
from loomtui.domain.records import Record
from loomtui.domain.text import folded
from loomtui.settings.paths import make_private_folder, write_private
from loomtui.store import claims, entities, records
from loomtui.store.db import Db

FOLDERS = ("people", "projects", "strategy", "insights", "channels", "notes")
_MARK = "<!-- Written by loomtui export --markdown. The next export replaces it. -->"
_DIRECT = {"remember", "chat"}


def pages(db: Db) -> dict[str, str]:
    """Each file's text, by its path."""
    everything = claims.having(db)
    cited = records.many(db, {quote.record for claim in everything for quote in claim.sources})
    groups: dict[tuple[str, str], list[Claim]] = {}
    named: set[str] = set()
    for entity in entities.every(db):
        found = entities.claims_on(db, entity.id)
        groups["people" if entity.kind == "person" else "projects", entity.name] = found
        named.update(claim.id for claim in found)
    for claim in everything:
        if (home := _home(claim)) or claim.id not in named:
            groups.setdefault(home or ("notes", f"{claim.kind}s"), []).append(claim)
        for channel in sorted({_channel(cited[quote.record]) for quote in claim.sources} - _DIRECT):
            groups.setdefault(("channels", channel), []).append(claim)

    files: dict[str, str] = {}
    for (folder, title), members in sorted(groups.items()):
        slug = re.sub(r"[\W_]+", "-", folded(title)).strip("-")[:60] or "unnamed"
        names = (f"{folder}/{slug}{f'-{n}' if n > 1 else ''}.md" for n in range(1, len(groups) + 2))
        files[next(name for name in names if name not in files)] = _page(title, members, cited)
    return files


def _home(claim: Claim) -> tuple[str, str] | None:
    if claim.basis is Basis.HYPOTHESIS:
        return "insights", "hypotheses"
    if claim.kind in CORE_KINDS | {Kind.COMMITMENT, Kind.TASK}:
        return "strategy", f"{claim.kind}s"
    if claim.kind == Kind.RISK:
        return "insights", "risks"
    return ("insights", "inferences") if claim.basis is Basis.INFERENCE else None


def _channel(record: Record) -> str:
    return ("mail" if record.mail else "files") if Path(record.source).is_absolute() else record.source


def _page(title: str, members: list[Claim], cited: dict[str, Record]) -> str:
    lines = [_MARK, "", f"# {literal(title[:1].upper() + title[1:])}"]
    for heading, holds in (("Holds now", True), ("Proposed or past", False)):
        if chosen := [claim for claim in members if claim.current is holds]:
            lines += ["", f"## {heading}", "", *(line for claim in chosen for line in _entry(claim, cited))]
    return "\n".join(lines) + "\n"


def _entry(claim: Claim, cited: dict[str, Record]) -> Iterable[str]:
    facts = (
        f"{claim.kind}, {claim.basis}",
        claim.about,
        f"from {claim.valid_from:%Y-%m-%d}",
        claim.valid_until and f"until {claim.valid_until:%Y-%m-%d}",
        claim.due and f"due {claim.due:%Y-%m-%d}",
        claim.depends_on and f"rests on {', '.join(claim.depends_on)}",
        (claim.supports or claim.weakens) and f"evidence: {claim.supports} for, {claim.weakens} against",
        claim.remark,
        claim.caveat,
    )
    yield f"- **{claim.id}** {literal(claim.text)} ({literal('; '.join(str(fact) for fact in facts if fact))})"
    for quote in claim.sources:
        if (record := cited[quote.record]).kind != "statement":
            who = literal(record.author or record.title or Path(record.source).name)
            yield f"  - {who}, {record.when:%Y-%m-%d}, {record.id}: “{literal(quote.quote)}”"


def write(folder: Path, files: dict[str, str]) -> None:
    """Replaces and removes only files that an earlier export wrote."""
    ours = {path for name in FOLDERS for path in (folder / name).glob("*.md") if _is_ours(path)}
    for name in files:
        if (folder / name).exists() and folder / name not in ours:
            raise Refused(f"{folder / name} was not written by loomtui, so nothing was changed. Choose another folder.")
    for name in FOLDERS:
        make_private_folder(folder / name)
    for name, text in files.items():
        if folder / name not in ours or (folder / name).read_bytes() != text.encode():
            write_private(folder / name, text)
    for path in ours - {folder / name for name in files}:
        path.unlink()


def _is_ours(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_MARK.encode())
