"""The results of a run of `bench/run goal`, and their totals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median

from bench.harness import count_tokens, markdown_table


@dataclass(frozen=True)
class Result:
    task: str
    verdict: str  # done, claimed or stuck.
    reason: str  # Why it is stuck.
    steps: int
    solved: bool  # By the app's checker.
    checker_said: str
    requests: list[str]  # Each body as it was sent.
    report: str  # What `do` printed.
    script: str  # What `history` printed.
    replayed: bool  # The script exited 0, and the checker passed.
    replay_said: str


def report(results: Sequence[Result], drawn: int) -> str:
    if not results:
        return f"None of the {drawn} tasks is finished yet."
    counts = iter(count_tokens([body for result in results for body in result.requests]))
    tokens = {result.task: [next(counts) for _ in result.requests] for result in results}
    every = sorted(count for task in tokens.values() for count in task) or [0]
    solved = [result for result in results if result.solved]

    def row(result: Result) -> list[str]:
        return [
            result.task,
            f"{result.verdict} {result.reason}".strip(),
            "yes" if result.solved else "no",
            str(result.steps),
            str(len(result.requests)),
            f"{mean(tokens[result.task] or [0]):,.0f}",
            ("yes" if result.replayed else "no") if result.solved else "",
        ]

    false = {word: sum(it.verdict == word and not it.solved for it in results) for word in ("done", "claimed")}
    steps = sum(result.steps for result in results)
    totals = [
        f"Finished: {len(results)} of {drawn}. Solved, by the apps' checkers: {len(solved)}.",
        f"Not solved although `done`: {false['done']}; although `claimed`: {false['claimed']}.",
        f"Requests: {len(every)}, for {steps} steps. o200k_base tokens of a request's whole body: "
        f"mean {mean(every):,.0f}, median {median(every):,.0f}, most {every[-1]:,}.",
        f"Replayed from `history` on a reset app with no model: {sum(it.replayed for it in solved)} of {len(solved)}.",
    ]
    header = ["task", "ended", "solved", "steps", "requests", "tokens a request", "replayed"]
    return "\n".join([markdown_table(header, map(row, results)), "", *totals])
