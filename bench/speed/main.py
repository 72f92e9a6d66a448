"""Times browse, agent-browser, playwright-cli and a bare CDP client in alternation, and prints Markdown. Linux only."""

from __future__ import annotations

import argparse
import itertools
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from bench import harness
from bench.harness import Failure, Sandbox, Timeout, progress
from bench.speed.chart import chart
from bench.speed.report import Memory, Results, Sample, report
from bench.speed.tools import DRIVERS, Browse, Driver, Page, page_at, rows_of

SECONDS_TO_GIVE_BACK = 3


def wait_for_quiet(at_most: float) -> None:
    """Lets the last command's aftermath end, so that the next command is not charged for it."""

    def busy_seconds() -> float:
        user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
        return (user + nice + system) / os.sysconf("SC_CLK_TCK")

    deadline = time.monotonic() + at_most
    while time.monotonic() < deadline:
        before = busy_seconds()
        time.sleep(0.08)
        if busy_seconds() - before < 0.025:
            return


class Benchmark:
    def __init__(self, options: argparse.Namespace, site: str) -> None:
        self.tools: list[str] = options.tools
        self.limit: float = options.limit
        self.programs = harness.find_programs(options.bin)
        self.site = site
        self.visits = itertools.count()
        setup = f"{harness.describe_setup(options.bin)}, load average {os.getloadavg()[0]:.1f} at the start"
        self.results = Results(setup, [], {})

    def turns(self, rounds: int) -> Iterator[str]:
        """Each round starts with the next tool."""
        for number in range(rounds):
            first = number % len(self.tools)
            yield from self.tools[first:] + self.tools[:first]

    def driver(self, tool: str) -> Driver:
        return DRIVERS[tool](Sandbox(tool, self.programs.get(tool), self.limit))

    def page(self, name: str) -> Page:
        return page_at(self.site, name, next(self.visits))

    def measure(self, driver: Driver, step: str, name: str, page: Page) -> bool:
        """Records one step, and says whether it succeeded."""
        sample = Sample(driver.sandbox.tool, name, step)
        patience = 0.5 + rows_of(name) / 4000
        try:
            before = driver.counters()
            wait_for_quiet(patience)
            driver.times = sample.seconds
            getattr(driver, step)(page)
            driver.times = []
            if before:
                wait_for_quiet(patience)
                sample.counters = {key: total - before[key] for key, total in driver.counters().items()}
        except (Failure, OSError) as error:
            sample.outcome = "timed out" if isinstance(error, Timeout) else "failed"
            sample.error = str(error).replace(str(driver.sandbox.home), "~")
        if sample.seconds or sample.error:
            self.results.samples.append(sample)
            progress(f"{name:>8} {step:<5} {sample.tool:<14} {sample.error or f'{sum(sample.seconds) * 1000:.0f} ms'}")
        return not sample.error

    def cold(self, rounds: int) -> None:
        # The first start of a program also reads it from the disk, which is not what is compared.
        for number, tool in enumerate(self.turns(rounds + 1)):
            driver = self.driver(tool)
            try:
                if self.measure(driver, "start", "checkout", self.page("checkout")) and number < len(self.tools):
                    self.results.samples.pop()
            finally:
                driver.close()

    def warm(self, name: str, rounds: int) -> None:
        """Every page gets new daemons and browsers, so that the peak of memory is this page's."""
        drivers: dict[str, Driver] = {}
        memory = Memory()
        try:
            for tool in self.turns(rounds):
                fresh = tool not in drivers
                if fresh:
                    drivers[tool] = self.driver(tool)
                try:
                    healthy = self.turn(drivers[tool], name, fresh, memory)
                except (Failure, OSError) as error:
                    self.results.samples.append(Sample(tool, name, "set-up", outcome="failed", error=str(error)))
                    progress(f"{name:>8} set-up {tool}: {error}")
                    healthy = False
                if not healthy:
                    drivers.pop(tool).close()
            if isinstance(browse := drivers.get("browse"), Browse):
                time.sleep(SECONDS_TO_GIVE_BACK)
                memory.left = browse.memory()["now"]
                self.results.memory[name] = memory
        finally:
            for driver in drivers.values():
                driver.close()

    def turn(self, driver: Driver, name: str, fresh: bool, memory: Memory) -> bool:
        if fresh:
            driver.start(self.page("checkout"))
            driver.leave()
            if isinstance(driver, Browse):
                memory.before = driver.memory()["now"]
        page = self.page(name)
        steps = ["open", "query", "click"] + {"checkout": ["eval"], "200": ["clicks"], "2000": ["clicks"]}.get(name, [])
        if not all(self.measure(driver, step, name, page) for step in steps):
            return False
        if isinstance(driver, Browse):
            memory.peak = max(memory.peak, driver.memory()["peak"])
        driver.leave()
        return True


def plan(text: str) -> list[tuple[str, int]]:
    parts = [re.fullmatch(r"(start|checkout|(?:redraw)?(\d+)):([1-9]\d*)", part) for part in text.split(",")]
    if not all(part and int(part[2] or 200) >= 200 for part in parts):
        raise argparse.ArgumentTypeError("give PAGE:ROUNDS; PAGE is start, checkout, N or redrawN, with N from 200")
    return [(part[1], int(part[3])) for part in parts if part]


def main() -> int:
    parser = harness.arguments(__doc__)
    parser.add_argument(
        "--pages",
        type=plan,
        default="start:7,checkout:11,200:9,2000:15,20000:2,redraw200:9,redraw2000:3",
        help="each with its rounds: `start` (from nothing running), `checkout`, a number of rows, or `redraw` and one",
    )
    parser.add_argument("--tools", type=harness.names_from(list(DRIVERS)), default=",".join(DRIVERS), help="the tools")
    parser.add_argument("--limit", type=float, default=180, help="the seconds that one command may take")
    parser.add_argument("--results", type=Path, default=harness.RESULTS / "speed.json", help="where the samples go")
    parser.add_argument("--chart", type=Path, default=harness.RESULTS / "speed.svg", help="where the chart goes")
    parser.add_argument("--report-only", action="store_true", help="measure nothing; report from --results")
    options = parser.parse_args()

    if not options.report_only:
        with harness.serve(harness.Pages) as site:
            benchmark = Benchmark(options, site)
            for name, rounds in options.pages:
                if name == "start":
                    benchmark.cold(rounds)
                else:
                    benchmark.warm(name, rounds)
                benchmark.results.save(options.results)
    results = Results.load(options.results)
    options.chart.parent.mkdir(parents=True, exist_ok=True)
    options.chart.write_text(chart(results))
    print(report(results))
    progress(f"The samples are in {options.results}, and the chart in {options.chart}.")
    return int(any(sample.error for sample in results.samples if sample.tool == "browse"))


if __name__ == "__main__":
    sys.exit(main())
