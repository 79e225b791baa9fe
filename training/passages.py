"""What the network is shown in one pass over the examples. Each pass mixes and samples them anew."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from training import examples, stories, targets
from training.targets import Example

_NO_SUBJECT, _NO_LAST_MARK, _PADDED = 0.15, 0.1, 0.15  # how often an example is varied in each way
_RUN_LENGTHS = (1, 1, 1, 2, 3, 4, 5)
_SCATTERED = 0.5  # how often a note's sentences are shown among strangers, so that no rhythm of its own is learnt


@dataclass(frozen=True)
class Passage:
    subject: str
    texts: list[str]
    sentences: list[Example]
    whole: Example | None


def one_pass(requests: list[tuple[str, bool]], chooser: random.Random) -> list[Passage]:
    mails = [mail for mail in stories.all_mails() if not examples.held_back(mail.group)]
    told = [story for story in stories.every() if not examples.held_back(story.name)]
    idle = [one for mail in mails if mail.kind == "personal" for one in targets.in_mail(mail) if _is_idle(one)]
    found = []
    for mail in mails:
        sentences = targets.in_mail(mail)
        if mail.kind == "personal" and chooser.random() < _PADDED:
            sentences = [*chooser.sample(idle, chooser.randint(1, 4)), *sentences, *chooser.sample(idle, 1)]
        subject = "" if chooser.random() < _NO_SUBJECT else mail.subject
        found.append(_read(subject, sentences, chooser, targets.of_whole(mail)))
    jottings = targets.alone()
    for note in (targets.in_note(note, story.name) for story in told for note in story.notes):
        if chooser.random() < _SCATTERED:
            jottings += note
        else:
            found.append(_read("", note, chooser))
    for lone in (jottings, targets.of_requests(requests)):
        for run in _runs([one for one in lone if not examples.held_back(one.group)], chooser):
            found.append(_read(chooser.choice(["", chooser.choice(mails).subject]), run, chooser))
    return found


def _is_idle(example: Example) -> bool:
    return not any(example.targets.values())


def _read(subject: str, sentences: list[Example], chooser: random.Random, whole: Example | None = None) -> Passage:
    texts = [one.text.rstrip(".?") if chooser.random() < _NO_LAST_MARK else one.text for one in sentences]
    return Passage(subject, texts, sentences, whole)


def _runs(sentences: list[Example], chooser: random.Random) -> Iterator[list[Example]]:
    """Sentences that stand alone are strung together by chance, which teaches that a neighbour may mean nothing."""
    chooser.shuffle(sentences)
    while sentences:
        yield [sentences.pop() for _ in range(min(len(sentences), chooser.choice(_RUN_LENGTHS)))]
