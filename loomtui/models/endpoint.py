"""Where a litellm model is served, and which key may be sent there."""

import ipaddress
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Protocol
from urllib.parse import urlsplit

from loomtui.models import listings
from loomtui.models.errors import ModelError
from loomtui.models.facts import Facts
from loomtui.models.failures import explain
from loomtui.models.gateway import Answer, Failure, Gateway
from loomtui.settings.sections.models import ModelConfig

# OpenAI's client insists on a key, and litellm would go looking for one if it were given none.
_NO_KEY = "no-key"


class SecretSource(Protocol):
    async def get(self, name: str, /) -> str | None: ...


def ollama_address() -> str:
    return os.environ.get("OLLAMA_API_BASE") or "http://localhost:11434"


def is_loopback(address: str) -> bool:
    try:
        host = urlsplit(address).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Endpoint:
    def __init__(self, config: ModelConfig, secrets: SecretSource, gateway: Gateway) -> None:
        self.config = config
        self.ollama = config.name.startswith(("ollama/", "ollama_chat/"))
        self.api_base = config.api_base or (ollama_address() if self.ollama else None)
        self._secrets = secrets
        self._gateway = gateway
        self._tabled: Facts | None = None
        self._facts: Facts | None = None

    @property
    def remote(self) -> bool:
        """Whether what is sent to it leaves this machine."""
        if self.config.remote is not None:
            return self.config.remote
        relayed = self.ollama and self.config.name.endswith("cloud")
        return relayed or not (self.api_base and is_loopback(self.api_base))

    @property
    def place(self) -> str:
        """Its host, without any password that the address holds."""
        return self.api_base.split("/")[2].rpartition("@")[2] if self.api_base else "its provider"

    async def facts(self) -> Facts:
        """What litellm knows of the model, corrected by its server. A server that was down is asked again next time."""
        if self._facts is None:
            tabled = await self._tabled_facts()
            try:
                self._facts = tabled.corrected_by(await self._served_facts(tabled))
            except listings.Unreachable:
                return tabled
            except ModelError:
                self._facts = tabled
        return self._facts

    async def key_names(self) -> list[str]:
        """Where its provider's key is usually kept."""
        return (await self._tabled_facts()).key_names or []

    async def _tabled_facts(self) -> Facts:
        if self._tabled is None:
            arguments = {"model": self.config.name, "api_base": self.api_base}
            try:
                self._tabled = Facts(**await self._gateway.ask("describe", arguments, max(self.config.timeout, 30)))
            except Failure as failure:
                raise self._explained(failure) from None
        return self._tabled

    async def _served_facts(self, tabled: Facts) -> Facts:
        name, address = self.config.name.partition("/")[2], (self.api_base or "").rstrip("/")
        if self.ollama:
            return await listings.ollama_facts(address, (await self._key())[1], name)
        if tabled.provider == "openrouter":
            address = address or os.environ.get("OPENROUTER_API_BASE") or listings.OPENROUTER
        elif not address or tabled.window or self.config.context_window:
            return Facts()
        served = await listings.served_models(address, (await self._key())[1])
        # OpenRouter takes a suffix such as :nitro that its list does not show.
        return served.get(name) or served.get(name.rpartition(":")[0]) or Facts()

    async def request(self, operation: str, arguments: dict[str, Any]) -> AsyncGenerator[Answer]:
        key_name, key = await self._key()
        arguments = {
            "model": self.config.name,
            "api_base": self.api_base,
            "api_key": key or (_NO_KEY if self.api_base else None),
            "timeout": self.config.timeout + 5,
        } | arguments
        try:
            async with aclosing(self._gateway.stream(operation, arguments, self.config.timeout)) as answers:
                async for answer in answers:
                    yield answer
        except Failure as failure:
            raise self._explained(failure, key_name, key) from None

    async def _key(self) -> tuple[str | None, str | None]:
        """A key's name and value. A provider's key goes to another address only if the config names it."""
        names = []
        if self.config.key_name:
            names = [self.config.key_name]
        elif not self.api_base:
            names = await self.key_names()
        for name in names:
            if key := await self._secrets.get(name):
                return name, key.strip()
        return (names[0] if names else None), None

    def _explained(self, failure: Failure, key_name: str | None = None, key: str | None = None) -> Exception:
        if key and key_name and os.environ.get(key_name):
            advice = f"did not accept the API key {key_name}. Correct it in your environment, which comes first."
        elif key:
            advice = f"did not accept the API key {key_name}. Replace it with `loomtui secret set {key_name}`."
        elif key_name:
            advice = f"needs an API key. Export {key_name}, or run `loomtui secret set {key_name}`."
        else:
            advice = (
                "needs an API key. Store it with `loomtui secret set NAME`, and set key_name to NAME in the config."
            )
        facts = {"model": self.config.name, "place": self.place, "timeout": self.config.timeout}
        return explain(failure.kind, failure.detail, key, key_advice=advice, **facts)
