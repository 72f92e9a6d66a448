"""Times `set`, `extract`, `read` and a query on given pages, through the command line and MCP, and prints Markdown.

PAGES is a JSON list of {"name", "url", "query", "set": ["Field=value", …], "before": "a script that signs in"}.
The values of `set` alternate with and without an `x` at the end, so that each round changes the page.
"""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from bench import harness
from bench.harness import Failure, Sandbox
from bench.speed.main import wait_for_quiet

COMMANDS = ["query", "read", "extract", "set"]


class Mcp:
    def __init__(self, sandbox: Sandbox) -> None:
        command = [str(sandbox.program), "mcp"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, env=sandbox.environment, stdin=pipe, stdout=pipe, text=True)
        client = {"name": "bench", "version": "1"}
        self.send(
            {
                "id": 0,
                "method": "initialize",
                "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
            }
        )
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline()) if "id" in message else None

    def run(self, script: str) -> float:
        started = time.perf_counter()
        reply = self.send(
            {"id": 1, "method": "tools/call", "params": {"name": "browser_run", "arguments": {"script": script}}}
        )
        if "error" in reply or reply["result"].get("isError"):
            raise Failure(f"`{script}` failed over MCP: {json.dumps(reply)[:300]}")
        return time.perf_counter() - started


def words_of(command: str, page: dict[str, Any], round_number: int) -> list[str]:
    if command == "set":
        return ["set", *(pair + "x" * (round_number % 2) for pair in page["set"])]
    return ["snapshot", page["query"]] if command == "query" else [command]


def time_page(page: dict[str, Any], run: Callable[[list[str]], float], rounds: int) -> list[str]:
    """Each command is the first after a load, so that it pays for what the last one may have left cached."""
    cells = []
    for command in COMMANDS:
        times = []
        for number in range(rounds if command != "set" or "set" in page else 0):
            run([page["url"]])
            wait_for_quiet(1)
            times.append(run(words_of(command, page, number)) * 1000)
        cells.append(f"{median(times):.0f}" if times else "–")
    return cells


def main() -> int:
    parser = harness.arguments(__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    rows = []
    with Sandbox("browse", options.bin.resolve(), 60) as sandbox:
        mcp = Mcp(sandbox)
        ways: dict[str, Callable[[list[str]], float]] = {
            "command line": lambda words: sandbox.run(*words).seconds,
            "MCP": lambda words: mcp.run(shlex.join(words)),
        }
        for page in json.loads(options.pages.read_text()):
            if "before" in page:
                sandbox.run("run", stdin=page["before"])
            rows += [[page["name"], way, *time_page(page, run, options.rounds)] for way, run in ways.items()]
        mcp.process.communicate()
    print(harness.markdown_table(["page, median ms", "through", *COMMANDS], rows))
    return 0


if __name__ == "__main__":
    sys.exit(main())
