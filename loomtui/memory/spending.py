"""Every background call to a model goes through here: past the user's consent, and under the daily cap."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, TypeVar, cast

from loomtui.domain.errors import Refused
from loomtui.domain.text import count
from loomtui.models.model import Model
from loomtui.models.models import Models
from loomtui.models.values import Delta, Message, Reply, Tool, Usage
from loomtui.settings.settings import Settings
from loomtui.store import audit, curation, meta
from loomtui.store.curation import Queue
from loomtui.store.db import Db
from loomtui.store.store import Store

T = TypeVar("T")
Purpose = Literal["user", "new mail", "other"]

_SPENT = "spending.today"
_REFUSED = "spending.refused"
_CALLS = "spending.calls"
_CONSENT = "spending.consent"
_USUAL_ANSWER = 2048  # tokens


class CapReached(Refused):
    """The call would pass today's cap. The work stays queued for tomorrow."""


class ShareSpent(CapReached):
    """What is left of today's cap is kept for new mail."""


@dataclass(frozen=True, slots=True)
class Backlog:
    unread: int = 0  # records that wait for the model. The built-in reader has read them meanwhile.
    cap_spent: bool = False  # work was refused today, and waits for tomorrow or for a higher cap

    def __str__(self) -> str:
        unread = f"{count(self.unread, 'record')} unread" if self.unread else ""
        return ", ".join(filter(None, ["daily cap spent" if self.cap_spent else "", unread]))


class Spending:
    def __init__(self, settings: Settings, store: Store, models: Models) -> None:
        self._settings = settings
        self._store = store
        self._models = models

    def configured(self) -> Model | None:
        """The background model, whether or not it may be used."""
        return self._models.background()

    def queue(self, model: Model | None, days: int | None = None) -> Queue:
        """What may be sent to a model: nothing older than `[curation] days`, and to a remote one nothing local-only."""
        age = timedelta(days=self._settings.config.curation.days if days is None else days)
        return Queue(remote=bool(model and model.remote), since=self._settings.clock.now() - age)

    async def backlog(self) -> Backlog:
        """Cheap enough for a status bar. With no model at work, nothing waits for one."""
        if (model := await self.model()) is None:
            return Backlog()
        unread = await self._store.read(curation.count_waiting, self.queue(model))
        return Backlog(unread, await self._store.read(meta.get, _REFUSED) == _todays_cap(self._settings))

    async def model(self) -> Model | None:
        """The background model, if there is one and it may be used."""
        model = self._models.background()
        return model if model and (not model.remote or await self._answer(model)) else None

    async def unasked(self) -> Model | None:
        """The remote background model, if the user has said neither yes nor no to it."""
        model = self._models.background()
        return model if model and model.remote and await self._answer(model) is None else None

    async def consent(self, yes: bool | None) -> None:
        """Only for the user's own ruling. It holds for this model at this address; None takes it back."""
        if (model := self._models.background()) is None:
            raise Refused("No model is set for background work, so there is nothing to allow or deny.")

        def record(db: Db) -> None:
            meta.put(db, _CONSENT, meta.get(db, _CONSENT, {}) | {_recipient(model): yes})
            audit.append(db, db.now, "curation.consent", "user", detail={"model": model.name, "yes": yes})

        await self._store.write(record)

    async def why_not(self) -> str | None:
        """Why no model works in the background, if that is so."""
        if (model := self._models.background()) is None:
            return "no model is set" if self._settings.config.curation.enabled else "[curation] enabled is false"
        if await self.model():
            return None
        return f"{model.name} is remote, and `loomtui curate --allow` has not let it read memory in the background"

    async def today(self) -> Usage:
        return await self._store.read(_spent)

    async def calls_today(self) -> int:
        return await self._store.read(_calls)

    async def ask(
        self,
        messages: Sequence[Message],
        schema: type[T],
        *,
        max_tokens: int | None = None,
        local_only: bool = False,
        for_new_mail: bool = False,
        explained: bool = False,
    ) -> T:
        """A structured answer from the background model.

        Say `local_only` if the messages hold such material, and `explained` if they describe the schema themselves.
        Only work `for_new_mail` may use the share of the cap that is kept for it.
        """
        if (model := await self.model()) is None:
            raise Refused(f"No model can work in the background: {await self.why_not()}.")
        if local_only and model.remote:
            raise Refused(f"This is local-only, and {model.name} is remote.")
        capped = CappedModel(model, self._settings, self._store, "new mail" if for_new_mail else "other")
        answer, _ = await capped.structured(messages, schema, max_tokens=max_tokens, explained=explained)
        return cast(T, answer)

    async def speaker(self) -> "CappedModel | None":
        """The background model under the cap, for a caller that itself keeps local-only material from a remote one."""
        model = await self.model()
        return CappedModel(model, self._settings, self._store) if model else None

    def for_user(self, model: Model) -> "CappedModel":
        """For work that the user has just asked for. It counts toward the cap, but is never refused."""
        return CappedModel(model, self._settings, self._store, "user")

    async def _answer(self, model: Model) -> bool | None:
        answer: bool | None = (await self._store.read(meta.get, _CONSENT, {})).get(_recipient(model))
        return answer


class CappedModel:
    """A model at background work: it is asked to think little, and every request is counted against the daily cap.

    The most that a request can cost is set aside before it is sent, so that two processes cannot both spend the last
    of the cap. What it did cost is booked afterwards. A cancelled request keeps what was set aside.
    """

    def __init__(self, model: Model, settings: Settings, store: Store, purpose: Purpose = "other") -> None:
        self._purpose = purpose
        self.name = model.name
        self.remote = model.remote
        self.info = model.info
        self._model = model
        self._settings = settings
        self._store = store

    async def stream(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[Tool] = (),
        max_tokens: int | None = None,
        temperature: float | None = None,
        reasoning_effort: str | None = None,
    ) -> AsyncGenerator[Delta | Reply]:
        reply = self._model.stream(
            messages,
            tools=tools,
            max_tokens=await self._answer_tokens(max_tokens),
            temperature=temperature,
            reasoning_effort=reasoning_effort or await self._model.background_effort(),
            meter=self,
        )
        async with aclosing(reply) as parts:
            async for part in parts:
                yield part

    async def structured(
        self,
        messages: Sequence[Message],
        schema: type[Any] | dict[str, Any],
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        reasoning_effort: str | None = None,
        explained: bool = False,
    ) -> tuple[Any, Usage]:
        return await self._model.structured(
            messages,
            schema,
            explained=explained,
            max_tokens=await self._answer_tokens(max_tokens),
            temperature=temperature,
            reasoning_effort=reasoning_effort or await self._model.background_effort(),
            meter=self,
        )

    async def set_aside(self, most: Usage) -> None:
        if refusal := await self._store.write(self._set_aside, most):
            raise refusal

    async def book(self, correction: Usage) -> None:
        await self._store.write(_add, correction)

    async def _answer_tokens(self, wanted: int | None) -> int:
        return wanted or min((await self.info()).max_output, _USUAL_ANSWER)

    def _set_aside(self, db: Db, usage: Usage) -> CapReached | None:
        """The refusal is returned, since raising it would take back the note of it."""
        refusal = None if self._purpose == "user" else self._refusal(_spent(db) + usage)
        if refusal is None:
            _add(db, usage)
            meta.put(db, _CALLS, [db.now.date().isoformat(), _calls(db) + 1])
        elif meta.get(db, _REFUSED) != _todays_cap(self._settings):
            meta.put(db, _REFUSED, _todays_cap(self._settings))
        return refusal

    def _refusal(self, total: Usage) -> CapReached | None:
        config = self._settings.config.curation
        share = 1.0 if self._purpose == "new mail" else 1 - config.new_mail_share
        if total.cost > config.daily_dollars * share:
            cap, key = f"${config.daily_dollars:.2f}", "daily_dollars"
        elif total.tokens > config.daily_tokens * share:
            cap, key = f"{config.daily_tokens:,} tokens", "daily_tokens"
        else:
            return None
        if share == 1:
            return CapReached(f"Today's cap of {cap} is reached ([curation] {key}).")
        return ShareSpent(f"Today's cap of {cap} is reached, but for the share kept for new mail ([curation] {key}).")


def _todays_cap(settings: Settings) -> list[object]:
    config = settings.config.curation
    return [settings.clock.now().date().isoformat(), config.daily_dollars, config.daily_tokens, config.new_mail_share]


def _recipient(model: Model) -> str:
    return f"{model.name} at {model.place}"


def _spent(db: Db) -> Usage:
    day, *spent = meta.get(db, _SPENT, [None])
    return Usage(*spent) if day == db.now.date().isoformat() else Usage()


def _calls(db: Db) -> int:
    day, calls = meta.get(db, _CALLS, [None, 0])
    return calls if day == db.now.date().isoformat() else 0


def _add(db: Db, usage: Usage) -> None:
    total = _spent(db) + usage
    meta.put(db, _SPENT, [db.now.date().isoformat(), max(total.input, 0), max(total.output, 0), max(total.cost, 0)])
