"""The speed benchmark's samples, and their tables."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from math import isnan, nan
from pathlib import Path
from statistics import median

from bench.harness import markdown_table
from bench.speed.tools import DRIVERS, REDRAW, rows_of

STEPS = {
    "start": "first command",
    "open": "open and view",
    "query": "second query",
    "click": "click and verify",
    "clicks": "ten clicks in one command",
    "eval": "eval 1",
    "set-up": "opening or leaving, untimed",
}


@dataclass
class Sample:
    tool: str
    page: str
    step: str
    seconds: list[float] = field(default_factory=list)  # One for each command of the step.
    counters: dict[str, float] = field(default_factory=dict)
    outcome: str = "ok"
    error: str = ""


@dataclass
class Memory:
    """The daemon's resident megabytes."""

    before: float = 0
    peak: float = 0
    left: float = 0


@dataclass
class Results:
    """A figure that was not measured is NaN, and so is whatever is computed from it."""

    setup: str
    samples: list[Sample]
    memory: dict[str, Memory]

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> Results:
        saved = json.loads(path.read_text())
        memory = {page: Memory(**figures) for page, figures in saved["memory"].items()}
        return Results(saved["setup"], [Sample(**sample) for sample in saved["samples"]], memory)

    def tools(self) -> list[str]:
        return [tool for tool in DRIVERS if any(sample.tool == tool for sample in self.samples)]

    def work(self) -> list[tuple[str, str]]:
        """The steps and pages that have samples, by step."""
        pages = dict.fromkeys(sample.page for sample in self.samples)
        present = {(sample.step, sample.page) for sample in self.samples}
        return [(step, page) for step in STEPS for page in pages if (step, page) in present and step != "set-up"]

    def of(self, tool: str, step: str, page: str) -> list[Sample]:
        return [sample for sample in self.samples if (sample.tool, sample.step, sample.page) == (tool, step, page)]

    def times(self, tool: str, step: str, page: str, commands: int | None = None) -> list[float]:
        return [sum(sample.seconds[:commands]) * 1000 for sample in self.of(tool, step, page) if not sample.error]

    def median(self, tool: str, step: str, page: str, commands: int | None = None) -> float:
        return median(self.times(tool, step, page, commands) or [nan])

    def ratio(self, step: str, page: str, other: str = "agent-browser") -> float:
        return self.median("browse", step, page) / self.median(other, step, page)

    def counter(self, name: str, step: str, page: str) -> float:
        return median([sample.counters[name] for sample in self.of("browse", step, page) if not sample.error] or [nan])


def page_label(page: str) -> str:
    return f"{rows_of(page):,} {'redrawn ' if page.startswith(REDRAW) else ''}rows" if rows_of(page) else page


def milliseconds(value: float) -> str:
    return f"{value:.1f}" if value < 10 else f"{value:,.0f}"


def figure(value: float, form: str) -> str:
    return "–" if isnan(value) else form.format(value)


def time_cell(results: Results, tool: str, step: str, page: str) -> str:
    times = results.times(tool, step, page)
    parts = [milliseconds(median(times))] if times else []
    if len(times) > 1:
        parts[0] += f" ({milliseconds(min(times))}–{milliseconds(max(times))})"
    faults = Counter(sample.outcome for sample in results.of(tool, step, page) if sample.error)
    return ", ".join(parts + [f"{count} {outcome}" for outcome, count in faults.items()]) or "–"


def times_table(results: Results) -> str:
    tools = results.tools()
    rows = [
        [
            f"{STEPS[step]}, {page_label(page)}",
            str(max(len(results.of(tool, step, page)) for tool in tools)),
            *(time_cell(results, tool, step, page) for tool in tools),
            figure(results.ratio(step, page), "{:.2f} ×"),
            figure(results.counter("cdp_calls", step, page), "{:.0f}"),
            figure(results.counter("cpu_seconds", step, page) * 1000, "{:,.0f}"),
        ]
        for step, page in results.work()
    ]
    return markdown_table(["work", "rounds", *tools, "browse ÷ agent-browser", "our CDP calls", "our CPU"], rows)


def growth(results: Results, small: str, large: str) -> list[tuple[str, float, float, str]]:
    """On a page ten times the size. The target leaves a fifth for noise."""

    def cpu(page: str) -> float:
        return sum(results.counter("cpu_seconds", step, page) for step in ("open", "query", "click"))

    def peak(page: str) -> float:
        return results.memory.get(page, Memory(nan, nan, nan)).peak

    def click(page: str) -> float:
        return results.median("browse", "click", page)

    measures = {"a click's time": click, "the daemon's CPU time": cpu, "its peak memory": peak}
    span = f"from {rows_of(small):,} to {page_label(large)}"
    return [(f"{name}, {span}", of(large) / of(small), 12, "{:.1f} ×") for name, of in measures.items()]


def targets_table(results: Results) -> str:
    memory = results.memory.get("2000", Memory(nan, nan, nan))
    start = results.median("browse", "start", "checkout") / results.median("agent-browser", "start", "checkout", 1)
    kept = 100 * max(memory.left - memory.before, 0) / (memory.peak - memory.before)
    clicks = results.median("browse", "clicks", "2000") / results.median("browse", "clicks", "200")
    ratio, of = "{:.2f} ×", results.ratio
    targets = [
        ("open and focused view, 200 rows, against agent-browser's open and snapshot", of("open", "200"), 0.85, ratio),
        ("the same, 2,000 rows", of("open", "2000"), 0.9, ratio),
        ("the same, against the floor", of("open", "2000", "floor"), 1.15, ratio),
        ("a second query on 2,000 rows, against agent-browser's snapshot", of("query", "2000"), 0.03, ratio),
        ("click and verify on a small page, against its click and snapshot", of("click", "checkout"), 1, ratio),
        ("the same, 2,000 rows", of("click", "2000"), 0.1, ratio),
        ("the same, 200 rows that are all redrawn", of("click", "redraw200"), 1, ratio),
        ("ten clicks in one command, on 2,000 rows against 200", clicks, 2, ratio),
        ("`eval 1`, against its `eval 1`", of("eval", "checkout"), 0.8, ratio),
        ("first command with its view, against its first `open` alone", start, 1, ratio),
        *growth(results, "2000", "20000"),
        *growth(results, "redraw200", "redraw2000"),
        ("the daemon's peak memory on 2,000 rows", memory.peak, 150, "{:.0f} MB"),
        ("the part of that growth still held after the page is left", kept, 25, "{:.0f}%"),
    ]
    rows = [
        [work, figure(value, form), form.format(most), "not measured" if isnan(value) else verdict(value <= most)]
        for work, value, most, form in targets
    ]
    return markdown_table(["work", "measured", "target, at most", ""], rows)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def report(results: Results) -> str:
    memory = [
        [page_label(page), *(f"{megabytes:,.0f}" for megabytes in asdict(figures).values())]
        for page, figures in results.memory.items()
    ]
    faults = dict.fromkeys(
        f"- {sample.tool}, {STEPS[sample.step]}, {page_label(sample.page)}: {sample.error}"
        for sample in results.samples
        if sample.error
    )
    sections = [
        f"{results.setup}.",
        targets_table(results),
        "Milliseconds, as the median (fastest–slowest) of the rounds that succeeded:",
        times_table(results),
        markdown_table(["the daemon's memory, MB", "before", "peak", "after the page is left"], memory),
    ]
    return "\n\n".join(sections + (["Failures:", "\n".join(faults)] if faults else []))
