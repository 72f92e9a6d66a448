"""How each tool does the steps of the speed benchmark, and what its output must show."""

from __future__ import annotations

import json
import re
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Failure, Sandbox
from bench.speed.bare_cdp import BareClient

REDRAW = "redraw"


@dataclass(frozen=True)
class Page:
    url: str
    query: str  # The words of the focused view.
    shown: str  # What that view must hold.
    second_query: str
    second_shown: str
    button: str
    effect: str  # What a click on the button brings.


def rows_of(name: str) -> int:
    """A page is `checkout`, a table such as `200`, or an app that redraws its rows such as `redraw200`."""
    return 0 if name == "checkout" else int(name.removeprefix(REDRAW))


def page_at(site: str, name: str, visit: int) -> Page:
    """Each visit has its own address, so that no cache or store has met its tree before."""
    if name == "checkout":
        return Page(f"{site}/checkout.html?visit={visit}", "", "Save order", "Plan", "Plan", "Save order", "Saved")
    url = f"{site}/{REDRAW if name.startswith(REDRAW) else 'orders'}.html?rows={rows_of(name)}&visit={visit}"
    return Page(url, "ORD-0173", "EUR 193.00", "ORD-0042", "EUR 62.00", "Review ORD-0173", "reviewed")


def require(pattern: str, output: str) -> re.Match[str]:
    found = re.search(pattern, output, re.M)
    if not found:
        raise Failure(f"the output lacks `{pattern}`: {' '.join(output[:120].split())}")
    return found


class Driver(ABC):
    """Takes steps, and keeps the time of each command in `times`."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.times: list[float] = []
        self.button = ""

    def run(self, *words: str) -> str:
        reply = self.sandbox.run(*words)
        self.times.append(reply.seconds)
        return reply.stdout

    def start(self, page: Page) -> None:
        self.open(page)

    def eval(self, page: Page) -> None:
        require("^1$", self.run("eval", "1"))

    def clicks(self, page: Page) -> None:  # noqa: B027
        """Ten clicks in one command, which only browse is timed for."""

    def leave(self) -> None:
        self.run("open", "about:blank")

    def counters(self) -> dict[str, float]:
        """Running totals, of which a step is charged the difference."""
        return {}

    def close(self) -> None:
        self.sandbox.close()

    @abstractmethod
    def open(self, page: Page) -> None: ...
    @abstractmethod
    def query(self, page: Page) -> None: ...
    @abstractmethod
    def click(self, page: Page) -> None: ...


class Browse(Driver):
    def run(self, *words: str) -> str:
        return super().run(*words, "--timeout", f"{self.sandbox.limit:.0f}s")

    def open(self, page: Page) -> None:
        view = self.run(page.url, *page.query.split())
        require(page.shown, view)
        self.button = require(rf'\[(\d+)\] button "{page.button}"', view)[1]

    def query(self, page: Page) -> None:
        require(page.second_shown, self.run("snapshot", page.second_query))

    def click(self, page: Page) -> None:
        require(rf"(?s)\Achanged.*{page.effect}", self.run("click", self.button))

    def clicks(self, page: Page) -> None:
        script = "".join(f"click 'Review ORD-{row:04d}'\n" for row in range(21, 31))
        reply = self.sandbox.run("run", "--timeout", f"{self.sandbox.limit:.0f}s", stdin=script)
        self.times.append(reply.seconds)
        require(r"reviewed.*ORD-0030", reply.stdout)

    def counters(self) -> dict[str, float]:
        status = json.loads(self.sandbox.run("status", "--json").stdout)
        if not status["running"]:
            return {"cdp_calls": 0, "cpu_seconds": 0}
        # Linux's id for the CPU clock of another process, which is finer than the ticks in /proc.
        return {"cdp_calls": status["cdp_calls"], "cpu_seconds": time.clock_gettime(~status["pid"] << 3 | 2)}

    def memory(self) -> dict[str, float]:
        """The daemon's resident megabytes, now and at their highest."""
        status = json.loads(self.sandbox.run("status", "--json").stdout)
        facts = Path(f"/proc/{status.get('pid')}/status").read_text()
        fields = {"now": "VmRSS", "peak": "VmHWM"}
        return {name: int(require(rf"{field}:\s*(\d+)", facts)[1]) * 1024 / 1e6 for name, field in fields.items()}


class AgentBrowser(Driver):
    def open(self, page: Page) -> None:
        self.run("open", page.url)
        view = self.run("snapshot")
        require(page.shown, view)
        self.button = "@" + require(rf'button "{page.button}" \[ref=(\w+)', view)[1]

    def query(self, page: Page) -> None:
        require(page.second_shown, self.run("snapshot"))

    def click(self, page: Page) -> None:
        self.run("click", self.button)
        require(page.effect, self.run("snapshot"))


class PlaywrightCli(Driver):
    def snapshot_after(self, *words: str) -> str:
        """The snapshot that a command saves. Reading the file is not timed."""
        link = require(r"\[Snapshot\]\((.+)\)", self.run(*words))
        return (self.sandbox.home / link[1]).read_text()

    def start(self, page: Page) -> None:
        require(page.shown, self.snapshot_after("open", page.url))

    def open(self, page: Page) -> None:
        view = self.snapshot_after("goto", page.url)
        require(page.shown, view)
        self.button = require(rf'button "{page.button}" \[ref=(\w+)', view)[1]

    def query(self, page: Page) -> None:
        require(page.second_shown, self.run("find", page.second_query))

    def click(self, page: Page) -> None:
        require(page.effect, self.snapshot_after("click", self.button))

    def leave(self) -> None:
        self.run("goto", "about:blank")


class Floor(Driver):
    """Runs in this process, so it pays for no process start. It only reads trees."""

    client: BareClient | None = None

    def read_tree(self, url: str | None, shown: str) -> None:
        started = time.perf_counter()
        if not self.client:
            self.client = BareClient(self.sandbox)
            self.client.connect()
        if url:
            self.client.navigate(url)
        tree = self.client.call("Accessibility.getFullAXTree")
        self.times.append(time.perf_counter() - started)
        if shown.encode() not in tree:
            raise Failure(f"the tree lacks `{shown}`")

    def open(self, page: Page) -> None:
        self.read_tree(page.url, page.shown)

    def query(self, page: Page) -> None:
        self.read_tree(None, page.second_shown)

    def click(self, page: Page) -> None:
        pass

    def eval(self, page: Page) -> None:
        pass

    def leave(self) -> None:
        self.read_tree("about:blank", "")

    def close(self) -> None:
        if self.client:
            self.client.close()
        super().close()


DRIVERS: dict[str, type[Driver]] = {
    "browse": Browse,
    "agent-browser": AgentBrowser,
    "playwright-cli": PlaywrightCli,
    "floor": Floor,
}
