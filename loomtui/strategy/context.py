"""`ctx`: a strategy's only way to the world."""

from typing import Any, Unpack, cast

import msgspec

from loomtui.domain.context import WorkingContext
from loomtui.strategy.host import Host
from loomtui.strategy.model import Model, Tuning
from loomtui.strategy.rows import Reading
from loomtui.strategy.services import History, Memory, Tools
from loomtui.strategy.slots import HISTORY_POSITION, Content, Role, Slot, Trim, items_of
from loomtui.strategy.values import Budget, ModelChoice, Scene


class Context:
    def __init__(self, host: Host, scene: Scene) -> None:
        self._host = host
        self.input = scene.input
        self.budget = scene.budget
        self.now = scene.now
        self.user = scene.user
        # A few lines for a model on what the app is, and which key does what.
        self.guide = scene.guide
        self.conversation = scene.conversation
        self.project = scene.project
        # In a preview or a comparison nothing is written and no model is called.
        self.preview = scene.preview
        # JSON values, kept for this conversation and strategy from one run to the next.
        self.state: dict[str, Any] = scene.state
        self.history = History(host, scene.history_length)
        self.memory = Memory(host)
        self.model = Model(host, scene.model, scene.model_names, ModelChoice())
        self.read = Reading(host)
        self.tools = Tools(host)
        self.slots: dict[str, Slot] = {}

    def slot(
        self,
        name: str,
        content: Content,
        *,
        priority: int = 50,
        role: Role = "system",
        position: int | None = None,
        min_share: float = 0.0,
        max_share: float = 1.0,
        trim: Trim | None = None,
        title: str | None = None,
    ) -> None:
        """Put `content` in the prompt. A second slot of the same name replaces the first.

        Slots go in order of `position`, then of these calls: 0 by default, 50 for messages, and the user's message
        is at 100. When space is short, the lowest `priority` is trimmed first, by default from the end, or for
        messages from the start. Shares are parts of the budget. A list from memory is headed by its `title`.
        """
        items = items_of(content)
        messages = any(item.message for item in items)
        recalled = not messages and any(item.id for item in items)
        fields = {
            "name": name,
            "items": msgspec.to_builtins(items),
            "title": title if title is not None else name.capitalize() if recalled else "",
            "role": role,
            "position": position if position is not None else HISTORY_POSITION if messages else 0,
            "priority": priority,
            "min_share": min_share,
            "max_share": max_share,
            "trim": trim or ("start" if messages else "end"),
        }
        # Checked here as well as in the host, so that a mistake is reported at the strategy's own line.
        self.slots[name] = msgspec.convert(fields, Slot)

    def reply_with(self, model: Model | str | None = None, **tuning: Unpack[Tuning]) -> None:
        """Have this turn's reply written by another model, or with other parameters. `budget` then fits that model."""
        chosen = self.model.named(model) if isinstance(model, str) else model or self.model
        self.budget = self._host.ask("reply_with", Budget, model=chosen.choice(**tuning))

    def reply(self, text: str) -> None:
        """Answer this turn with `text`, and ask no model."""
        self._host.ask("reply", None, text=text)

    def warn(self, text: str) -> None:
        """Show the user a warning beside the reply."""
        self._host.ask("warn", None, text=text)

    def working_context(self, task: str | None = None, *, tokens: int | None = None) -> WorkingContext:
        """Goals, progress, evidence, outside state and permissions for `task`, by default the user's message."""
        task = self.input.text if task is None else task
        tokens = self.budget.slots // 2 if tokens is None else int(tokens)
        return cast(WorkingContext, self._host.ask("working_context", WorkingContext, task=task, tokens=tokens))

    def count_tokens(self, text: str) -> int:
        return cast(int, self._host.ask("count_tokens", int, text=text))

    def log(self, *values: object) -> None:
        """Write a line that the inspector shows. `print` does the same."""
        self._host.log(" ".join(map(str, values)))
