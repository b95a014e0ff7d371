"""Who may reach the app: its own pages on this computer, or else whoever has the token."""

import ipaddress
import secrets
import socket
from collections.abc import Iterable
from typing import Self

import ifaddr
from msgspec import Struct
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_POLICY = (
    "default-src 'self' blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'; base-uri 'none'; img-src 'self' data: blob:"
)
_HEADERS = {"Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}


class Access(Struct, frozen=True):
    """Where the app is reached."""

    host: str
    port: int
    token: str = ""
    """The access token, which is empty on loopback."""

    @classmethod
    def to(cls, host: str, port: int) -> Self:
        address = _address(host)
        if host == "localhost" or (address and address.is_loopback):
            return cls(host, port)
        return cls(_own_address() if address and address.is_unspecified else host, port, secrets.token_urlsafe(18))

    @property
    def link(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}/" + f"?token={self.token}" * bool(self.token)

    def knows(self, name: str) -> bool:
        """Whether to accept `name` as a request's Host header. Other names are refused, against DNS rebinding."""
        address = _address(name)
        if self.token:
            return bool(address) or name.removesuffix(".local") in (
                "localhost",
                self.host,
                socket.gethostname().lower(),
            )
        return name == "localhost" or bool(address and address.is_loopback)


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _own_address() -> str:
    addresses = (
        ipaddress.ip_address(str(each.ip)) for adapter in ifaddr.get_adapters() for each in adapter.ips if each.is_IPv4
    )
    return str(next((each for each in addresses if not (each.is_loopback or each.is_link_local)), LOOPBACK))


class Guard:
    """Refuses each request or socket that is foreign, lacks the token or is too large, and passes on the rest."""

    LARGEST = 2_000_000
    LARGEST_UPLOAD = 200_000_000

    def __init__(self, app: ASGIApp, access: Access, image_servers: Iterable[str] = ()) -> None:
        """A page may load nothing from elsewhere but pictures from `image_servers`."""
        self._headers = _HEADERS | {"Content-Security-Policy": " ".join([_POLICY, *image_servers])}
        self._app, self._access, self._cookie = app, access, f"spreadable-{access.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        is_upload = scope["path"].startswith("/_nicegui/client/")
        room = self.LARGEST_UPLOAD if is_upload else self.LARGEST
        too_large = f"The request is over the limit of {room:,} bytes."

        async def capped() -> Message:
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room < 0:
                raise HTTPException(413, too_large)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        answer = self._refusal_or_welcome(request)
        if not answer and int(request.headers.get("content-length", 0)) > room:
            answer = _refusal(413, too_large)
        if answer and scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await (answer or self._app)(scope, capped, with_headers)

    def _refusal_or_welcome(self, request: HTTPConnection) -> Response | None:
        """Return the answer to a request that does not reach the app, or None to let it through."""
        headers, is_api = request.headers, request.scope["path"].startswith("/api/")
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not self._access.knows(name):
            return _refusal(403, "The Host header is not this computer's. Use the link that Spreadable gave.")
        is_visit = headers.get("sec-fetch-dest") == "document" and not is_api
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit
        if from_elsewhere or headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return _refusal(403, "The request's Origin is another site.")
        if not self._access.token or self._is_token(request.cookies.get(self._cookie)):
            return None
        if self._is_token(headers.get("authorization", "").removeprefix("Bearer ")):
            return None
        if not self._is_token(request.query_params.get("token")):
            return _refusal(401, "The token is missing or wrong. Use the link or the QR code that Spreadable gave.")
        if is_api or request.scope["path"] != "/":
            return None
        welcome = RedirectResponse(f"/?{request.url.remove_query_params('token').query}".rstrip("?"), 303)
        welcome.set_cookie(self._cookie, self._access.token, httponly=True)
        return welcome

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._access.token.encode())


def _refusal(status: int, why: str) -> Response:
    return JSONResponse({"detail": why}, status)
