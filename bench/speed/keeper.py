"""Times a view through the keeper, and through the same browser's debugging port, in alternation. Linux only."""

from __future__ import annotations

import json
import re
import statistics
import time
from pathlib import Path

from bench import harness
from bench.harness import Sandbox
from bench.speed.main import wait_for_quiet
from bench.speed.tools import page_at, require

WAYS = ["keeper", "port"]


def cpu_seconds(pid: int) -> float:
    # Linux's id for the CPU clock of another process, which is finer than the ticks in /proc.
    return time.clock_gettime(~pid << 3 | 2)


def main() -> None:
    parser = harness.arguments(__doc__)
    parser.add_argument("--rows", default="2000", help="the rows of the page")
    parser.add_argument("--rounds", type=int, default=60, help="the views through each")
    options = parser.parse_args()
    program = options.bin.resolve()
    with harness.serve(harness.Pages) as site, Sandbox("browse", program, 180) as sandbox:
        sandbox.run("about:blank", "--debug-port", "--session", "keeper")
        address = json.loads(sandbox.run("status", "--json").stdout)["browsers"][0]["cdp"]
        sandbox.run("about:blank", "--cdp", address, "--session", "port")
        keeper = next(
            pid for pid in sandbox.processes() if b"--keep-browser" in Path(f"/proc/{pid}/cmdline").read_bytes()
        )
        seconds: dict[str, list[float]] = {way: [] for way in WAYS}
        keeper_seconds = []
        for turn in range(options.rounds * 2):
            # Each goes first in every other round.
            way = WAYS[(turn + turn // 2) % 2]
            page = page_at(site, options.rows, turn)
            wait_for_quiet(2)
            before = cpu_seconds(keeper)
            reply = sandbox.run(page.url, page.query, "--session", way)
            require(page.shown, reply.stdout)
            seconds[way].append(reply.seconds)
            if way == "keeper":
                keeper_seconds.append(cpu_seconds(keeper) - before)
            sandbox.run("about:blank", "--session", way)
        peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{keeper}/status").read_text())[0]) * 1024 / 1e6

    ratios = [through / direct for through, direct in zip(*seconds.values())]
    low, middle, high = statistics.quantiles(ratios)
    print(harness.describe_setup(options.bin))
    for way in WAYS:
        print(f"through the {way}: {statistics.median(seconds[way]) * 1000:.0f} ms")
    print(f"keeper ÷ port, round by round: {middle:.3f} (quartiles {low:.3f} to {high:.3f})")
    print(
        f"the keeper's CPU time for a view: {statistics.median(keeper_seconds) * 1000:.1f} ms; its peak: {peak:.0f} MB"
    )


if __name__ == "__main__":
    main()
