"""The task benchmark's attempts, and their tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from harness import markdown_table

RULES = {
    "filters": "With shell filters, so that only the answer is read",
    "plain": "Without filters, so that what each tool prints is read",
}
PEERS = ["agent-browser", "playwright-cli"]
LABELS = {"browse-run": "browse, `run` and `extract`", "browse-steps": "browse, step by step"}


@dataclass
class Attempt:
    rules: str
    way: str
    task: str
    fingerprint: str  # Of the scripts and programs that made it.
    calls: list[tuple[str, str]] = field(default_factory=list)  # What was typed, and what was read.
    seconds: float = 0
    typed: int = 0
    read: int = 0
    error: str = ""

    @property
    def tokens(self) -> int:
        return self.typed + self.read


def totals(way: str, attempts: Sequence[Attempt]) -> list[str]:
    calls = [len(each.calls) for each in attempts]
    return [
        LABELS.get(way, way),
        f"{sum(not each.error for each in attempts)} of {len(attempts)}",
        f"{sum(calls)} ({median(calls):g})",
        f"{sum(each.typed for each in attempts):,}",
        f"{sum(each.read for each in attempts):,}",
        f"{sum(each.tokens for each in attempts):,}",
        f"{sum(each.seconds for each in attempts):.1f}",
    ]


def cell(attempt: Attempt) -> str:
    figures = f"{len(attempt.calls)} · {attempt.typed:,} + {attempt.read:,} · {attempt.seconds:.1f} s"
    return f"**failed** {figures}" if attempt.error else figures


def comparison(by_way: dict[str, list[Attempt]]) -> list[str]:
    """Over the tasks that all of them solved, since a failure can cost any number of tokens."""
    ways = ["browse-run", *PEERS]
    if not all(way in by_way for way in ways):
        return []
    failed = {each.task for way in ways for each in by_way[way] if each.error}
    tokens = {way: sum(each.tokens for each in by_way[way] if each.task not in failed) for way in ways}
    peer = min(PEERS, key=lambda way: tokens[way])
    if not tokens[peer]:
        return []
    saving = 1 - tokens["browse-run"] / tokens[peer]
    pairs = [pair for pair in zip(by_way["browse-run"], by_way[peer]) if pair[0].task not in failed]
    typical = median(ours.tokens / theirs.tokens for ours, theirs in pairs)
    scope = "On the tasks that it and both peers solved, browse" if failed else "browse"
    return [
        f"{scope} with `run` and `extract` takes {abs(saving):.0%} {'fewer' if saving >= 0 else 'more'} tokens than "
        f"{peer}, the better peer; the median of the tasks' ratios is {typical:.2f} ×. "
        f"The target of 60% fewer is {'met' if saving >= 0.6 else '**missed**'}."
    ]


def section(rules: str, attempts: Sequence[Attempt]) -> list[str]:
    by_way: dict[str, list[Attempt]] = {}
    by_task: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        by_way.setdefault(attempt.way, []).append(attempt)
        by_task.setdefault(attempt.task, []).append(attempt)
    header = ["way", "solved", "calls (median)", "tokens typed", "tokens read", "tokens in all", "seconds"]
    failures = [f"- {each.way}, {each.task}: {each.error}" for each in attempts if each.error]
    return [
        f"### {RULES[rules]}",
        markdown_table(header, [totals(way, group) for way, group in by_way.items()]),
        *comparison(by_way),
        "For each task: calls · tokens typed + read · time.",
        markdown_table(
            ["task", *(LABELS.get(way, way) for way in by_way)],
            [[task, *map(cell, group)] for task, group in by_task.items()],
        ),
        *(["Failures:", "\n".join(failures)] if failures else []),
    ]


def report(attempts: Sequence[Attempt]) -> str:
    groups = {rules: [each for each in attempts if each.rules == rules] for rules in RULES}
    return "\n\n".join(part for rules, group in groups.items() if group for part in section(rules, group))


def transcript(attempt: Attempt) -> str:
    calls = "".join(f"$ {typed}\n{read}" for typed, read in attempt.calls)
    return f"## {attempt.task}, {attempt.way}, {attempt.rules}: {attempt.error or 'solved'}\n{calls}"
