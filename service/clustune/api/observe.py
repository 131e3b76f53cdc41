"""Logs and times every request, and gives every answer its protective headers."""

import logging
import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clustune.ops.runtime.service import Service

log = logging.getLogger("clustune.access")

# With no trusted type allowed, the browser refuses to parse any string as HTML or script.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", CONTENT_SECURITY_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_QUIET = ("/healthz", "/readyz", "/metrics")


class Observe:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._metrics, self._traffic = service.metrics, service.traffic

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = message["headers"] = [*message.get("headers", ()), *_HEADERS]
                if not any(name == b"cache-control" for name, _ in headers):
                    # The page's files are checked for changes each time; data is never kept.
                    is_file = any(name == b"etag" for name, _ in headers)
                    headers.append((b"cache-control", b"no-cache" if is_file else b"no-store"))
            await send(message)

        try:
            with self._traffic.counting(+1):
                await self._app(scope, receive, send_with_headers)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from fixed sets, so that odd requests cannot grow the registry.
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path", None) or "other"
        self._metrics.requests.labels(method, route, status).observe(seconds)
        request = {
            "method": method,
            "path": scope["path"],
            "status": status,
            "ms": round(seconds * 1000, 1),
            "caller": scope.get("clustune.caller"),
        }
        log.log(logging.DEBUG if route in _QUIET else logging.INFO, "request", extra=request)
