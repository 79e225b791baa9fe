"""Turns the examples into what each head should answer. A head skips an example that has no target for it."""

import random
from dataclasses import dataclass, field, replace

from loomtui.memory.reading import features
from training import examples, stories
from training.examples import Mail

_LETTERS = {"promises": "P", "delivers": "D", "withdraws": "W", "decides": "S", "changes": "C", "grave": "!"}
# A sales pitch is worded like a request. It is mostly for the mail's own heads to tell the two apart.
_PITCH_WEIGHT = 0.3
# People labelled these only for requests. Few of the rest are any other act, so they count as weak negatives.
_UNLABELLED_WEIGHT = 0.15
# Their label is broader than ours: it takes in advertisements, and "call me if you have questions".
_REQUESTS_WEIGHT = 0.35
_REQUESTS_WEIGHT_FOR_WORDS = 0.9  # Words alone carry over poorly from written examples to real mail.
_VARIED_WEIGHT = 0.5
_NEAR_MISS_WEIGHT = 0.4  # Words that leave one claim standing may still change something else.
_SHORT = 45


@dataclass
class Example:
    text: str
    found: set[str]
    targets: dict[str, bool]
    weights: dict[str, float] = field(default_factory=dict)  # 1 unless given
    group: str = ""  # examples of one group stay together when some are held back

    def judges(self, head: str) -> bool:
        """Whether its answer is trusted enough to measure the head by."""
        return head in self.targets and self.weights.get(head, 1.0) == 1.0


def _sentence(text: str, targets: dict[str, bool], group: str = "", **weights: float) -> Example:
    return Example(text, features.of_sentence(text), targets, weights, group or text)


def _of_line(line: examples.Line) -> dict[str, bool]:
    targets = {head: letter in line.labels for head, letter in _LETTERS.items()}
    targets["asks"] = "A" in line.labels or "O" in line.labels
    if targets["asks"]:
        targets["others"] = "A" not in line.labels
    targets["chases"] = "R" in line.labels
    if set("CW") & set(line.labels):
        targets["changes"] = True  # What is called off has changed too.
        if "S" not in line.labels:
            del targets["decides"]  # A change is often a decision as well.
    return targets


def in_mail(mail: Mail) -> list[Example]:
    weight = _PITCH_WEIGHT if mail.kind in ("cold", "bulk") else 1.0
    found = []
    for line in mail.lines:
        # Not all mails are labelled for reminders, so a request in one may be a reminder.
        chases = _UNLABELLED_WEIGHT if "A" in line.labels and "R" not in line.labels else 1.0
        found.append(_sentence(line.text, _of_line(line), mail.group, asks=weight, chases=chases))
    return found


def in_note(lines: list[examples.Line], story: str) -> list[Example]:
    return [_sentence(line.text, _of_line(line), story) for line in lines]


def alone() -> list[Example]:
    return [_sentence(line.text, _of_line(line)) for line in examples.sentences()]


def of_requests(requests: list[tuple[str, bool]], weight: float = _REQUESTS_WEIGHT) -> list[Example]:
    found = []
    for text, asks in requests:
        others = dict.fromkeys(_LETTERS, False)
        weights = dict.fromkeys(others, 3 * _UNLABELLED_WEIGHT if asks else _UNLABELLED_WEIGHT)
        found.append(_sentence(text, others | {"asks": asks}, asks=weight, **weights))
    return found


def for_sentences(requests: list[tuple[str, bool]]) -> list[Example]:
    found = [example for mail in stories.all_mails() for example in in_mail(mail)]
    found += [example for story in stories.every() for note in story.notes for example in in_note(note, story.name)]
    found += alone()
    found += _varied(found)
    for pair in examples.pairs("changes"):
        weight = _VARIED_WEIGHT if pair.yes else _NEAR_MISS_WEIGHT
        found.append(_sentence(pair.later, {"changes": pair.yes}, changes=weight))
    return found + of_requests(requests, _REQUESTS_WEIGHT_FOR_WORDS)


def _varied(written: list[Example]) -> list[Example]:
    """People run an act together with an idle clause, and leave out capitals and marks. The act stays what it was."""
    chooser = random.Random(0)
    idle = [one.text.rstrip(".") for one in written if not any(one.targets.values()) and one.text.endswith(".")]
    idle = [text for text in idle if len(text) < _SHORT]
    varied = []
    for example in written:
        text, clause = example.text, chooser.choice(idle)
        forms = [f"{clause}, {_uncapitalised(text)}", text.lower().rstrip(".?!")]
        if text.endswith("."):
            forms.append(f"{text[:-1]}, {_uncapitalised(clause)}.")
        weights = {head: _VARIED_WEIGHT * example.weights.get(head, 1.0) for head in example.targets}
        varied.append(_sentence(chooser.choice(forms), example.targets, example.group, **weights))
    return varied


def _uncapitalised(text: str) -> str:
    return text if text.startswith(("I ", "I'")) else text[0].lower() + text[1:]


def of_whole(mail: Mail) -> Example:
    targets = {"selling": mail.kind in ("cold", "bulk"), "notice": mail.kind.startswith("notice")}
    targets |= {"needs": mail.needs != "nothing"}
    targets |= {"ordinary": mail.stakes >= 1, "important": mail.stakes >= 2, "grave": mail.stakes >= 3}
    if targets["selling"]:
        targets["cold"] = mail.kind == "cold"
    if targets["needs"]:
        targets["action"] = mail.needs == "action"
    return Example(mail.subject, features.of_mail(mail.subject, mail.texts), targets, group=mail.group)


def as_mail(text: str, asks: bool) -> Mail:
    return Mail("personal", 1, "reply" if asks else "nothing", "", [examples.Line("A" if asks else "-", text)], text)


def for_mails(requests: list[tuple[str, bool]]) -> list[Example]:
    # The requests teach these heads nothing, and are here to be scored for the last stage.
    scored_only = [replace(of_whole(as_mail(*request)), targets={}) for request in requests]
    return [*map(of_whole, stories.all_mails()), *scored_only]
