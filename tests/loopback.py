"""A made-up web server on this computer, which stands in for every public service.

The `server` fixture starts one and points SPREADABLE_SERVICES at it, with the default paths and no waits:

    server.on("/points/", {"properties": {"forecastGridData": f"{server.url}/gridpoints/GRB/78,31"}})
    server.on("/gridpoints/", Reply(b"busy", status=503), recorded_bytes)
    assert len(server.asked("/gridpoints/")) == 2

A route is a regular expression, searched for in the path, and the latest that matches wins. Its answers are given in
turn, and the last one ever after. An answer is a `Reply`, bytes, a dict to send as JSON, or a function from a `Request`
to one of those. Anything else gets 404.
"""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest


@dataclass(frozen=True)
class Request:
    path: str
    query: dict
    """From the address or the form."""
    headers: dict


@dataclass(frozen=True)
class Reply:
    body: bytes | dict = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    """A Content-Length over the body's makes a reply that breaks off."""
    delay: float = 0


class Loopback(ThreadingHTTPServer):
    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.closing = [], threading.Event()
        self._routes, self._lock = [], threading.Lock()

    def on(self, route, *answers):
        self._routes.insert(0, (route, list(answers)))

    def reset(self):
        self._routes, self.requests = [], []

    def asked(self, route=""):
        return [request for request in self.requests if re.search(route, request.path)]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            answers = next(
                (each for route, each in self._routes if re.search(route, request.path)), [Reply(status=404)]
            )
            answer = answers.pop(0) if len(answers) > 1 else answers[0]
            answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Reply) else Reply(answer)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, form = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = dict(parse_qsl(form or address.query, keep_blank_values=True))
        reply = self.server.answer(Request(unquote(address.path), query, dict(self.headers)))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.server.closing.wait(reply.delay)
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """While it lasts, every default address is a path on a new server, in this process and in those that it starts."""
    defaults = files("spreadable.services").joinpath("defaults.toml").read_text(encoding="utf-8")
    with Loopback() as server, pytest.MonkeyPatch.context() as patch:
        settings = re.sub(r"https?://[^/\"]+", server.url, defaults)
        settings = re.sub(r"retry_waits_s = \[.*?\]", "retry_waits_s = [0, 0]", settings)
        settings = re.sub(r"patience_s = \d+", "patience_s = 60", settings)  # A test may run on a busy machine.
        (folder / "loopback.toml").write_text(settings, encoding="utf-8")
        patch.setenv("SPREADABLE_SERVICES", str(folder / "loopback.toml"))
        patch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
