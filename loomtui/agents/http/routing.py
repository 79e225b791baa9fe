"""How a handler becomes a route: its scope, its caller, and its documented answer."""

import functools
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Security
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from loomtui.agents.caller import CALLER
from loomtui.agents.http import bodies
from loomtui.agents.http.shapes import shape_of
from loomtui.domain.guests import Scope, Token
from loomtui.domain.plain import plain
from loomtui.loom import Loom
from loomtui.operations.guest import Guest

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])

_FAILURES = {
    400: "The request cannot be used as it is",
    401: "No token, or one that is not in force",
    403: "The token lacks the scope, or the Host or Origin is not allowed",
    404: "No such id",
    409: "A rule forbids this now",
    413: "The request is too large",
    422: "The request does not fit the schema",
}
router = APIRouter(
    prefix="/v1",
    dependencies=[Security(HTTPBearer(auto_error=False))],
    responses={code: {"model": shape_of(bodies.Failure), "description": why} for code, why in _FAILURES.items()},
)


def needing(scope: Scope) -> Any:
    async def check() -> None:
        if not (token := CALLER.get()) or scope not in token.scopes:
            raise HTTPException(403, f"This token lacks the scope `{scope}`.")

    return Depends(check)


def loom_of(request: Request) -> Loom:
    loom: Loom = request.app.state.loom
    return loom


def _caller() -> Token:
    token = CALLER.get()
    assert token is not None  # The guard lets nobody else this far.
    return token


async def _guest(request: Request) -> Guest:
    return loom_of(request).guest(_caller().name, _caller().scopes)


def channel() -> str:
    return f"http:{_caller().name}"


AsGuest = Annotated[Guest, Depends(_guest)]
OpenLoom = Annotated[Loom, Depends(loom_of)]
Limit = Annotated[int, Query(ge=1, le=1000)]


@dataclass(frozen=True, slots=True)
class Warned:
    """An answer with warnings. They go in a header, since the answer may be a list."""

    value: Any
    warnings: list[str]


def route(method: str, path: str, scope: Scope | None) -> Callable[[Handler], Handler]:
    """The handler's return type is the documented answer, and what it returns is sent in its public form."""

    def register(handler: Handler) -> Handler:
        signature = inspect.signature(handler)

        @functools.wraps(handler)
        async def endpoint(request: Request, **arguments: Any) -> JSONResponse:
            result = await handler(**arguments)
            value, warnings = (result.value, result.warnings) if isinstance(result, Warned) else (result, [])
            headers = {"Loomtui-Warning": ascii(" ".join(warnings[:5]))[1:-1]} if warnings else None
            return JSONResponse(plain(value, loom_of(request).settings.clock.zone), headers=headers)

        request = inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY, annotation=Request)
        endpoint.__signature__ = signature.replace(parameters=[*signature.parameters.values(), request])  # type: ignore[attr-defined]
        router.add_api_route(
            path,
            endpoint,
            methods=[method],
            operation_id=handler.__name__,
            description=(inspect.getdoc(handler) or "") + (f"\n\nScope: `{scope}`." if scope else ""),
            response_model=shape_of(signature.return_annotation),
            dependencies=[needing(scope)] if scope else [],
        )
        return handler

    return register
