"""Every class of action, what it can affect, and how far loomtui may go with it by itself."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from loomtui.domain.actions import Action, Effect, Level
from loomtui.domain.text import one_line

ANY = "*"


@dataclass(frozen=True, slots=True)
class ActionClass:
    effect: Effect
    will: str  # what Approve does; `{target}` and the payload's fields are filled in

    @property
    def outline(self) -> str:
        """`will` for no action in particular, with capitals for what is filled in."""
        named = re.sub(r"\{(\w+)\}", lambda field: field[1].upper(), self.will)
        return named.replace("this as ", "").replace("this ", "a ")


CLASSES = {
    "mail.send": ActionClass(Effect.OUTBOUND, "send this mail to {recipients}"),
    "mail.draft": ActionClass(Effect.DRAFT, "save a draft to {recipients}, without sending it"),
    "calendar.respond": ActionClass(Effect.OUTBOUND, "answer the invitation from {target}: {answer}"),
    "calendar.create": ActionClass(Effect.OUTBOUND, "create the event “{title}” at {start}"),
    "note.write": ActionClass(Effect.DRAFT, "write the note “{title}”"),
    "github.comment": ActionClass(Effect.OUTBOUND, "post this comment on {repo}#{number}"),
    "connector.tool": ActionClass(Effect.OUTBOUND, "call the tool {tool} of {target}"),
    "task.work": ActionClass(Effect.DRAFT, "have a model write an outline, a shortlist or drafts for {target}"),
    "tool.read": ActionClass(Effect.READ, "read {target}"),
    "tool.remember": ActionClass(Effect.DRAFT, "store a claim as the model's inference"),
    "tool.fetch": ActionClass(Effect.OUTBOUND, "fetch an address on {target}"),
    "tool.mcp": ActionClass(Effect.OUTBOUND, "call the tool {target}"),
    "agent.delegate": ActionClass(Effect.OUTBOUND, "hand this task to the agent {target}"),
    "agent.permission": ActionClass(Effect.OUTBOUND, "let the agent {target} go ahead, once"),
    "claim.accept": ActionClass(Effect.CORE, "make {target} your own word, in place of any claim against it"),
    "claim.revoke": ActionClass(Effect.CORE, "revoke {target}, and mark what rests on it for review"),
    "claim.keep": ActionClass(Effect.CORE, "leave {target} as it is, and mark it reviewed"),
    "claim.finish": ActionClass(Effect.CORE, "mark {target} as done"),
    "claim.restate": ActionClass(Effect.CORE, "replace {target} with this wording, as your own word"),
    "claim.adopt": ActionClass(Effect.CORE, "put the proposed tasks {tasks} on the frontier"),
    "claim.drop": ActionClass(Effect.CORE, "revoke the proposed tasks {tasks}"),
    "rule.mute": ActionClass(Effect.CORE, "mute cards whose {field} is {target}"),
    "rule.level": ActionClass(Effect.CORE, "set {kind} for {target} to {level}"),
    "rule.trust": ActionClass(Effect.CORE, "trust {name} up to auto, and set {kind} for {target} to auto"),
    "rule.confirm": ActionClass(Effect.CORE, "ask you to check each value on {target} that is not your own word"),
    "setting.add": ActionClass(Effect.CORE, "add {value} to {target} in config.toml"),
    "setting.consent": ActionClass(Effect.CORE, "let {target} read what you bring in, in the background"),
    "setting.strategy": ActionClass(Effect.CORE, "save this as the strategy {target}"),
}

_DEFAULTS = {Effect.READ: Level.AUTO, Effect.DRAFT: Level.AUTO, Effect.OUTBOUND: Level.ASK, Effect.CORE: Level.EXPLICIT}


@dataclass(frozen=True, slots=True)
class Grant:
    """A level for one class of action, on one target or on `ANY`."""

    kind: str
    target: str
    level: Level
    default: bool = False


def default_level(kind: str) -> Level:
    return _DEFAULTS[CLASSES[kind].effect]


def recipients(action: Action) -> list[str]:
    """Everyone whom it reaches. The payload counts, so a harmless `target` cannot stand in for them."""
    lists = (action.payload.get(name) or () for name in ("to", "cc", "bcc", "attendees"))
    return [str(one) for named in lists for one in (named if isinstance(named, list | tuple | dict) else [named])]


def level_of(action: Action, grants: Iterable[Grant], trust: Level | None = None) -> Level:
    """The strictest level among all that it reaches. Its connector's trust is a ceiling."""
    effect = CLASSES[action.kind].effect
    if effect is Effect.CORE:
        return Level.EXPLICIT
    if trust is Level.OBSERVE and effect is not Effect.READ:
        return trust
    own = {grant.target: grant.level for grant in grants if grant.kind == action.kind}
    general = own.get(ANY) or default_level(action.kind)
    reached = [target.lower() for target in (action.target, *recipients(action))]
    levels = [own.get(target) or own.get("@" + target.rpartition("@")[2]) or general for target in reached]
    if trust and effect is Effect.OUTBOUND:
        levels.append(trust)
    return min(levels, key=(Level.OBSERVE, Level.DRAFT, Level.EXPLICIT, Level.ASK, Level.AUTO).index)


def permits(level: Level, effect: Effect) -> bool:
    """Whether such an action can be done at all, with the user's approval if need be."""
    if level is Level.OBSERVE:
        return effect is Effect.READ
    return level is not Level.DRAFT or effect in (Effect.READ, Effect.DRAFT)


class _Fields(dict[str, str]):
    def __missing__(self, key: str) -> str:
        return "?"


def will(action: Action | None) -> str:
    """What Approve will do, in the host's own words."""
    if action is None:
        return "note that you have seen this; nothing else changes"
    fields = _Fields({name: _shown(value) for name, value in action.payload.items()})
    # Never cut short: an approval must show everyone whom it reaches.
    everyone = ", ".join(one_line(one, 320) for one in recipients(action) or [action.target])
    fields.update(target=_shown(action.target), recipients=everyone)
    words = CLASSES[action.kind].will.format_map(fields) if action.kind in CLASSES else f"do {_shown(action.kind)}"
    return f"{words} (through {_shown(action.connector)})" if action.connector else words


def particulars(action: Action | None) -> list[tuple[str, str]]:
    """The rest of the payload, whole, since an approval covers all of it. The draft is shown apart."""
    if action is None:
        return []
    said = CLASSES[action.kind].will if action.kind in CLASSES else ""
    apart = {"body", "in_reply_to", "references", "uid"} | ({"to"} if "{recipients}" in said else set())
    return [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in action.payload.items()
        if name not in apart and value not in (None, "", [], {}) and f"{{{name}}}" not in said
    ]


def _shown(value: Any) -> str:
    return one_line(", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value))
