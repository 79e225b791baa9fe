"""Turns an act that the model reported into one that `effects` can carry out, or says why it cannot stand as it is.

The model only says what words mean. Whose words they are comes from the record, and which claim then holds is for the
ledger to decide.
"""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import cached_property

from loomtui.domain.claims import Basis, Claim, Direction, Kind, Owed, Quote, Statement, Status
from loomtui.domain.entities import is_short_for
from loomtui.domain.readings import Act, ActKind, Outcome
from loomtui.domain.records import Voice
from loomtui.domain.text import folded, one_line
from loomtui.domain.times import END_OF_DAY
from loomtui.domain.topics import topic_of
from loomtui.memory.people import fullest_name
from loomtui.memory.reading.model import grounding
from loomtui.memory.reading.model.answer import ReportedAct, When
from loomtui.memory.reading.model.grounding import Found
from loomtui.memory.reading.model.request import Part
from loomtui.memory.reading.model.window import Window

_WORK = (Kind.TASK, Kind.COMMITMENT)
_MANY_VALUED = (*_WORK, Kind.RISK, Kind.NOTE)  # A second one does not replace the first.
_CONFIDENCE = 0.8
_MOST_PEOPLE = 8
_GREETING = 25  # characters
_LEAST_GROUNDED, _LEAST_OWN = 1 / 3, 1 / 2  # shares of a claim's words
_MOST_FROM_OTHERS, _MOST_FROM_ELSEWHERE = 1 / 4, 1 / 2


class Dropped(Exception):
    """The act cannot be used. The reason quotes nothing, so it may be logged."""


class Entangled(Exception):
    """Another conversation in the request may have shaped this reading, so the record must be read alone."""


@dataclass
class ActCheck:
    reported: ReportedAct
    part: Part
    window: Window
    _target: Claim | None  # the claim that it names, if the model was shown that
    demotions: list[str] = field(default_factory=list)

    def acts(self) -> list[Act]:
        """Raises `Dropped` or `Entangled`."""
        if not self._here:
            raise Dropped("none of its quotes is in the record")
        if len(self._quotes) < len(self.reported.quotes):
            self.demotions.append("a quote that is not in the conversation was left out")
        if self.reported.act in ("settles", "changes", "repeats"):
            return self._on_target()
        by, to = self._sides()
        if self.reported.act == "states" and not (self.reported.kind in _WORK and (by or not self._mine)):
            return [self._act(ActKind.STATES, statement=self._statement(self.reported.kind or Kind.NOTE))]
        return self._commitment(by, to)

    @cached_property
    def _quotes(self) -> list[Found]:
        return [found for quote in self.reported.quotes if (found := self.window.find(quote, self.part))]

    @cached_property
    def _here(self) -> list[Found]:
        """The quotes from the record itself. In a transcript, the user's own come first."""
        return sorted((found for found in self._quotes if found.part == self.part), key=lambda found: not found.mine)

    @property
    def _mine(self) -> bool:
        return self._here[0].mine

    @property
    def _own_quotes(self) -> str:
        return " … ".join(found.words for found in self._here if found.mine)

    @property
    def _speaker(self) -> str:
        record = self.part.record
        sender = self.window.conversation.names.get(record.mail.sender) if record.mail else None
        return self._here[0].speaker or (sender if sender != "me" else None) or record.author or "someone"

    def _act(self, kind: ActKind, **fields: object) -> Act:
        quotes = tuple(dict.fromkeys(found.words for found in self._here))
        return replace(Act(kind=kind, quotes=quotes, confidence=_CONFIDENCE), **fields)  # type: ignore[arg-type]

    # Acts on a known claim

    def _on_target(self) -> list[Act]:
        reported, target = self.reported, self._target
        if target is None and reported.act == "changes" and reported.text:
            self.demotions.append("it names no known claim to change, so it stands as a new one")
            return [self._act(ActKind.STATES, statement=self._statement(reported.kind or Kind.NOTE))]
        if target is None:
            raise Dropped("it names no claim that the model was shown")
        if self._mine and self.window.elsewhere and not self._bears_on(target):
            raise Entangled
        if reported.act == "settles":
            return [self._settling(target)]
        if reported.act == "repeats":
            return self._repeat(target)
        if not reported.text or reported.unsure:
            return [self._act(ActKind.CHANGES, target=target.id)]
        return self._change(target)

    def _bears_on(self, target: Claim) -> bool:
        """Whether anything but the model's word ties the record to the claim."""
        conversation = self.window.conversation
        if target.owed and target.owed.address in conversation.names:
            return True
        if {quote.record for quote in target.sources} & {part.record.id for part in conversation.parts}:
            return True
        said = grounding.stems(found.words for found in self._here) - grounding.stems([self.window.user])
        return bool(said & grounding.stems([target.text, target.about or ""]))

    def _settling(self, target: Claim) -> Act:
        written = self.part.record.time
        if written and written.date() < target.valid_from.date() <= target.learned.date():
            raise Dropped("it was written before the claim that it would settle")
        in_anothers_turn = self._here[0].speaker is not None
        if in_anothers_turn:
            self.demotions.append("another speaker says it, so you are asked")
        sure = not (self.reported.unsure or in_anothers_turn)
        return self._act(ActKind.SETTLES, target=target.id, outcome=self.reported.outcome or Outcome.DONE, sure=sure)

    def _repeat(self, target: Claim) -> list[Act]:
        """It becomes one more source. Another's words never become the user's, but the user's own can replace them."""
        if target.owed:
            return []
        said = self._own_quotes
        awaits_user = target.voice is not Voice.USER and target.status is not Status.ACTIVE
        if awaits_user and grounding.stems([said]) & grounding.stems([target.text]):
            own = Statement(text=said, voice=Voice.USER, kind=target.kind, sources=self._sources()[:1])
            return [self._act(ActKind.CHANGES, target=target.id, statement=own)]
        voice = min(Voice.USER if self._mine else Voice.OUTSIDE, target.voice, key=lambda voice: voice.rank)
        same = Statement(text=target.text, voice=voice, kind=target.kind, sources=self._sources(), replaces=target.id)
        return [self._act(ActKind.STATES, statement=same)]

    def _change(self, target: Claim) -> list[Act]:
        statement, topic = self._statement(target.kind), self.reported.topic
        if topic and target.about and _attribute(topic) != _attribute(target.about):
            self.demotions.append("its topic is not that of the claim that it would change, so you are asked")
            return [self._act(ActKind.STATES, statement=statement), self._act(ActKind.CHANGES, target=target.id)]
        if target.basis is Basis.HYPOTHESIS:
            statement = replace(statement, basis=Basis.HYPOTHESIS)  # Rewording a guess does not test it.
        statement = replace(statement, about=None, owed=target.owed, due=statement.due or target.due)
        return [self._act(ActKind.CHANGES, target=target.id, statement=statement)]

    # Asks and promises

    def _sides(self) -> tuple[str | None, str | None]:
        """Who owes it and to whom, as the model gave them, with "" for the user."""
        return self._person(self.reported.by), self._person(self.reported.to)

    def _person(self, name: str | None) -> str | None:
        if not name or not folded(name):
            return None
        people = self.window.conversation.people - {"me"}
        full = fullest_name(one_line(name, 60), people)
        if folded(name) == "me" or (full not in people - {self.window.user} and is_short_for(name, self.window.user)):
            return ""
        return self.window.conversation.names.get(name.strip().lower(), full)

    def _commitment(self, by: str | None, to: str | None) -> list[Act]:
        mail = self.part.record.mail
        if mail and not self._mine and self.window.conversation.names.get(mail.sender) == "me":
            raise Dropped("it has your address as its sender, but is not in a sent folder")
        speaker, listener = ("", self._addressee()) if self._mine else (self._speaker, "")
        asks = self.reported.act == "asks" or (by == "" and not self._mine)
        if by is None:
            by = listener if asks else speaker
        if to is None:
            to = listener if by == speaker else speaker
        kind = ActKind.ASKS if asks else ActKind.PROMISES
        if by and to and asks:
            return [self._act(kind)]
        if by and to:  # It is between two other people, so it is only news to the user, and has no deadline.
            news = replace(self._statement(Kind.NOTE), due=None)
            return [self._act(ActKind.STATES, statement=replace(news, text=f"{by} takes on: {news.text}"))]
        if not by and not to:
            if not self._mine:
                raise Dropped("it does not say who is owed")
            return [self._act(ActKind.STATES, statement=self._statement(Kind.TASK))]
        person = by or to
        if not self.window.mentions(person):
            if grounding.stems([person]) & self.window.elsewhere:
                raise Entangled
            self.demotions.append("the person that it names is not in the conversation")
            person = speaker or listener or "someone"
        owed = Owed(Direction.TO_ME if by else Direction.BY_ME, person, self._address_of(person))
        statement = self._statement(Kind.COMMITMENT)
        # A promise that repeats the words of an earlier record is still a commitment of its own.
        people = tuple(dict.fromkeys([*statement.people, person]))
        statement = replace(statement, people=people, sources=statement.sources[:1])
        chasing = asks and self._target is not None
        return [self._act(kind, owed=owed, due=statement.due, chasing=chasing, statement=statement)]

    def _address_of(self, person: str) -> str:
        """Someone who has never written is known by an address that holds their name, or by the mail's greeting."""
        names = self.window.conversation.names
        unnamed = [address for address, name in names.items() if name == address]
        words = set(folded(person).split())
        fitting = [address for address, name in names.items() if name == person]
        fitting = fitting or [one for one in unnamed if words & set(re.split(r"[._+-]", one.partition("@")[0]))]
        if not fitting and self._mine and folded(person) in folded(self.part.record.text[:_GREETING]):
            fitting = [address for address in unnamed if address == self._addressee()]
        return fitting[0] if fitting else ""

    def _addressee(self) -> str:
        mail, names = self.part.record.mail, self.window.conversation.names
        others = (names.get(address, address) for address in (mail.to if mail else ()))
        return next((name for name in others if name != "me"), "")

    # The claim that an act makes

    @cached_property
    def _conversation_words(self) -> set[str]:
        return self.window.own | self.window.others | self.window.names

    @cached_property
    def _target_words(self) -> set[str]:
        """A new value is worded like the old one, and names the same people."""
        return grounding.stems([self._target.titled, self._target.about or ""] if self._target else [])

    def _statement(self, kind: str) -> Statement:
        reported, record = self.reported, self.part.record
        text, voice = self._worded(may_quote=kind != Kind.COMMITMENT)
        starts, ends = self._date(reported.starts, time()), self._date(reported.ends, END_OF_DAY)
        single_valued = reported.topic and "/" in reported.topic and kind not in _MANY_VALUED
        project = reported.project if reported.project and self.window.shows(reported.project) else None
        return Statement(
            text=text,
            voice=voice,
            author=self._here[0].speaker or record.author,
            kind=kind,
            basis=None if reported.basis is Basis.BELIEF and voice is not Voice.USER else reported.basis,
            # Evidence on a claim stands beside it, and must not take its place.
            about=reported.topic if single_valued and not (reported.supports or reported.weakens) else None,
            valid_from=starts,
            valid_until=ends if ends and ends > (starts or record.when) else None,
            due=self._date(reported.due, END_OF_DAY),
            confidence=_CONFIDENCE,
            sources=self._sources(),
            people=self._people(),
            projects=(project,) if project else (),
            # These steer the user's days and drafts. Goals, constraints and decisions wait for them in any case.
            tentative=voice is not Voice.USER and (kind == Kind.TASK or (kind == Kind.PREFERENCE and self._mine)),
        )

    def _text(self) -> str:
        quoted = " … ".join(found.words for found in self._quotes)
        text, grounds = (self.reported.text or "").strip(), self._conversation_words | self._target_words
        if grounding.borrows(text, grounds, self.window.elsewhere, _MOST_FROM_ELSEWHERE):
            raise Entangled
        if text and grounding.share_found(text, grounds) < _LEAST_GROUNDED:
            # A model that translates, or writes what is not there, leaves few of the source's words.
            self.demotions.append("its wording is not the conversation's, so the quotes stand in its place")
            return quoted
        return text or quoted

    def _worded(self, *, may_quote: bool) -> tuple[str, Voice]:
        """Its text, and whose word that is. Outside text never becomes the user's."""
        text = self._text()
        if self.reported.basis is Basis.INFERENCE:
            return text, Voice.INFERENCE
        if not self._mine:
            return text, Voice.OUTSIDE
        foreign = self.window.others | self.window.recalled
        own = self.window.own | self.window.names
        if self._target:
            own |= (
                self._target_words if self._target.voice is Voice.USER else grounding.stems([self._target.about or ""])
            )
        unfounded = bool(foreign or self.window.elsewhere) and grounding.share_found(text, own) < _LEAST_OWN
        if not unfounded and not grounding.borrows(text, own, foreign, _MOST_FROM_OTHERS):
            return text, Voice.USER
        said = self._own_quotes
        says_it = grounding.share_found(text, grounding.stems([said])) >= _LEAST_OWN
        if may_quote and says_it and not grounding.borrows_particular(text, own, foreign):
            self.demotions.append("its wording is not all your own, so your own words stand in its place")
            return said, Voice.USER
        self.demotions.append("its wording is not all your own, so it does not count as your word")
        return text, Voice.INFERENCE

    def _sources(self) -> tuple[Quote, ...]:
        """One quote from each record, this one first."""
        quotes: dict[str, Quote] = {}
        for found in (*self._here, *self._quotes):
            quotes.setdefault(found.part.record.id, Quote(found.part.record.id, found.words))
        return tuple(quotes.values())

    def _date(self, when: When | None, hour: time) -> datetime | None:
        if when is None:
            return None
        parts = [self.part, *(found.part for found in self._quotes), *reversed(self.window.conversation.parts)]
        date = grounding.date_of(when, parts, hour)
        if date is None:
            self.demotions.append("a date that the conversation does not give was left out")
        return date

    def _people(self) -> tuple[str, ...]:
        named = [one_line(name, 60) for name in self.reported.people or () if self.window.mentions(name)]
        around = {*self.window.conversation.people, *named} - {"me"}
        full = (fullest_name(name, around) for name in named if self._person(name))
        return tuple(dict.fromkeys(full))[:_MOST_PEOPLE]


def _attribute(topic: str) -> str:
    """ "launch/date" and "release/date" can be one matter, while "sam/home" and "sam/employer" cannot."""
    return topic_of(topic).rpartition("/")[2]
