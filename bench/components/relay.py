"""Serves one task at `/`, and notes when its page says that it is done: `relay.py <site> <path> <port>`."""

from __future__ import annotations

import http.client
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

WITNESS = b"<script>addEventListener('componentbench:task-success',()=>navigator.sendBeacon('/solved'))</script>"


class Relay(BaseHTTPRequestHandler):
    is_solved = False

    def answer(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        Relay.is_solved |= self.path == "/solved"
        self.answer(204, {})

    def do_GET(self) -> None:
        if self.path == "/":
            return self.answer(302, {"Location": sys.argv[2]})
        if self.path == "/solved":
            return self.answer(200, {}, b"true" if Relay.is_solved else b"false")
        site = http.client.HTTPConnection(urlsplit(sys.argv[1]).netloc, timeout=60)
        site.request("GET", self.path)
        reply = site.getresponse()
        kind, body = reply.getheader("Content-Type", ""), reply.read()
        body = body.replace(b"</body>", WITNESS + b"</body>", 1) if kind.startswith("text/html") else body
        return self.answer(reply.status, {"Content-Type": kind}, body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[3])), Relay).serve_forever()
