"""Two endurance runs of the real binaries against a real browser, on Linux.

kills: SIGKILL goes to the daemon, the browser or a client at a random moment
while two sessions work. A command may fail, but only with a `cave_` error; the
next one must work; no uid may be given twice; and at the end every handle that
was printed must recover to the tree of its own page, with the bytes that it
had when it was printed.

load: sessions run mixed commands side by side, each on pages that name it.
No command may fail, hang or show another page, and the daemon's memory and
descriptors are sampled throughout.

Both end by checking that no process is left. The exit status is 1 on any fault.
"""

import argparse
import hashlib
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Optional

HANG_SECONDS = 120
HANDLE = re.compile(r"ccr_\w+")
BUTTON = re.compile(r'\[(\d+)\] button "Add"')
# Growth from the second quarter of the load to the last that still counts as flat.
FLAT_MEMORY = 1.10
PAGE = """<!doctype html><title>NAME</title><h1>NAME</h1><input aria-label="Note">
<button onclick="out.textContent = `NAME has ${++count}`">Add</button>
<p role="status" id="out"></p><script>count = 0</script>
<table><tr><th>Item<th>Owner ROWS</table>"""


class Pages(BaseHTTPRequestHandler):
    """Serves, at any path, a page that carries the path as its name."""

    def do_GET(self) -> None:
        rows = "".join(f"<tr><td>item{n}<td>NAME" for n in range(5))
        body = PAGE.replace("ROWS", rows).replace("NAME", self.path[1:]).encode()
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        return self.stdout.decode()


@dataclass
class Bench:
    """One temporary home, and the faults found in it."""

    program: Path
    home: str
    site: str
    faults: list[str] = field(default_factory=list)
    clients: set[subprocess.Popen[bytes]] = field(default_factory=set)

    def run(self, *arguments: str, session: str = "default") -> Result:
        env = {"CAVEMAN_HOME": self.home, "CAVEMAN_BROWSE_SESSION": session}
        client = subprocess.Popen(
            [self.program, *arguments],
            env=os.environ | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.clients.add(client)
        watchdog = threading.Timer(HANG_SECONDS, self.hung, (client, arguments))
        watchdog.start()
        stdout, stderr = client.communicate()
        watchdog.cancel()
        self.clients.discard(client)
        return Result(client.returncode, stdout, stderr.decode())

    def hung(self, client: subprocess.Popen[bytes], arguments: tuple[str, ...]) -> None:
        self.check(False, f"{arguments} hung")
        client.kill()

    def check(self, holds: bool, fault: str) -> None:
        if not holds:
            self.faults.append(fault)
            print(f"FAULT {fault[:600]}", file=sys.stderr)

    def pids(self) -> dict[str, int]:
        status = json.loads(self.run("status", "--json").stdout)
        return {"daemon": status["pid"], "browser": status["browsers"][0]["pid"]}

    def processes(self) -> list[int]:
        """Those that were started for this home."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                facts = [(process / name).read_bytes() for name in ("cmdline", "environ")]
                if any(self.home.encode() in fact for fact in facts):
                    found.append(int(process.name))
        return found


@contextmanager
def temporary_bench(program: Path) -> Iterator[Bench]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Pages)
    server.socket.listen(128)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="browse-soak-") as home:
        bench = Bench(program, home, f"http://127.0.0.1:{server.server_port}")
        try:
            yield bench
        finally:
            bench.run("close", "--all")
            left = bench.processes()
            bench.check(not left, f"processes left after close: {left}")
            print(f"processes left: {len(left)}\nfaults: {len(bench.faults)}")
            server.shutdown()


@dataclass
class Victim:
    """A session that keeps opening new pages while things are killed."""

    bench: Bench
    name: str
    pages: int = 0
    last_uid: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    # Each printed handle, with its page's name and the hash of its tree at the time.
    handles: dict[str, tuple[str, Optional[bytes]]] = field(default_factory=dict)

    def attempt(self, *arguments: str) -> Result:
        result = self.bench.run(*arguments, session=self.name)
        if result.status > 0:
            code = re.search(r"^cave_\w+", result.stderr, re.MULTILINE)
            self.bench.check(code is not None, f"{arguments} failed with {result}")
            self.errors[code[0] if code else "unclear"] += 1
        return result

    def visit(self) -> Result:
        """Opens a new page and clicks its button. Returns the last result."""
        self.pages += 1
        page = f"{self.name}x{self.pages}x"
        view = self.attempt(f"{self.bench.site}/{page}")
        for handle in HANDLE.findall(view.text):
            tree = self.bench.run("recover", handle)
            self.handles[handle] = (page, digest(tree) if tree.status == 0 else None)
        button = BUTTON.search(view.text)
        if view.status != 0 or button is None:
            self.bench.check(view.status != 0, f"{page} was shown as {view}")
            return view
        uid = int(button[1])
        self.bench.check(uid > self.last_uid, f"uid {uid} came after {self.last_uid}")
        self.last_uid = uid
        return self.attempt("click", str(uid))

    def work(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self.visit()

    def recovers(self, handle: str) -> bool:
        page, printed = self.handles[handle]
        tree = self.bench.run("recover", handle)
        exact = tree.status == 0 and printed in (None, digest(tree))
        return exact and page in tree.text and "nodes" in json.loads(tree.stdout)


def digest(tree: Result) -> bytes:
    return hashlib.sha256(tree.stdout).digest()


def kills(bench: Bench, count: int, chance: random.Random) -> None:
    victims = [Victim(bench, name) for name in ("a", "b")]
    killed: Counter[str] = Counter()
    pool = ThreadPoolExecutor(len(victims))

    def all_work() -> None:
        for result in pool.map(Victim.visit, victims):
            works = result.status == 0 and "has 1" in result.text
            bench.check(works, f"after {sum(killed.values())} kills: {result}")

    all_work()
    while sum(killed.values()) < count:
        pids, stop = bench.pids(), threading.Event()
        working = [pool.submit(victim.work, stop) for victim in victims]
        time.sleep(chance.uniform(0, 0.4))
        target = chance.choices(["daemon", "browser", "client"], [3, 1, 1])[0]
        stop.set()
        if target != "client":
            os.kill(pids[target], signal.SIGKILL)
            killed[target] += 1
        elif clients := list(bench.clients):
            chance.choice(clients).kill()
            killed[target] += 1
        for work in working:
            work.result()
        all_work()

    recovered = [victim.recovers(handle) for victim in victims for handle in victim.handles]
    bench.check(all(recovered), f"{recovered.count(False)} handles did not recover")
    bench.check(bench.run("store", "verify").status == 0, "the store does not verify")
    errors = sum((victim.errors for victim in victims), Counter[str]())
    print(f"kills: {sum(killed.values())} {dict(killed)}")
    print(f"commands that they failed: {dict(errors)}")
    print(f"handles recovered exactly: {sum(recovered)} of {len(recovered)}")


def work_session(bench: Bench, name: str, commands: int, seed: float, done: Callable[[float], None]) -> None:
    chance = random.Random(seed)
    page, count = "", 0
    kinds = {"open": 1, "click": 3, "fill": 2, "snapshot": 4, "query": 3, "eval": 5, "read": 1, "tabs": 1}
    for step in range(commands):
        kind = chance.choices(list(kinds), list(kinds.values()))[0] if step else "open"
        if kind == "open":
            page, count = f"{name}x{step}x", 0
        count += kind == "click"
        arguments, expected = {
            "open": ([f"{bench.site}/{page}"], page),
            "click": (["click", "Add"], f"{page} has {count}"),
            "fill": (["fill", "Note", f"note{step}"], "changed"),
            "snapshot": (["snapshot"], page),
            "query": (["snapshot", "item3"], page),
            "eval": (["eval", "`${document.title} ${count}.`"], f"{page} {count}."),
            "read": (["read"], page),
            "tabs": (["tabs"], page),
        }[kind]
        started = time.monotonic()
        result = bench.run(*arguments, session=name)
        done(time.monotonic() - started)
        pages_shown = set(re.findall(r"s\d+x\d+x", result.text))
        right = result.status == 0 and expected in result.text and pages_shown <= {page}
        bench.check(right, f"{name} {arguments} should show {expected!r}: {result}")


def footprint(pid: int) -> tuple[float, int]:
    """Resident mebibytes and open descriptors."""
    process = Path("/proc", str(pid))
    pages = int((process / "statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20, len(list((process / "fd").iterdir()))


def load(bench: Bench, sessions: int, commands: int, chance: random.Random) -> None:
    bench.run("eval", "1", session="s0")
    daemon = bench.pids()["daemon"]
    samples: list[tuple[float, float, int]] = []

    def done(seconds: float) -> None:
        samples.append((seconds, *footprint(daemon)))

    shares = [len(range(n, commands, sessions)) for n in range(sessions)]
    with ThreadPoolExecutor(sessions) as pool:
        for work in [
            pool.submit(work_session, bench, f"s{n}", shares[n], chance.random(), done) for n in range(sessions)
        ]:
            work.result()
    bench.check(bench.pids()["daemon"] == daemon, "the daemon was replaced")

    size = len(samples) // 4
    quarters = [samples[n * size : (n + 1) * size] for n in range(4)]
    memory = [statistics.median(sample[1] for sample in quarter) for quarter in quarters]
    descriptors = [max(sample[2] for sample in quarter) for quarter in quarters]
    bench.check(memory[3] <= memory[1] * FLAT_MEMORY, "the daemon's memory grew")
    # Each session may or may not have a client connected when a sample is taken.
    bench.check(descriptors[3] <= descriptors[1] + sessions, "the daemon's descriptors grew")
    seconds = sorted(sample[0] for sample in samples)
    print(f"commands: {len(samples)} in {sessions} sessions")
    print(f"seconds for one: median {statistics.median(seconds):.3f}, slowest {seconds[-1]:.3f}")
    print(f"daemon's MiB, median of each quarter: {[round(value, 1) for value in memory]}")
    print(f"daemon's descriptors, most in each quarter: {descriptors}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--browse", type=Path, default=Path(__file__).parent.parent / "target/release/browse")
    parser.add_argument("--kills", type=int, default=200, help="0 leaves that run out")
    parser.add_argument("--sessions", type=int, default=16)
    parser.add_argument("--commands", type=int, default=10_000, help="in all; 0 leaves that run out")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not options.browse.is_file():
        parser.error(f"{options.browse} is missing; run cargo build --release")
    if options.sessions < 1 or 0 < options.commands < 4 * options.sessions:
        parser.error("give at least one session, and four commands for each")

    chance = random.Random(options.seed)
    runs: list[tuple[int, Callable[[Bench], None]]] = [
        (options.kills, lambda bench: kills(bench, options.kills, chance)),
        (options.commands, lambda bench: load(bench, options.sessions, options.commands, chance)),
    ]
    faults = 0
    for run in (run for size, run in runs if size > 0):
        started = time.monotonic()
        with temporary_bench(options.browse.resolve()) as bench:
            run(bench)
        print(f"took {time.monotonic() - started:.0f} s\n")
        faults += len(bench.faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
