"""Decides, before a byte of the body is read, whether a request may go on."""

import ipaddress
from collections.abc import Container

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clustune.api.problems import from_error, problem
from clustune.errors import UnavailableError
from clustune.ops.runtime import tokens
from clustune.ops.runtime.service import Service
from clustune.settings import Settings, variable
from clustune.store import access
from clustune.store.access import UNRESTRICTED, Caller

_READS = ("GET", "HEAD")
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip")


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _hostname(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


class Guard:
    """Everything but reading `public` paths is checked, so that a new route starts out closed."""

    def __init__(self, app: ASGIApp, service: Service, public: Container[str]) -> None:
        self._app = app
        self._service = service
        self._public = public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, caller = self._app, UNRESTRICTED
        is_public = scope.get("method") in _READS and scope["path"] in self._public
        if scope["type"] != "lifespan" and not is_public:
            headers = Headers(scope=scope)
            match await self._admit(scope, headers):
                case Caller() as caller:
                    scope["clustune.caller"] = caller.name
                case refusal:
                    app = refusal
            receive = _limited(scope, headers, receive, self._service.settings)
        with access.caller.set(caller):
            await app(scope, receive, send)

    async def _admit(self, scope: Scope, headers: Headers) -> Caller | Response:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        try:
            caller, tokens_exist = await run_in_threadpool(
                tokens.look_up, self._service.database, secret
            )
        except UnavailableError as error:
            return from_error(error)
        if caller is not None:
            # A page on another site cannot send a token that it does not know.
            return caller
        settings = self._service.settings
        peer = (scope.get("client") or ("",))[0]
        if tokens_exist or not (is_loopback(settings.host) and is_loopback(peer)):
            cause = "That token is unknown or revoked" if secret else "This server needs a token"
        elif _is_proxied(scope, headers):
            cause = "This request came through a proxy, which others may reach, so it needs a token"
        else:
            return _browser_refusal(scope["method"], headers, settings) or UNRESTRICTED
        return problem(
            401,
            f"{cause}. Make one with `clustune token create NAME`, and send it as "
            "`Authorization: Bearer TOKEN`.",
            {"WWW-Authenticate": "Bearer"},
        )


def _is_proxied(scope: Scope, headers: Headers) -> bool:
    # A bare `proxy_pass` adds no header, but nginx speaks HTTP/1.0 where no browser does.
    return scope["http_version"] == "1.0" or any(
        name.startswith(_PROXY_HEADERS) for name in headers
    )


def _browser_refusal(method: str, headers: Headers, settings: Settings) -> Response | None:
    """Keeps other sites' pages, which the user's browser runs on this machine, from the data."""
    host = headers.get("host", "").lower()
    name = _hostname(host)
    if not (is_loopback(name) or name in settings.allowed_hosts):
        return problem(
            403,
            f"Without tokens this server answers only as localhost, not as {name!r}. Use that "
            f"address, make a token, or add the name to {variable('allowed_hosts')}.",
        )
    origin = headers.get("origin")
    foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") or (
        origin is not None and origin.lower().partition("://")[2] != host
    )
    if foreign and method not in _READS:
        return problem(
            403, "A page from another origin may not write here. Use this server's own page."
        )
    return None


def allow_upload(scope: Scope) -> None:
    """Raise this request's body limit to that for files. Call it before reading the body."""
    scope["clustune.body_limit"] = "max_upload_bytes"


def _limited(scope: Scope, headers: Headers, receive: Receive, settings: Settings) -> Receive:
    length = headers.get("content-length", "")
    declared = int(length) if length.isdecimal() else 0
    received = 0

    def check(size: int) -> None:
        setting = scope.get("clustune.body_limit", "max_body_bytes")
        if size > (limit := getattr(settings, setting)):
            raise HTTPException(
                413,
                f"The body is larger than this server's limit of {limit:,} bytes. "
                f"Send less, or raise {variable(setting)}.",
            )

    async def receive_within_limit() -> Message:
        nonlocal received
        check(declared)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_within_limit
