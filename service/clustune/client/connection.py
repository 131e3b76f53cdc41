"""Requests: where they go, when they are repeated, and which exception an error becomes."""

import os
import random
import secrets
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from itertools import count
from typing import Any, Protocol, Self
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from clustune import errors
from clustune.files import Target, replacing
from clustune.schemas.common import Page, ProblemDetails
from clustune.schemas.server import Readiness, ServerInfo
from clustune.sources import Data, Reading, opened, to_json


class Identified(Protocol):
    @property
    def id(self) -> str: ...


type Ref = str | Identified


class AccessError(errors.ClustuneError):
    """The server wants a token, more access than this one has, or another host name."""


class NoServerError(errors.UnavailableError):
    """Nothing accepts connections at the address."""


_ERRORS: dict[int, type[errors.ClustuneError]] = {
    400: errors.InvalidInputError,
    401: AccessError,
    403: AccessError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.TooLargeError,
    422: errors.InvalidInputError,
}
_TRANSIENT = (429, 502, 503, 504)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_JSON = {"Content-Type": "application/json"}
_PAGE = 1_000


def id_of(ref: Ref) -> str:
    found = ref if isinstance(ref, str) else getattr(ref, "id", None)
    if not found:
        raise errors.InvalidInputError(f"Expected an id, or something that has one: {ref!r:.60}.")
    return found


def route(template: str, *refs: Ref) -> str:
    """A path in which each id stays one segment, whatever it holds."""
    ids = (quote(id_of(ref), safe="", errors="replace").replace(".", "%2E") for ref in refs)
    return template.format(*ids)


def default_url() -> str:
    port = os.environ.get("CLUSTUNE_PORT") or 8000
    return os.environ.get("CLUSTUNE_URL") or f"http://127.0.0.1:{port}"


class Connection:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 600,
        patience: float = 30,
    ) -> None:
        """`url` and `token` default to CLUSTUNE_URL and CLUSTUNE_TOKEN. `timeout` bounds the wait
        for one answer, and `patience` the retries after a failure that may pass, in seconds."""
        address = _address(url or default_url())
        token = (token or os.environ.get("CLUSTUNE_TOKEN", "")).strip()
        if not (token.isascii() and token.isprintable()):
            raise AccessError("That is not a token. Copy what `clustune token create` printed.")
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._patience = patience
        self._has_answered = False
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            # Loading the certificates takes longer than most commands, and plain HTTP needs none.
            verify=address.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=address.host not in _LOOPBACK,
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.url}>"

    def server(self) -> ServerInfo:
        """Its version and limits, and who it takes this client for."""
        return self._get(ServerInfo, "/server")

    def readiness(self) -> Readiness:
        return self._get(Readiness, "/readyz")

    def _get[Reply: BaseModel](self, reply: type[Reply], path: str, **query: object) -> Reply:
        return self._parse(reply, self._send("GET", path, query))

    def _get_if_any[Reply: BaseModel](
        self, reply: type[Reply], path: str, **query: object
    ) -> Reply | None:
        response = self._send("GET", path, query)
        return None if response.status_code == 204 else self._parse(reply, response)

    def _every[Reply: BaseModel](
        self, item: type[Reply], path: str, **query: object
    ) -> Iterator[Reply]:
        """A paged list's items, fetched as they are needed."""
        offset = 0
        while True:
            page = self._get(Page[item], path, offset=offset, limit=_PAGE, **query)  # type: ignore[valid-type]
            yield from page.items
            offset += len(page.items)
            if not page.items or offset >= page.total:
                return

    def _write[Reply: BaseModel](
        self, reply: type[Reply], path: str, body: Mapping[str, object], method: str = "POST"
    ) -> Reply:
        return self._parse(reply, self._send(method, path, {}, _JSON, content=to_json(body)))

    def _upload[Reply: BaseModel](
        self, reply: type[Reply], path: str, data: Data, reading: Reading, **query: object
    ) -> Reply:
        return self._parse(reply, self._send_table(path, data, reading, query))

    def _send_table(
        self,
        path: str,
        data: Data,
        reading: Reading,
        query: dict[str, object],
        stream: bool = False,
    ) -> httpx.Response:
        fields = {"options": to_json(reading)} if reading else {}
        with opened(data) as source:
            if isinstance(source.content, str):
                rows = f'{{"rows":{source.content}}}'
                return self._send("POST", path, query | fields, _JSON, stream, content=rows)
            # A part without a file name would be taken for a field.
            name = source.filename.encode(errors="replace").decode() or "Untitled table"
            files = {"file": (name, source.content, "application/octet-stream")}
            return self._send("POST", path, query, None, stream, data=fields, files=files)

    def _download(self, path: str, to: Target, **query: object) -> None:
        self._save(self._send("GET", path, query, stream=True), to)

    def _save(self, response: httpx.Response, to: Target) -> None:
        try:
            with closing(response), replacing(to) as file:
                file.writelines(response.iter_bytes())
        except httpx.RequestError:
            raise errors.UnavailableError("The download broke off. Ask for it again.") from None

    def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any],
        headers: Mapping[str, str] | None = None,
        stream: bool = False,
        **body: Any,
    ) -> httpx.Response:
        """A POST carries one key through all its tries, so the server acts on it once. PATCH and
        DELETE have no key, and are repeated only when they cannot have arrived."""
        headers = dict(headers or {})
        if method == "POST":
            headers["Idempotency-Key"] = secrets.token_urlsafe()
        query = {name: value for name, value in query.items() if value is not None}
        repeatable, deadline, tries = method in ("GET", "POST"), None, count()
        while True:
            try:
                request = self._http.build_request(
                    method, path, params=query, headers=headers, **body
                )
                response = self._http.send(request, stream=stream)
                self._has_answered = True
                if response.is_success:
                    return response
                failure = self._refusal(response)
                may_pass = repeatable and response.status_code in _TRANSIENT
            except (httpx.InvalidURL, UnicodeError) as error:
                raise errors.InvalidInputError(f"The request cannot be sent: {error}.") from None
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failure = NoServerError(
                    f"No server answers at {self.url} ({error}). Start one with `clustune serve`, "
                    "or set CLUSTUNE_URL to the address of yours."
                )
                # One that never answered is more likely absent than restarting.
                may_pass = self._has_answered
            except httpx.RequestError as error:
                failure = errors.UnavailableError(
                    f"The server at {self.url} did not finish its answer "
                    f"({str(error) or type(error).__name__}). Check that it is running."
                )
                may_pass = repeatable
            deadline = deadline or time.monotonic() + self._patience
            if not may_pass or (left := deadline - time.monotonic()) <= 0:
                raise failure
            time.sleep(min(0.1 * 2 ** min(next(tries), 5) * random.uniform(0.5, 1), left))

    def _refusal(self, response: httpx.Response) -> errors.ClustuneError:
        status = response.status_code
        other = errors.UnavailableError if status in _TRANSIENT else errors.ClustuneError
        try:
            problem = ProblemDetails.model_validate_json(response.read())
        except ValidationError:
            return other(
                f"{self.url} answered {status} {response.reason_phrase}, and not as Clustune "
                "does. Check the address, and any proxy on the way."
            )
        if problem.option:
            choices = tuple(problem.choices or ())
            return errors.AmbiguousInputError(problem.detail, problem.option, choices)
        hint = " This client takes it from CLUSTUNE_TOKEN." if status == 401 else ""
        return _ERRORS.get(status, other)(problem.detail + hint)

    def _parse[Reply: BaseModel](self, reply: type[Reply], response: httpx.Response) -> Reply:
        try:
            return reply.model_validate_json(response.content)
        except ValidationError as error:
            raise errors.ClustuneError(
                f"The answer from {self.url} is not one that this client can read. Check that "
                "it is a Clustune server, and of this version or a later one."
            ) from error


def _address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16:
            return address
    raise errors.InvalidInputError(
        f"{url!r} is not a server's address. Write it as in http://127.0.0.1:8000."
    )
