"""Where a litellm model is served, and which key may be sent there."""

import ipaddress
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Protocol
from urllib.parse import urlsplit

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
        self._facts: Answer | None = None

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

    async def facts(self) -> Answer:
        """What `litellm_calls.describe` says of the model."""
        if self._facts is None:
            arguments = {"model": self.config.name, "api_base": self.api_base}
            try:
                self._facts = await self._gateway.ask("describe", arguments, max(self.config.timeout, 30))
            except Failure as failure:
                raise self._explained(failure) from None
        return self._facts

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
        if self.config.key_name:
            names = [self.config.key_name]
        else:
            names = [] if self.api_base else (await self.facts())["key_names"]
        for name in names:
            if key := await self._secrets.get(name):
                return name, key.strip()
        return (names[0] if names else None), None

    def _explained(self, failure: Failure, key_name: str | None = None, key: str | None = None) -> Exception:
        if key:
            advice = f"did not accept the API key {key_name}. Replace it with `loomtui secret set {key_name}`."
        elif key_name:
            advice = f"needs an API key. Export {key_name}, or run `loomtui secret set {key_name}`."
        else:
            advice = (
                "needs an API key. Store it with `loomtui secret set NAME`, and set key_name to NAME in the config."
            )
        facts = {"model": self.config.name, "place": self.place, "timeout": self.config.timeout}
        return explain(failure.kind, failure.detail, key, key_advice=advice, **facts)
