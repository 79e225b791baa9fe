"""Bearer tokens of the HTTP API."""

import hashlib
import re
import secrets
from collections.abc import Iterable

from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.guests import Scope, Token
from loomtui.store import audit
from loomtui.store.db import Db


def create(db: Db, name: str, scopes: Iterable[Scope], *, mine: bool = False) -> str:
    """Returns the token, which is never seen again."""
    granted = sorted(set(scopes))
    if not re.fullmatch(r"[\w.-]{1,40}", name):
        raise BadInput("A token's name is up to 40 letters, digits, dots and dashes.")
    if Scope.RULE in granted and not mine:
        raise Refused("An agent's token cannot rule on cards. For a program that only you operate, add --mine.")
    if _select(db, "name = ? AND revoked IS NULL", name):
        raise Refused(f"There is a token called {name} already. Revoke it first.")
    secret = f"loom_{secrets.token_urlsafe(32)}"
    db.insert("tokens", name=name, hash=_hash(secret), scopes=" ".join(granted), mine=mine, created=db.now)
    audit.append(db, db.now, "token.created", "user", name, {"scopes": granted})
    return secret


def revoke(db: Db, name: str) -> None:
    if not db.run("UPDATE tokens SET revoked = ? WHERE name = ? AND revoked IS NULL", db.now, name):
        raise NotFound(f"No token in force is called {name}.")
    audit.append(db, db.now, "token.revoked", "user", name)


def find(db: Db, secret: str) -> Token | None:
    return next(iter(_select(db, "hash = ? AND revoked IS NULL", _hash(secret))), None)


def every(db: Db) -> list[Token]:
    return _select(db, "true")


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()  # It is random and long, so it needs no stretching.


def _select(db: Db, where: str, *values: object) -> list[Token]:
    rows = db.stream(f"SELECT name, scopes, mine, created, revoked FROM tokens WHERE {where} ORDER BY id", *values)
    return [Token(r[0], tuple(map(Scope, r[1].split())), bool(r[2]), db.time(r[3]), db.time(r[4])) for r in rows]
