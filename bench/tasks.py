#!/usr/bin/env python3
"""Runs eleven scripted tasks with browse, agent-browser and playwright-cli, and prints Markdown. A rerun resumes."""

from __future__ import annotations

import hashlib
import itertools
import json
import shutil
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import harness
from harness import Failure, Sandbox
from shop import Shop
from task_oracle import TASKS, Task
from task_report import RULES, Attempt, report, transcript
from task_ways import WAYS


def fingerprint(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()[:12]


def fingerprints(programs: dict[str, Path]) -> dict[str, str]:
    """A saved attempt stands only while the site, the scripts and its tool are the same."""
    names = ["shop.py", "shop_data.py", "task_oracle.py", "task_scripts.py", "task_ways.py", "package-lock.json"]
    sources = [harness.BENCH / name for name in names]
    ours = [programs["browse"], programs["browse"].with_name("browsed")]
    return {tool: fingerprint(sources + (ours if tool == "browse" else [])) for tool in programs}


def perform(attempt: Attempt, task: Task, site: str, sandbox: Sandbox) -> None:
    def call(command: str) -> str:
        reply = sandbox.execute(["bash", "-c", command])
        attempt.calls.append((command, reply.stdout + reply.stderr))
        attempt.seconds += reply.seconds
        return reply.stdout

    try:
        answer = task.script(WAYS[attempt.way](call, attempt.rules == "filters"), site + task.path, **task.given)
        if answer != task.answer:
            attempt.error = f"wrong answer: {str(answer)[:80]}"
    except Failure as failure:
        attempt.error = str(failure)
    except (ValueError, IndexError, StopIteration):
        attempt.error = "the output could not be read"
    counts = harness.count_tokens([text for pair in attempt.calls for text in pair])
    attempt.typed, attempt.read = sum(counts[0::2]), sum(counts[1::2])


def load(path: Path) -> dict[tuple[str, str, str], Attempt]:
    attempts = [Attempt(**saved) for saved in json.loads(path.read_text())] if path.is_file() else []
    return {(attempt.rules, attempt.task, attempt.way): attempt for attempt in attempts}


def save(path: Path, attempts: Iterable[Attempt]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps([asdict(attempt) for attempt in attempts], indent=1) + "\n")
    partial.replace(path)


def main() -> int:
    tasks = {task.name: task for task in TASKS}
    parser = harness.arguments(__doc__)
    for option, known in (("--tasks", list(tasks)), ("--ways", list(WAYS)), ("--rules", list(RULES))):
        parser.add_argument(option, type=harness.names_from(known), default=",".join(known), help="which to run")
    parser.add_argument("--results", type=Path, default=harness.RESULTS / "tasks.json", help="where attempts are kept")
    parser.add_argument("--again", action="store_true", help="run the chosen attempts even if they are saved")
    parser.add_argument("--limit", type=float, default=120, help="the seconds that one call may take")
    parser.add_argument("--transcripts", action="store_true", help="print every call and its output, not the tables")
    parser.add_argument("--list", action="store_true", help="print the tasks' statements, and run nothing")
    options = parser.parse_args()
    if options.list:
        print(harness.markdown_table(["task", "statement"], [[task.name, task.statement] for task in TASKS]))
        return 0
    if not shutil.which("jq"):
        sys.exit("The task benchmark needs jq.")

    programs = harness.find_programs(options.bin)
    current = fingerprints(programs)
    saved = load(options.results)
    chosen = list(itertools.product(options.rules, options.tasks, options.ways))
    with harness.serve(Shop) as site:
        for key in chosen:
            rules, name, way = key
            tool = WAYS[way].tool
            if key in saved and saved[key].fingerprint == current[tool] and not options.again:
                continue
            attempt = saved[key] = Attempt(rules, way, name, current[tool])
            with Sandbox(tool, programs[tool], options.limit) as sandbox:
                perform(attempt, tasks[name], site, sandbox)
            save(options.results, saved.values())
            harness.progress(f"{rules:<7} {name:<9} {way:<14} {attempt.error or f'{attempt.tokens} tokens'}")
    attempts = [saved[key] for key in chosen]
    if options.transcripts:
        print("\n".join(map(transcript, attempts)))
    else:
        print(f"{harness.describe_setup(options.bin)}.\n\n{report(attempts)}")
    return int(any(attempt.error for attempt in attempts))


if __name__ == "__main__":
    sys.exit(main())
