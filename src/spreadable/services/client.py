"""The HTTP client for all services. It returns a whole reply, or raises an error that says why not."""

import json
import re
import ssl
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, closing
from functools import partial
from threading import Event, Thread
from typing import Any, TypeVar

import httpx
import truststore
from tenacity import Retrying, retry_if_exception, stop_after_attempt, stop_before_delay, wait_chain, wait_fixed

from spreadable import __version__
from spreadable.errors import ServiceError
from spreadable.services import LATER, MOVED, unusable
from spreadable.services.service_settings import Http

T = TypeVar("T")
Query = Mapping[str, str | int]

PARALLEL = 4
"""How many requests one service is sent at a time."""

CANCELLED = "It was cancelled."

_GLANCE_S = 0.05
_SLOWEST = 50_000
"""The slowest download that is waited for, in bytes a second."""
_BUSY = {408, 429, *range(500, 600)}
_REDIRECTS = 3
_LONGEST_COMPLAINT = 20_000
"""A reply of more bytes than this is not searched for an error."""
_QUOTED = 200


class NoAnswerError(ServiceError):
    """The connection failed, or the reply did not come in time."""


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start `work` on a daemon thread, and return its future."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


class Client(AbstractContextManager["Client"]):
    """An HTTP client that retries, which threads may share.

    `busy` adds to the statuses worth another try. Setting `cancel` ends every request with an error, as closing does.
    """

    def __init__(self, settings: Http, busy: Collection[int] = (), cancel: Event | None = None) -> None:
        agent = f"spreadable/{__version__} ({settings.contact or 'Wisconsin manure rules'})"
        self._settings, self._busy, self._cancel = settings, {*_BUSY, *busy}, cancel or Event()
        system_certificates = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # An office may have added its own.
        self._http = httpx.Client(headers={"User-Agent": agent}, timeout=settings.timeout_s, verify=system_certificates)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def get(self, address: str, query: Query | None = None, headers: Mapping[str, str] | None = None) -> bytes:
        return self._retried(address, self._http.build_request("GET", address, params=query, headers=headers))

    def post(self, address: str, form: Query) -> bytes:
        return self._retried(address, self._http.build_request("POST", address, data=form))

    def _retried(self, address: str, request: httpx.Request) -> bytes:
        waits, patience = self._settings.retry_waits_s, self._settings.patience_s
        retrying = Retrying(
            retry=retry_if_exception(self._may_pass),
            wait=wait_chain(*map(wait_fixed, waits or [0])),
            stop=stop_after_attempt(1 + len(waits)) | stop_before_delay(patience),
            sleep=self._pause,
            reraise=True,
        )
        return retrying(self._once, address, request, time.monotonic() + patience)

    def _pause(self, seconds: float) -> None:
        self._cancel.wait(seconds)

    def _may_pass(self, error: BaseException) -> bool:
        return isinstance(error, NoAnswerError) or (isinstance(error, ServiceError) and error.status in self._busy)

    def _once(self, address: str, request: httpx.Request, due: float) -> bytes:
        try:
            status, body = self._watched(address, request, due)
        except httpx.TimeoutException:
            seconds = min(self._settings.timeout_s, self._settings.patience_s)
            raise NoAnswerError(f"{address} gave no answer in {seconds:g} s, or was too slow. {LATER}") from None
        except httpx.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                cure = "Check the computer's date. If your office inspects traffic, have its certificate installed."
                raise unusable(address, "showed a certificate that this computer does not trust", cure) from None
            cure = "Check the internet connection, and try again."
            raise NoAnswerError(f"{address} could not be reached, or broke off: {_brief(error)}. {cure}") from None
        inner = _error_within(body)
        if status == httpx.codes.OK and not inner:
            return body
        status, words = inner or (status, _words(body))
        cure = LATER if status in self._busy else MOVED
        raise unusable(address, f"answered with error {status}{words and f': {words}'}", cure, status=status)

    def _watched(self, address: str, request: httpx.Request, due: float) -> tuple[int, bytes]:
        """Return a reply's status and body, or time out. Each byte received extends the deadline `due`.

        httpx's timeout covers single reads and no DNS lookup, so the request runs in a thread that is timed here.
        """
        body, last = bytearray(), time.monotonic() + self._settings.timeout_s
        self._require_wanted()
        exchange = in_background(partial(self._exchange, address, request, body))
        while not wait([exchange], _GLANCE_S).done:
            self._require_wanted()
            if time.monotonic() > min(last, due + len(body) / _SLOWEST):
                raise httpx.ReadTimeout("")
        return exchange.result(), bytes(body)

    def _require_wanted(self) -> None:
        if self._cancel.is_set() or self._http.is_closed:
            raise ServiceError(CANCELLED)

    def _exchange(self, address: str, request: httpx.Request, body: bytearray) -> int:
        """Fill `body` with the reply, and return its status."""
        server, most = _server(request.url), self._settings.largest_mb
        for _ in range(1 + _REDIRECTS):
            with closing(self._http.send(request, stream=True)) as response:
                if not response.next_request:
                    for chunk in response.iter_bytes():
                        body += chunk
                        if len(body) > most * 1e6:
                            cure = "If that is to be expected, raise http.largest_mb."
                            raise unusable(address, f"sent over {most:g} MB", cure)
                    return response.status_code
            request = response.next_request
            if _server(request.url) != server:
                raise unusable(address, f"points to another server, {_server(request.url)}, which was not asked")
        raise unusable(address, "redirects without end")


def as_object(address: str, body: bytes) -> dict[str, Any]:
    """Return a reply as a JSON object, or raise an error that quotes what came instead, such as a sign-in page."""
    if (found := _parsed(body)) is None:
        raise not_the_data(address, body)
    return found


def not_the_data(address: str, body: bytes) -> ServiceError:
    sent = f'"{words}"' if (words := _words(body)) else "nothing"
    return unusable(address, f"sent {sent} in place of its data", LATER)


def _parsed(body: bytes) -> dict[str, Any] | None:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _error_within(body: bytes) -> tuple[int, str] | None:
    """Return the code and words of an error described in a JSON reply, which may come with HTTP 200."""
    match _parsed(body) if len(body) <= _LONGEST_COMPLAINT else None:
        case {"error": {"code": int(code), **rest}}:
            details = rest.get("details")
            return code, _brief(rest.get("message"), *(details if isinstance(details, list) else ()))
        case {"status": int(code), "title": title, **rest} if code >= httpx.codes.BAD_REQUEST:
            return code, _brief(title, rest.get("detail"))
    return None


def _words(body: bytes) -> str:
    text = body[:_LONGEST_COMPLAINT].decode(errors="replace")
    return _brief(re.sub(r"(?is)<(style|script)\b.*?</\1>|<[^<>]*>", " ", text))


def _brief(*parts: object) -> str:
    """Return a server's message as one short line, without control characters."""
    text = ": ".join(str(part).rstrip(". ") for part in parts if part)
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split()).rstrip(".")
    return line if len(line) <= _QUOTED else f"{line[:_QUOTED]}…"


def _server(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"
