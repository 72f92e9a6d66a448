"""What the benchmarks share: the peers from npm, a scratch home for each tool, timed commands and a local server."""

from __future__ import annotations

import argparse
import contextlib
import functools
import json
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
RESULTS = ROOT / "target" / "bench"
MODULES = BENCH / "node_modules"
CACHE = os.environ.get("XDG_CACHE_HOME") or Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
# Where `browse model install` puts it for this user. A sandbox has another home, and would not find it.
MODEL = Path(os.environ.get("CAVEMAN_BROWSE_MODEL_DIR") or Path(CACHE, "caveman-browse/all-MiniLM-L6-v2")).absolute()

# Every tool's browser gets these, so that none of them can reach anything but the loopback server.
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
CLOSE = {"browse": ["close", "--all"], "agent-browser": ["close"], "playwright-cli": ["close"]}


class Failure(Exception):
    """A tool gave an error, or an output that lacks what it must show."""


class Timeout(Failure):
    """A command ran past its limit."""


@dataclass(frozen=True)
class Reply:
    code: int
    stdout: str
    stderr: str
    seconds: float


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/browse", help="the browse to measure")
    return parser


def names_from(known: Sequence[str]) -> Callable[[str], list[str]]:
    """An argument type for a list with commas."""

    def names(text: str) -> list[str]:
        if not set(text.split(",")) <= set(known):
            raise argparse.ArgumentTypeError(f"choose from {','.join(known)}")
        return text.split(",")

    return names


@functools.cache
def install_packages() -> None:
    lock, installed = BENCH / "package-lock.json", MODULES / ".installed-lock.json"
    if installed.is_file() and installed.read_bytes() == lock.read_bytes():
        return
    if not shutil.which("npm"):
        sys.exit("The benchmarks need Node.js 20 or later, with npm.")
    progress("Installing the peers and the tokenizer with npm.")
    subprocess.run(["npm", "ci", "--ignore-scripts", "--loglevel=error"], cwd=BENCH, stdout=sys.stderr, check=True)
    shutil.copy(lock, installed)


def count_tokens(texts: Sequence[str]) -> list[int]:
    install_packages()
    command = ["node", str(BENCH / "count-tokens.mjs")]
    return list(json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True)))


def find_chrome() -> str:
    names = [os.environ.get("CAVEMAN_BROWSE_CHROME", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None) or sys.exit("Set CAVEMAN_BROWSE_CHROME to a Chrome.")


def find_programs(browse: Path) -> dict[str, Path]:
    if not browse.is_file():
        sys.exit(f"There is no {browse}; run `cargo build --release`, or give --bin.")
    return {"browse": browse.resolve(), **find_peers()}


def find_peers() -> dict[str, Path]:
    install_packages()
    # A global install runs this binary directly too; its Node.js launcher would add to every command's time.
    processor = "x64" if platform.machine() == "x86_64" else "arm64"
    native = MODULES / f"agent-browser/bin/agent-browser-{sys.platform}-{processor}"
    native.chmod(0o755)
    return {"agent-browser": native, "playwright-cli": MODULES / ".bin/playwright-cli"}


def describe_setup(browse: Path) -> str:
    def version(program: str) -> str:
        return " ".join(
            subprocess.check_output([program, "--version"], stderr=subprocess.DEVNULL, text=True).split()[:3]
        )

    pinned = json.loads((BENCH / "package.json").read_text())["devDependencies"]
    return (
        f"{version(str(browse.resolve()))}, agent-browser {pinned['agent-browser']}, "
        f"playwright-cli {pinned['@playwright/cli']}, {version(find_chrome()).removesuffix(' built')}; "
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    )


class Sandbox:
    """A home, a working folder and an environment for one tool, which is on its PATH under its usual name."""

    def __init__(self, tool: str, program: Path | None, limit: float, home: Path | None = None) -> None:
        """Give the `home` of an earlier sandbox to go on with it."""
        self.tool, self.program, self.limit = tool, program, limit
        # A short path, since sockets are made under it.
        self.home = home or Path(tempfile.mkdtemp(prefix="bench.", dir="/tmp"))
        self.chrome = self.home / "bin" / "chrome"
        if not home:
            self.add_programs()
        milliseconds = str(int(limit * 1000))
        self.environment = {
            "PATH": f"{self.home / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "TMPDIR": str(self.home),
            "LANG": "C.UTF-8",
            "CAVEMAN_HOME": str(self.home / "caveman"),
            "CAVEMAN_BROWSE_CHROME": str(self.chrome),
            "CAVEMAN_BROWSE_MODEL_DIR": str(MODEL),
            "AGENT_BROWSER_EXECUTABLE_PATH": str(self.chrome),
            "AGENT_BROWSER_DEFAULT_TIMEOUT": milliseconds,
            "AGENT_BROWSER_NO_VERSION_CHECK": "1",
            "PLAYWRIGHT_MCP_BROWSER": "chromium",
            "PLAYWRIGHT_MCP_EXECUTABLE_PATH": str(self.chrome),
            "PLAYWRIGHT_MCP_TIMEOUT_ACTION": milliseconds,
            "PLAYWRIGHT_MCP_TIMEOUT_NAVIGATION": milliseconds,
            "NO_UPDATE_NOTIFIER": "1",
            "DO_NOT_TRACK": "1",
        }

    def add_programs(self) -> None:
        (self.home / "bin").mkdir()
        if self.program:
            (self.home / "bin" / self.tool).symlink_to(self.program)
        flags = OFFLINE_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        self.chrome.write_text(f'#!/bin/sh\nexec {shlex.join([find_chrome(), *flags])} "$@"\n')
        self.chrome.chmod(0o755)

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def execute(self, command: Sequence[str], stdin: str = "", limit: float | None = None) -> Reply:
        """Times a process from its start to its exit."""
        limit = limit or self.limit
        # Files, not pipes: a daemon that inherits a pipe would keep us reading.
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            source.write(stdin.encode())
            source.seek(0)
            # A timer ends the process, because `wait(timeout)` polls and would round times up by as much as 50 ms.
            timer = threading.Timer(limit, lambda: process.kill())
            timer.start()
            try:
                started = time.perf_counter()
                process = subprocess.Popen(
                    command, cwd=self.home, env=self.environment, stdin=source, stdout=out, stderr=err
                )
                code = process.wait()
                seconds = time.perf_counter() - started
            finally:
                timer.cancel()
            if seconds >= limit:
                raise Timeout(f"ran past {limit:g} s")
            out.seek(0)
            err.seek(0)
            return Reply(code, out.read().decode(errors="replace"), err.read().decode(errors="replace"), seconds)

    def run(self, *words: str, stdin: str = "") -> Reply:
        """Runs the tool, which must succeed."""
        reply = self.execute([str(self.program), *words], stdin)
        if reply.code:
            said = " ".join((reply.stderr or reply.stdout).split())[:200]
            raise Failure(f"`{words[0]}` exited {reply.code} after {reply.seconds:.1f} s: {said}")
        return reply

    def processes(self) -> list[int]:
        """What was started here and still runs: it has this home in its environment or its arguments."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if bytes(self.home) in (folder / "cmdline").read_bytes() + (folder / "environ").read_bytes():
                    found.append(int(folder.name))
        return found

    def close(self) -> None:
        if self.program and self.tool in CLOSE:
            with contextlib.suppress(Timeout):
                self.execute([str(self.program), *CLOSE[self.tool]], limit=20)
        deadline = time.monotonic() + 5
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.05)
        for pid in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        shutil.rmtree(self.home, ignore_errors=True)


class Pages(SimpleHTTPRequestHandler):
    """Serves a folder."""

    def __init__(self, *connection: Any, folder: Path = ROOT / "tests/pages") -> None:
        super().__init__(*connection, directory=str(folder))

    def do_GET(self) -> None:
        if self.path == "/favicon.ico":
            self.send_response(204)
            self.end_headers()
        else:
            super().do_GET()

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextlib.contextmanager
def serve(handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    """Gives the address of a server on a free loopback port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
