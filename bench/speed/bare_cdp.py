"""The floor: the least that a client must do to get a page's accessibility tree out of Chrome."""

from __future__ import annotations

import json
import re
import socket
import struct
import subprocess
import time
from typing import Any

from bench.harness import Failure, Sandbox, Timeout

# Those of browse's own flags (crates/cdp/src/flags.rs) that bear on the time to start, lay out and read a page.
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--window-size=1280,887",
    "--no-startup-window",
    "--no-first-run",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-field-trial-config",
    "--disable-breakpad",
    "--disable-hang-monitor",
    "--disable-back-forward-cache",
    "--disable-renderer-backgrounding",
    "--password-store=basic",
    "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "WebUIOmniboxPopup,WebUIReloadButton,MediaRouter,OptimizationHints,PaintHolding,Translate",
    "--remote-debugging-port=0",
]


class BareClient:
    """Launches a Chrome, and speaks to one tab over a websocket."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.calls = 0
        self.loaded = False
        self.session: dict[str, str] = {}
        self.socket = socket.socket()
        self.socket.settimeout(sandbox.limit)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self.sandbox = sandbox
        self.chrome = subprocess.Popen(
            [str(sandbox.chrome), *FLAGS, f"--user-data-dir={sandbox.home / 'profile'}"],
            env=sandbox.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def connect(self) -> None:
        announcement = self.sandbox.home / "profile/DevToolsActivePort"
        deadline = time.monotonic() + self.sandbox.limit
        while not (announcement.is_file() and len(words := announcement.read_text().split()) == 2):
            if time.monotonic() > deadline or self.chrome.poll() is not None:
                raise Failure("Chrome did not start")
            time.sleep(0.002)
        self.socket.connect(("127.0.0.1", int(words[0])))
        self.socket.sendall(
            f"GET {words[1]} HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        while self.stream.readline().strip():
            pass
        target = json.loads(self.call("Target.createTarget", url="about:blank"))["result"]
        self.session = json.loads(self.call("Target.attachToTarget", flatten=True, **target))["result"]
        self.call("Page.enable")

    def call(self, method: str, **params: Any) -> bytes:
        """The reply's bytes, unparsed."""
        self.calls += 1
        payload = json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode()
        length = bytes([0x80 | len(payload)]) if len(payload) < 126 else struct.pack("!BH", 0xFE, len(payload))
        # A mask of zeros leaves the payload as it is.
        self.socket.sendall(b"\x81" + length + bytes(4) + payload)
        while not (reply := re.match(rb'\{"id":(\d+),"(\w+)', message := self.receive())):
            pass
        if int(reply[1]) != self.calls or reply[2] == b"error":
            raise Failure(f"{method}: {message[:200]!r}")
        return message

    def navigate(self, url: str) -> None:
        self.loaded = False
        self.call("Page.navigate", url=url)
        while not self.loaded:
            self.receive()

    def receive(self) -> bytes:
        frames, last = [], False
        while not last:
            first, length = self.read(2)
            if length >= 126:
                length = int.from_bytes(self.read(2 if length == 126 else 8), "big")
            frames.append(self.read(length))
            last = first >= 0x80
        message = b"".join(frames)
        self.loaded |= message.startswith(b'{"method":"Page.loadEventFired"')
        return message

    def read(self, length: int) -> bytes:
        try:
            data = self.stream.read(length)
        except TimeoutError:
            raise Timeout(f"ran past {self.sandbox.limit:g} s") from None
        if len(data) < length:
            raise Failure("Chrome closed the connection")
        return data

    def close(self) -> None:
        self.stream.close()
        self.socket.close()
        self.chrome.terminate()
        try:
            self.chrome.wait(10)
        except subprocess.TimeoutExpired:
            self.chrome.kill()
            self.chrome.wait()
