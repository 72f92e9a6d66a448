"""Measures how the time and the memory of `extract --where` and `run --csv` grow with the rows, and prints Markdown."""

from __future__ import annotations

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from bench import harness
from bench.harness import Failure, Sandbox

FORM = "<h1>New guest</h1><form action=/saved><label>Name <input name=name></label> <button>Save</button></form>"
LIMIT_SECONDS = 900


class Site(harness.Pages):
    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if address.path == "/table":
            rows = (
                f"<tr><td>ORD-{n}<td>{'Paid' if n % 2 else 'Open'}<td>EUR {n:,}.50" for n in range(int(address.query))
            )
            page = f"<table><tr><th>Order<th>Status<th>Total{''.join(rows)}</table>"
        else:
            page = "<h1>Saved</h1>" if address.path == "/saved" else FORM
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page.encode())


def extract(browse: Sandbox, site: str, rows: int) -> None:
    conditions = "extract --where Status=Paid --where 'Total>100'"
    lines = browse.run("run", f"{site}/table?{rows}", conditions, "--timeout", "5m").stdout.splitlines()
    if len(lines) != 1 + (rows - 100) // 2:
        raise Failure(f"{len(lines) - 1} of {rows} rows fitted")


def job(browse: Sandbox, site: str, rows: int) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as sheet:
        sheet.write("Name\n" + "".join(f"Guest {n}\n" for n in range(rows)))
        sheet.flush()
        results = browse.run("run", site, "fill Name $Name", "click Save", "expect Saved", "--csv", sheet.name).stdout
    if results.count(": done") != rows:
        raise Failure(f"not all {rows} rows were done")


def daemon_peak_megabytes(browse: Sandbox) -> float:
    statuses = [Path(f"/proc/{pid}/status").read_text() for pid in browse.processes()]
    daemons = [status for status in statuses if status.startswith("Name:\tbrowsed")]
    return max(int(status.split("VmHWM:")[1].split()[0]) for status in daemons) / 1024


def measure(program: Path, site: str, task: Callable[[Sandbox, str, int], None], rows: int, runs: int) -> list[str]:
    with Sandbox("browse", program, LIMIT_SECONDS) as browse:
        browse.run(site)
        seconds = []
        for _ in range(runs):
            started = time.monotonic()
            task(browse, site, rows)
            seconds.append(time.monotonic() - started)
        median = statistics.median(seconds)
        return [f"{rows:,}", f"{median:.2f}", f"{1000 * median / rows:.2f}", f"{daemon_peak_megabytes(browse):.0f}"]


def main() -> None:
    program = harness.arguments(__doc__).parse_args().bin
    table = []
    with harness.serve(Site) as site:
        for rows in (200, 2000, 20000):
            table.append(["open, and `extract --where`", *measure(program, site, extract, rows, 3)])
        for rows in (10, 100, 1000):
            table.append(["`run --csv`, four steps a row", *measure(program, site, job, rows, 1)])
    print(harness.markdown_table(["command", "rows", "seconds", "ms a row", "the daemon's peak, MB"], table))


if __name__ == "__main__":
    main()
