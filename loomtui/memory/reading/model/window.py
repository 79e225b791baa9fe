"""One conversation of a request, as the checks look at it: whose words are in it, and whose stood around it."""

from dataclasses import dataclass
from functools import cached_property

from loomtui.domain.records import Voice
from loomtui.domain.text import folded, holds_words
from loomtui.memory.reading.model import grounding
from loomtui.memory.reading.model.grounding import Found
from loomtui.memory.reading.model.request import Conversation, Part, Request


@dataclass
class Window:
    """Its sets hold the stems of words."""

    request: Request
    conversation: Conversation
    user: str

    @cached_property
    def names(self) -> set[str]:
        return grounding.stems([self.user, *self.conversation.people])

    @cached_property
    def own(self) -> set[str]:
        return grounding.stems(grounding.by_voice(part, self.user)[0] for part in self.conversation.parts)

    @cached_property
    def others(self) -> set[str]:
        return grounding.stems(grounding.by_voice(part, self.user)[1] for part in self.conversation.parts)

    @cached_property
    def elsewhere(self) -> set[str]:
        """Outside text in the request's other conversations."""
        around = (other for other in self.request.conversations if other is not self.conversation)
        return grounding.stems(grounding.by_voice(part, self.user)[1] for other in around for part in other.parts)

    @cached_property
    def recalled(self) -> set[str]:
        """Outside text in the known claims."""
        return grounding.stems(claim.text for claim in self.request.known if claim.voice is not Voice.USER)

    def mentions(self, name: str) -> bool:
        """A part of the name is enough, if the model can know the rest from a claim."""
        return self.shows(name) and any(holds_words(self._said, word) for word in folded(name).split())

    def shows(self, name: str) -> bool:
        words = folded(name).replace(",", " ").split()
        return bool(words) and all(word in self._said or word in self._known for word in words)

    @cached_property
    def _said(self) -> str:
        texts = (f"{part.record.title or ''} {part.text}" for part in self.conversation.parts)
        return folded(" ".join([*texts, *self.conversation.people, *self.conversation.names]))

    @cached_property
    def _known(self) -> str:
        return folded(" ".join(f"{claim.author or ''} {claim.titled}" for claim in self.request.known))

    def find(self, quote: str, first: Part) -> Found | None:
        """In `first`, or else in the nearest record before it, or else in one after it."""
        parts = self.conversation.parts
        at = parts.index(first)
        for part in (*parts[at::-1], *parts[at + 1 :]):
            if found := grounding.find(quote, part, self.user):
                return found
        return None
