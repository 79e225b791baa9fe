"""Reads the stories: one person's notes and mail, with tags that tie later mail to earlier sentences.

`python -m training.stories FILE` checks one.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from training import examples
from training.examples import FOLDER, Line, Mail, blocks, line_of, mail_of

_TIES = {"overturns": "S", "mentions": "S", "settles": "AP", "defers": "AP"}


@dataclass(frozen=True)
class Earlier:
    """A decision, a request or a promise."""

    line: Line
    subject: str  # of its mail; empty in a note


@dataclass(frozen=True)
class Later:
    mail: Mail
    ties: dict[str, list[Earlier]]
    before: list[Earlier]  # all that was tagged by then

    def untied(self, labels: str) -> list[Earlier]:
        """The earlier sentences with one of these labels that the mail has nothing to do with."""
        tied = [one for ones in self.ties.values() for one in ones]
        return [one for one in self.before if one not in tied and not set(labels).isdisjoint(one.line.labels)]


@dataclass
class Story:
    name: str
    notes: list[list[Line]] = field(default_factory=list)
    mails: list[Later] = field(default_factory=list)
    tagged: dict[str, Earlier] = field(default_factory=dict)


@cache
def every() -> list[Story]:
    return [story for path in sorted(FOLDER.glob("stories/*.txt")) for story in read(path)]


def all_mails() -> list[Mail]:
    """Those that stand alone too."""
    return [*examples.mails(), *(later.mail for story in every() for later in story.mails)]


def read(path: Path) -> list[Story]:
    found: list[Story] = []
    for rows in blocks(path):
        try:
            if rows[0].startswith("= "):
                found.append(Story(rows[0][2:]))
            else:
                _add(found[-1], rows)
        except (ValueError, LookupError) as error:
            raise SystemExit(f"{path}: this is not in the format ({error!r}):\n" + "\n".join(rows)) from None
    return found


def _add(story: Story, rows: list[str]) -> None:
    if rows[0] == "# kind=note":
        lines, subject = [line_of(row) for row in rows[2:]], ""
        story.notes.append(lines)
    else:
        mail = mail_of(rows, story.name)
        lines, subject = mail.lines, mail.subject
        story.mails.append(Later(mail, dict(_ties(story, rows[0], mail)), list(story.tagged.values())))
    story.tagged |= {line.tag: Earlier(line, subject) for line in lines if line.tag}


def _ties(story: Story, heading: str, mail: Mail) -> Iterator[tuple[str, list[Earlier]]]:
    fields = dict(pair.split("=") for pair in heading.split()[1:])
    if "overturns" in fields and not any("C" in line.labels for line in mail.lines):
        raise ValueError("it overturns, with no C sentence")
    for tie, labels in _TIES.items():
        tied = [story.tagged[tag] for tag in fields.get(tie, "").split(",") if tag]
        if any(set(labels).isdisjoint(one.line.labels) for one in tied):
            raise ValueError(f"{tie} names the wrong kind of sentence")
        yield tie, tied


if __name__ == "__main__":
    for one in read(Path(sys.argv[1])):
        counts = ", ".join(f"{tie} {sum(len(later.ties[tie]) for later in one.mails)}" for tie in _TIES)
        print(f"{one.name}: {len(one.mails)} mails, {counts}")
