"""Speaks HTTP to one coordinator, and tells the failures that may pass from those that stay."""

import json
import ssl
import time
import weakref
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import IO, Any

import httpx

from ._errors import BusyError, ServerError, UnreachableError, error_for
from ._patience import Interruption, Patience
from ._upload import Upload

Json = dict[str, Any]

# JSON Lines bring a space every 15 seconds, so a longer silence is a dead connection.
STREAM_TIMEOUT = httpx.Timeout(60, connect=10)
# Other replies have no such sign of life.
TIMEOUT = httpx.Timeout(600, connect=10)
# A body that went silent, a coordinator that is shutting down, or a proxy that has lost it.
PASSING_STATUSES = (408, 502, 503, 504)


class Connection:
    def __init__(
        self, server: str, token: str | None, tls_ca: str | PathLike[str] | None, patience: float
    ) -> None:
        url = httpx.URL(server if "://" in server else f"http://{server}")
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise ValueError("server: expected http://HOST:PORT or https://HOST:PORT")
        token = (token or "").strip()
        # The HTTP library's own complaint would quote the token.
        if not (token.isascii() and token.isprintable()):
            raise ValueError("token: expected printable ASCII")
        self.server = str(url).rstrip("/")
        self._patience = patience
        self._has_answered = False
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            verify=ssl.create_default_context(cafile=tls_ca),
            follow_redirects=False,
            limits=httpx.Limits(max_connections=None),
            # A proxy from the environment would take these names for itself.
            trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),
        )
        # A client that is made for one call is never closed.
        weakref.finalize(self, self._http.close)

    def close(self) -> None:
        self._http.close()

    def patience(self) -> Patience:
        return Patience(self._patience)

    def call(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Json | Upload | None = None,
    ) -> Json:
        """The reply to a request that is safe to repeat."""

        def attempt() -> Json:
            with self.open(method, path, query, body) as response:
                return self._parse(response.read())

        return self.patience().repeat(attempt)

    def download(
        self, file: IO[bytes], path: str, query: Mapping[str, Any], body: Upload | None = None
    ) -> httpx.Headers:
        """Fills `file` with a whole reply, beginning again if that breaks off."""

        def attempt() -> httpx.Headers:
            file.seek(0)
            file.truncate()
            with self.open("POST" if body else "GET", path, query, body) as response:
                if response.headers.get("Content-Type") == "application/x-ndjson":
                    # A failure shows only in the last line.
                    for line, _ in self._split(response):
                        file.write(line + b"\n")
                else:
                    file.writelines(response.iter_bytes())
                return response.headers

        headers = self.patience().repeat(attempt)
        file.seek(0)
        return headers

    def lines(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Json | Upload | None = None,
    ) -> Generator[Json, None, None]:
        """One attempt at a reply in JSON Lines. Only the caller knows how to go on after it."""
        with self.open(method, path, query, body, STREAM_TIMEOUT) as response:
            for _, value in self._split(response):
                yield value

    def ended_early(self) -> Interruption:
        return Interruption(UnreachableError(f"{self.server}: the reply ended early"))

    @contextmanager
    def open(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None,
        body: Json | Upload | None,
        timeout: httpx.Timeout = TIMEOUT,
    ) -> Iterator[httpx.Response]:
        sent: dict[str, Any] = {"json": body}
        if isinstance(body, Upload):
            sent = {"content": body.chunks(), "headers": {"Content-Length": str(body.size)}}
        started = time.monotonic()
        try:
            with self._http.stream(method, path, params=query, timeout=timeout, **sent) as response:
                self._has_answered = True
                if not response.is_success:
                    raise self._refusal(response, time.monotonic() - started)
                yield response
        except httpx.RequestError as cause:
            error = UnreachableError(f"{self.server}: {str(cause) or type(cause).__name__}")
            # An address that has never answered is more likely wrong than restarting.
            if not self._has_answered or "CERTIFICATE_VERIFY_FAILED" in str(cause):
                raise error from cause
            wasted = 0.0
            if isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout):
                wasted = time.monotonic() - started
            elif isinstance(cause, httpx.TimeoutException):
                wasted = timeout.read or 0
            raise Interruption(error, wasted=wasted) from cause

    def _refusal(self, response: httpx.Response, wasted: float) -> Exception:
        status = response.status_code
        try:
            message = str(json.loads(response.read())["error"])
        except (ValueError, KeyError, TypeError):
            message = f"{self.server} answered {status} {response.reason_phrase}"
        if response.is_redirect:
            target = response.headers.get("Location")
            return ServerError(f"{self.server} redirects to {target}, which is not followed")
        if status == 429:
            seconds = response.headers.get("Retry-After", "")
            retry_after = int(seconds) if seconds.isdecimal() else 0
            return Interruption(BusyError(message), retry_after=retry_after)
        if status in PASSING_STATUSES:
            return Interruption(UnreachableError(message), wasted=wasted)
        return error_for(status, message)

    def _split(self, response: httpx.Response) -> Iterator[tuple[bytes, Json]]:
        # The library's own lines also end at U+2028 and the like, which a player's name may hold.
        rest = b""
        for chunk in response.iter_bytes():
            *lines, rest = (rest + chunk).split(b"\n")
            for line in filter(None, map(bytes.strip, lines)):
                value = self._parse(line)
                if value.keys() == {"error"}:
                    raise failure(value["error"])
                yield line, value
        if rest.strip():
            raise self.ended_early()

    def _parse(self, text: bytes) -> Json:
        try:
            value = json.loads(text)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise ServerError(f"{self.server} does not answer like a coordinator: {text[:80]!r}")
        return value


def failure(message: str) -> Exception:
    """An error within a reply has no status, so only its words say whether it will pass."""
    if "shutting down" in message:
        return Interruption(UnreachableError(message))
    return ServerError(message)
