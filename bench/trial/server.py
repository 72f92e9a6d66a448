"""Servers that outlive the command that started them, on loopback only. Needs Linux's /proc."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import Failure

START_SECONDS = 120


def wait_until(ready: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(2)
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_time(pid: int) -> str | None:
    """When a living process began, which tells it from a later one with the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else fields[19]


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    started: str | None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def runs(self) -> bool:
        return self.started is not None and start_time(self.pid) == self.started

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        if self.runs():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, how)
        if not wait_until(lambda: not self.runs(), 60):
            raise Failure(f"Process {self.pid} does not end.")


def start_server(command: Sequence[str], port: int, log: Path, **options: Any) -> Server:
    if listens(port):
        raise Failure(f"Port {port} is in use.")
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True, **options
        )
    server = Server(port, process.pid, start_time(process.pid))
    if not wait_until(lambda: listens(port) or not server.runs(), START_SECONDS) or not server.runs():
        server.stop()
        raise Failure(f"`{' '.join(command)}` did not start: {log.read_text(errors='replace')[-600:]}")
    return server
